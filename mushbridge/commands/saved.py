"""A player's own shortcuts."""

import re
from dataclasses import replace

from mushbridge.basics.errors import Malformed, Refusal, suggestion
from mushbridge.basics.words import excerpt
from mushbridge.commands import gm
from mushbridge.commands.context import Context, command
from mushbridge.grammar.parser import abbreviates_stat, begins_with_stat, is_dice
from mushbridge.grammar.reader import SAVED_NAME
from mushbridge.grammar.typed import Typed, spelled_out
from mushbridge.protocol.messages import Reply

MOST_SAVED = 30


@command(
    {
        "saved": [
            ("/save punch={r}", "keeps a roll, with any reason"),
            ("/save/private spot={r}", "keeps its switches too"),
            (" punch+1", "rolls it, with one more"),
        ],
    },
    example="/save punch={r}",
    rolls=True,
)
def save(context: Context, typed: Typed) -> Reply:
    name, equals, text = (part.strip() for part in typed.body.partition("="))
    name = name.casefold()
    if not equals or not SAVED_NAME.fullmatch(name) or is_dice(name) or name == "help":
        raise Malformed("Give a name of one word, up to 20 letters, then = and the roll.")
    text = _switches(typed) + re.sub(rf"(?i)^{re.escape(context.game.command)}\b ?", "", text)
    mine, kept = gm.reader(context), context.records.saved(context.player.id)
    # Checked with no saved rolls to hand, since one cannot be made from another.
    alone = replace(mine, saved=dict)
    context.earlier.is_for_later = True
    alone.read(alone.typed(text))
    if len(kept.keys() - {name}) >= MOST_SAVED:
        raise Refusal(f"You have {MOST_SAVED} saved rolls, which is the limit. Forget one first.")
    if begins_with_stat(name, mine.sheet) or abbreviates_stat(name, mine.sheet):
        raise Refusal(
            f"'{name}' already rolls one of your stats, and a stat wins. Choose another name."
        )
    context.records.save(context.player.id, name, text)
    done = f"Saved, in place of '{excerpt(kept[name], 90)}'" if name in kept else "Saved"
    return context.say(f"{done}. Roll it with: {context.game.command} {name}")


def _switches(typed: Typed) -> str:
    """Those typed beside /save belong to the roll."""
    return "".join(f"/{name} " for name in (typed.ruleset, *spelled_out(typed.switches)) if name)


@command({"saved": [("/saved", "lists yours")]})
def saved(context: Context, typed: Typed) -> Reply:
    kept = context.records.saved(context.player.id)
    if not kept:
        return context.say(
            f"You have no saved rolls. Make one: {context.game.command}/save NAME=ROLL"
        )
    lines = [f"  {name} = {excerpt(text, 90)}" for name, text in kept.items()]
    return context.say("\n".join(["Your saved rolls:", *lines]))


@command({"saved": [("/forget punch", "drops one")]}, example="/saved")
def forget(context: Context, typed: Typed) -> Reply:
    name, kept = typed.body.casefold(), context.records.saved(context.player.id)
    if name not in kept:
        raise Refusal(f"You have no saved roll called '{excerpt(name)}'.{suggestion(name, kept)}")
    context.records.forget(context.player.id, name)
    return context.say(f"Forgot {name}.")
