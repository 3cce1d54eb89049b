"""`+roll/extended=5/target=10 6`: throws added up until a botch, the target or the limit."""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Attempt, Outcome, Stop, Text, Throw, join
from mushbridge.basics.words import count
from mushbridge.kinds import wording
from mushbridge.kinds.kind import Kind, Thrower
from mushbridge.rulebook.ruleset import Ruleset


def ending(ruleset: Ruleset, attempt: Attempt, outcome: Outcome, rolls: int) -> str:
    """'7 successes in 3 rolls: target reached'."""
    if outcome.stopped == "botch":
        why = "stopped by a botch"
    elif outcome.stopped == "target":
        why = "target reached"
    else:
        why = "target not reached" if outcome.target else "done"
    in_all = wording.score(ruleset, attempt, outcome.total or 0)
    return f"{in_all} in {count(rolls, 'roll')}: {why}"


class ExtendedRoll(Kind):
    def draw(self, throw: Thrower) -> list[Throw]:
        throws = [throw(0)]
        while not self._stop(throws):
            throws.append(throw(0, self._lost(throws)))
        return throws

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        counted = self.counted(throws)
        return replace(asked, counted=counted, total=sum(counted), stopped=self._stop(throws))

    def carried(self, place: int | None) -> int:
        if self.outcome.stopped == "botch":
            raise self.unusable("ended in a botch")
        return self.outcome.total or 0

    def _stop(self, throws: Sequence[Throw]) -> Stop | None:
        """Why no more is thrown after these, or None if more is."""
        last, target = throws[-1], self.outcome.target
        if self.ruleset.verdicts(last.attempt).is_botch(last.result):
            return "botch"
        if target and sum(self.counted(throws)) >= target:
            return "target"
        lost = self._lost(throws)
        has_dice = not lost or throws[0].attempt.size + lost >= max(self.ruleset.sizes[0], 1)
        return None if has_dice and len(throws) < self.outcome.most else "limit"

    def _lost(self, throws: Sequence[Throw]) -> int:
        """How the next throw's pool differs from the first's. Some systems lose a die a round."""
        return self.ruleset.system_for(throws[0].attempt).later_round(len(throws))

    def asked(self, conditions: str) -> str:
        goal = f" for {self.outcome.target}" if self.outcome.target else ""
        fewer = (
            f" and {-lost} fewer each time" if (lost := self._lost(self.roll.throws[:1])) else ""
        )
        times = count(self.outcome.most, "time")
        return f"{self.working(0)}{fewer}{conditions}, up to {times}{goal}"

    def result(self) -> Text:
        each = []
        for place in range(len(self.roll.throws)):
            so_far = sum(self.outcome.counted[: place + 1])
            each.append(join([self.verdict(place), f" ({self.dice(place)}), total {so_far}"]))
        return join([join(each, "; "), f". {self.ending()}"])

    def ending(self) -> str:
        return ending(
            self.ruleset, self.roll.throws[0].attempt, self.outcome, len(self.roll.throws)
        )

    def tags(self) -> list[str]:
        outcome = self.outcome
        return [*super().tags(), f"stopped by {outcome.stopped}", f"total {outcome.total}"]

    @staticmethod
    def switches(outcome: Outcome) -> list[str]:
        target = [f"target={outcome.target}"] if outcome.target else []
        return [f"extended={outcome.most}", *target]
