"""A roll that the game's own code asked for with CALL."""

from dataclasses import replace

from mushbridge.basics.errors import Refusal
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import occasion_of
from mushbridge.commands.roll import carry_out, own
from mushbridge.grammar.orders import Challenge
from mushbridge.grammar.reader import OrderReader, check_length
from mushbridge.protocol.messages import Reply


def call(context: Context) -> Reply:
    """Nothing that the player has saved or could shorten may change what the code meant."""
    request, limits = context.request, context.game.limits
    if request.text is None:
        raise Refusal("That was too long for the game to pass on whole.")
    check_length(request.text.strip(), limits)
    sheet = context.sheet(whole_names=True)
    reader = OrderReader(context.rulesets, limits, sheet, audience="code")
    order = reader.read(reader.typed(request.text))
    if isinstance(order, Challenge):
        raise Refusal("Code cannot challenge a player. Make a call for each side.")
    occasion = replace(occasion_of(context, order), by=context.caller)
    return carry_out(context, order, own(context, order), occasion)
