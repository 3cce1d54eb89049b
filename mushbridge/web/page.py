"""What every page provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.forms import Form
from mushbridge.web.query import Query
from mushbridge.web.report import Hyperlink, Report


@dataclass(frozen=True)
class Page:
    """One page of the site, at the address `name`. Its errors offer any `way_out`.

    A `ledger` page exists only where the game publishes its rolls. The menu hands a page those of
    the chosen rulesets that it `suits`, up to its `most_rulesets`.
    """

    name: str
    menu: str
    about: str
    parameters: tuple[str, ...]
    report: Callable[[Query], Report]
    forms: Sequence[Callable[[Query], Form]] = ()
    ledger: bool = False
    ruleset_file: Callable[[Query], tuple[str, str]] | None = None
    way_out: Hyperlink | None = None
    suits: Callable[[Ruleset], bool] = lambda ruleset: True
    most_rulesets: int = 1
