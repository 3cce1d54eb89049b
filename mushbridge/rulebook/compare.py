"""What a change of ruleset or table would do to the players."""

from dataclasses import dataclass
from fractions import Fraction

from mushbridge.errors import Refusal
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.sealed import Attempt
from mushbridge.words import count, percent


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
    """`means` has every roll that the two share; `categories` only shifts, largest first."""

    changed: list[Attempt]
    added: list[Attempt]
    removed: list[Attempt]
    means: list[Shift]
    categories: dict[str, list[Shift]]

    def headline(self) -> str:
        extras = [
            f" {count(len(attempts), 'roll')} {verb}."
            for attempts, verb in ((self.added, "added"), (self.removed, "removed"))
            if attempts
        ]
        return f"{len(self.changed)} of {len(self.means)} rolls change.{''.join(extras)}"

    def report(self, most: int = 3) -> list[str]:
        lines = [self.headline()]
        groups = {"Changed": self.changed, "Added": self.added, "Removed": self.removed}
        lines += [f"{title}: {_runs(attempts)}" for title, attempts in groups.items() if attempts]
        for word, shifts in self.categories.items():
            lines.append(f"Largest shifts in {word}:{'' if shifts else ' none'}")
            lines += [
                f"  {attempt_name(s.attempt):>8}  {percent(s.before):>6} -> {percent(s.after):>6}"
                f"  ({float(100 * s.change):+.1f} points)"
                for s in shifts[:most]
            ]
        if moved := _largest(self.means):
            average = sum(shift.change for shift in self.means) / len(self.means)
            lines.append(f"The mean moves by {float(average):+.3f} on average. Largest shifts:")
            lines += [
                f"  {attempt_name(s.attempt):>8}  {float(s.before):6.3f} -> {float(s.after):6.3f}"
                f"  ({float(s.change):+.3f})"
                for s in moved[:most]
            ]
        return lines


def compare(old: Ruleset, new: Ruleset) -> Difference:
    if old.system.pool != new.system.pool:
        raise Refusal(
            f"{old.name} and {new.name} cannot be compared roll by roll: "
            "one rolls pools and the other skills."
        )
    old_rolls, new_rolls = dict.fromkeys(old.survey()), dict.fromkeys(new.survey())
    changed, means = [], []
    shifts: dict[str, list[Shift]] = {}
    for attempt in (attempt for attempt in old_rolls if attempt in new_rolls):
        before, after = old.odds(attempt), new.odds(attempt)
        was, now = (
            {c.word: chance for c, chance in ruleset.category_chances(attempt, odds).items()}
            for ruleset, odds in ((old, before), (new, after))
        )
        if was != now or before.chances() != after.chances():
            changed.append(attempt)
        means.append(Shift(attempt, before.mean, after.mean))
        for word in was | now:
            shift = Shift(attempt, was.get(word, Fraction(0)), now.get(word, Fraction(0)))
            shifts.setdefault(word, []).append(shift)
    return Difference(
        changed,
        [attempt for attempt in new_rolls if attempt not in old_rolls],
        [attempt for attempt in old_rolls if attempt not in new_rolls],
        means,
        {word: _largest(each) for word, each in shifts.items()} if changed else {},
    )


def _largest(shifts: list[Shift]) -> list[Shift]:
    return sorted((s for s in shifts if s.change), key=lambda s: -abs(s.change))


def _runs(attempts: list[Attempt]) -> str:
    """Rolls in few words, as '1@6 to 40@6, 3@7'."""
    runs: list[list[Attempt]] = []
    for attempt in sorted(attempts, key=lambda a: (a.difficulty or 0, a.size)):
        if runs and runs[-1][-1] == Attempt(attempt.size - 1, attempt.difficulty):
            runs[-1][1:] = [attempt]
        else:
            runs.append([attempt])
    return ", ".join(" to ".join(map(attempt_name, run)) for run in runs)
