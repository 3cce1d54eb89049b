"""`+roll` itself: carrying out an order for one roller."""

from dataclasses import replace
from typing import assert_never

from mushbridge import kinds
from mushbridge.basics.errors import Refusal
from mushbridge.commands import challenges, gm
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Occasion, Roller, make_roll, occasion_of
from mushbridge.grammar.orders import Challenge, Extended, Opposed, Order, Repeated, Single
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply


def roll(context: Context, typed: Typed) -> Reply:
    order = gm.reader(context).read(typed)
    if order.character:
        roller = gm.roller(context, order.character, order.side)
        return carry_out(context, order, roller, on_behalf(context, order))
    from_their_sheet = isinstance(order, Opposed) and order.opposing.stats
    occasion = on_behalf(context, order) if from_their_sheet else occasion_of(context, order)
    return carry_out(context, order, own(context, order), occasion)


def own(context: Context, order: Order) -> Roller:
    return Roller(context.player.name, context.player, order.side)


def on_behalf(context: Context, order: Order) -> Occasion:
    """The occasion of a roll that the asker makes for an NPC, or for other players."""
    occasion = replace(occasion_of(context, order), by=context.player)
    sees = order.audience == "blind" and not context.request.staff and gm.is_gm(context)
    return replace(occasion, gm=context.player) if sees else occasion


def carry_out(context: Context, order: Order, roller: Roller, occasion: Occasion) -> Reply:
    match order:
        case Single():
            return make_roll(context, occasion, kinds.SINGLE, [roller])
        case Repeated():
            return make_roll(context, occasion, kinds.REPEATED, [roller], order.times)
        case Extended():
            return make_roll(context, occasion, kinds.EXTENDED, [roller], order.most, order.target)
        case Opposed():
            opponent = gm.roller(context, order.opponent, order.opposing)
            if opponent.player and opponent.player == roller.player:
                raise Refusal(f"{roller.name} cannot be on both sides.")
            return make_roll(context, occasion, kinds.OPPOSED, [roller, opponent])
        case Challenge():
            if occasion.by and not roller.npc:
                raise Refusal(
                    "A challenge needs both players' consent, so it cannot be made for someone. "
                    "To roll both sides, give the other's pool too, as in vs Bob/dex."
                )
            return challenges.send(context, order, roller, occasion)
        case _:
            assert_never(order)
