"""Trying a change of parameters: its checks, its effect on players, and its ruleset file."""

from collections.abc import Sequence

import tomlkit

from mushbridge.errors import Refusal
from mushbridge.rulebook.checks import Finding, check
from mushbridge.rulebook.compare import Difference, compare
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.web import proposal, sizes
from mushbridge.web.charts import Chart
from mushbridge.web.forms import Field, Form, Group
from mushbridge.web.page import Page
from mushbridge.web.pages import pools, skills
from mushbridge.web.query import Query, address
from mushbridge.web.report import Cell, Link, Notice, Report, Table, chance, decimal, points
from mushbridge.words import listed

_SHIFTS_EACH = 3
_MEANS_SHOWN = 10


def _offered(query: Query) -> list[str]:
    return [name for name, ruleset in query.shelf.items() if proposal.adjustable(ruleset)]


def _current(query: Query) -> Ruleset:
    offered = _offered(query)
    (ruleset,) = query.rulesets(next(iter(offered), "newdice"), most=1)
    if not proposal.adjustable(ruleset):
        raise Refusal(f"The workbench takes {listed(offered, 'or')}, not {ruleset.name}.")
    return ruleset


def _form(query: Query) -> Form:
    current = _current(query)
    counts = [Field("hidden", "ruleset", "", [current.name])]
    chances: dict[str, list[Field]] = {}
    for name, now in proposal.settings(current.definition).items():
        typed = [query.first(name, now)]
        if name in proposal.COUNTS:
            counts.append(Field("number", name, proposal.COUNTS[name], typed, hint=now))
        else:
            kind, _, difficulty = name.partition("_")
            field = Field("short", name, f"{kind.title()} at {difficulty}", typed, hint=now)
            chances.setdefault(proposal.CHANCES[kind], []).append(field)
    return Form(
        "workbench#result",
        [Group(counts), *(Group(fields, legend) for legend, fields in chances.items())],
        "Check the proposal",
        [Link(name, address("workbench", [("ruleset", name)])) for name in _offered(query)],
        current.name,
    )


def _report(query: Query) -> Report:
    current = _current(query)
    changed = proposal.changes(query, current)
    proposed = proposal.build(proposal.propose(current, changed))
    findings, difference = check(proposed), compare(current, proposed)
    charts, figures = _curves(query, {"current": current, "proposed": proposed}, difference)
    checks: list[list[Cell]] = [
        [found.name, Notice("FAILS", "bad"), f"{found.claim} {found.evidence}"]
        if found.faults
        else [found.name, Notice("holds", "good"), found.claim]
        for found in findings
    ]
    was = proposal.settings(current.definition)
    edits = listed(f"{name} = {value} (was {was[name]})" for name, value in changed.items())
    notices = [
        _verdict(findings, tabled=proposed.table is not None),
        Notice(f"Changed: {edits}. {difference.headline()}"),
        *sizes.cautions([current]),
    ]
    if current.table and not current.table.parameters:
        notices.append(Notice("The live table came from a spreadsheet, not from these parameters."))
    file = address("workbench.toml", [("ruleset", current.name), *changed.items()])
    return Report(
        f"Workbench: {current.name}",
        charts,
        [
            Table("Checks", ["Check", "Verdict", "What it means"], checks, wordy=True),
            *_shifts(difference),
            *figures,
        ],
        notices,
        [Link("Download the ruleset file", file)],
    )


def _verdict(findings: Sequence[Finding], tabled: bool) -> Notice:
    if broken := [finding.name for finding in findings if finding.faults]:
        then = " It cannot go live unless staff waive what fails." if tabled else ""
        return Notice(f"This proposal fails {listed(broken)}.{then}", "bad")
    return Notice("This proposal passes every check.", "good")


def _curves(
    query: Query, sides: dict[str, Ruleset], difference: Difference
) -> tuple[list[Chart], list[Table]]:
    current = sides["current"]
    if not current.system.pool:
        upto = min(max(ruleset.sizes[-1] for ruleset in sides.values()), sizes.MOST_SIZES)
        mean, variance, table = skills.moments(
            {name: sizes.odds_by_size(query, ruleset, upto) for name, ruleset in sides.items()}
        )
        return [mean, variance], [table]
    # The charts are of the usual difficulty, unless the change does not touch it.
    touched = [attempt.difficulty for attempt in difference.changed]
    at = current.definition.default_difficulty
    at = touched[0] if touched and at not in touched else at
    upto = min(current.sizes[0] + sizes.USUAL_POOLS - 1, current.sizes[-1])
    odds_of = {
        name: sizes.odds_by_size(query, ruleset, upto, at) for name, ruleset in sides.items()
    }
    success, _, success_table = pools.successes(odds_of, f"at difficulty {at}")
    botch, botch_table = pools.botches(odds_of, f"at difficulty {at}")
    return [success, botch], [success_table, botch_table]


def _shifts(difference: Difference) -> list[Table]:
    categories: list[list[Cell]] = [
        [word, attempt_name(s.attempt), chance(s.before), chance(s.after), points(s.change)]
        for word, shifts in difference.categories.items()
        for s in shifts[:_SHIFTS_EACH]
    ]
    moved = sorted((s for s in difference.means if s.change), key=lambda s: -abs(s.change))
    means: list[list[Cell]] = [
        [attempt_name(s.attempt), decimal(s.before), decimal(s.after), decimal(s.change, "+.3f")]
        for s in moved[:_MEANS_SHOWN]
    ]
    columns = ["Roll", "Current", "Proposed", "Change"]
    note = "A change is in percentage points."
    tables = [
        Table("The largest shifts in each category", ["Category", *columns], categories, note),
        Table("The largest shifts in the mean", columns, means),
    ]
    return [table for table in tables if table.rows]


def _file(query: Query) -> tuple[str, str]:
    current = _current(query)
    definition = proposal.propose(current, proposal.changes(query, current))
    return f"{current.name}.toml", tomlkit.dumps(definition.as_data())


WORKBENCH = Page(
    "workbench",
    "Workbench",
    "Change the parameters and see what players would meet. Nothing here touches the game: the "
    "address holds the whole proposal, so share it to discuss it. A chance is written 0.4, 40% "
    "or 2/5.",
    ("ruleset", *proposal.PARAMETERS),
    _report,
    _form,
    ruleset_file=_file,
)
