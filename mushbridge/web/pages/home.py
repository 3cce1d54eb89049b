"""The front page: every ruleset, and a box for any roll."""

from contextlib import suppress

from mushbridge.basics.errors import Refusal
from mushbridge.commands.analysis import Analysis, analyse, order_from
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web import forms, summaries
from mushbridge.web.page import Page
from mushbridge.web.pages import odds
from mushbridge.web.proposal import adjustable
from mushbridge.web.query import Query, address
from mushbridge.web.report import Card, Hyperlink, Notice, Report


def _form(query: Query) -> forms.Form:
    return forms.simple(
        "odds",
        forms.roll_box("Any roll, as typed in the game", hint=odds.EXAMPLES),
        forms.one_ruleset(query, query.shelf, query.usual()),
        button="Show the odds",
    )


def _report(query: Query) -> Report:
    samples: list[Analysis] = []
    for ruleset in query.shelf.values():
        with suppress(Refusal):
            samples.append(analyse(order_from(odds.sample(ruleset), ruleset), query.budget))
    broken = [name for name in query.source.library.files() if name not in query.shelf]
    return Report(
        "Know your dice",
        charts=[odds.distribution_chart([first]) for first in samples[:1]],
        tables=[summaries.table("One roll under each ruleset", samples, categories=False)],
        notices=[Notice(f"The {name} ruleset cannot be read.", "bad") for name in broken],
        cards=[_card(ruleset, query.source.default) for ruleset in query.shelf.values()],
    )


def _card(ruleset: Ruleset, default: str) -> Card:
    pool = ruleset.system.pool
    pages = {"odds": "Odds"}
    pages |= (
        {"botch": "Botches", "lift": "Lift", "heatmap": "Heat map"}
        if pool
        else {"skills": "Skills"}
    )
    pages["opposed"] = "Opposed"
    if adjustable(ruleset):
        pages["workbench"] = "Workbench"
    kind = ruleset.system.size_word
    return Card(
        ruleset.name,
        f"{kind}, the default" if ruleset.name == default else kind,
        ruleset.definition.description
        or f"A house rule on the {ruleset.definition.system} system.",
        [
            Hyperlink(text, address(page, [("ruleset", ruleset.name)]))
            for page, text in pages.items()
        ],
    )


HOME = Page(
    "index",
    "Rulesets",
    "The exact odds of every roll, under every ruleset. Nothing here is simulated.",
    (),
    _report,
    [_form],
)
