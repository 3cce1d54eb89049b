"""A recorded roll as its result line."""

from collections.abc import Sequence

from mushbridge.config import Game
from mushbridge.render import wording
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Audience, Destination, Outcome, Player, Roll, Text
from mushbridge.words import count, dice, listed


def line(roll: Roll, ruleset: Ruleset, game: Game) -> Text:
    """The audience comes first and the reason last, whatever the game's template says."""
    assert roll.outcome is not None
    teller = _Teller(roll, roll.outcome, ruleset, game)
    told = {"single": teller.single, "opposed": teller.contest}.get(
        roll.outcome.kind, teller.series
    )
    reason = f" - {roll.reason}" if roll.reason else ""
    return wording.join(
        [audience_label(roll.audience, roll.named, roll.destination), told(), reason]
    )


def what_was_rolled(roll: Roll, ruleset: Ruleset, game: Game) -> str:
    """All that stands between "rolls" and the result: '2 dice at difficulty 6, 3 times'."""
    assert roll.outcome is not None
    return _Teller(roll, roll.outcome, ruleset, game).asked()


def audience_label(
    audience: Audience, named: Sequence[Player], to: Destination | None = None
) -> str:
    names = [str(to)] if to else [player.name for player in named]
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

    def asked(self) -> str:
        outcome, said = self._outcome, self._workings[0]
        if outcome.kind == "opposed":
            said += f" vs {self._roll.throws[1].name} with {self._workings[1]}"
        goal = f" for {outcome.target}" if outcome.target else ""
        times = {
            "repeated": f", {outcome.most} times",
            "extended": f", up to {count(outcome.most, 'time')}{goal}",
        }
        return said + self._conditions + times.get(outcome.kind, "")

    def single(self) -> Text:
        (throw,) = self._roll.throws
        fields: dict[str, str | Text] = {
            "name": self._name,
            "roll": self.asked(),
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
        pieces: list[str | Text] = [f"{self._name} rolls {self.asked()}: "]
        for place, throw in enumerate(throws):
            so_far = f", total {sum(outcome.counted[: place + 1])}" if extended else ""
            faces = wording.dice(throw.result, len(throws))
            pieces += ["; " * bool(place), self._verdict(place), f" ({faces}){so_far}"]
        closing = f". {ending(self._roll, outcome, self._ruleset)}" if extended else ""
        return wording.join([*pieces, f"{closing} (roll {self._roll.id})"])

    def contest(self) -> Text:
        roll = self._roll
        pieces: list[str | Text] = [f"{self._name} rolls {self.asked()}: "]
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
