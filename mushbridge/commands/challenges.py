"""A contest between two players: one challenges, and nothing is rolled until the other answers."""

from dataclasses import replace

from mushbridge.commands import hooks
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Occasion, Roller, check_reason, make_roll
from mushbridge.errors import Forbidden, Refusal
from mushbridge.grammar.orders import Challenge, Side, Single, check_matched
from mushbridge.grammar.switches import Typed
from mushbridge.grammar.text import unquoted
from mushbridge.ledger.challenge import OpenChallenge, Pledge
from mushbridge.messages import Message, Reply
from mushbridge.render import wording
from mushbridge.render.lines import audience_label
from mushbridge.sealed import Place, Player, Span
from mushbridge.words import count, listed


def send(context: Context, order: Challenge, occasion: Occasion) -> Reply:
    try:
        opponent = context.find(order.opponent)
    except Refusal as nobody:
        raise Refusal(f"{nobody} Against an NPC, add their pool: vs Guard/4.") from None
    if opponent.id == context.player.id:
        raise Refusal("You cannot challenge yourself.")
    hooks.check_destination(context, occasion.destination, context.player)
    ruleset, side, attempt = order.ruleset, order.side, order.side.attempt
    pledge = Pledge(attempt, side.terms, switches=side.switches, stats=side.stats)
    seconds, command = context.game.limits.challenge_seconds, context.game.command
    challenge = OpenChallenge(
        context.player, opponent, ruleset.name, pledge, order.audience, occasion.named,
        occasion.room, order.reason, context.now + seconds, occasion.place, occasion.destination,
    )  # fmt: skip
    context.records.challenge(challenge)
    terms = wording.conditions(ruleset, attempt, context.is_other_ruleset(ruleset))
    kind = "roll of plain dice" if attempt.handfuls else "roll"
    within = count(seconds // 60, "minute") if seconds >= 60 else count(seconds, "second")
    ending = f" - {order.reason}" if order.reason else "."
    label = audience_label(order.audience, occasion.named, occasion.destination)
    return _to_both(
        challenge,
        f"{label}{context.player.name} challenges "
        f"{opponent.name} to an opposed {kind}{terms}. {opponent.name} has {within} to "
        f"{command}/answer POOL or {command}/decline{ending}",
        context.absence([opponent], "has not seen this challenge"),
    )


def answer(context: Context, typed: Typed) -> Reply:
    reader, request = context.reader(), context.request
    sent = [
        c
        for c in context.records.challenges(context.player.id)
        if c.opponent.id == context.player.id
    ]
    _, parsed, _ = reader.expanded(typed)
    named = context.find(parsed.opponent).id if parsed.opponent and not parsed.opposing else None
    challenge = _pick(context, sent, named, "/answer POOL vs NAME")
    pledge = challenge.side
    # Release 1 kept no switches but those that change the dice.
    switches = pledge.switches or pledge.attempt.options
    theirs = Side(pledge.attempt, pledge.added_up(), switches, pledge.stats)
    plainly = f"Give only your own pool: {context.game.command}/answer POOL"
    if typed.ruleset not in (None, challenge.ruleset):
        raise Refusal(f"The challenge is under {challenge.ruleset}, for both sides. {plainly}")
    order = reader.read(replace(typed, ruleset=challenge.ruleset), theirs.attempt.difficulty)
    # Naming the challenger reads as a challenge to them.
    if order.audience != "room" or not isinstance(order, Single | Challenge):
        raise Refusal(f"The challenger set the terms and the audience. {plainly}")
    if order.side.attempt.difficulty != theirs.attempt.difficulty:
        raise Refusal(f"The challenger set the difficulty, for both sides. {plainly}")
    check_matched(theirs, order.side)
    check_reason(context, order.reason, "the challenger has set who sees this roll. Reword it.")
    # The table may have changed since the challenge was made.
    order.ruleset.settle(theirs.attempt)
    context.records.close_challenge(challenge.challenger.id, context.player.id)
    reason = " / ".join(filter(None, (challenge.reason, order.reason)))
    # Whoever was there for the challenge may have gone since.
    uncounted = challenge.place and Place(challenge.place.in_object, others=None)
    place = request.place if request.room == challenge.room else uncounted
    occasion = Occasion(
        order.ruleset, challenge.audience, challenge.named, challenge.room, place, reason,
        destination=challenge.destination,
    )  # fmt: skip
    # The answerer pays first, or one who cannot could have the other charged again and again.
    hooks.pay(context, context.player, order.side, challenge.ruleset)
    try:
        hooks.check_destination(context, challenge.destination, challenge.challenger)
        hooks.pay(context, challenge.challenger, theirs, challenge.ruleset)
    except Forbidden as why:
        return _called_off(challenge, str(why))
    rollers = [
        Roller(challenge.challenger.name, challenge.challenger, theirs),
        Roller(context.player.name, context.player, order.side),
    ]
    return make_roll(context, occasion, "opposed", rollers)


def decline(context: Context, typed: Typed) -> Reply:
    """The opponent declines, or the challenger withdraws."""
    challenges = context.records.challenges(context.player.id)
    sent = [c for c in challenges if c.opponent.id == context.player.id and c.expires > context.now]
    named = context.find(typed.body).id if unquoted(typed.body) else None
    crossed = [c for c in sent if named in (None, c.challenger.id)]
    challenge = _pick(context, crossed or challenges, named, "/decline NAME")
    context.records.close_challenge(challenge.challenger.id, challenge.opponent.id)
    if challenge.challenger.id == context.player.id:
        said = f"withdraws the challenge to {challenge.opponent.name}"
    else:
        said = f"declines {challenge.challenger.name}'s challenge"
    return _to_both(challenge, f"{context.player.name} {said}. Nothing was rolled.")


def _pick(
    context: Context, challenges: list[OpenChallenge], named: str | None, form: str
) -> OpenChallenge:
    """`named` is the other player's id, if one was given."""

    def other(challenge: OpenChallenge) -> Player:
        mine = challenge.challenger.id == context.player.id
        return challenge.opponent if mine else challenge.challenger

    matching = [c for c in challenges if named in (None, other(c).id)]
    live = [challenge for challenge in matching if challenge.expires > context.now]
    if len(live) > 1:
        raise Refusal(
            f"You have challenges with {listed(other(c).name for c in live)}. "
            f"Say which: {context.game.command}{form}"
        )
    if not live:
        cause = "That challenge has expired." if matching else "You have no such challenge."
        raise Refusal(f"{cause} To make one: {context.game.command} POOL vs NAME")
    return live[0]


def _called_off(challenge: OpenChallenge, why: str) -> Reply:
    """The game will not allow the challenger's side. Only they are told why."""
    name, theirs = challenge.challenger.name, (challenge.challenger.id,)
    told = Span(f"The game would not allow {name}'s side, so the challenge is off.")
    private = Span(f"Your challenge to {challenge.opponent.name} is off. {why}")
    return Reply(Message((told,), (challenge.opponent.id,)), Message((private,), theirs))


def _to_both(challenge: OpenChallenge, text: str, aside: Message | None = None) -> Reply:
    return Reply(Message((Span(text),), (challenge.challenger.id, challenge.opponent.id)), aside)
