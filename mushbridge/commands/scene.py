"""`/for`: rolling for one other character, or for several at once."""

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import KindName
from mushbridge.basics.words import excerpt
from mushbridge.commands import cast, gm
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import make_roll
from mushbridge.commands.roll import carry_out, on_behalf
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply


@command(
    {
        "scene": [(" Wolf/{r}", "rolls for an NPC")],
        "gm": [
            ("/for Ann, Bob=wits", "rolls from their sheets, labelled as yours"),
            ("/for Ann=str vs Bob/dex", "a contest between two sheets"),
            (" Wolf/dex", "rolls from the sheet of a thing of yours"),
        ],
        "staff": [("/for Ann={r}", "rolls for her, wherever she is")],
    },
    example="/for Ann={r}",
    rolls=True,
)
def roll_for(context: Context, typed: Typed) -> Reply:
    gm.require(context, "use /for")
    named = cast.read(context, typed)
    if len(named.rollers) > 1:
        return noting(context, named, roll_all(context, named, kinds.GROUP))
    reply = carry_out(context, named.orders[0], named.rollers[0], on_behalf(context, named.shared))
    return noting(context, named, reply)


def noting(context: Context, named: cast.Cast, reply: Reply) -> Reply:
    """Tell the GM of anyone in the room who was left out."""
    if not named.left_out:
        return reply
    said = "\n  ".join(["Left out:", *(excerpt(why, 75) for why in named.left_out)])
    return structs.replace(reply, closing=context.say(said).message)


def roll_all(context: Context, named: cast.Cast, kind: KindName) -> Reply:
    if any(order.kind != kinds.SINGLE for order in (*named.orders, named.shared)):
        raise Refusal("With several names, each makes one plain roll: no vs, /repeat or /extended.")
    if len({bool(roller.side.attempt.handfuls) for roller in named.rollers}) > 1:
        raise Refusal(
            "All must roll the same way: all plain dice, as in Ann, Wolf/1d10+4=1d10+wits, or none."
        )
    return make_roll(context, on_behalf(context, named.shared), kind, named.rollers)
