"""Throwing a custom system's dice, one face at a time.

They are drawn in this order, for ever: the groups as they are written, each die in turn, and all
that a die rolls again before the next die. Any dice that the player asked to roll again come last,
from the lowest face up.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mushbridge.basics.errors import Refusal
from mushbridge.dice.custom import formula
from mushbridge.dice.custom.counting import Counts
from mushbridge.dice.custom.workings import Inputs, Workings
from mushbridge.dice.system import EXPLOSION_DEPTH, Die


class Thrown(NamedTuple):
    """One die: its group's place, each face that it showed, and what each of those counts."""

    group: int
    faces: list[int]
    counts: list[Counts]


def no_die(sides: int) -> int:
    """For going over a roll whose faces are all known."""
    raise Refusal("Those are not all the dice of such a roll.")


class Hand:
    """The dice of one roll. The faces that were `shown` earlier come first, and then the `die`."""

    def __init__(
        self, workings: Workings, inputs: Inputs, shown: Iterable[int], die: Die = no_die
    ) -> None:
        self.workings, self._inputs, self._die = workings, inputs, die
        self._kinds = [(g.faces(inputs), *g.first_and_later(inputs)) for g in workings.groups]
        self.unused = list(shown)[::-1]
        self.dice = [
            self._throw(place, afresh=True)
            for place, group in enumerate(workings.groups)
            for _ in range(group.size(inputs))
        ]

    def may_reroll(self) -> list[Thrown]:
        """The dice that the player may roll again, in the order that they would be."""

        def may(die: Thrown) -> int:
            values = {**self._inputs, "face": die.faces[-1], "first": len(die.faces) == 1}
            return formula.number(self.workings.groups[die.group].reroll, values)

        return sorted(filter(may, self.dice), key=lambda die: die.faces[-1])

    def reroll(self, number: int) -> list[Thrown]:
        """Further throws of that many dice. What their earlier faces counted still stands."""
        chosen = self.may_reroll()[:number] if number else []
        return [self._throw(die.group, afresh=False) for die in chosen]

    def totals(self, more: Sequence[Thrown] = ()) -> Counts:
        """The counters, less any dice that are dropped. The first counter says which are lowest."""
        dice = [*self.dice, *more]
        lowest, highest = self.workings.dropped(self._inputs)
        if lowest or highest:
            dice.sort(key=lambda die: _added(die.counts))
            dice = dice[lowest : max(len(dice) - highest, 0)]
        nothing = (0,) * len(self.workings.counters)
        return _added([nothing, *(counts for die in dice for counts in die.counts)])

    def _throw(self, group: int, afresh: bool) -> Thrown:
        faces, first, later = self._kinds[group]
        side = self._side(faces)
        effect = (first if afresh else later)[side]
        shown, counts = [faces[side]], [effect.counts]
        if effect.replaced:
            effect = first[side := self._side(faces)]
            shown.append(faces[side])
            counts = [(0,) * len(effect.counts), effect.counts]
        most = len(shown) + EXPLOSION_DEPTH
        while effect.again and len(shown) < most:
            effect = later[side := self._side(faces)]
            shown.append(faces[side])
            counts.append(effect.counts)
        return Thrown(group, shown, counts)

    def _side(self, faces: list[int]) -> int:
        """The place among these faces of the next that comes up."""
        if not self.unused:
            return self._die(len(faces)) - 1
        if (face := self.unused.pop()) not in faces:
            raise Refusal(f"These dice have no face {face}.")
        return faces.index(face)


def _added(counts: list[Counts]) -> Counts:
    return tuple(map(sum, zip(*counts, strict=True)))
