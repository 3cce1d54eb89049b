"""`+roll/for Ann, Bob=wits`: one throw for each of several characters, shown in rows."""

from collections import Counter
from collections.abc import Sequence

from mushbridge.basics.recorded import Outcome, Text, Throw, join, plain
from mushbridge.kinds import wording
from mushbridge.kinds.kind import Kind, Thrower

# What a client that has not been told otherwise shows on one line.
_WIDTH = 78
# Longer rows lose their sums and faces, so that a PennMUSH has room to show every name.
_MOST_LETTERS = 1600


class GroupRoll(Kind):
    for_several = True

    def draw(self, throw: Thrower) -> list[Throw]:
        return [throw(side) for side in range(len(self.outcome.terms))]

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        return asked

    def who(self) -> str:
        return self.roll.player.name

    def asked(self, conditions: str) -> str:
        return f"for {len(self.roll.throws)} characters{conditions}"

    def asked_in_full(self, conditions: str) -> str:
        each = (
            f"{throw.name} with {self.working(place)}{self._own_difficulty(throw)}"
            for place, throw in enumerate(self.roll.throws)
        )
        return f"{self.asked(conditions)}: {'; '.join(each)}"

    def result(self) -> str | Text:
        """How many came to each category; or with no target, the scores."""
        throws = self.roll.throws
        if not all(throw.category for throw in throws):
            return ", ".join(str(throw.result.score) for throw in throws)
        tally = Counter(throw.category for throw in throws)
        return ", ".join(f"{many} {word}" for word, many in tally.most_common())

    def leads(self) -> dict[int, str]:
        """What starts each throw's row, by the throw's place, in the order shown."""
        return dict.fromkeys(range(len(self.roll.throws)), "  ")

    def rows(self) -> Text:
        leads = self.leads().items()
        rows = join([self._row(place, lead, in_full=True) for place, lead in leads])
        if len(plain(rows)) > _MOST_LETTERS:
            rows = join([self._row(place, lead, in_full=False) for place, lead in leads])
        return rows

    def _row(self, place: int, lead: str, in_full: bool) -> Text:
        throw = self.roll.throws[place]
        result = join([f"{lead}{throw.name}: ", self.verdict(place)])
        if in_full:
            how = f"({self.working(place)}{self._own_difficulty(throw)}; {self.dice(place)})"
        else:
            how = f"({wording.in_short(self.ruleset, throw.attempt)}{self._own_difficulty(throw)})"
        fits = len(plain(result)) + len(how) < _WIDTH
        return join(["\n", result, " " if fits else "\n  " + " " * len(lead), how])

    def _own_difficulty(self, throw: Throw) -> str:
        """Nothing, if it is the one in the first line."""
        if throw.attempt.difficulty == self.roll.throws[0].attempt.difficulty:
            return ""
        return wording.conditions(self.ruleset, throw.attempt, named=False) or " with no target"
