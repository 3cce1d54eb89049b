"""`+roll` itself: carrying out an order for one roller."""

from dataclasses import replace

from mushbridge.basics.errors import Refusal
from mushbridge.commands import challenges, gm
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import Circumstances, Roller, circumstances_of, make_roll
from mushbridge.dice.system import EXPLOSION_DEPTH
from mushbridge.grammar.orders import Challenge, Opposed, Order
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply


@command(
    {
        "front": [
            (" {r}", "rolls to the room"),
            (" {r} # a leap", "with a reason"),
            (" dex + brawl", "from your sheet"),
            (" {r}=Bob", "only you and Bob see it"),
            (" {n} vs Guard/{m}", "an opposed roll"),
            (" 1d20+2", "plain dice"),
        ],
        "stats": [
            (" dex + brawl - 1", "adds stats from your sheet"),
            (" melee/swords", "a stat with one of its specialties"),
            (" dex + last - 1", "adds your last roll's successes, or margin"),
            (" dex + result 1041", "the same, from the roll of that number"),
            ("/nomods dex", "leaves modifiers off; /nowounds leaves one"),
            "The start of a stat's name will do, if no other stat starts the same way.",
        ],
        "private": [
            (" {r}=Bob, Carol", "only you, Bob and Carol see it"),
            ("/private {r}", "only you"),
            ("/staff {r}", "you and staff"),
            ("/blind {r}", "staff only: not even you"),
            "Staff can look up any roll.",
        ],
        "opposed": [
            (" {n} vs Guard/{m}", "against an NPC"),
            "Each side can have its own difficulty, as in 6@6 vs Guard/4@8.",
            (" {n} vs Bob", "challenges Bob; nothing is rolled yet"),
        ],
        "repeat": [
            "In a pool, /auto=2 adds two successes to the result.",
            ("/repeat=3 {r}", "three separate rolls"),
            ("/extended=5/target=10 {r}", "adds up to five rolls"),
            "An extended roll stops at its target, at its limit, or on a botch.",
        ],
        "dice": [
            (" 3d6+2", "plain dice work under every ruleset"),
            (" d% vs 50", "a d100, against a target"),
            (" 4d6kh3", "keeps the highest three; kl keeps the lowest"),
            (" 4d6dl1", "drops the lowest; dh drops the highest"),
            (" 8d6>=5", "counts dice; add f1 to lose one for each 1"),
            (" 2d6r1", "rolls 1s again; ro1 does so only once"),
            (" 4dF+2 vs 3", "Fate dice"),
            (" (2d6+6)*5", "multiplies; / divides, and rounds down"),
            (" (dex+brawl)d10kh3", "stats as the number of dice"),
            ("/adv {r}", "rolls twice, keeps the better; /dis the worse"),
            (" 3d10!>=9", "9s and 10s roll again, and are added"),
            (" 3d6!", f"a top face rolls again, up to {EXPLOSION_DEPTH} times"),
        ],
    },
    example=" {r}",
    rolls=True,
)
def roll(context: Context, typed: Typed) -> Reply:
    order = gm.reader(context).read(typed)
    if order.character:
        roller = gm.roller(context, order.character, order.side)
        return carry_out(context, order, roller, on_behalf(context, order))
    from_their_sheet = isinstance(order, Opposed) and order.opposing.stats
    circumstances = (
        on_behalf(context, order) if from_their_sheet else circumstances_of(context, order)
    )
    return carry_out(context, order, own(context, order), circumstances)


def own(context: Context, order: Order) -> Roller:
    return Roller(context.player.name, context.player, order.side)


def on_behalf(context: Context, order: Order) -> Circumstances:
    """The circumstances of a roll that the asker makes for an NPC, or for other players."""
    circumstances = replace(circumstances_of(context, order), by=context.player)
    sees = order.audience == "blind" and not context.request.staff and gm.is_gm(context)
    return replace(circumstances, gm=context.player) if sees else circumstances


def carry_out(
    context: Context, order: Order, roller: Roller, circumstances: Circumstances
) -> Reply:
    if isinstance(order, Challenge):
        if circumstances.by and not roller.npc:
            raise Refusal(
                "A challenge needs both players' consent, so it cannot be made for someone. "
                "To roll both sides, give the other's pool too, as in vs Bob/dex."
            )
        return challenges.send(context, order, roller, circumstances)
    rollers = [roller]
    if isinstance(order, Opposed):
        rollers.append(gm.roller(context, order.opponent, order.opposing))
        if roller.player and rollers[1].player == roller.player:
            raise Refusal(f"{roller.name} cannot be on both sides.")
    return make_roll(context, circumstances, order.kind, rollers, order.most, order.target)
