"""Opposed rolls: against a stand-in at once, or against a player who must first answer."""

from dataclasses import replace

import msgspec
from msgspec import Struct

from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Occasion, audience_label, make_roll
from mushbridge.dice.attempt import Die
from mushbridge.errors import Refusal
from mushbridge.grammar.order import Order, Side, Typed, check_matched
from mushbridge.grammar.typed import unquoted
from mushbridge.messages import Message, Reply
from mushbridge.render import wording
from mushbridge.sealed import Audience, Player, Span, Text, Throw
from mushbridge.words import count, listed


class Challenge(Struct, frozen=True):
    """What the challenger committed to. It is kept in the ledger, so this is a stored format."""

    challenger: Player
    opponent: Player
    ruleset: str
    side: Side
    audience: Audience
    named: tuple[Player, ...]
    room: str
    reason: str
    expires: int


def begin(context: Context, order: Order, occasion: Occasion, name: str) -> Reply:
    assert order.opponent is not None
    if order.opposing:
        # Marked, so that a stand-in cannot be passed off as a player who agreed to roll.
        return _contest(
            context, occasion, (name, order.side), (f"{order.opponent} (NPC)", order.opposing)
        )
    try:
        opponent = context.find(order.opponent)
    except Refusal as nobody:
        raise Refusal(f"{nobody} Against an NPC, add their pool: vs Guard/4.") from None
    if opponent.id == context.player.id:
        raise Refusal("You cannot challenge yourself.")
    seconds = context.game.limits.challenge_seconds
    challenge = Challenge(
        context.player, opponent, order.ruleset.name, order.side, order.audience,
        occasion.named, occasion.room, order.reason, context.now + seconds,
    )  # fmt: skip
    context.records.challenge(
        context.player.id, opponent.id, challenge.expires, msgspec.json.encode(challenge)
    )
    terms = wording.conditions(
        order.ruleset, order.side.attempt, context.is_other_ruleset(order.ruleset)
    )
    kind = "roll of plain dice" if order.side.attempt.handfuls else "roll"
    command = context.game.command
    within = count(seconds // 60, "minute") if seconds >= 60 else count(seconds, "second")
    ending = f" - {order.reason}" if order.reason else "."
    return _to_both(
        challenge,
        f"{audience_label(order.audience, occasion.named)}{context.player.name} challenges "
        f"{opponent.name} to an opposed {kind}{terms}. {opponent.name} has {within} to "
        f"{command}/answer POOL or {command}/decline{ending}",
    )


def answer(context: Context, typed: Typed) -> Reply:
    sent = [c for c in _challenges(context) if c.opponent.id == context.player.id]
    _, parsed, _ = context.reader().expanded(typed)
    named = context.find(parsed.opponent).id if parsed.opponent else None
    challenge = _pick(context, sent, named, "/answer POOL vs NAME")
    plainly = f"Give only your own pool: {context.game.command}/answer POOL"
    if typed.ruleset not in (None, challenge.ruleset):
        raise Refusal(f"The challenge is under {challenge.ruleset}, for both sides. {plainly}")
    difficulty = challenge.side.attempt.difficulty
    order = context.reader().read(replace(typed, ruleset=challenge.ruleset), difficulty)
    if order.audience != "room" or order.opposing or order.throws > 1 or order.extended:
        raise Refusal(f"The challenger set the terms and the audience. {plainly}")
    if order.side.attempt.difficulty != difficulty:
        raise Refusal(f"The challenger set the difficulty, for both sides. {plainly}")
    check_matched(challenge.side, order.side)
    # The table may have changed since the challenge was made.
    order.ruleset.settle(challenge.side.attempt)
    context.records.close_challenge(challenge.challenger.id, context.player.id)
    rollers = (challenge.challenger, context.player)
    reason = " / ".join(filter(None, (challenge.reason, order.reason)))
    occasion = Occasion(
        order.ruleset, rollers, challenge.audience, challenge.named, challenge.room, reason
    )
    return _contest(
        context, occasion, (rollers[0].name, challenge.side), (rollers[1].name, order.side)
    )


def decline(context: Context, typed: Typed) -> Reply:
    """The opponent declines, or the challenger withdraws."""
    challenges = _challenges(context)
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


def _challenges(context: Context) -> list[Challenge]:
    kept = context.records.challenges(context.player.id)
    return [msgspec.json.decode(terms, type=Challenge) for terms in kept]


def _pick(context: Context, challenges: list[Challenge], named: str | None, form: str) -> Challenge:
    """`named` is the other player's id, if one was given."""

    def other(challenge: Challenge) -> Player:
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


def _to_both(challenge: Challenge, text: str) -> Reply:
    return Reply(Message((Span(text),), (challenge.challenger.id, challenge.opponent.id)))


def _contest(context: Context, occasion: Occasion, *sides: tuple[str, Side]) -> Reply:
    ruleset = occasion.ruleset
    (one, ours), (other, theirs) = sides

    def throwing(die: Die) -> list[Throw]:
        players = [*occasion.rollers, None]
        return [
            occasion.throw(player.name if player else name, player, side.attempt, die)
            for (name, side), player in zip(sides, players, strict=False)
        ]

    def telling(throws: list[Throw], number: int) -> Text:
        terms = wording.conditions(ruleset, ours.attempt, context.is_other_ruleset(ruleset))
        pieces: list[str | Text] = [
            f"{one} rolls {ours.working} vs {other} with {theirs.working}{terms}: "
        ]
        for throw, mark in zip(throws, ";.", strict=True):
            verdict = wording.verdict(ruleset, throw.attempt, throw.result)
            pieces += [f"{throw.name} ", verdict, f" ({wording.dice(throw.result, 2)}){mark} "]
        first, second = (ruleset.standing(throw.attempt, throw.result.score) for throw in throws)
        winner = throws[first < second].name
        ending = "A tie" if first == second else f"{winner} wins by {abs(first - second)}"
        return wording.join([*pieces, f"{ending} (roll {number})"])

    return make_roll(context, occasion, throwing, telling)
