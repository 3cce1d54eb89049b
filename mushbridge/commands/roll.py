"""`+roll` itself, and staff's rolls for someone else."""

from dataclasses import replace

from mushbridge.commands import challenges, hooks
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Occasion, Roller, check_reason, make_roll
from mushbridge.errors import Refusal
from mushbridge.grammar.orders import Challenge, Extended, Opposed, Order, Repeated, Single
from mushbridge.grammar.switches import Typed
from mushbridge.messages import Reply
from mushbridge.sealed import Player


def roll(context: Context, typed: Typed) -> Reply:
    return carry_out(context, context.reader().read(typed), context.player, by=None)


def roll_for(context: Context, typed: Typed) -> Reply:
    name, equals, body = typed.body.partition("=")
    if not equals or not name.strip():
        raise Refusal("Name the player, then = and the roll.")
    player, sheet = context.find_with_sheet(name)
    order = context.reader(player, sheet).read(replace(typed, body=body.strip()))
    if isinstance(order, Challenge):
        raise Refusal("A challenge needs both players' consent, so it cannot be made for someone.")
    return carry_out(context, order, player, by=context.player)


def carry_out(context: Context, order: Order, player: Player, by: Player | None) -> Reply:
    """Roll an order for a player. `by` is the staffer or the object that asked, if they did not."""
    if order.audience == "room":
        check_reason(
            context,
            order.reason,
            "the whole room would see this roll. Say who sees it before the #, or reword it.",
        )
    to, request = hooks.destination(context, order.names), context.request
    named = () if to else tuple(context.recipients(order.names))
    occasion = Occasion(
        order.ruleset, order.audience, named, request.room, request.place, order.reason, by, to
    )
    roller = Roller(player.name, player, order.side)
    match order:
        case Single():
            return make_roll(context, occasion, "single", [roller])
        case Repeated():
            return make_roll(context, occasion, "repeated", [roller], order.times)
        case Extended():
            return make_roll(context, occasion, "extended", [roller], order.most, order.target)
        case Opposed():
            # Marked, so that a stand-in cannot be passed off as a player who agreed to roll.
            npc = Roller(f"{order.opponent} (NPC)", None, order.opposing)
            return make_roll(context, occasion, "opposed", [roller, npc])
        case Challenge():
            return challenges.send(context, order, occasion)
