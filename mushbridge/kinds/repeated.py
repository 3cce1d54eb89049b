"""`+roll/repeat=3 6`: several throws that have nothing to do with each other."""

from collections.abc import Sequence

from mushbridge.basics.recorded import Outcome, Text, Throw, join
from mushbridge.kinds.kind import Kind, Thrower


class RepeatedRoll(Kind):
    def draw(self, throw: Thrower) -> list[Throw]:
        return [throw(0) for _ in range(self.outcome.most)]

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        return asked

    def carried(self, place: int | None) -> int:
        raise self.unusable("has several results")

    def asked(self, conditions: str) -> str:
        return f"{self.working(0)}{conditions}, {self.outcome.most} times"

    def result(self) -> Text:
        places = range(len(self.roll.throws))
        return join([join([self.verdict(n), f" ({self.dice(n)})"]) for n in places], "; ")

    @staticmethod
    def switches(outcome: Outcome) -> list[str]:
        return [f"repeat={outcome.most}"]
