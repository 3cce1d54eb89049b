"""A contest between two players: one challenges, and nothing is rolled until the other answers."""

from dataclasses import replace

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Span
from mushbridge.commands import gm, hooks, invitations
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import (
    Circumstances,
    Roller,
    as_spoken,
    check_reason,
    make_roll,
    pay,
)
from mushbridge.grammar.orders import Challenge, Order, Side, check_matched
from mushbridge.grammar.size import check_size
from mushbridge.grammar.typed import Typed
from mushbridge.kinds import wording
from mushbridge.ledger.invitations import Invitation
from mushbridge.protocol.messages import Message, Reply


def send(context: Context, order: Challenge, roller: Roller, circumstances: Circumstances) -> Reply:
    """`roller` is the asker, or an NPC of theirs."""
    try:
        opponent = context.find(order.opponent)
    except Refusal as nobody:
        raise Refusal(f"{nobody} Against an NPC, add their pool: vs Guard/4.") from None
    if opponent.id == context.player.id:
        raise Refusal("You cannot challenge yourself.")
    if circumstances.gm:
        gm.check_near(context, opponent)
    hooks.check_destination(context, circumstances.destination, context.player)
    circumstances, (roller,) = as_spoken(context, circumstances, [roller], [opponent])
    ruleset, attempt, kept = order.ruleset, order.side.attempt, roller.side.kept()
    name, command = roller.name, context.game.command
    if roller.npc:
        kept = structs.replace(kept, npc=name, thing=roller.player, sees=bool(circumstances.gm))
        name += f" (rolled by {context.player.name})"
    ended = invitations.send(context, [opponent], circumstances, kept)
    terms = wording.conditions(ruleset, attempt, context.is_other_ruleset(ruleset))
    kind = "roll of plain dice" if attempt.handfuls else "roll"
    ending = f" - {circumstances.reason}" if circumstances.reason else "."
    label = wording.audience_label(order.audience, circumstances.named, circumstances.destination)
    said = (
        f"{label}{name} challenges {opponent.name} to an opposed {kind}{terms}. "
        f"{opponent.name} has {invitations.time_to_answer(context)} to "
        f"{command}/answer POOL or {command}/decline{ending}"
    )
    return Reply(
        Message((Span(said),), (context.player.id, opponent.id)),
        context.absence([opponent], "has not seen this challenge"),
        closing=ended,
    )


def accept(context: Context, challenge: Invitation, typed: Typed) -> Reply:
    kept, asker = challenge.side, challenge.asker
    assert kept
    theirs = Side.of(kept)
    order = _own_side(context, challenge, theirs, typed)
    circumstances = invitations.circumstances_of(context, challenge, order.ruleset, order.reason)
    challenger = Roller(asker.name, asker, theirs)
    if kept.npc:
        challenger = Roller(kept.npc, kept.thing, theirs, npc=True)
        circumstances = replace(circumstances, by=asker, gm=asker if kept.sees else None)
    answerer = _answerer(context, challenge, order, circumstances)
    # The answerer pays first, or one who cannot could have the other charged again and again.
    pay(context, circumstances, answerer)
    try:
        hooks.check_destination(context, challenge.destination, asker)
        pay(context, circumstances, challenger)
    except Forbidden as why:
        return _called_off(context, challenge, str(why))
    invitations.close(context, [challenge], "rolled")
    return make_roll(context, circumstances, kinds.OPPOSED, [challenger, answerer])


def _answerer(
    context: Context, challenge: Invitation, order: Order, circumstances: Circumstances
) -> Roller:
    """The challenged player, or an NPC that they answer as."""
    if not order.character:
        return Roller(context.player.name, context.player, order.side)
    roller = gm.roller(context, order.character, order.side)
    if not roller.npc and roller.player != context.player:
        raise Refusal("You can answer as yourself or as an NPC, but not for another player.")
    # The NPC's name is checked as a new word, apart from those that the challenger gave.
    afresh = replace(circumstances, reason="", first_reason=None)
    told = [] if challenge.audience == "room" else [challenge.asker]
    return as_spoken(context, afresh, [roller], told)[1][0]


def _own_side(context: Context, challenge: Invitation, theirs: Side, typed: Typed) -> Order:
    plainly = f"Give only your own pool: {context.game.command}/answer POOL"
    if typed.ruleset not in (None, challenge.ruleset):
        raise Refusal(f"The challenge is under {challenge.ruleset}, for both sides. {plainly}")
    difficulty = theirs.attempt.difficulty
    reader = gm.reader(context)
    answering = dict.fromkeys(
        reader.ruleset(challenge.ruleset).system_for(theirs.attempt).opposite(theirs.attempt)
    )
    order = reader.read(
        Typed(answering | typed.switches, challenge.ruleset, typed.body), difficulty
    )
    # Naming the challenger reads as a challenge to them.
    if order.audience != "room" or not (order.kind == kinds.SINGLE or isinstance(order, Challenge)):
        raise Refusal(f"The challenger set the terms and the audience. {plainly}")
    check_matched(theirs, order.side)
    check_reason(context, order.reason, "the challenger has set who sees this roll. Reword it.")
    # The table may have changed since the challenge was made.
    order.ruleset.settle(theirs.attempt)
    check_size(order.ruleset, [theirs, order.side])
    return order


def _called_off(context: Context, challenge: Invitation, why: str) -> Reply:
    """The game will not allow the challenger's side. Only they are told why."""
    invitations.close(context, [challenge], "withdrawn")
    asker, invited = challenge.asker, challenge.invited
    told = Span(f"The game would not allow {asker.name}'s side, so the challenge is off.")
    private = Span(f"Your challenge to {invited.name} is off. {why}")
    return Reply(Message((told,), (invited.id,)), Message((private,), (asker.id,)))
