"""`+roll/extended=5/target=10 6`: throws added up until a botch, the target or the limit."""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Attempt, Outcome, Stop, Text, Throw, join
from mushbridge.basics.words import count
from mushbridge.kinds import wording
from mushbridge.kinds.kind import Kind, Thrower
from mushbridge.rulebook.ruleset import Ruleset


def why_stop(asked: Outcome, rounds: Sequence[int], is_botch: bool, has_dice: bool) -> Stop | None:
    """Why nothing follows rounds of these successes, or None if another does."""
    if is_botch:
        return "botch"
    if asked.target and sum(rounds) >= asked.target:
        return "target"
    return None if has_dice and len(rounds) < asked.most else "limit"


def how_long(asked: Outcome) -> str:
    """', up to 5 times for 10'."""
    goal = f" for {asked.target}" if asked.target else ""
    return f", up to {count(asked.most, 'time')}{goal}"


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

    def _stop(self, throws: Sequence[Throw]) -> Stop | None:
        last, lost = throws[-1], self._lost(throws)
        is_botch = self.ruleset.verdicts(last.attempt).is_botch(last.result)
        has_dice = not lost or throws[0].attempt.size + lost >= max(self.ruleset.sizes[0], 1)
        return why_stop(self.outcome, self.counted(throws), is_botch, has_dice)

    def _lost(self, throws: Sequence[Throw]) -> int:
        """How the next throw's pool differs from the first's. Some systems lose a die a round."""
        return self.ruleset.system_for(throws[0].attempt).later_round(len(throws))

    def asked(self, conditions: str) -> str:
        lost = self._lost(self.roll.throws[:1])
        fewer = f" and {-lost} fewer each time" if lost else ""
        return f"{self.working(0)}{fewer}{conditions}{how_long(self.outcome)}"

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
