"""A ruleset's switches on a page: their controls, which are in use, and the words that say so.

They all come in the parameter `switches`. Each counts for those of a page's rulesets that have it.
"""

from collections.abc import Iterable, Iterator

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.custom.written import Switch
from mushbridge.dice.system import AUTO, TWICE
from mushbridge.grammar.typed import ROLL_SWITCHES, Switches, read_switches, spelled_out
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.forms import Field
from mushbridge.web.query import Mistake, Query
from mushbridge.web.report import Notice

_MOST = 20


def _own(ruleset: Ruleset) -> dict[str, Switch]:
    return dict(ruleset.system.switches) if isinstance(ruleset.system, Custom) else {}


def _asked(query: Query) -> Switches:
    """As typed in the game, with or without the first slash."""
    found: Switches = {}
    for text in query.several("switches", _MOST):
        try:
            typed = read_switches(f"/{text.lstrip('/')}", ROLL_SWITCHES, query.shelf)
        except Refusal as refusal:
            raise Mistake("switches", refusal.cause) from None
        if typed.body or not typed.switches:
            known = {name for ruleset in query.shelf.values() for name in _own(ruleset)}
            raise Mistake("switches", f"'{excerpt(text)}' is no switch.{suggestion(text, known)}")
        found |= typed.switches
    return found


def used(query: Query, ruleset: Ruleset) -> Switches:
    """Those that were asked for, and that this ruleset has."""
    has = {*ruleset.system.option_names(), *TWICE, *([AUTO] if ruleset.system.pool else [])}
    return {name: number for name, number in _asked(query).items() if name in has}


def attempt(query: Query, ruleset: Ruleset, size: int, difficulty: int | None) -> Attempt:
    """A pool or skill, with those switches."""
    options = spelled_out(used(query, ruleset)) if query.every("switches") else ()
    try:
        return ruleset.settle(Attempt(size, difficulty, options))
    except Refusal as refusal:
        raise (Mistake("switches", refusal.cause) if options else refusal) from None


def assumed(ruleset: Ruleset, options: Iterable[str]) -> str:
    """A ruleset's name, and that any number which a sheet would give has been left at its usual."""
    given = {option.partition("=")[0] for option in options}
    usual = (
        f"{name} {switch.unset}" if switch.unset else f"no {name}"
        for name, switch in _own(ruleset).items()
        if switch.stat and name not in given
    )
    return ", ".join([ruleset.name, *usual])


def label(query: Query, ruleset: Ruleset) -> str:
    """The ruleset with all that the page assumes of it, as in `v20 /wp`."""
    options = spelled_out(used(query, ruleset))
    return f"{assumed(ruleset, options)} {''.join(f'/{each}' for each in options)}".strip()


def notices(query: Query, rulesets: Iterable[Ruleset]) -> Iterator[Notice]:
    """Of any switch that a ruleset lacks, and of what a total of tags takes in."""
    for ruleset in {each.name: each for each in rulesets}.values():
        if lacking := [f"/{name}" for name in _asked(query) if name not in used(query, ruleset)]:
            yield Notice(f"{ruleset.name} has no {listed(lacking, 'or')}, so it is shown without.")
        for total, tags in ruleset.system.tag_totals.items():
            apart = f"Each of those leaves out the {'other' if len(tags) == 2 else 'rest'}."
            yield Notice(f"{total} is {listed(tags)} together. {apart}")


def fields(query: Query, names: Iterable[str]) -> list[Field]:
    """A tick for each plain switch of the named rulesets, and a menu for each that has a number."""
    rulesets = filter(None, (query.shelf.get(name.lower()) for name in names))
    own = {name: switch for ruleset in rulesets for name, switch in _own(ruleset).items()}
    try:
        values = spelled_out(_asked(query))
    except Mistake:
        values = ()
    # One that any roll takes, or that another ruleset had, stays until it is unticked.
    ticks = [*(name for name in own if not own[name].max)]
    ticks += [value for value in values if value.partition("=")[0] not in own]
    choices = [(name, f"/{name}") for name in ticks]
    found = [Field("ticks", "switches", "Switches", values, choices)] if ticks else []
    for name, switch in own.items():
        if switch.max:
            menu = [
                ("" if n == switch.unset else f"{name}={n}", str(n or "none"))
                for n in switch.values
            ]
            chosen = [value for value, _ in menu if value in values] or [""]
            found.append(Field("select", "switches", name.capitalize(), chosen, menu))
    return found
