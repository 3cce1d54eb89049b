"""A recorded roll as its result line."""

from collections.abc import Sequence

from mushbridge.basics.recorded import (
    GROUP_KINDS,
    Audience,
    Destination,
    Outcome,
    Player,
    Roll,
    Text,
)
from mushbridge.basics.words import count, dice, fields_in, fill, listed
from mushbridge.config import LINE, Game
from mushbridge.render import groups, wording
from mushbridge.rulebook.ruleset import Ruleset


def line(roll: Roll, ruleset: Ruleset, game: Game) -> Text:
    """The audience comes first, and the reason last unless the game's template places it."""
    assert roll.outcome is not None
    teller = _Teller(roll, roll.outcome, ruleset, game)
    chosen = teller.template()
    reason = f" - {roll.reason}" if roll.reason else ""
    return wording.join(
        [
            audience_label(roll.audience, roll.named, roll.destination),
            *fill(chosen, teller.fields()),
            "" if "reason" in fields_in(chosen) else reason,
            groups.rows(roll, roll.outcome, ruleset),
        ]
    )


def what_was_rolled(roll: Roll, ruleset: Ruleset, game: Game) -> str:
    """All that stands between "rolls" and the result: '2 dice at difficulty 6, 3 times'."""
    assert roll.outcome is not None
    asked = _Teller(roll, roll.outcome, ruleset, game).asked()
    if roll.outcome.kind not in GROUP_KINDS:
        return asked
    return f"{asked}: {groups.workings(roll, roll.outcome, ruleset)}"


def credit(roll: Roll) -> str:
    """What sets a roll apart from a player's own first try, as '(rolled by Wiz)'; or nothing."""
    follows, asker = roll.outcome and roll.outcome.follows, roll.asked_by
    facts = [f"rolled by {roll.by.name}"] if roll.by else []
    facts += [f"reroll of {follows}"] if follows else [f"asked by {asker.name}"] if asker else []
    return f"({', '.join(facts)})" if facts else ""


def brief(roll: Roll, ruleset: Ruleset) -> Text:
    """One player's result in a summary: '2 successes, SUCCESS (3 dice, roll 12)'."""
    assert roll.outcome is not None
    rolled = wording.in_short(ruleset, roll.throws[0].attempt)
    again = f", reroll of {roll.outcome.follows}" if roll.outcome.follows else ""
    each = (("; ", wording.verdict(ruleset, t, t.result.score)) for t in roll.throws)
    came_to = ending(roll, roll.outcome, ruleset) or wording.join(sum(each, ())[1:])
    return wording.join([came_to, f" ({rolled}, roll {roll.id}{again})"])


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
    """How a contest, an extended roll or initiative came out; for any other kind, nothing."""
    if outcome.order:
        return f"Order: {', '.join(roll.throws[place].name for place in outcome.order)}"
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
        self._name = f"{roll.throws[0].name} {credit(roll)}".strip()
        # In a GM's own contest, it is the other side that was rolled for.
        self._for_opponent = roll.by is not None and roll.throws[0].player == roll.by.id
        if outcome.kind in GROUP_KINDS or (self._for_opponent and outcome.kind == "opposed"):
            self._name = roll.player.name
        self._conditions = wording.conditions(ruleset, attempt, named=ruleset.name != game.ruleset)
        self._workings = [
            wording.working(ruleset, throw.attempt, terms)
            for throw, terms in zip(roll.throws, outcome.terms, strict=False)
        ]

    def asked(self) -> str:
        outcome, said = self._outcome, self._workings[0]
        if outcome.kind in GROUP_KINDS:
            said = "initiative" if outcome.order else f"for {len(outcome.terms)} characters"
        if outcome.kind == "opposed":
            by = f" {credit(self._roll)}" * self._for_opponent
            said += f" vs {self._roll.throws[1].name}{by} with {self._workings[1]}"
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
        in_full = "roll" in fields_in(self._game.line)
        return self._game.line if in_full or not hidden else LINE

    def fields(self) -> dict[str, str | Text]:
        roll, kind, first = self._roll, self._outcome.kind, self._roll.throws[0]
        attempt = first.attempt
        return {
            "name": self._name,
            "roll": self.asked(),
            "result": self._result(),
            "id": str(roll.id),
            "pool": self._workings[0] if attempt.handfuls else str(attempt.size),
            "difficulty": "" if attempt.difficulty is None else str(attempt.difficulty),
            "reason": roll.reason,
            "kind": kind,
            "score": str(first.result.score),
            "category": wording.category(self._ruleset, first),
            "dice": wording.dice(first.result),
        }

    def _result(self) -> str | Text:
        kind = self._outcome.kind
        if kind in GROUP_KINDS:
            return groups.upshot(self._roll, self._outcome)
        if kind == "single":
            return self._verdict(0)
        return self._contest() if kind == "opposed" else self._series()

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
