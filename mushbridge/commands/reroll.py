"""`/reroll`: a player's last roll, made once more as a new roll that names the first."""

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Outcome, Roll
from mushbridge.commands import asks
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import Circumstances, Roller, check_reason, make_roll, place_now
from mushbridge.grammar.orders import Side
from mushbridge.grammar.sums import stats_of
from mushbridge.grammar.typed import Typed, split_reason
from mushbridge.kinds.kind import KINDS
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.protocol.messages import Reply

# It is shown to the first roll's audience, who by then have moved on.
_LATEST_SECONDS = 60 * 60
_SEARCHED = 200


@command({"repeat": [("/reroll", "makes your last roll again, once")]}, example="/reroll")
def reroll(context: Context, typed: Typed) -> Reply:
    if not context.live.history.live.reroll:
        raise Forbidden("This game does not allow rerolls.")
    text, reason = split_reason(typed.body, context.game.limits.reason)
    if text.strip():
        raise Refusal("This rolls your last roll again, just as it was. It takes only a # reason.")
    check_reason(context, reason, "a reroll goes to whoever saw the first roll. Reword it.")
    first, outcome = _last_roll(context)
    ruleset, is_npc = context.reader().ruleset(first.ruleset), not first.throws[0].player
    rollers = []
    for throw, terms in zip(first.throws, outcome.terms, strict=False):
        # The rules may have changed since.
        attempt = ruleset.settle(throw.attempt, context.game.limits.dice)
        side = Side(attempt, terms, (*attempt.options, *_how(first, outcome)), stats_of(terms))
        player = context.player if throw.player else None
        rollers.append(Roller(player.name if player else throw.name, player, side, npc=not player))
    circumstances = Circumstances(
        ruleset=ruleset,
        audience=first.audience,
        named=first.named,
        room=first.room,
        place=place_now(context, first.room, first.place),
        reason=reason,
        first_reason=first.reason,
        by=context.player if is_npc else None,
        destination=first.destination,
        # Whoever made the first roll for the player is shown this one too.
        asked_by=None if is_npc else first.asked_by or first.by,
        follows=first.id,
    )
    reply = make_roll(context, circumstances, outcome.kind, rollers, outcome.most, outcome.target)
    asks.note_reroll(context, first, reply.roll)
    return reply


def _last_roll(context: Context) -> tuple[Roll, Outcome]:
    """The last that the player made or was in, if it may be made again."""
    me = context.player.id
    theirs = (
        roll
        for roll in context.records.rolled_by(me, _SEARCHED, SEES_ALL)
        if roll.audience != "code" and (roll.asked_by is None or roll.player.id == me)
    )
    last = next(theirs, None)
    if not last or not last.outcome or context.now - last.time > _LATEST_SECONDS:
        raise Forbidden("You have made no roll in the last hour.")
    if why := _obstacle(last, last.outcome, me):
        raise Forbidden(f"Your last roll, {last.id}, {why}.")
    return last, last.outcome


def _obstacle(roll: Roll, outcome: Outcome, me: str) -> str | None:
    if outcome.follows:
        return "is a reroll already, and a roll is made again only once"
    if roll.audience == "blind":
        return "was blind, so it cannot be made again"
    if outcome.called:
        return "was made by the game's code, so it cannot be made again"
    if KINDS[outcome.kind].for_several or any(t.player not in (me, None) for t in roll.throws):
        return "had another character in it, so it cannot be made again"
    if roll.player.id != me:
        return "was an NPC's challenge to you, so it cannot be made again"
    return None


def _how(first: Roll, outcome: Outcome) -> tuple[str, ...]:
    """The first roll's other switches, as BEFORE was told them, and then `reroll`."""
    audience = (first.audience,) if first.audience in ("private", "staff") else ()
    return (*audience, *KINDS[outcome.kind].switches(outcome), "reroll")
