"""A recorded roll as its result line, and as the fields of the game's AFTER hook and callbacks."""

from collections.abc import Sequence

from mushbridge.config import Game
from mushbridge.messages import plain
from mushbridge.render import wording
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Audience, Outcome, Player, Roll, Text
from mushbridge.words import count, dice, listed


def line(roll: Roll, ruleset: Ruleset, game: Game) -> Text:
    """The audience comes first and the reason last, whatever the game's template says."""
    assert roll.outcome is not None
    teller = _Teller(roll, roll.outcome, ruleset, game)
    told = {"single": teller.single, "opposed": teller.contest}.get(
        roll.outcome.kind, teller.series
    )
    reason = f" - {roll.reason}" if roll.reason else ""
    return wording.join([audience_label(roll.audience, roll.named), told(), reason])


def audience_label(audience: Audience, named: Sequence[Player]) -> str:
    names = [player.name for player in named]
    if audience in ("named", "staff"):
        return f"(to {listed([*names, 'staff'] if audience == 'staff' else names)}) "
    return {"room": "", "code": "(not shown) "}.get(audience, f"({audience}) ")


def offline_line(roll: Roll, ruleset: Ruleset | None) -> Text:
    """The line that conf/softcode/offline.mush showed."""
    (throw,) = roll.throws
    asked = f"{dice(throw.attempt.size)} at difficulty {throw.attempt.difficulty}"
    return wording.join(
        [
            f"{throw.name} rolls {asked}: {count(throw.result.score, 'success', 'successes')}, ",
            wording.category(ruleset, throw) if ruleset else throw.category or "",
            f" ({wording.dice(throw.result)}, offline)",
            f" - {roll.reason}" if roll.reason else "",
        ]
    )


def hook_fields(roll: Roll) -> tuple[str, ...]:
    who = (str(roll.id), roll.player.dbref, roll.player.name)
    return (*who, *_scores_and_categories(roll), roll.reason, plain(roll.line))


def callback_fields(roll: Roll) -> tuple[str, ...]:
    """A callback's %3 to %9."""
    assert roll.outcome is not None
    attempt, said = roll.throws[0].attempt, plain(roll.line)
    return (
        *_scores_and_categories(roll),
        str(roll.id),
        # The code may show the line itself.
        said.removeprefix(audience_label("code", ())),
        str(attempt.size),
        "" if attempt.difficulty is None else str(attempt.difficulty),
        "|".join(_tags(roll.outcome)),
    )


def _scores_and_categories(roll: Roll) -> tuple[str, str]:
    return (
        " ".join(str(throw.result.score) for throw in roll.throws),
        "|".join(throw.category for throw in roll.throws if throw.category),
    )


def _tags(outcome: Outcome) -> list[str]:
    """The outcome's own tags, then how a contest or an extended roll came out."""
    tags = list(outcome.tags)
    if outcome.kind == "opposed":
        tags.append({0: "won", 1: "beaten", None: "tied"}[outcome.winner])
        tags += [] if outcome.margin is None else [f"margin {outcome.margin}"]
    if outcome.total is not None:
        tags += [f"stopped by {outcome.stopped}", f"total {outcome.total}"]
    return tags


def ending(roll: Roll, outcome: Outcome, ruleset: Ruleset) -> str:
    """How a contest or an extended roll came out; for any other kind, nothing."""
    if outcome.total is not None:
        in_all = wording.score(ruleset, roll.throws[0].attempt, outcome.total)
        at_limit = "target not reached" if outcome.target else "done"
        early = {"botch": "stopped by a botch", "target": "target reached"}
        why = early.get(outcome.stopped or "", at_limit)
        return f"{in_all} in {count(len(roll.throws), 'roll')}: {why}"
    if outcome.kind != "opposed":
        return ""
    if outcome.winner is None:
        return f"A tie: each rolled a {outcome.tags[0]}" if outcome.tags else "A tie"
    winner, loser = roll.throws[outcome.winner].name, roll.throws[1 - outcome.winner].name
    if outcome.margin is None:
        return f"{winner} wins: {loser} rolled a {outcome.tags[0]}"
    return f"{winner} wins by {outcome.margin}"


class _Teller:
    def __init__(self, roll: Roll, outcome: Outcome, ruleset: Ruleset, game: Game) -> None:
        self._roll, self._outcome, self._ruleset, self._template = roll, outcome, ruleset, game.line
        attempt = roll.throws[0].attempt
        self._name = roll.player.name + (f" (rolled by {roll.by.name})" if roll.by else "")
        self._conditions = wording.conditions(ruleset, attempt, named=ruleset.name != game.ruleset)
        self._workings = [
            wording.working(ruleset, throw.attempt, terms)
            for throw, terms in zip(roll.throws, outcome.terms, strict=False)
        ]

    def single(self) -> Text:
        (throw,) = self._roll.throws
        fields: dict[str, str | Text] = {
            "name": self._name,
            "roll": self._workings[0] + self._conditions,
            "result": self._verdict(0),
            "score": str(throw.result.score),
            "category": wording.category(self._ruleset, throw),
            "dice": wording.dice(throw.result),
            "id": str(self._roll.id),
        }
        return wording.fill(self._template, fields)

    def series(self) -> Text:
        outcome, throws = self._outcome, self._roll.throws
        extended = outcome.kind == "extended"
        goal = f" for {outcome.target}" if outcome.target else ""
        how = f"up to {count(outcome.most, 'time')}{goal}" if extended else f"{outcome.most} times"
        pieces: list[str | Text] = [
            f"{self._name} rolls {self._workings[0]}{self._conditions}, {how}: "
        ]
        for place, throw in enumerate(throws):
            so_far = f", total {sum(outcome.counted[: place + 1])}" if extended else ""
            faces = wording.dice(throw.result, len(throws))
            pieces += ["; " * bool(place), self._verdict(place), f" ({faces}){so_far}"]
        closing = f". {ending(self._roll, outcome, self._ruleset)}" if extended else ""
        return wording.join([*pieces, f"{closing} (roll {self._roll.id})"])

    def contest(self) -> Text:
        roll, (ours, theirs) = self._roll, self._workings
        pieces: list[str | Text] = [
            f"{self._name} rolls {ours} vs {roll.throws[1].name} with {theirs}{self._conditions}: "
        ]
        for place, throw in enumerate(roll.throws):
            faces = wording.dice(throw.result, 2)
            pieces += [f"{throw.name} ", self._verdict(place), f" ({faces}){';.'[place]} "]
        closing = ending(roll, self._outcome, self._ruleset)
        return wording.join([*pieces, f"{closing} (roll {roll.id})"])

    def _verdict(self, place: int) -> Text:
        """A throw's score as it counted, and its category."""
        throw, counted = self._roll.throws[place], self._outcome.counted
        return wording.verdict(
            self._ruleset, throw, counted[place] if counted else throw.result.score
        )
