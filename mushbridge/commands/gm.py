"""Who may run a scene, and whose sheets they may roll from.

conf/softcode/people.mush holds the game to the same rules. They are here too, to say why not.
"""

from dataclasses import dataclass, replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import excerpt
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Roller
from mushbridge.commands.earlier import Who
from mushbridge.grammar import names
from mushbridge.grammar.orders import Side
from mushbridge.grammar.reader import OrderReader
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.typed import unquoted
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import HookCall, SheetText


@dataclass(frozen=True)
class Character:
    """Someone whose sheet the asker may use. An NPC is a thing, or has no `player` at all."""

    name: str
    player: Player | None
    sheet: SheetText
    is_npc: bool = False

    def rolling(self, side: Side) -> Roller:
        if self.is_npc:
            return Roller.stand_in(self.name, side, self.player)
        return Roller(self.name, self.player, side)


def is_gm(context: Context) -> bool:
    if context.request.staff or Hook.GM not in context.request.hooks:
        return context.request.staff
    said = context.hook(HookCall(Hook.GM, context.player.id, ())) or ""
    if "(" in said:
        raise Forbidden(
            f"The game's GM hook gave '{excerpt(said)}', and not 1 or 0. Nothing was rolled; tell "
            "staff."
        )
    return said == "1"


def require(context: Context, what: str) -> None:
    if not is_gm(context):
        raise Forbidden(f"Only staff and GMs can {what}.")


def check_near(context: Context, player: Player) -> None:
    """One answer for the absent and the hidden, so that it gives neither away."""
    if not context.request.staff and not context.is_near(player):
        raise Forbidden(f"{player.name} is not here. A GM can do that only in the same room.")


def is_self(context: Context, name: str) -> bool:
    return unquoted(name).casefold() in ("me", context.player.name.casefold())


def kept_npc(context: Context, name: str) -> Character | None:
    """The NPC of this name that the asker keeps with /npc."""
    wanted = unquoted(name).casefold()
    for called, stats in context.records.npcs(context.player.id).items():
        if called.casefold() == wanted:
            return Character(called, None, SheetText(stats), is_npc=True)
    return None


def character(context: Context, name: str) -> Character | None:
    """Whoever has this name, or None if nobody has."""
    if kept := kept_npc(context, name):
        return kept
    if is_self(context, name):
        return Character(context.player.name, context.player, context.request.sheet)
    if not is_gm(context):
        raise Refusal(
            f"The dice read only your own sheet, and not {excerpt(name)}'s, since you are not a "
            "GM. Give an NPC's pool as a number, as in Guard/4, or keep its sheet with /npc. For a "
            "player, use /ask."
        )
    # Only one name's sheet is sent, so a second spelling would do no good.
    found = context.look_up(names.spellings(name)[:1], sheet=True)
    if not (player := names.player(name, found.players)):
        return None
    if player.id not in found.things:
        check_near(context, player)
    return Character(player.name, player, found.sheet, player.id in found.things)


def required(context: Context, name: str) -> Character:
    if found := character(context, name):
        return found
    raise Refusal(
        f"There is no player called '{excerpt(unquoted(name))}', and no thing of yours here by "
        "that name. Give a full name; or for an NPC with no sheet, a pool, as in Guard/4."
    )


def sheet_of(context: Context, name: str) -> Sheet:
    def who() -> Who:
        """An NPC with no sheet has had rolls all the same."""
        may_look = is_self(context, name) or is_gm(context)
        found = character(context, name) if may_look else None
        return (found and found.player) or unquoted(name)

    return context.sheet_of(who, lambda: required(context, name).sheet)


def reader(context: Context) -> OrderReader:
    """The asker's own reader, which also takes NPCs, and from a GM others' stats."""
    return replace(context.reader(), others=lambda name: sheet_of(context, name))


def roller(context: Context, name: str, side: Side) -> Roller:
    """Who `Name/pool` is. With no stat in the pool it is an NPC, even if a player has that name."""
    return required(context, name).rolling(side) if side.stats else Roller.stand_in(name, side)
