"""`/npc`: small sheets that anyone can keep for NPCs, with no object in the game."""

import re

from mushbridge.basics.errors import Malformed, Refusal, suggestion
from mushbridge.basics.words import excerpt, listed, wrapped
from mushbridge.commands import gm
from mushbridge.commands.context import Context, command
from mushbridge.grammar.listing import Stat, key, read_stat, shown
from mushbridge.grammar.parser import is_npc_name
from mushbridge.grammar.typed import Typed, tidy, unquoted
from mushbridge.protocol.messages import Reply

MOST_NPCS = 30
MOST_STATS = 30

_STAT = re.compile(r"(?i)([^\W\d_](?:[^\W\d_]|['’ -]){0,29}?)[ :=]+(none|[-+d]?\d\S{0,8})")
_NONE = "none"


@command(
    {
        "npc": [
            ("/npc Ghoul=dex 4, brawl 2", "keeps a sheet, or changes those stats"),
            (" Ghoul/dex+brawl", "rolls from it"),
            (" {n} vs Ghoul/dex", "rolls against it"),
            ("/answer Ghoul/dex", "answers a challenge as it"),
            ("/npc Ghoul", "shows it; /npc lists all yours"),
            ("/npc Ghoul=brawl none", "drops a stat; Ghoul=none drops all of it"),
            f"You can keep {MOST_NPCS} NPCs of {MOST_STATS} stats each. Nobody else can use them.",
        ],
    },
    example="/npc Ghoul=dex 3, brawl 2",
)
def npc(context: Context, typed: Typed) -> Reply:
    kept = context.records.npcs(context.player.id)
    if not typed.body:
        if not kept:
            raise Malformed("You keep no NPCs.")
        return context.say(wrapped(f"Your NPCs: {listed(kept)}."))
    called, equals, changes = (part.strip() for part in tidy(typed.body).partition("="))
    known = gm.kept_npc(context, called)
    if not equals or changes.lower() == _NONE:
        if not known:
            raise Refusal(f"You keep no NPC called '{excerpt(called)}'.{suggestion(called, kept)}")
        if equals:
            context.records.keep_npc(context.player.id, known.name, "")
            return context.say(f"Dropped {known.name}.")
        return context.say(_described(known.name, _stats_in(known.sheet.stats)))
    name = known.name if known else _new_name(context, unquoted(called), len(kept))
    stats = _changed(_stats_in(known.sheet.stats) if known else {}, changes)
    if not 0 < len(stats) <= MOST_STATS:
        raise Refusal(f"That would give {name} {len(stats)} stats. An NPC has 1 to {MOST_STATS}.")
    text = "|".join(f"{stat.name}:{stat.written}" for stat in stats.values())
    context.records.keep_npc(context.player.id, name, text)
    said, own = _described(name, stats), context.sheet()
    if not own.cut and own.starting(name):
        said += f'\n  That name starts like one of your stats, so put it in quotes: "{name}"/POOL'
    return context.say(said)


def _new_name(context: Context, name: str, kept: int) -> str:
    if not is_npc_name(name) or gm.is_self(context, name) or name.lower() == "here":
        raise Refusal(
            "Name the NPC in up to 30 letters. It cannot be your own name, or hold a word such as "
            "and, at or vs."
        )
    if kept >= MOST_NPCS:
        raise Refusal(
            f"You keep {MOST_NPCS} NPCs, which is the limit. "
            f"Drop one first: {context.game.command}/npc NAME=none"
        )
    # In a roll, an NPC's name must start with a capital.
    return name[0].upper() + name[1:]


def _stats_in(text: str) -> dict[str, Stat]:
    return {key(stat.name): stat for stat in filter(None, map(read_stat, text.split("|")))}


def _changed(stats: dict[str, Stat], changes: str) -> dict[str, Stat]:
    for piece in filter(None, map(str.strip, changes.rstrip(".").split(","))):
        found = _STAT.fullmatch(piece)
        stat = found and Stat(shown(found[1]), found[2])
        if stat and stat.written.lower() == _NONE:
            if not stats.pop(key(stat.name), None):
                raise Refusal(f"There is no {stat.name} to drop.")
        elif stat and stat.is_rollable:
            stats[key(stat.name)] = stat
        else:
            raise Refusal(
                f"I cannot read '{excerpt(piece)}'. Give a stat's name and then its number or "
                "dice, with a comma before the next. Nothing was changed."
            )
    return stats


def _described(name: str, stats: dict[str, Stat]) -> str:
    return wrapped(f"{name}: {', '.join(f'{s.name} {s.written}' for s in stats.values())}")
