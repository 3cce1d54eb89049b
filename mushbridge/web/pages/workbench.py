"""Trying out goals or new parameters: the form, the effect on players, and the line to paste."""

from dataclasses import replace
from functools import partial

import tomlkit

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import listed
from mushbridge.design.fit import formula_of
from mushbridge.design.revision import Revision, revise
from mushbridge.rulebook.checks import failures
from mushbridge.rulebook.compare import Difference, compare
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.web import parameters, proposal, sizes
from mushbridge.web.charts import Chart
from mushbridge.web.forms import Field, Fieldset, Form, Panel
from mushbridge.web.page import Page
from mushbridge.web.pages import pools, skills
from mushbridge.web.parameters import CHANCES, COUNTS, MOST_GOALS, label
from mushbridge.web.proposal import Proposal
from mushbridge.web.query import Query, address
from mushbridge.web.report import (
    Cell,
    DataTable,
    Hyperlink,
    Notice,
    Report,
    chance,
    decimal,
    points,
)

_SHIFTS_EACH = 3
_MEANS_SHOWN = 10


def _proposal(query: Query) -> Proposal:
    offered = _offered(query)
    (ruleset,) = query.rulesets(next(iter(offered), "newdice"), most=1)
    if not proposal.adjustable(ruleset):
        raise Refusal(f"The workbench takes {listed(offered, 'or')}, not {ruleset.name}.")
    return proposal.read(query, ruleset)


def _report(query: Query) -> Report:
    asked = _proposal(query)
    revision = asked.accepted()
    current, proposed = asked.live, revision.ruleset
    difference = compare(current, proposed)
    charts, figures = _curves(query, {"current": current, "proposed": proposed}, difference)
    checks: list[list[Cell]] = [
        [found.name, Notice("FAILS", "bad"), f"{found.claim} {found.evidence}"]
        if found.faults
        else [found.name, Notice("holds", "good"), found.claim]
        for found in revision.findings
    ]
    notices = [_verdict(asked, revision), *_changes(asked, revision, difference)]
    if revision.changed and not asked.unsound:
        notices += _line_to_paste(query, asked)
    tables = [DataTable("Checks", ["Check", "Verdict", "What it means"], checks, wordy=True)]
    links = []
    if current.unbuilt():
        written = parameters.boxes(current.definition).items()
        pairs = [("ruleset", current.name), *(pair for pair in written if pair[0] in asked.boxes)]
        links.append(
            Hyperlink("Try the file's parameters", address("workbench", pairs) + "#result")
        )
    title = f"Workbench: {current.name}"
    return Report(title, charts, [*tables, *_shifts(difference), *figures], notices, links)


def _verdict(asked: Proposal, revision: Revision) -> Notice:
    """Each failure comes with its worst case, which would otherwise be far down the page."""
    if not (broken := failures(revision.findings)):
        return Notice("This proposal passes every check.", "good")
    then = " To have it all the same, tick what fails under “Waive”." if asked.unsound else ""
    cases = " ".join(f"{found.claim} Here, {found.worst}" for found in broken)
    return Notice(f"This proposal fails {listed(f.name for f in broken)}. {cases}{then}", "bad")


def _changes(asked: Proposal, revision: Revision, difference: Difference) -> list[Notice]:
    met = (f"The goal '{r.goal}' is met: {r.after} (was {r.before})." for r in revision.reached)
    notices = [Notice(line, "good") for line in met]
    notices.append(
        Notice(" ".join([*(revision.changed or ["Nothing changes."]), difference.headline()]))
    )
    if lost := sorted({attempt.size for attempt in difference.removed}):
        word = sizes.size_word(asked.live)
        which = f"{word} {lost[0]}" if len(lost) == 1 else f"{word}s {lost[0]} to {lost[-1]}"
        notices.append(Notice(f"{which} could no longer be rolled.", "bad"))
    return [*notices, *map(Notice, revision.notes + asked.unused)]


def _line_to_paste(query: Query, asked: Proposal) -> list[Notice]:
    source, name = query.source, asked.live.name
    switch = "" if name == source.default else f"/{name}"
    typed = f"/rules{switch} propose {', '.join(dict.fromkeys(asked.changes.values()))}"
    if len(typed) > (most := source.limits.characters):
        too_long = (
            f"The line to propose this has {len(typed):,} characters, and the game takes {most}. "
            "Use fewer digits, or make fewer changes at a time."
        )
        return [Notice(too_long, "bad")]
    return [
        Notice("To propose it, staff paste this line into the game, and may add # and a reason:"),
        Notice(source.command + typed, "quote"),
    ]


def _curves(
    query: Query, sides: dict[str, Ruleset], difference: Difference
) -> tuple[list[Chart], list[DataTable]]:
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
    wins, botches = (
        {name: curve(sides[name], at, each) for name, each in odds_of.items()}
        for curve in (pools.success_curve, partial(pools.botch_curve, query))
    )
    success, _, success_table = pools.successes(wins, f"at difficulty {at}")
    botch, botch_table = pools.botches(botches, f"at difficulty {at}")
    return [success, botch], [success_table, botch_table]


def _shifts(difference: Difference) -> list[DataTable]:
    categories: list[list[Cell]] = [
        [word, attempt_name(s.attempt), chance(s.before), chance(s.after), points(s.change)]
        for word, shifts in difference.categories.items()
        for s in difference.leading(shifts, _SHIFTS_EACH)
    ]
    means: list[list[Cell]] = [
        [attempt_name(s.attempt), decimal(s.before), decimal(s.after), decimal(s.change, "+.3f")]
        for s in difference.leading(difference.moved_means(), _MEANS_SHOWN)
    ]
    columns = ["Roll", "Current", "Proposed", "Change"]
    note = "A change is in percentage points."
    tables = [
        DataTable("The largest shifts in each category", ["Category", *columns], categories, note),
        DataTable("The largest shifts in the mean", columns, means),
    ]
    return [table for table in tables if table.rows]


def _file(query: Query) -> tuple[str, str]:
    """Made afresh, since the comments in a game's own file are not for the public."""
    asked = _proposal(query)
    live, revision = asked.live, asked.accepted()
    if live.table and not live.table.parameters and revision.reached:
        # A file can hold only a formula, so it gets the one that meets the goals.
        start = replace(live, table=replace(live.table, parameters=formula_of(live)))
        revision = revise(start, [*asked.changes.values()], query.source.ruleset)
    return f"{live.name}.toml", tomlkit.dumps(revision.ruleset.definition.as_data())


def _offered(query: Query) -> list[str]:
    return [name for name, ruleset in query.shelf.items() if proposal.adjustable(ruleset)]


def _form(query: Query, asked: Proposal) -> Form:
    panels = ([_goals(query, asked)] if asked.live.table else []) + [_boxes(query, asked)]
    tabs = [Hyperlink(name, address("workbench", [("ruleset", name)])) for name in _offered(query)]
    return Form("workbench#result", panels, tabs, asked.live.name)


def _goals(query: Query, asked: Proposal) -> Panel:
    """There is a line for each goal so far, and one to spare."""
    rows = range(1, MOST_GOALS + 1)
    used = [row for row in rows if query.first(f"result_{row}") or query.first(f"number_{row}")]
    groups = [_goal(query, asked, row) for row in rows[: max([1, *used]) + 1]]
    # An address may also give a goal whole.
    whole = [
        Field("roll", "goal", "Goal", [text], fault=asked.faults.get(f"goal={text}", ""))
        for text in query.every("goal")
    ]
    after = "Give a chance as 80%. Multiplied by 0.5 is half as often."
    return Panel([Fieldset(whole), *groups], "Meet these goals", "What do you want?", after=after)


def _goal(query: Query, asked: Proposal, row: int) -> Fieldset:
    fields = []
    for part, (title, menu) in parameters.goal_menus(asked.live).items():
        chosen = query.first(name := f"{part}_{row}")
        # What an address gave is shown even if it is not on the menu, so that it can be mended.
        choices = menu | ({chosen: menu.get(chosen, chosen)} if chosen else {})
        fields.append(Field("select", name, title, [chosen], list(choices.items())))
    name = f"number_{row}"
    number = Field("roll", name, "Number", [query.first(name)], fault=asked.faults.get(name, ""))
    return Fieldset([*fields, number], label(name), line=True)


def _boxes(query: Query, asked: Proposal) -> Panel:
    """They show only what is live or was typed. What goals make of a chance stands beneath it."""
    counts = [Field("hidden", "ruleset", "", [asked.live.name])]
    chances: dict[str, list[Field]] = {kind: [] for kind in CHANCES}
    revision = asked.revision
    fitted = parameters.boxes(revision.ruleset.definition) if revision and revision.reached else {}
    for name, was in asked.boxes.items():
        typed = "" if name in query.blanks else query.first(name, was)
        box = Field("short", name, label(name), [typed], fault=asked.faults.get(name, ""))
        if name in COUNTS:
            counts.append(replace(box, kind="number", about=COUNTS[name][1]))
            continue
        if name not in asked.changes and fitted.get(name, was) != was:
            box = replace(box, about=f"Goals make it {fitted[name]}")
        chances[name.partition("_")[0]].append(box)
    groups = [
        Fieldset(counts),
        *(Fieldset(boxes, *CHANCES[kind]) for kind, boxes in chances.items() if boxes),
        Fieldset(_waivers(query, asked)),
    ]
    download = Hyperlink("Download the ruleset file", "workbench.toml")
    after = "The file is the same proposal, for those who work at the shell."
    if asked.live.table and not asked.live.table.parameters:
        after = f"The live table was imported, so these parameters do not describe it. {after}"
    return Panel(groups, "Check the proposal", "The parameters", download, after)


def _waivers(query: Query, asked: Proposal) -> list[Field]:
    """A tick for each check that the table fails, or that is ticked already."""
    table = asked.revision.ruleset.table if asked.revision else None
    ticked = query.every("waive")
    names = dict.fromkeys([*ticked, *(table.waived if table and asked.unsound else ())])
    return [Field("ticks", "waive", "Waive", ticked, [(n, n) for n in names])] if names else []


WORKBENCH = Page(
    "workbench",
    "Workbench",
    "Say what you want, or change the parameters, and see what players would meet. Nothing here "
    "touches the game. The address holds the whole proposal, so share it to discuss it.",
    ("ruleset", "goal", "waive", *parameters.PARAMETERS, *parameters.GOAL_PARAMETERS),
    _report,
    [lambda query: _form(query, _proposal(query))],
    ruleset_file=_file,
    suits=proposal.adjustable,
)
