"""How the dice read one player's sheet, for staff who are writing a SHEET hook."""

from collections.abc import Iterator
from itertools import groupby

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.doctor.visit import Visit
from mushbridge.game import batch
from mushbridge.grammar.layout import Layout
from mushbridge.grammar.listing import Stat, key
from mushbridge.grammar.modifiers import read_modifiers
from mushbridge.grammar.sheet import Sheet
from mushbridge.protocol.layouts import NO_TICKET
from mushbridge.protocol.messages import LookedUp, SheetText

# A modifier with one of these in its name was probably meant to take dice away.
_PENALTY_WORDS = ("wound", "penalt", "injur", "damage", "fatigue")


async def fetch(visit: Visit, player: str) -> tuple[str, SheetText] | None:
    """A player's full name and their sheet, as a roll would bring it. None if there is none."""
    if not await visit.send(batch.sheet(player[:60], visit.secret, visit.session.dialect)):
        raise Refusal("The bridge object does not answer.")
    found = await visit.hear(LookedUp, lambda line: line.ticket == NO_TICKET, seconds=0)
    if not found:
        raise Refusal(
            "The game sent no sheet. SHEET or MODIFIER may have run out of function calls, or the "
            "softcode may be out of date."
        )
    return (found.players[0].name, found.sheet) if found.players[0] else None


def describe(text: SheetText) -> Iterator[str]:
    """Raises the refusal that a player would get, if the sheet cannot be read at all."""
    layout = Sheet(text).layout
    usable = {name: same[0] for name, same in layout.stats.items() if not _trouble(same)}
    by_rank = sorted(usable, key=lambda name: (layout.ranks[name], name))
    for place, (rank, names) in enumerate(groupby(by_rank, layout.ranks.__getitem__)):
        how = " (by their whole names only)" if rank in layout.exact_ranks else ""
        yield f"{'Then these' if place else 'Stats'}{how}:"
        for name in names:
            yield f"  {usable[name].name}: {_working(usable[name])}"
            for specialty in layout.specialties.get(name, {}).values():
                switch = specialty.switch
                does = f"turns on /{switch}" if switch else f"adds {_working(specialty)}"
                yield f"    with {specialty.name}: {does}"
    if not usable:
        yield "No stat can be rolled. docs/sheets.md shows how to say where they are."
    yield from _titled("Aliases:", [f"{a}: {stat}" for a, stat in layout.aliases.items()])
    yield from _titled("Modifiers:", list(_modifiers(text.modifiers, layout)))
    skipped = [(same[0].name, why) for same in layout.stats.values() if (why := _trouble(same))]
    yield from _titled(
        "Skipped:", [f"{excerpt(e, 60)}: {why}" for e, why in skipped + layout.skipped]
    )


def _titled(title: str, lines: list[str]) -> list[str]:
    return [title, *(f"  {line}" for line in lines)] if lines else []


def _trouble(same: list[Stat]) -> str:
    """Why the stats with one name cannot be rolled from the sheet, if they cannot."""
    stat = same[0]
    if len({each.written for each in same}) > 1:
        return "it is there twice, with different values"
    if not stat.is_rollable:
        what = f"'{excerpt(stat.written)}' is not a whole number" if stat.written else "it is empty"
        return f"{what}, so only a STAT hook could roll it"
    return "its bonus is not a whole number" if any(b.number is None for b in stat.bonuses) else ""


def _working(stat: Stat) -> str:
    if stat.dice:
        return stat.written
    if stat.number is None:
        return f"'{excerpt(stat.written)}', which is not a whole number"
    parts = [stat.written, *(f"a bonus of {bonus.written}" for bonus in stat.bonuses)]
    source = "" if parts == [str(stat.number)] else f", from {' and '.join(parts)}"
    return f"{stat.number}{source}{' (untrained)' * stat.untrained}"


def _modifiers(text: str, layout: Layout) -> Iterator[str]:
    for modifier in read_modifiers(text):
        stat = modifier.stat
        said = f"{stat.name}: {_working(stat) if stat.written else 'empty'}, on {modifier.scope}."
        if (stat.number or 0) > 0 and any(word in key(stat.name) for word in _PENALTY_WORDS):
            said += " This ADDS dice: a penalty must be negative."
        for name in modifier.stats:
            said += "" if key(name) in layout.stats else f" {name} is not on this sheet."
        yield said
