"""The switches that a sheet sets: Hunger fills in /hunger, and a specialty may turn on /spec."""

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Sum
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.custom.written import Switch
from mushbridge.grammar.listing import key
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.sums import stats_of
from mushbridge.grammar.typed import Switches
from mushbridge.rulebook.ruleset import Ruleset


def with_sheet(typed: Switches, ruleset: Ruleset, sheet: Sheet, terms: Sum) -> Switches:
    """The switches that were typed, and then those that the sheet adds."""
    named, switches = set(map(key, stats_of(terms))), dict(typed)
    _check_earned(typed, sheet, named)
    for term in terms:
        for name in set(term.switches).intersection(ruleset.system.option_names()):
            switches.setdefault(name, None)
    filled = ruleset.system.sheet_switches if isinstance(ruleset.system, Custom) else {}
    for name, switch in filled.items():
        is_wanted = name not in typed and named.isdisjoint(map(key, switch.stat_unless))
        if is_wanted and (number := _number_for(name, switch, sheet)) != switch.unset:
            switches[name] = number
    return switches


def _number_for(name: str, switch: Switch, sheet: Sheet) -> int:
    """A sheet that cannot say is refused, or the roll would pass for one with no such dice."""
    try:
        stat = sheet.exact(switch.stat)
        stat = stat and sheet.settled(stat)
        number = stat.value if stat and stat.written else switch.unset
        if number not in switch.values:
            raise Refusal(
                f"The sheet has {switch.stat} {number}, but it runs from {switch.min} to "
                f"{switch.max}."
            )
    except Forbidden:
        raise
    except Refusal as refusal:
        raise Refusal(
            f"{refusal} You can give {switch.stat} as in /{switch.typed(name)}."
        ) from None
    return number


def _check_earned(typed: Switches, sheet: Sheet, named: set[str]) -> None:
    # A fault in the sheet must not stop a roll of plain numbers that it could never change.
    if not any(f"/{name} " in sheet.text.stats.lower() for name in typed):
        return
    layout = sheet.layout
    earned = {each.switch for stat in named for each in layout.specialties.get(stat, {}).values()}
    if unearned := (layout.guarded & typed.keys()) - earned:
        raise Forbidden(
            f"In this game /{min(unearned)} needs a specialty in one of the stats that you roll. "
            "Name it after its stat, as in melee/swords."
        )
