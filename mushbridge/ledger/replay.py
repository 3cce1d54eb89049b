"""What another table would have made of the d1000s that a game really rolled."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result, Roll
from mushbridge.basics.words import count, dice, listed, percent
from mushbridge.rulebook.library import as_ruleset
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.rulebook.table import Table

_SHOWN = 5


@dataclass
class Replay:
    """`made` counts the rolls that were replayed, and `changed` those that change category.

    `elsewhere` were made on a table other than the one being compared, from which `from_it` change.
    """

    made: Counter[Attempt] = field(default_factory=Counter)
    changed: Counter[Attempt] = field(default_factory=Counter)
    moves: Counter[tuple[str, str]] = field(default_factory=Counter)
    unplayable: int = 0
    elsewhere: int = 0
    from_it: int = 0

    def report(self, name: str, old: str) -> list[str]:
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
            lines.append(
                f"Left out: {count(self.unplayable, 'roll')} of pools that the new rules do not "
                "decide with a d1000 alone."
            )
        if self.elsewhere:
            lines.append(
                f"{self.elsewhere} of them were made on some other table than {old}. Had all been "
                f"made on that, {self.from_it} would change."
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


def replay(rolls: Iterable[Roll], old: Ruleset, new: Ruleset) -> Replay:
    """Each throw counts as a roll. One with no d1000, such as plain dice, is passed over."""
    old, new = _tabled(old), _tabled(new)
    ours = old.table.digest if old.table else ""
    throws = Counter(
        (throw.attempt, throw.result, throw.category, ours.startswith(roll.table or "none"))
        for roll in rolls
        for throw in roll.throws
        if throw.result.d1000
    )
    found = Replay()
    for (attempt, result, was, on_old), times in throws.items():
        if not (now := _category(new, attempt, result)):
            found.unplayable += times
            continue
        found.made[attempt] += times
        found.elsewhere += 0 if on_old else times
        found.from_it += times * (_category(old, attempt, result) not in (None, now))
        if now != was:
            found.changed[attempt] += times
            found.moves[was or "none", now] += times
    return found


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
