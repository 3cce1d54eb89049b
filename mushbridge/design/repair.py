"""The nearest sound table to any pool ruleset or table."""

from dataclasses import dataclass, replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.dice.distribution import Distribution
from mushbridge.dice.system import DIFFICULTIES
from mushbridge.dice.systems.newdice import make_row
from mushbridge.rulebook.checks import PropertyCheck, check, failures
from mushbridge.rulebook.library import as_ruleset
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.table import RANGES, Table

USUAL_WORST_BOTCH = -3
# As many as the shipped newdice table has, so that the result can take its place.
_POOLS_FOR_REAL_DICE = 40
# Rounding can turn a lift that is just allowed into one that is not. The second leaves more room.
_LIFTS = ((1.5, 0.01), (1.3, 0.005))


@dataclass(frozen=True)
class Repair:
    """`ruleset` has the sound table. It is the source's own unless that `needed` repair.

    `deepest` is the source's worst result.
    """

    ruleset: Ruleset
    findings: list[PropertyCheck]
    needed: bool
    deepest: int


def repair(source: Ruleset, pools: int | None = None, worst_botch: int | None = None) -> Repair:
    """A sound source is left as it is, unless it goes below a `worst_botch` that is given."""
    odds = _odds(source, pools)
    if source.table and len(odds) == len(source.table.rows):
        table = replace(source.table, waived=())
    else:
        table = Table({key: make_row(each) for key, each in odds.items()})
    lowest = min(row[-1].successes for row in table.rows.values())
    # A formula can fail the checks by less than its rounded table shows.
    for candidate in (table, replace(table, parameters=None)):
        findings = check(ruleset := _judged_whole(source, candidate))
        if not failures(findings) and (worst_botch is None or lowest >= worst_botch):
            return Repair(ruleset, findings, needed=False, deepest=lowest)
    # SciPy is optional, and slow to import.
    from mushbridge.design.nearest import Lift, nearest

    for lift in _LIFTS:
        worst = USUAL_WORST_BOTCH if worst_botch is None else worst_botch
        rows = nearest(odds, worst, source.botch_below, Lift(*lift))
        findings = check(ruleset := _judged_whole(source, Table(rows)))
        if not failures(findings):
            return Repair(ruleset, findings, needed=True, deepest=lowest)
    broken = failures(findings)[0]
    raise Refusal(f"No sound table was found near {source.name}. The nearest:\n{broken}")


def _judged_whole(source: Ruleset, table: Table) -> Ruleset:
    """A ruleset that rolls every row of the table, with the source's own categories."""
    ruleset = as_ruleset("the repaired table", table)
    return ruleset.judged_like(source)


def _odds(source: Ruleset, pools: int | None) -> dict[tuple[int, int], Distribution]:
    source.require_tableable()
    most = source.system.sizes()[-1]
    usual = source.table.pools if source.table else min(_POOLS_FOR_REAL_DICE, source.sizes[-1])
    if (pools := pools or max(usual, 1)) > most:
        raise Refusal(f"{source.name} stops at {most} dice, so --pools cannot be {pools}.")
    # A system with one difficulty plays the same at all ten.
    allowed = source.system.difficulties() or DIFFICULTIES
    odds = {
        (pool, each): source.odds(Attempt(pool, min(max(each, allowed[0]), allowed[-1])))
        for pool in range(1, pools + 1)
        for each in DIFFICULTIES
    }
    best = RANGES["successes"][-1]
    return {key: each.map(lambda score: min(score, best)) for key, each in odds.items()}
