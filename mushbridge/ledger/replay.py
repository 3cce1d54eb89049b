"""What other rules would have made of the rolls that a game really made.

Only two things can honestly be replayed. A d1000 can be looked up in another table; and a score
can be put in other categories, if the dice that made it stay the same. Each throw counts as a roll.
"""

import textwrap
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.basics.words import count, dice, listed, percent
from mushbridge.dice.systems.newdice import D1000
from mushbridge.ledger.chain import Chain, Viewer
from mushbridge.ledger.check import kept_rules
from mushbridge.ledger.throws import CameTo, Fall, Scope
from mushbridge.rulebook.library import as_ruleset
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.rulebook.table import Table

_SHOWN = 5
_WIDTH = 76
# The last of a run of d1000s, and their category under the old rules and under the new.
_Run = tuple[int, str | None, str | None]


@dataclass
class Replay:
    """`made` counts the rolls that were replayed, and `changed` those that change category.

    `moves` are from the category that a roll was given. `effects` are from the one that the old
    rules give it, which can differ for those made `elsewhere`, on some earlier table.
    With `new_dice`, nothing can be replayed.
    """

    made: Counter[Attempt] = field(default_factory=Counter)
    changed: Counter[Attempt] = field(default_factory=Counter)
    moves: Counter[tuple[str, str]] = field(default_factory=Counter)
    effects: Counter[tuple[str, str]] = field(default_factory=Counter)
    unplayable: int = 0
    elsewhere: int = 0
    on_tables: bool = False
    new_dice: bool = False

    def add(self, fall: Fall, times: int, old: str | None, new: str | None) -> None:
        """Count some rolls, given their category under the old rules and under the new."""
        if not new:
            self.unplayable += times
            return
        self.made[fall.attempt] += times
        if old and old != new:
            self.effects[old, new] += times
        if (was := fall.came_to.category or "none") != new:
            self.changed[fall.attempt] += times
            self.moves[was, new] += times

    def summary(self) -> str:
        """What the change from the old rules to the new would have done, in one or two lines."""
        made, changed = self.made.total(), self.effects.total()
        if self.new_dice:
            return "This changes the dice themselves, and real dice cannot be replayed."
        if not made:
            return "The game has made no rolls that can be replayed."
        said = f"Of {count(made, 'real roll')}, {changed or 'none'} would have changed category"
        if changed:
            (((was, now), times),) = self.effects.most_common(1)
            said += f" ({percent(changed / made)}): {times} from {was} to {now}"
        if self.unplayable:
            said += f". {self.unplayable} more cannot be replayed"
        return textwrap.fill(f"{said}.", _WIDTH, max_lines=2, placeholder=" ...")

    def report(self, name: str, old: str) -> list[str]:
        if self.new_dice:
            return [self.summary()]
        made, changed = self.made.total(), self.changed.total()
        lines = [f"The ledger has no {name} rolls to replay."]
        if made:
            lines = [
                f"Of the {count(made, f'{name} roll')} that this game really made, {changed} "
                f"({percent(changed / made)}) would have changed category."
            ]
        lines += [f"  {n:>6}  {was} -> {now}" for (was, now), n in self.moves.most_common()]
        if changed:
            lines += ["The pools that matter most:", *self._pools()]
        if self.unplayable:
            why = "that cannot be judged again"
            if self.on_tables:
                why = "of pools that the new rules do not decide with a d1000 alone"
            lines.append(f"Left out: {count(self.unplayable, 'roll')} {why}.")
        if self.elsewhere:
            lines.append(
                f"{self.elsewhere} of them were made on some other table than {old}. Had all been "
                f"made on that, {self.effects.total()} would change."
            )
        return lines

    def _pools(self) -> list[str]:
        by_pool: Counter[int] = Counter()
        for attempt, changes in self.changed.items():
            by_pool[attempt.size] += changes
        lines = []
        for pool, changes in by_pool.most_common(_SHOWN):
            rolls = sum(n for attempt, n in self.made.items() if attempt.size == pool)
            most = [attempt_name(a) for a, _ in self.changed.most_common() if a.size == pool][:2]
            lines.append(f"  {dice(pool):>8}  {changes} of {rolls} change, mostly {listed(most)}")
        return lines


def replay(chain: Chain, name: str, old: Ruleset, new: Ruleset) -> Replay:
    """What a change of rules would have done to all the rolls of the ruleset called `name`.

    It is for staff: private rolls are counted, but none that is not yet shown.
    """
    viewer = chain.viewer(staff=True)
    if old.table and new.table:
        return replay_d1000s(chain, viewer, name, old, new)
    if old.definition.parameters != new.definition.parameters:
        return Replay(new_dice=True)

    @cache
    def has_same_dice(rules: str) -> bool:
        kept = kept_rules(chain, rules)
        return kept is not None and kept.definition.parameters == new.definition.parameters

    found = Replay()
    for fall, times in chain.throws(viewer).counts(Scope(name)):
        # Which of two throws is kept depends on their categories.
        if has_same_dice(fall.rules) and not new.system.is_twice(fall.attempt):
            found.add(fall, times, _judged(old, fall), _judged(new, fall))
        else:
            found.unplayable += times
    return found


def _judged(ruleset: Ruleset, fall: Fall) -> str | None:
    try:
        category = ruleset.verdicts(ruleset.settle(fall.attempt)).category(fall.came_to.result())
    except Refusal:
        return None
    return category.word if category else None


def replay_d1000s(chain: Chain, viewer: Viewer, name: str, old: Ruleset, new: Ruleset) -> Replay:
    """Look the d1000s of the ruleset called `name` up in two tables."""
    old, new = _tabled(old), _tabled(new)
    ours = old.table.digest if old.table else ""

    @cache
    def categories(attempt: Attempt, further: int, hits: int) -> list[_Run]:
        return list(_runs(old, new, attempt, CameTo(0, None, further=further, hits=hits)))

    found = Replay(on_tables=True)
    for fall, d1000s in chain.throws(viewer).d1000s(Scope(name)):
        d1000s.sort()
        counted, came_to = 0, fall.came_to
        for last, was, now in categories(fall.attempt, came_to.further, came_to.hits):
            if times := bisect_right(d1000s, last) - counted:
                counted += times
                found.add(fall, times, was, now)
                if now and not ours.startswith(came_to.table or "none"):
                    found.elsewhere += times
    return found


def _runs(old: Ruleset, new: Ruleset, attempt: Attempt, further: CameTo) -> Iterator[_Run]:
    """The d1000s in a band all come to the same, so one of each is enough to look up."""
    lasts = {D1000}
    for table in filter(None, (old.table, new.table)):
        row = table.rows.get((min(attempt.size, table.pools), attempt.difficulty or 0), ())
        lasts |= {band.last for band in row}
    for last in sorted(lasts):
        result = further.result(last)
        yield last, _category(old, attempt, result), _category(new, attempt, result)


def _category(ruleset: Ruleset, attempt: Attempt, result: Result) -> str | None:
    # A table that covers the whole pool needs only the d1000.
    tries = (result, Result(result.score, (), result.d1000))
    again = next(filter(None, (ruleset.replay(attempt, each) for each in tries)), None)
    category = again and ruleset.verdicts(attempt).category(again)
    return category.word if category else None


def _tabled(ruleset: Ruleset) -> Ruleset:
    """A ruleset that rolls real dice is replayed on the table that its odds would make."""
    if ruleset.table:
        return ruleset
    try:
        tabled = as_ruleset(ruleset.name, Table(ruleset.rows()))
    except Refusal:
        raise Refusal(f"{ruleset.name} makes no whole d1000 table to replay rolls on.") from None
    return tabled.judged_like(ruleset)
