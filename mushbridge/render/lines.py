"""A recorded roll as its result line."""

from collections.abc import Sequence

from mushbridge import template
from mushbridge.config import Game
from mushbridge.render import wording
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Audience, Destination, Outcome, Player, Roll, Text
from mushbridge.words import count, dice, listed


def line(roll: Roll, ruleset: Ruleset, game: Game) -> Text:
    """The audience comes first, and the reason last unless the game's template places it."""
    assert roll.outcome is not None
    teller = _Teller(roll, roll.outcome, ruleset, game)
    chosen = teller.template()
    reason = f" - {roll.reason}" if roll.reason else ""
    return wording.join(
        [
            audience_label(roll.audience, roll.named, roll.destination),
            *template.fill(chosen, teller.fields()),
            "" if "reason" in template.fields_in(chosen) else reason,
        ]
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
        self._roll, self._outcome, self._ruleset, self._game = roll, outcome, ruleset, game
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

    def template(self) -> str:
        if self._outcome.kind != "single":
            return self._game.other_line
        attempt, (terms,) = self._roll.throws[0].attempt, self._outcome.terms
        unusual = attempt.handfuls or attempt.options or any(term.left_off for term in terms)
        # With only its pool and difficulty shown, such a roll would pass for an ordinary one.
        hidden = unusual or self._ruleset.name != self._game.ruleset
        in_full = "roll" in template.fields_in(self._game.line)
        return self._game.line if in_full or not hidden else template.LINE

    def fields(self) -> dict[str, str | Text]:
        roll, kind, first = self._roll, self._outcome.kind, self._roll.throws[0]
        result = {"single": lambda: self._verdict(0), "opposed": self._contest}.get(
            kind, self._series
        )
        attempt = first.attempt
        return {
            "name": self._name,
            "roll": self.asked(),
            "result": result(),
            "id": str(roll.id),
            "pool": self._workings[0] if attempt.handfuls else str(attempt.size),
            "difficulty": "" if attempt.difficulty is None else str(attempt.difficulty),
            "reason": roll.reason,
            "kind": kind,
            "score": str(first.result.score),
            "category": wording.category(self._ruleset, first),
            "dice": wording.dice(first.result),
        }

    def _series(self) -> Text:
        outcome, throws = self._outcome, self._roll.throws
        extended = outcome.kind == "extended"
        pieces: list[str | Text] = []
        for place, throw in enumerate(throws):
            so_far = f", total {sum(outcome.counted[: place + 1])}" if extended else ""
            faces = wording.dice(throw.result, len(throws))
            pieces += ["; " * bool(place), self._verdict(place), f" ({faces}){so_far}"]
        closing = f". {ending(self._roll, outcome, self._ruleset)}" if extended else ""
        return wording.join([*pieces, closing])

    def _contest(self) -> Text:
        pieces: list[str | Text] = []
        for place, throw in enumerate(self._roll.throws):
            faces = wording.dice(throw.result, 2)
            pieces += [f"{throw.name} ", self._verdict(place), f" ({faces}){';.'[place]} "]
        return wording.join([*pieces, ending(self._roll, self._outcome, self._ruleset)])

    def _verdict(self, place: int) -> Text:
        """A throw's score as it counted, and its category."""
        throw, counted = self._roll.throws[place], self._outcome.counted
        return wording.verdict(
            self._ruleset, throw, counted[place] if counted else throw.result.score
        )
