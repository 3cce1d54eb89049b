"""The controls above a report. They show what was typed, so a mistake can be mended in place."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from mushbridge.web.query import Mistake, Query
from mushbridge.web.report import Hyperlink


@dataclass(frozen=True)
class Field:
    """`choices` are pairs of a value and its label. `about` explains it, and `fault` marks it.

    A menu may end with `others`: further choices, under headings.
    """

    kind: Literal["roll", "short", "number", "date", "select", "ticks", "hidden"]
    name: str
    label: str
    values: Sequence[str]
    choices: Sequence[tuple[str, str]] = ()
    hint: str = ""
    about: str = ""
    fault: str = ""
    others: Sequence[tuple[str, Sequence[str]]] = ()


@dataclass(frozen=True)
class Fieldset:
    """One that is a `line` reads across as a sentence. Any other with a legend is a grid."""

    fields: Sequence[Field]
    legend: str = ""
    about: str = ""
    line: bool = False


@dataclass(frozen=True)
class Panel:
    """`after` stands beside the button, and any `download`, which sends the form elsewhere."""

    groups: Sequence[Fieldset]
    button: str
    title: str = ""
    download: Hyperlink | None = None
    after: str = ""


@dataclass(frozen=True)
class Form:
    """Every button sends all the panels. `tabs` lead to other forms, and `tab` names this one."""

    page: str
    panels: Sequence[Panel]
    tabs: Sequence[Hyperlink] = ()
    tab: str = ""


def box(forms: Iterable[Form], mistake: Mistake) -> Field | None:
    """The control that a mistake was made in, if one of these forms has it."""
    groups = (group for form in forms for panel in form.panels for group in panel.groups)
    fields = (field for group in groups for field in group.fields if field.kind != "hidden")
    named = (field for field in fields if field.name == mistake.parameter)
    return next((field for field in named if mistake.value in (None, *field.values)), None)


def simple(page: str, *fields: Field, button: str = "Show") -> Form:
    return Form(page, [Panel([Fieldset(fields)], button)])


def roll_box(label: str, value: str = "", hint: str = "") -> Field:
    return Field("roll", "roll", label, [value], hint=hint)


def number(query: Query, name: str, label: str, usual: object = "") -> Field:
    return Field("number", name, label, [query.first(name)], hint=str(usual))


def select(name: str, label: str, value: str, choices: Iterable[object], blank: str = "") -> Field:
    pairs = [(str(choice), str(choice)) for choice in choices]
    return Field("select", name, label, [value], [("", blank), *pairs] if blank else pairs)


def one_ruleset(query: Query, names: Iterable[str], default: str) -> Field:
    return select("ruleset", "Ruleset", query.first("ruleset", default).lower(), names)


def some_rulesets(query: Query, names: Iterable[str], default: str) -> Field:
    ticked = [name.lower() for name in query.every("ruleset")] or [default]
    return Field("ticks", "ruleset", "Rulesets", ticked, [(name, name) for name in names])
