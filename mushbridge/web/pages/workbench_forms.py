"""The workbench's form: what staff want of a table, and the parameters themselves."""

from dataclasses import replace

from mushbridge.design.fit import pools_to_build
from mushbridge.dice.systems.newdice import Newdice
from mushbridge.web import parameters, proposal
from mushbridge.web.forms import Field, Fieldset, Form, Panel
from mushbridge.web.goals import menus
from mushbridge.web.parameters import CHANCES, COUNTS, label, shown
from mushbridge.web.proposal import Proposal
from mushbridge.web.query import Query, address
from mushbridge.web.report import Hyperlink

_OWN_GOALS = 2


def offered(query: Query) -> list[str]:
    return [name for name, ruleset in query.shelf.items() if proposal.adjustable(ruleset)]


def form(query: Query, asked: Proposal) -> Form:
    panels = ([_goals(query, asked)] if asked.live.table else []) + [_boxes(query, asked)]
    tabs = [Hyperlink(name, address("workbench", [("ruleset", name)])) for name in offered(query)]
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
    own = [
        Field(
            "roll", "goal", f"Your own goal {place}", [goal], hint=hints[place > 1],
            fault=asked.faults.get(goal, ""),
        )
        for place, goal in enumerate((typed + [""] * _OWN_GOALS)[: max(len(typed), _OWN_GOALS)], 1)
    ]  # fmt: skip
    groups = [Fieldset(fields + own)]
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
        commands.insert(0, f"mushbridge tables build {name}" + f" --pools {pools}" * larger)
    after = (
        f"Save it as {name}.toml in the game's {folder.name if folder else 'rulesets'} folder. "
        f"To make it live, run “{'”, then “'.join(commands)}”. "
        "The file keeps the ruleset's description, so edit that if it no longer holds."
    )
    return Panel(groups, button, title, Hyperlink(download, "workbench.toml"), after)
