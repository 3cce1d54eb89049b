"""An earlier roll as a term: `last`, or `result 1041`.

Nobody may use a result that they were not shown, or learn one from a refusal. So a roll is first
checked against who may see it, and only then looked into. Its number also shows in the new line,
so a result that was not public goes no further unless its own roller sends it.
"""

from collections.abc import Collection, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import tee

from mushbridge.basics.errors import Forbidden
from mushbridge.basics.recorded import NPC_MARK, Player, Roll, Term
from mushbridge.grammar.sheet import any_roll
from mushbridge.kinds import wording
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger.chain import SEES_ALL, Viewer
from mushbridge.ledger.check import kept_rules
from mushbridge.ledger.records import Records

# By then the scene has moved on.
LATEST_SECONDS = 60 * 60
_SEARCHED = 100

# Whose roll a term is for: a player or a thing, or the name of one of the asker's NPCs.
Who = Player | str


def _remembered(rolls: Iterator[Roll]) -> Iterator[Roll]:
    """Each copy of this starts from the first roll, and no roll is read twice or too soon."""
    return tee(rolls, 1)[0]


@dataclass
class Earlier:
    """The earlier rolls of one request. `caller` is the object whose code made it, if one did.

    `hidden` gathers those that were used and are not public, each with whether it is the asker's.
    A roll that `is_for_later` is only being checked, so any number will do in it.
    """

    records: Records
    asker: Player
    is_staff: bool
    caller: Player | None
    now: int
    is_for_later: bool = False
    hidden: dict[int, tuple[Roll, bool]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # One request can name the same roll for twenty characters, many times each.
        records = self.records
        self._roll = cache(lambda number: records.roll(number, SEES_ALL))
        self._latest = cache(
            lambda player: _remembered(records.rolled_by(player, _SEARCHED, SEES_ALL))
        )
        self._rules = cache(partial(kept_rules, records))

    @cached_property
    def _viewer(self) -> Viewer:
        return self.records.viewer(self.asker.id, self.is_staff)

    def term(self, who: Who, number: int | None) -> Term:
        """What a roll came to. With no `number`, it is that character's last."""
        if self.is_for_later:
            return any_roll(number)
        roll = self._last(who) if number is None else self._roll(number)
        if number is None and roll and not self._may_see(roll):
            why = "was blind" if roll.audience == "blind" else "has not been shown yet"
            raise Forbidden(f"The last roll, {roll.id}, {why}, so you cannot use it.")
        if not roll or not self._may_see(roll):
            # One answer for both, so that it tells nothing about a private roll.
            raise Forbidden(f"There is no roll {number} that you can see.")
        if self.now - roll.time > LATEST_SECONDS:
            raise Forbidden(f"Roll {roll.id} is over an hour old, so it cannot be used.")
        place = self._place(roll, who)
        ruleset = self._rules(roll.rules)
        if not (ruleset and roll.outcome and wording.is_count(ruleset, roll.throws[0].attempt)):
            raise Forbidden(f"Roll {roll.id} is not a count of successes, so it cannot be used.")
        value = kind_of(roll, ruleset).carried(place)
        if not roll.public:
            is_own = place is not None and roll.throws[place].player in (None, self.asker.id)
            self.hidden[roll.id] = roll, self._is_callers(roll) if self.caller else is_own
        return Term(value, from_roll=roll.id)

    def check_audience(self, readers: Collection[str] | None, is_own_choice: bool) -> None:
        """Refuse a roll that would tell its `readers` a hidden result. None stands for anyone."""
        for roll, is_own in self.hidden.values():
            knowing = {self.asker.id} if self._is_readable(roll) else set()
            if readers is not None and set(readers) <= knowing.union(roll.readers):
                continue
            if roll.audience == "blind" or not (is_own and is_own_choice):
                how = "blind" if roll.audience == "blind" else "not public"
                raise Forbidden(
                    f"Roll {roll.id} was {how}, and this roll would show its result to others. "
                    "Nothing was rolled."
                )

    def _last(self, who: Who) -> Roll:
        is_own = isinstance(who, str) or who.id == self.asker.id
        index = self.asker if isinstance(who, str) else who
        for roll in copy(self._latest(index.id)):
            # Players know of their own rolls, even blind ones. Of the rest, they must not learn.
            is_known = self._may_see(roll) or (is_own and roll.audience != "code")
            is_meant = roll.audience != "code" or self._is_callers(roll)
            if is_known and is_meant and self._place(roll, who) is not None:
                return roll
        whose = "You have" if who == self.asker else f"{getattr(who, 'name', who)} has"
        raise Forbidden(f"{whose} made no recent roll that you can use.")

    def _place(self, roll: Roll, who: Who) -> int | None:
        """Which of a roll's throws is that character's, if any is."""
        for place, throw in enumerate(roll.throws):
            if isinstance(who, Player):
                is_theirs = throw.player == who.id
            else:
                is_named = not throw.player and throw.name.casefold() == (who + NPC_MARK).casefold()
                is_theirs = is_named and roll.keeper(place).id == self.asker.id
            if is_theirs:
                return place
        return None

    def _may_see(self, roll: Roll) -> bool:
        return self._is_readable(roll) or (roll.audience == "code" and self._is_callers(roll))

    def _is_readable(self, roll: Roll) -> bool:
        # Code rolls for a player, but has none of a staffer's sight.
        viewer = Viewer(self._viewer.unshown, self.asker.id) if self.caller else self._viewer
        return viewer.may_see(roll.id, "roll", roll.audience, roll.readers)

    def _is_callers(self, roll: Roll) -> bool:
        return bool(self.caller and roll.caller and roll.caller.id == self.caller.id)
