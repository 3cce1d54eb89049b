"""What a change of ruleset or table would do to the players."""

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import count, percent
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.rulebook.ruleset import Ruleset, attempt_name

# The pools that players mostly roll, and all that FiranMUX's own table had.
COMMON_POOLS = range(1, 12)


@dataclass(frozen=True)
class Shift:
    attempt: Attempt
    before: Fraction
    after: Fraction

    @property
    def change(self) -> Fraction:
        return self.after - self.before


@dataclass(frozen=True)
class Difference:
    """`means` has every roll that the two share; `categories` only shifts, largest first.

    `distances` says how many successes apart the two are on the same d1000, on average.
    """

    changed: list[Attempt]
    added: list[Attempt]
    removed: list[Attempt]
    means: list[Shift]
    categories: dict[str, list[Shift]]
    distances: dict[Attempt, Fraction]

    def headline(self) -> str:
        extras = [
            f" {count(len(attempts), 'roll')} {verb}: {_runs(attempts)}."
            for attempts, verb in ((self.added, "added"), (self.removed, "removed"))
            if attempts
        ]
        return f"{len(self.changed)} of {len(self.means)} rolls change.{''.join(extras)}"

    def distance(self) -> str:
        """The average distance in a sentence; or nothing, where no pool is shared."""
        common = {roll: far for roll, far in self.distances.items() if roll.size in COMMON_POOLS}
        spans = {
            f"{_average(part.values())} successes over pools "
            f"{min(roll.size for roll in part)} to {max(roll.size for roll in part)}": None
            for part in (common, self.distances)
            if part
        }
        return f"On the same d1000, they are apart by {', and by '.join(spans)}." if spans else ""

    def moved_means(self) -> list[Shift]:
        """The means that change, the largest change first."""
        return _largest(self.means)

    def leading(self, shifts: list[Shift], most: int) -> list[Shift]:
        """The first few, and the first among the usual pools, which huge pools could hide."""
        usual = [shift for shift in shifts if shift.attempt.size in COMMON_POOLS][:1]
        return shifts[:most] + [s for s in usual if self.distances and s not in shifts[:most]]

    def report(self, most: int = 3) -> list[str]:
        lines = [self.headline()]
        if self.changed:
            lines += filter(None, (f"Changed: {_runs(self.changed)}", self.distance()))
        for word, shifts in self.categories.items():
            lines.append(f"Largest shifts in {word}:{'' if shifts else ' none'}")
            lines += [
                f"  {attempt_name(s.attempt):>8}  {percent(s.before):>6} -> {percent(s.after):>6}"
                f"  ({float(100 * s.change):+.1f} points)"
                for s in self.leading(shifts, most)
            ]
        if moved := self.moved_means():
            average = sum(shift.change for shift in self.means) / len(self.means)
            overall = f"{float(average):+.3f} on average{self._common_shift()}"
            lines.append(f"The mean moves by {overall}. Largest shifts:")
            lines += [
                f"  {attempt_name(s.attempt):>8}  {float(s.before):6.3f} -> {float(s.after):6.3f}"
                f"  ({float(s.change):+.3f})"
                for s in self.leading(moved, most)
            ]
        return lines

    def _common_shift(self) -> str:
        common = [shift.change for shift in self.means if shift.attempt.size in COMMON_POOLS]
        if not (common and self.distances) or len(common) == len(self.means):
            return ""
        return f", and by {float(sum(common) / len(common)):+.3f} up to {COMMON_POOLS[-1]} dice"


def compare(old: Ruleset, new: Ruleset) -> Difference:
    if old.system.pool != new.system.pool:
        raise Refusal(
            f"{old.name} and {new.name} cannot be compared roll by roll: "
            "one rolls pools and the other skills."
        )
    old_rolls, new_rolls = _every_roll(old), _every_roll(new)
    surveyed = {*old.survey(), *new.survey()}
    has_same_dice = old.system == new.system
    changed, means, distances = [], [], {}
    shifts: dict[str, list[Shift]] = {}
    for attempt in (
        attempt for attempt in old_rolls if attempt in new_rolls and attempt in surveyed
    ):
        before = old.odds(attempt)
        after = before if has_same_dice else new.odds(attempt)
        was = old.verdicts(attempt).chances_by_word(before)
        now = new.verdicts(attempt).chances_by_word(after)
        if was != now or (before != after and before.chances() != after.chances()):
            changed.append(attempt)
        means.append(Shift(attempt, before.mean, after.mean))
        if old.tableable and new.tableable:
            distances[attempt] = _distance(before, after)
        for word in was | now:
            shift = Shift(attempt, was.get(word, Fraction(0)), now.get(word, Fraction(0)))
            shifts.setdefault(word, []).append(shift)
    return Difference(
        changed,
        [each for each in new_rolls if each not in old_rolls and not _allows(old, each)],
        [each for each in old_rolls if each not in new_rolls and not _allows(new, each)],
        means,
        {word: _largest(each) for word, each in shifts.items()} if changed else {},
        distances,
    )


def _allows(ruleset: Ruleset, attempt: Attempt) -> bool:
    """A survey stops where the odds get slow, but such rolls can still be made."""
    try:
        return ruleset.settle(attempt) == attempt
    except Refusal:
        return False


def _every_roll(ruleset: Ruleset) -> dict[Attempt, None]:
    """A survey leaves out high skills, but losing or gaining one of those still counts."""
    return dict.fromkeys(
        ruleset.survey()
        if ruleset.system.pool or isinstance(ruleset.system, Custom)
        else map(Attempt, ruleset.sizes)
    )


def _distance(one: Distribution, other: Distribution) -> Fraction:
    """The sum, over every score, of the difference in the chance of that score or fewer."""
    ours, theirs = dict(one.items()), dict(other.items())
    our_total, their_total = one.total, other.total
    lead = apart = 0
    for score in range(min(one.lowest, other.lowest), max(one.highest, other.highest)):
        lead += ours.get(score, 0) * their_total - theirs.get(score, 0) * our_total
        apart += abs(lead)
    return Fraction(apart, our_total * their_total)


def _average(distances: Collection[Fraction]) -> str:
    average = sum(distances) / len(distances)
    return "under 0.001" if 0 < average < 0.0005 else f"{float(average):.3f}"


def _largest(shifts: list[Shift]) -> list[Shift]:
    return sorted((s for s in shifts if s.change), key=lambda s: -abs(s.change))


def _runs(attempts: list[Attempt]) -> str:
    """Rolls in few words, as '1@6 to 40@6, 3@7' or 'pools 12 to 40'."""
    pools = sorted({attempt.size for attempt in attempts})
    if len(attempts) == len(DIFFICULTIES) * len(pools) and pools[-1] - pools[0] < len(pools):
        return f"pools {pools[0]} to {pools[-1]}" if pools[1:] else f"pool {pools[0]}"
    runs: list[list[Attempt]] = []
    for attempt in sorted(attempts, key=lambda a: (a.options, a.difficulty or 0, a.size)):
        if runs and runs[-1][-1] == Attempt(attempt.size - 1, attempt.difficulty, attempt.options):
            runs[-1][1:] = [attempt]
        else:
            runs.append([attempt])
    return ", ".join(" to ".join(map(attempt_name, run)) for run in runs)
