"""Rolling for others: `/for` one character or several, and `/init` for an order to act in."""

from dataclasses import replace

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Malformed, Refusal
from mushbridge.basics.recorded import KindName, Text, join
from mushbridge.basics.words import excerpt, when
from mushbridge.commands import cast, gm
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import make_roll
from mushbridge.commands.roll import carry_out, on_behalf
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply

# For this long, a GM's order is still shown after a player has rolled another in that room.
_SCENE_SECONDS = 12 * 60 * 60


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
        return _noting(context, named, _roll_all(context, named, kinds.GROUP))
    reply = carry_out(context, named.orders[0], named.rollers[0], on_behalf(context, named.shared))
    return _noting(context, named, reply)


@command(
    {
        "scene": [("/init", "the room's last initiative order")],
        "gm": [
            ("/init here, Wolf/{m}=dex", "rolls an initiative order"),
            "Initiative ties go to the larger pool or skill, and then by lot.",
        ],
    },
    example="/init me, Wolf/{m}={n}",
    rolls=True,
)
def initiative(context: Context, typed: Typed) -> Reply:
    if not typed.body:
        return _last_order(context)
    by_gm, named = gm.is_gm(context), cast.read(context, typed)
    if len(named.rollers) < 2:
        raise Malformed(" ".join(["An order needs two or more, with commas.", *named.left_out[:1]]))
    rollers = [
        replace(each, side=structs.replace(each.side, switches=(*each.side.switches, "init")))
        for each in named.rollers
    ]
    reply = _roll_all(context, replace(named, rollers=rollers), kinds.INITIATIVE)
    if reply.message.room:
        context.records.keep_initiative(reply.message.room, by_gm, reply.roll)
    return _noting(context, named, reply)


def _noting(context: Context, named: cast.Cast, reply: Reply) -> Reply:
    """Tell the GM of anyone in the room who was left out."""
    if not named.left_out:
        return reply
    said = "\n  ".join(["Left out:", *(excerpt(why, 75) for why in named.left_out)])
    return structs.replace(reply, closing=context.say(said).message)


def _roll_all(context: Context, named: cast.Cast, kind: KindName) -> Reply:
    if any(order.kind != kinds.SINGLE for order in (*named.orders, named.shared)):
        raise Refusal("With several names, each makes one plain roll: no vs, /repeat or /extended.")
    if len({bool(roller.side.attempt.handfuls) for roller in named.rollers}) > 1:
        raise Refusal(
            "All must roll the same way: all plain dice, as in Ann, Wolf/1d10+4=1d10+wits, or none."
        )
    return make_roll(context, on_behalf(context, named.shared), kind, named.rollers)


def _last_order(context: Context) -> Reply:
    records, room = context.records, context.request.room
    numbers = (records.initiative(room, by_gm) for by_gm in (True, False))
    gms, players = (records.roll(n, context.viewer) if n else None for n in numbers)
    if gms and players and gms.id > players.id:
        players = None
    elif gms and players and context.now - gms.time > _SCENE_SECONDS:
        gms = None
    pieces: list[str | Text] = []
    for roll in filter(None, (gms, players)):
        lead = "\nRolled since, but not by a GM" if pieces else "The last order here"
        pieces += [f"{lead}, at {when(roll.time)}:\n", roll.line]
    if not pieces:
        raise Malformed("There is no initiative order in this room.")
    return context.say(join(pieces))
