"""A recorded roll as the arguments of the game's hooks and callbacks."""

from collections.abc import Collection

from mushbridge.basics.recorded import GROUP_KINDS, Outcome, Roll
from mushbridge.config import Game
from mushbridge.protocol.messages import HookFields, plain
from mushbridge.render import lines
from mushbridge.rulebook.ruleset import Ruleset

# FORMAT's work grows with the faces, and any player can roll two thousand.
_MOST_FACES = 120


def hook_fields(roll: Roll) -> tuple[str, ...]:
    """AFTER's %0 to %6, which TO hooks and FORMAT also get."""
    together = roll.outcome and roll.outcome.kind in GROUP_KINDS
    who = (str(roll.id), roll.player.dbref, (roll.player if together else roll.throws[0]).name)
    return (*who, *_scores_and_categories(roll), roll.reason, plain(roll.line))


def for_hooks(roll: Roll, ruleset: Ruleset, game: Game, hooks: Collection[str]) -> HookFields:
    """What the game's TO and FORMAT hooks need besides."""
    to = (roll.destination.name.upper(), roll.destination.detail) if roll.destination else None
    if "FORMAT" not in hooks:
        return HookFields(to)
    assert roll.outcome is not None
    label = lines.audience_label(roll.audience, roll.named, roll.destination) + lines.credit(roll)
    dice, faces = _dice(roll, ruleset)
    facts = (
        roll.outcome.kind,
        lines.what_was_rolled(roll, ruleset, game),
        *_pool_and_difficulty(roll),
        dice,
        lines.ending(roll, roll.outcome, ruleset),
        "|".join(_tags(roll, roll.outcome)),
        faces,
    )
    return HookFields(to, label.strip(), facts)


def callback_fields(roll: Roll) -> tuple[str, ...]:
    """A callback's %3 to %9."""
    assert roll.outcome is not None
    return (
        *_scores_and_categories(roll),
        str(roll.id),
        # The code may show the line itself.
        plain(roll.line).removeprefix(lines.audience_label("code", ())),
        *_pool_and_difficulty(roll),
        "|".join(_tags(roll, roll.outcome)),
    )


def _pool_and_difficulty(roll: Roll) -> tuple[str, str]:
    attempt = roll.throws[0].attempt
    return str(attempt.size), "" if attempt.difficulty is None else str(attempt.difficulty)


def _scores_and_categories(roll: Roll) -> tuple[str, str]:
    return (
        " ".join(str(throw.result.score) for throw in roll.throws),
        "|".join(throw.category for throw in roll.throws if throw.category),
    )


def _dice(roll: Roll, ruleset: Ruleset) -> tuple[str, str]:
    """Each throw's dice with a * after those that succeeded, and its bare faces."""
    most, marked, bare = max(_MOST_FACES // len(roll.throws), 2), [], []
    for throw in roll.throws:
        attempt, result = throw.attempt, throw.result
        hits = ruleset.system_for(attempt).hits(attempt, result)
        faces = [f"{face}{'*' * hit}" for face, hit in zip(result.faces, hits, strict=True)]
        shown = " ".join([*faces[:most], *["..."] * (len(faces) > most)])
        bare.append(shown.replace("*", ""))
        marked.append(f"d1000 {result.d1000} {shown}".strip() if result.d1000 else shown)
    return "|".join(marked), "|".join(bare) if any(bare) else ""


def _tags(roll: Roll, outcome: Outcome) -> list[str]:
    """The roller's own tags, then how a contest or an extended roll came out."""
    own = roll.throws[:1] if outcome.kind == "opposed" else roll.throws
    tags = [*dict.fromkeys(tag for throw in own for tag in throw.result.tags), *outcome.tags]
    if outcome.kind == "opposed":
        tags.append({0: "won", 1: "beaten", None: "tied"}[outcome.winner])
        tags += [] if outcome.margin is None else [f"margin {outcome.margin}"]
    if outcome.total is not None:
        tags += [f"stopped by {outcome.stopped}", f"total {outcome.total}"]
    return tags
