"""`+roll/init here, Wolf/4=dex`: a group's throws, put into an order to act in."""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Text, Throw, join
from mushbridge.dice.system import Die
from mushbridge.kinds.group import GroupRoll
from mushbridge.rulebook import contests
from mushbridge.rulebook.ruleset import Ruleset

TIE_BROKEN = "tie broken"


def rank(ruleset: Ruleset, throw: Throw) -> tuple[int, ...]:
    """The lowest acts first: whoever would win a contest, and then the larger pool."""
    standing = contests.standing(ruleset, throw.attempt, throw.result.score)
    return int(standing is None), -(standing or 0), -throw.attempt.size


class InitiativeRoll(GroupRoll):
    def draw_lots(self, die: Die) -> tuple[int, ...]:
        """A different lot for each side."""
        left, lots = list(range(1, len(self.outcome.terms) + 1)), []
        while left:
            lots.append(left.pop(die(len(left)) - 1))
        return tuple(lots)

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        """Of two with the same rank, the lower lot goes first."""
        ranks = [(*rank(self.ruleset, t), lot) for t, lot in zip(throws, asked.lots, strict=True)]
        order = tuple(sorted(range(len(throws)), key=ranks.__getitem__))
        standings = {each[:2] for each in ranks}
        tags = (TIE_BROKEN,) if len(standings) < len(throws) else ()
        return replace(asked, counted=self.counted(throws), order=order, tags=tags)

    def asked(self, conditions: str) -> str:
        return f"initiative{conditions}"

    def result(self) -> str:
        return f"{self.roll.throws[self.outcome.order[0]].name} goes first"

    def leads(self) -> dict[int, str]:
        return {place: f"{rank:>3}. " for rank, place in enumerate(self.outcome.order, 1)}

    def rows(self) -> Text:
        if TIE_BROKEN not in self.outcome.tags:
            return super().rows()
        plain_dice = self.roll.throws[0].attempt.handfuls
        size = "number added" if plain_dice else self.ruleset.system.size_word
        return join([super().rows(), f"\n  Ties go to the larger {size}, and then by lot."])

    def ending(self) -> str:
        return f"Order: {', '.join(self.roll.throws[place].name for place in self.outcome.order)}"
