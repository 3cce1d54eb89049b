"""`+roll 6 vs Guard/4`, or a challenge that was answered: a contest between two sides."""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Roll, Text, Throw, join
from mushbridge.kinds import wording
from mushbridge.kinds.kind import Kind, Thrower
from mushbridge.rulebook import contests

NATURAL_ONE, FAILURE = "natural 1", "failure"
# How it went for the first side, by the winner's place.
_WENT = {0: "won", 1: "beaten", None: "tied"}


class OpposedRoll(Kind):
    def draw(self, throw: Thrower) -> list[Throw]:
        ours, theirs = throw(0), throw(1)
        return [
            contests.facing(self.ruleset, ours, theirs),
            contests.facing(self.ruleset, theirs, ours),
        ]

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        """The higher standing wins. A natural 1 has no standing, and loses by no margin.

        Some rulesets let no failure win. It then loses by no margin, unless it is also the lower.
        """
        outcome = replace(asked, counted=self.counted(throws))
        ours, theirs = (contests.standing(self.ruleset, t.attempt, t.result.score) for t in throws)
        if ours is None and theirs is None:
            return replace(outcome, tags=(NATURAL_ONE,))
        if ours is None or theirs is None:
            return replace(outcome, winner=1 if ours is None else 0, tags=(NATURAL_ONE,))
        we_fail, they_fail = (self.ruleset.verdicts(t.attempt).cannot_win(t.result) for t in throws)
        if we_fail and they_fail:
            return replace(outcome, tags=(FAILURE,))
        if (we_fail and ours >= theirs) or (they_fail and theirs >= ours):
            return replace(outcome, winner=1 if we_fail else 0, tags=(FAILURE,))
        if ours == theirs:
            return replace(outcome, margin=0)
        return replace(outcome, winner=0 if ours > theirs else 1, margin=abs(ours - theirs))

    def carried(self, place: int | None) -> int:
        """The winner's margin. A loser has none, and must not roll on as if they had tied."""
        if place is not None and self.outcome.winner == 1 - place:
            raise self.unusable(f"was lost by {self.roll.throws[place].name}, who has no margin")
        return self.outcome.margin or 0

    @property
    def _is_gms_own(self) -> bool:
        """In a GM's own contest, it is the other side that was rolled for."""
        return self.roll.by is not None and self.roll.throws[0].player == self.roll.by.id

    @property
    def _answered_as_npc(self) -> bool:
        asker, roll = self.outcome.asker, self.roll
        is_in_it = asker.id in (roll.player.id, *(throw.player for throw in roll.throws))
        return not (is_in_it or self.outcome.follows or (roll.by and roll.by.id == asker.id))

    def who(self) -> str:
        return self.roll.player.name if self._is_gms_own else super().who()

    def asked(self, conditions: str) -> str:
        opponent = self.roll.throws[1].name
        if self._is_gms_own:
            opponent += f" {wording.credit(self.roll)}"
        elif self._answered_as_npc:
            opponent += f" (rolled by {self.outcome.asker.name})"
        ours, theirs = (throw.attempt for throw in self.roll.throws)
        sides = self.working(0), f"{opponent} with {self.working(1)}"
        return wording.contest(self.ruleset, sides, (ours, theirs), conditions)

    def result(self) -> Text:
        ours, theirs = (
            join([f"{throw.name} ", self.verdict(place), f" ({self.dice(place)})"])
            for place, throw in enumerate(self.roll.throws)
        )
        return join([ours, "; ", theirs, f". {self.ending()}"])

    def ending(self) -> str:
        outcome, throws = self.outcome, self.roll.throws
        if outcome.winner is None and FAILURE in outcome.tags:
            return "Neither wins: both failed"
        if outcome.winner is None:
            return f"A tie: each rolled a {outcome.tags[0]}" if outcome.tags else "A tie"
        winner, loser = throws[outcome.winner].name, throws[1 - outcome.winner].name
        if outcome.margin is None:
            return f"{winner} wins: {loser} rolled a {outcome.tags[0]}"
        return f"{winner} wins by {outcome.margin}"

    @staticmethod
    def logged(roll: Roll, own: Sequence[Throw]) -> str:
        assert roll.outcome
        ours = int(own[0] is not roll.throws[0])
        went = _WENT[None if roll.outcome.winner is None else abs(roll.outcome.winner - ours)]
        theirs = roll.throws[1 - ours]
        return f"{own[0].result.score} vs {theirs.name} {theirs.result.score}, {went}"

    def tags(self) -> list[str]:
        """Only the first side's, since a hook could not tell whose a tag was."""
        outcome = self.outcome
        tags = [*self.roll.throws[0].result.tags, *outcome.tags, _WENT[outcome.winner]]
        return tags if outcome.margin is None else [*tags, f"margin {outcome.margin}"]
