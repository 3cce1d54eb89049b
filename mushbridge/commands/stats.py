"""Showing a sheet to its owner, and one stat to others."""

import textwrap

from mushbridge.commands.context import Context
from mushbridge.errors import Refusal
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.switches import Typed
from mushbridge.grammar.text import tidy
from mushbridge.messages import Message, Reply
from mushbridge.render.lines import audience_label
from mushbridge.sealed import Span
from mushbridge.words import excerpt


def sheet(context: Context, typed: Typed) -> Reply:
    """With a word, lists only the stats that begin with it."""
    mine = Sheet(context.request.sheet)
    start = typed.body.casefold()
    stats = [s for same in mine.stats.values() for s in same if s.name.casefold().startswith(start)]
    if not stats:
        which = f" that begin with '{excerpt(typed.body)}'" if start else ""
        return context.say(
            f"The dice find no stats on your sheet{which}. You can always roll numbers."
        )
    # Underscores keep each stat on one line while wrapping; a name never holds one.
    entries = sorted(
        f"{stat.name} {'(not a number)' if stat.number is None else stat.number}".replace(" ", "_")
        for stat in stats
    )
    lines = textwrap.wrap(", ".join(entries), 76, break_on_hyphens=False)
    lines += [f"On rolls that use a stat: {m.name} {m.value:+}" for m in mine.modifiers()]
    return context.say(
        "\n  ".join(["The dice read these from your sheet:", *lines]).replace("_", " ")
    )


def prove(context: Context, typed: Typed) -> Reply:
    name, equals, names = (part.strip() for part in tidy(typed.body).partition("="))
    if not name or (equals and not names):
        raise Refusal("Name a stat; then, to show only some players, = and their names.")
    stat = Sheet(context.request.sheet).stat(name)
    proved = f"{context.player.name} proves {stat.name} {stat.value}."
    named = context.recipients(names or None)
    label = audience_label("named" if named else "room", named)
    people = tuple(dict.fromkeys(player.id for player in (context.player, *named)))
    message = Message((Span(label + proved),), people, "" if named else context.request.room)
    return Reply(message, context.absence(named, "did not see that"))
