"""Trying out goals or new parameters: the form, the checks, the effect on players and the file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import tomlkit

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import listed
from mushbridge.design.fit import pools_to_build
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.rulebook.checks import PropertyCheck, check, failures
from mushbridge.rulebook.compare import Difference, compare
from mushbridge.rulebook.ruleset import Ruleset, attempt_name
from mushbridge.web import parameters, proposal, sizes
from mushbridge.web.charts import Chart
from mushbridge.web.forms import Field, Fieldset, Form, Panel
from mushbridge.web.page import Page
from mushbridge.web.pages import pools, skills
from mushbridge.web.parameters import CHANCES, COUNTS, label, menus, reworded, shown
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
_OWN_GOALS = 2


def _proposal(query: Query) -> Proposal:
    offered = _offered(query)
    (ruleset,) = query.rulesets(next(iter(offered), "newdice"), most=1)
    if not proposal.adjustable(ruleset):
        raise Refusal(f"The workbench takes {listed(offered, 'or')}, not {ruleset.name}.")
    return proposal.read(query, ruleset)


def _report(query: Query) -> Report:
    asked = _proposal(query)
    current, proposed = asked.live, proposal.build(asked)
    findings, difference = check(proposed), compare(current, proposed)
    charts, figures = _curves(query, {"current": current, "proposed": proposed}, difference)
    checks: list[list[Cell]] = [
        [found.name, Notice("FAILS", "bad"), f"{found.claim} {found.evidence}"]
        if found.faults
        else [found.name, Notice("holds", "good"), found.claim]
        for found in findings
    ]
    notices = [*_verdict(findings, tabled=proposed.table is not None), *_changes(asked, difference)]
    tables = [DataTable("Checks", ["Check", "Verdict", "What it means"], checks, wordy=True)]
    links = []
    if current.unbuilt():
        notices.append(
            Notice(
                "This page starts from the live table's parameters. The ruleset's file has others, "
                "since it has not been built or its table was rolled back."
            )
        )
        settings = parameters.settings(current.definition).items()
        known = parameters.settings(asked.base)
        pairs = [("ruleset", current.name), *(pair for pair in settings if pair[0] in known)]
        links.append(
            Hyperlink("Try the file's parameters", address("workbench", pairs) + "#result")
        )
    title = f"Workbench: {current.name}"
    return Report(title, charts, [*tables, *_shifts(difference), *figures], notices, links)


def _verdict(findings: Sequence[PropertyCheck], tabled: bool) -> list[Notice]:
    """Each failure comes with its worst case, which would otherwise be far down the page."""
    if not (broken := failures(findings)):
        return [Notice("This proposal passes every check.", "good")]
    then = " It cannot go live unless staff waive what fails." if tabled else ""
    cases = " ".join(f"{found.claim} Here, {found.worst}" for found in broken)
    return [Notice(f"This proposal fails {listed(f.name for f in broken)}. {cases}{then}", "bad")]


def _changes(asked: Proposal, difference: Difference) -> list[Notice]:
    changed = asked.changed()
    # Goals move nearly every chance, so those are not listed one by one.
    fitted = [name for name in changed if asked.reached and name not in COUNTS]
    edits = [
        f"{label(name)} = {shown(name, new)} (was {shown(name, old)})"
        for name, (old, new) in changed.items()
        if name not in fitted
    ]
    if fitted:
        edits.append("the chances, as the boxes above now show")
    table, headline = asked.live.table, difference.headline()
    said = f"Changed: {listed(edits)}. {headline}"
    if table and not table.parameters:
        said = (
            "The live table was imported, so these parameters do not describe it. "
            f"{f'Changed: {listed(edits)}. ' if edits else ''}Building from them, {headline}"
        )
    elif not edits and difference.added:
        said = f"The ruleset's file asks for more pools than its live table has. {headline}"
    met = (f"The goal '{r.goal}' is met: {r.after} (was {r.before})." for r in asked.reached)
    notices = [Notice(reworded(line, asked.base), "good") for line in met]
    notices.append(Notice(said))
    if lost := sorted({attempt.size for attempt in difference.removed}):
        word = sizes.size_word(asked.live)
        which = f"{word} {lost[0]}" if len(lost) == 1 else f"{word}s {lost[0]} to {lost[-1]}"
        notices.append(Notice(f"{which} could no longer be rolled.", "bad"))
    return notices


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
    return f"{asked.live.name}.toml", tomlkit.dumps(asked.accepted().as_data())


def _offered(query: Query) -> list[str]:
    return [name for name, ruleset in query.shelf.items() if proposal.adjustable(ruleset)]


def _form(query: Query, asked: Proposal) -> Form:
    panels = ([_goals(query, asked)] if asked.live.table else []) + [_boxes(query, asked)]
    tabs = [Hyperlink(name, address("workbench", [("ruleset", name)])) for name in _offered(query)]
    return Form("workbench#result", panels, tabs, asked.live.name)


def _goals(query: Query, asked: Proposal) -> Panel:
    best, *_, worst = asked.base.categories * 2
    typed, fields = query.every("goal"), []
    for menu in menus(asked.base):
        chosen = next((goal for goal in menu.choices if goal in typed), "")
        typed = [goal for goal in typed if goal != chosen]
        choices, fault = [("", "as they fall"), *menu.choices.items()], asked.faults.get(chosen, "")
        fields.append(Field("select", "goal", menu.label, [chosen], choices, fault=fault))
    hints = [f"{worst.word.casefold()} 5@7 = 2%", f"{best.word.casefold()} 10@6 <= 50%"]
    for place, goal in enumerate(typed + [""] * (_OWN_GOALS - len(typed)), 1):
        label, fault = f"Your own goal {place}", asked.faults.get(goal, "")
        fields.append(Field("roll", "goal", label, [goal], hint=hints[place > 1], fault=fault))
    groups = [Fieldset(fields)]
    return _panel(
        query,
        asked,
        "What do you want?",
        groups,
        "Meet these goals",
        "Download a file that meets them",
    )


def _boxes(query: Query, asked: Proposal) -> Panel:
    """They show what was typed, so that a mistake can be mended; or what the goals came to."""
    counts = [Field("hidden", "ruleset", "", [asked.live.name])]
    chances: dict[str, list[Field]] = {kind: [] for kind in CHANCES}
    fitted = parameters.settings(asked.definition)
    for name, setting in parameters.settings(asked.base).items():
        was = shown(name, setting)
        typed = "" if name in query.blanks else query.first(name, was)
        value = shown(name, fitted[name]) if asked.reached else typed
        box = Field("short", name, label(name), [value], fault=asked.faults.get(name, ""))
        if name in COUNTS:
            counts.append(replace(box, kind="number", about=COUNTS[name][1]))
        else:
            chances[name.partition("_")[0]].append(box)
    groups = [
        Fieldset(counts),
        *(Fieldset(boxes, *CHANCES[kind]) for kind, boxes in chances.items() if boxes),
    ]
    return _panel(
        query, asked, "The parameters", groups, "Check the proposal", "Download the ruleset file"
    )


def _panel(
    query: Query, asked: Proposal, title: str, groups: list[Fieldset], button: str, download: str
) -> Panel:
    name, folder = asked.live.name, query.source.library.rulesets
    commands = ["mushbridge reload"]
    if isinstance(formula := asked.base.parameters, Newdice):
        pools = pools_to_build(asked.live)
        larger = not formula.plain_dice_after and pools > asked.base.sizes[-1]
        flag = f" --pools {pools}" if larger else ""
        commands.insert(0, f"mushbridge tables build {name}{flag}")
    after = (
        f"Save it as {name}.toml in the game's {folder.name if folder else 'rulesets'} folder. "
        f"To make it live, run “{'”, then “'.join(commands)}”. "
        "The file keeps the ruleset's description, so edit that if it no longer holds."
    )
    return Panel(groups, button, title, Hyperlink(download, "workbench.toml"), after)


WORKBENCH = Page(
    "workbench",
    "Workbench",
    "Say what you want, or change the parameters, and see what players would meet. Nothing here "
    "touches the game. The address holds the whole proposal, so share it to discuss it.",
    ("ruleset", "goal", *parameters.PARAMETERS),
    _report,
    [lambda query: _form(query, _proposal(query))],
    ruleset_file=_file,
)
