"""Asking the game's hooks whether a roll may be made or sent, and telling them how it went."""

import re

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Destination, Player, Roll, plain
from mushbridge.basics.words import excerpt
from mushbridge.commands import costs
from mushbridge.commands.context import Context
from mushbridge.grammar.orders import Side
from mushbridge.kinds import wording
from mushbridge.kinds.kind import Kind
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import HookCall, HookFields
from mushbridge.rulebook.ruleset import Ruleset

_DESTINATION = re.compile(r"([A-Za-z]+)(?:(?=\d)|[ /]+|$)(.*)")
# It stands in the audience label, so it must not be able to close that and pose as a result.
_DETAIL = re.compile(r"[\w '.+/-]{0,40}")
# FORMAT's work grows with the faces, and any player can roll two thousand.
_MOST_FACES = 120


def destination(context: Context, names: str | None) -> Destination | None:
    """The TO hook that `=job 5` names. It wins over a player called Job, who needs quotes."""
    typed = _DESTINATION.fullmatch(names or "")
    if not typed or Hook.TO.attribute(typed[1]) not in context.request.hooks:
        return None
    if not _DETAIL.fullmatch(typed[2]):
        raise Refusal(
            f"After '={typed[1]}', give one name or number of up to 40 letters, "
            f"not '{excerpt(typed[2])}'."
        )
    return Destination(typed[1].lower(), typed[2])


def check_destination(context: Context, to: Destination | None, player: Player) -> None:
    if not to:
        return
    name = to.name.upper()
    if Hook.TO.attribute(name) not in context.request.hooks:
        raise Forbidden(f"This game no longer takes rolls to {to.name}. Nothing was rolled.")
    if Hook.OK.attribute(name) in context.request.hooks:
        why = context.hook(HookCall(Hook.OK, player.id, (name, to.detail)))
        # Its name invites a true or false answer, so those are understood too.
        if why not in (None, "1"):
            raise _forbidden(why, f"You cannot roll to {to}.")


def pay(context: Context, player: Player, side: Side, ruleset: str, for_them: bool = False) -> None:
    """Have BEFORE allow one side of a roll, or else take its declared costs. The game refunds
    either unless the roll is then drawn. A roll that costs nothing needs no trip to the game."""
    request = context.request
    switches = list(side.switches)
    if context.caller:
        switches.append("call")
    elif for_them:
        switches.append("for")
    difficulty = side.attempt.difficulty
    arguments = [
        " ".join([ruleset, *switches]),
        "|".join(side.stats),
        str(side.attempt.size),
        "" if difficulty is None else str(difficulty),
    ]
    declared = [] if Hook.BEFORE in request.hooks else costs.of(request.hooks, switches, side)
    arguments += [" ".join(declared)] if declared else []
    call = HookCall(Hook.BEFORE, player.id, tuple(arguments))
    # The command has run again since, and a saved roll may have been changed in that moment.
    earlier = [asked for asked in request.hook_calls if asked.hook == Hook.BEFORE]
    if any(asked.player == player.id and asked != call for asked in earlier):
        raise Forbidden("That roll changed while the game was allowing it. Nothing was rolled.")
    if not declared and Hook.BEFORE not in request.hooks:
        return
    why = context.hook(call)
    if declared and why:
        raise costs.unpaid(why, for_them)
    if why == "1" or (why or "").startswith(("@", "&", "think ")):
        raise Forbidden(
            "The game's BEFORE hook must be a function that gives nothing to allow a roll. Nothing "
            "was rolled; tell staff."
        )
    if why is not None:
        raise _forbidden(why, "The game does not allow that roll.")


def _forbidden(why: str | None, otherwise: str) -> Forbidden:
    said = ("" if why in (None, "0") else str(why)).removeprefix("#-1").strip() or otherwise
    return Forbidden(f"{said}{'' if said[-1] in '.!?' else '.'} Nothing was rolled.")


def roll_fields(made: Kind) -> tuple[str, ...]:
    """AFTER's %0 to %6, which TO hooks and FORMAT also get."""
    roll = made.roll
    name = roll.player.name if made.for_several else roll.throws[0].name
    who = (str(roll.id), roll.player.dbref, name)
    return (*who, *_scores_and_categories(roll), roll.reason, plain(roll.line))


def further_fields(context: Context, made: Kind) -> HookFields:
    """What the game's TO and FORMAT hooks need besides."""
    roll = made.roll
    to = (roll.destination.name.upper(), roll.destination.detail) if roll.destination else None
    if Hook.FORMAT not in context.request.hooks:
        return HookFields(to)
    audience = wording.audience_label(roll.audience, roll.named, roll.destination)
    dice, faces = _dice(roll, made.ruleset)
    facts = (
        made.outcome.kind,
        made.asked_in_full(made.conditions(context.game)),
        *_pool_and_difficulty(roll),
        dice,
        made.ending(),
        "|".join(made.tags()),
        faces,
    )
    return HookFields(to, (audience + wording.credit(roll)).strip(), facts)


def callback_fields(made: Kind) -> tuple[str, ...]:
    """A callback's %3 to %9."""
    roll = made.roll
    # The code may show the line itself.
    line = plain(roll.line).removeprefix(wording.audience_label("code"))
    came_to = (*_scores_and_categories(roll), str(roll.id), line)
    return (*came_to, *_pool_and_difficulty(roll), "|".join(made.tags()))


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
        hits = zip(result.faces, ruleset.system_for(attempt).hits(attempt, result), strict=True)
        faces = [f"{face}*" if hit else str(face) for face, hit in hits]
        shown = " ".join([*faces[:most], "..."] if len(faces) > most else faces)
        bare.append(shown.replace("*", ""))
        marked.append(f"d1000 {result.d1000} {shown}".strip() if result.d1000 else shown)
    return "|".join(marked), "|".join(bare) if any(bare) else ""
