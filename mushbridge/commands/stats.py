"""Showing a sheet to its owner, and one stat to others."""

from contextlib import suppress

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Span
from mushbridge.basics.words import excerpt
from mushbridge.commands import gm, reading
from mushbridge.commands.context import Context, command
from mushbridge.grammar.listing import Stat
from mushbridge.grammar.modifiers import read_modifiers
from mushbridge.grammar.typed import Typed, tidy
from mushbridge.kinds import wording
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import Message, Reply

# In each part of a sheet, so that the whole fits one command on any server.
_MOST_LINES = 12


@command(
    {
        "stats": [("/sheet", "what the dice read from your sheet")],
        "staff": [("/sheet Ann", "how her sheet is read, and what is skipped")],
    }
)
def sheet(context: Context, typed: Typed) -> Reply:
    """With a word, lists only the stats that begin with it. If none does, staff may mean a name."""
    if context.request.staff and typed.body and not _begins_a_stat(context, typed.body):
        if whose := gm.character(context, typed.body):
            said = list(reading.describe(whose.name, whose.sheet, _MOST_LINES))
            if Hook.STAT in context.request.hooks and "Skipped:" in said:
                said.append("When a skipped stat is rolled, the game is asked to work it out.")
            return context.say("\n".join(said))
        raise Refusal(f"There is no player called '{excerpt(typed.body)}', nor a stat of yours.")
    mine, start = context.sheet(), typed.body.casefold()
    unread = "(worked out when rolled)" if Hook.STAT in context.request.hooks else "(not a number)"
    entries = []
    for name, same in mine.layout.stats.items():
        if same[0].name.casefold().startswith(start):
            entries += [_entry(stat, unread) for stat in same]
            specialties = mine.layout.specialties.get(name, {}).values()
            entries += [f"{same[0].name}/{_entry(each, unread, '+')}" for each in specialties]
    if not entries:
        which = f" that begin with '{excerpt(typed.body)}'" if start else ""
        return context.say(
            f"The dice find no stats on your sheet{which}. You can always roll numbers."
        )
    lines = reading.listing(sorted(entries), 2)
    lines += [
        f"  On {modifier.scope}: {_entry(modifier.stat, unread, '+')}"
        for modifier in read_modifiers(mine.text.modifiers)
        if modifier.terms
    ]
    return context.say("\n".join(["The dice read these from your sheet:", *lines]))


def _begins_a_stat(context: Context, word: str) -> bool:
    with suppress(Refusal):
        stats = context.sheet().layout.stats.values()
        return any(same[0].name.casefold().startswith(word.casefold()) for same in stats)
    return False


def _entry(stat: Stat, unread: str, sign: str = "") -> str:
    value = unread if stat.number is None else f"{stat.number:{sign}}"
    if stat.switch or stat.dice:
        value = f"(/{stat.switch})" if stat.switch else stat.written
    return f"{stat.name} (untrained) {value}" if stat.untrained else f"{stat.name} {value}"


@command(
    {
        "stats": [
            ("/prove dex", "shows the room one stat"),
            ("/prove dex=Bob", "shows only Bob"),
        ],
    },
    example="/sheet",
)
def prove(context: Context, typed: Typed) -> Reply:
    name, equals, names = (part.strip() for part in tidy(typed.body).partition("="))
    if not name or (equals and not names):
        raise Refusal("Name a stat; then, to show only some players, = and their names.")
    proved = f"{context.player.name} proves {wording.added_up(context.sheet().stat(name).terms)}."
    named = context.recipients(names or None)
    label = wording.audience_label("named" if named else "room", named)
    people = tuple(dict.fromkeys(player.id for player in (context.player, *named)))
    message = Message((Span(label + proved),), people, "" if named else context.request.room)
    return Reply(message, context.absence(named, "did not see that"))
