"""How the dice read one character's sheet, for staff: in the game, and from doctor.

Each function raises the refusal that a player would get, if the sheet cannot be read at all.
"""

import textwrap
from collections.abc import Iterator
from itertools import groupby

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import count, excerpt
from mushbridge.grammar.layout import Layout
from mushbridge.grammar.listing import Stat, key
from mushbridge.grammar.modifiers import Modifier, read_modifiers
from mushbridge.grammar.sheet import Sheet
from mushbridge.protocol.messages import SheetText

# A modifier with one of these in its name was probably meant to take dice away.
_PENALTY_WORDS = ("wound", "penalt", "injur", "damage", "fatigue")


def listing(entries: list[str], indent: int, most: int | None = None) -> list[str]:
    """A list in lines that fit a screen, with no entry cut in two."""
    joined = ", ".join(entry.replace(" ", "\0") for entry in entries)
    wrapped = textwrap.wrap(joined, 78 - indent, max_lines=most, break_on_hyphens=False)
    return [" " * indent + line.replace("\0", " ") for line in wrapped]


def _usable(layout: Layout) -> dict[str, Stat]:
    """The stats that can be rolled, in the order in which an abbreviation is looked for."""
    names = sorted(layout.stats, key=lambda name: (layout.ranks[name], name))
    return {name: layout.stats[name][0] for name in names if not _trouble(layout.stats[name])}


def _skipped(layout: Layout) -> list[tuple[str, str]]:
    troubled = [(same[0].name, why) for same in layout.stats.values() if (why := _trouble(same))]
    return [(excerpt(entry, 60), why) for entry, why in troubled + layout.skipped]


def rollable(text: SheetText) -> int:
    """How many stats can be rolled."""
    return len(_usable(Sheet(text).layout))


def preview(text: SheetText) -> list[str]:
    """A few lines on what would be read and skipped."""
    try:
        layout = Sheet(text).layout
    except Refusal as refusal:
        return [f"  {refusal}"]
    read = [f"{stat.name} {_working(stat)}" for stat in _usable(layout).values()]
    said = [f"  That reads {count(len(read), 'stat')}:", *listing(read, 4, most=4)]
    if skipped := [entry for entry, _ in _skipped(layout)]:
        said += [f"  It skips {len(skipped)}:", *listing(skipped, 4, most=2)]
    return said


def describe(name: str, text: SheetText, most: int | None = None) -> Iterator[str]:
    """All of it. What needs mending comes first, and each part has `most` lines."""
    layout = Sheet(text).layout
    usable = _usable(layout)
    yield f"{name}'s sheet, as the dice read it."
    skipped = [f"{entry}: {why}" for entry, why in _skipped(layout)]
    more = [f"and {len(skipped) - most} more"] if most and len(skipped) > most else []
    yield from _titled("Skipped:", [*skipped[:most], *more])
    yield from _titled("Modifiers:", list(_modifiers(text.modifiers, layout)))
    for place, (rank, names) in enumerate(groupby(usable, layout.ranks.__getitem__)):
        how = " (by their whole names only)" if rank in layout.exact_ranks else ""
        yield f"{'Then these' if place else 'Stats'}{how}:"
        entries = [f"{usable[each].name} {_working(usable[each])}" for each in names]
        yield from listing(entries, 2, most)
    if not usable:
        yield "No stat can be rolled. In the game, /setup with this name says how to mend that."
    specialties = [
        f"{stat.name}/{each.name} "
        + (f"turns on /{each.switch}" if each.switch else f"adds {_working(each)}")
        for owner, stat in usable.items()
        for each in layout.specialties.get(owner, {}).values()
    ]
    aliases = [f"{alias} is {stat}" for alias, stat in layout.aliases.items()]
    for title, entries in (("Specialties:", specialties), ("Aliases:", aliases)):
        yield from [title, *listing(entries, 2, most)] if entries else []


def _titled(title: str, entries: list[str]) -> list[str]:
    return [title, *(f"  {entry}" for entry in entries)] if entries else []


def _trouble(same: list[Stat]) -> str:
    """Why the stats with one name cannot be rolled from the sheet, if they cannot."""
    stat = same[0]
    if len({each.written for each in same}) > 1:
        return "it is there twice, with different values"
    if not stat.is_rollable:
        return f"'{excerpt(stat.written)}' is not a whole number" if stat.written else "it is empty"
    return "its bonus is not a whole number" if any(b.number is None for b in stat.bonuses) else ""


def _working(stat: Stat) -> str:
    if stat.dice:
        return stat.written
    if stat.number is None:
        return f"'{excerpt(stat.written)}', which is not a whole number"
    parts = [stat.written, *(f"a bonus of {bonus.written}" for bonus in stat.bonuses)]
    source = "" if parts == [str(stat.number)] else f" (from {' and '.join(parts)})"
    return f"{stat.number}{source}{' (untrained)' * stat.untrained}"


def _modifiers(text: str, layout: Layout) -> Iterator[str]:
    for modifier in read_modifiers(text):
        stat = modifier.stat
        said = f"{stat.name}: {_working(stat) if stat.written else 'empty'}, on {modifier.scope}."
        if (stat.number or 0) > 0 and any(word in key(stat.name) for word in _PENALTY_WORDS):
            said += " This ADDS dice: a penalty must be negative."
        yield " ".join([said, *_strangers(modifier, layout)])


def _strangers(modifier: Modifier, layout: Layout) -> Iterator[str]:
    """A sentence for each stat that a modifier is limited by, and that the sheet lacks."""
    known = [same[0].name for same in layout.stats.values()]
    for name in modifier.stats:
        # With no comma, two words may be two stats.
        is_several = len(modifier.stats) == 1 and set(key(name).split()) <= layout.stats.keys()
        if key(name) not in layout.stats and not is_several:
            whole = [each for each in known if key(each).startswith(key(name))]
            near = f" Write it in full: {whole[0]}." if whole else suggestion(name, known)
            yield f"{name} is not on this sheet.{near}"


def doubts(text: SheetText) -> list[str]:
    """Of each modifier that names a stat which this sheet lacks, as after a typo."""
    layout = Sheet(text).layout
    return [
        f"The {modifier.stat.name} modifier is for {modifier.scope}. {said}"
        for modifier in read_modifiers(text.modifiers)
        for said in _strangers(modifier, layout)
        if layout.stats
    ]
