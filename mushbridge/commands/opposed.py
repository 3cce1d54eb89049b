"""Opposed rolls: against a stand-in at once, or against a player who must first answer."""

from dataclasses import replace

import msgspec
from msgspec import Struct

from mushbridge.commands import wording
from mushbridge.commands.desk import Desk
from mushbridge.commands.drawing import Occasion, audience_label, make_roll
from mushbridge.commands.order import Order, Side, Typed, check_matched
from mushbridge.commands.typed import unquoted
from mushbridge.dice.attempt import Die
from mushbridge.errors import Refusal
from mushbridge.ledger.roll import Audience, Throw
from mushbridge.messages import Message, Player, Reply, Span, Text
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


def begin(desk: Desk, order: Order, occasion: Occasion, name: str) -> Reply:
    assert order.opponent is not None
    if order.opposing:
        # Marked, so that a stand-in cannot be passed off as a player who agreed to roll.
        return _contest(
            desk, occasion, (name, order.side), (f"{order.opponent} (NPC)", order.opposing)
        )
    try:
        opponent = desk.find(order.opponent)
    except Refusal as nobody:
        raise Refusal(f"{nobody} Against an NPC, add their pool: vs Guard/4.") from None
    if opponent.id == desk.player.id:
        raise Refusal("You cannot challenge yourself.")
    seconds = desk.game.limits.challenge_seconds
    challenge = Challenge(
        desk.player, opponent, order.ruleset.name, order.side, order.audience,
        occasion.named, occasion.room, order.reason, desk.now + seconds,
    )  # fmt: skip
    desk.records.challenge(
        desk.player.id, opponent.id, challenge.expires, msgspec.json.encode(challenge)
    )
    terms = wording.conditions(order.ruleset, order.side.attempt, desk.is_guest(order.ruleset))
    kind = "roll of plain dice" if order.side.attempt.handfuls else "roll"
    command = desk.game.command
    within = count(seconds // 60, "minute") if seconds >= 60 else count(seconds, "second")
    ending = f" - {order.reason}" if order.reason else "."
    return _to_both(
        challenge,
        f"{audience_label(order.audience, occasion.named)}{desk.player.name} challenges "
        f"{opponent.name} to an opposed {kind}{terms}. {opponent.name} has {within} to "
        f"{command}/answer POOL or {command}/decline{ending}",
    )


def answer(desk: Desk, typed: Typed) -> Reply:
    sent = [c for c in _challenges(desk) if c.opponent.id == desk.player.id]
    _, parsed, _ = desk.orders().expanded(typed)
    named = desk.find(parsed.opponent).id if parsed.opponent else None
    challenge = _pick(desk, sent, named, "/answer POOL vs NAME")
    plainly = f"Give only your own pool: {desk.game.command}/answer POOL"
    if typed.ruleset not in (None, challenge.ruleset):
        raise Refusal(f"The challenge is under {challenge.ruleset}, for both sides. {plainly}")
    difficulty = challenge.side.attempt.difficulty
    order = desk.orders().read(replace(typed, ruleset=challenge.ruleset), difficulty)
    if order.audience != "room" or order.opposing or order.throws > 1 or order.extended:
        raise Refusal(f"The challenger set the terms and the audience. {plainly}")
    if order.side.attempt.difficulty != difficulty:
        raise Refusal(f"The challenger set the difficulty, for both sides. {plainly}")
    check_matched(challenge.side, order.side)
    # The table may have changed since the challenge was made.
    order.ruleset.settle(challenge.side.attempt)
    desk.records.close_challenge(challenge.challenger.id, desk.player.id)
    rollers = (challenge.challenger, desk.player)
    reason = " / ".join(filter(None, (challenge.reason, order.reason)))
    occasion = Occasion(
        order.ruleset, rollers, challenge.audience, challenge.named, challenge.room, reason
    )
    return _contest(
        desk, occasion, (rollers[0].name, challenge.side), (rollers[1].name, order.side)
    )


def decline(desk: Desk, typed: Typed) -> Reply:
    """The opponent declines, or the challenger withdraws."""
    challenges = _challenges(desk)
    sent = [c for c in challenges if c.opponent.id == desk.player.id and c.expires > desk.now]
    named = desk.find(typed.body).id if unquoted(typed.body) else None
    crossed = [c for c in sent if named in (None, c.challenger.id)]
    challenge = _pick(desk, crossed or challenges, named, "/decline NAME")
    desk.records.close_challenge(challenge.challenger.id, challenge.opponent.id)
    if challenge.challenger.id == desk.player.id:
        said = f"withdraws the challenge to {challenge.opponent.name}"
    else:
        said = f"declines {challenge.challenger.name}'s challenge"
    return _to_both(challenge, f"{desk.player.name} {said}. Nothing was rolled.")


def _challenges(desk: Desk) -> list[Challenge]:
    kept = desk.records.challenges(desk.player.id)
    return [msgspec.json.decode(terms, type=Challenge) for terms in kept]


def _pick(desk: Desk, challenges: list[Challenge], named: str | None, form: str) -> Challenge:
    """`named` is the other player's id, if one was given."""

    def other(challenge: Challenge) -> Player:
        mine = challenge.challenger.id == desk.player.id
        return challenge.opponent if mine else challenge.challenger

    matching = [c for c in challenges if named in (None, other(c).id)]
    live = [challenge for challenge in matching if challenge.expires > desk.now]
    if len(live) > 1:
        raise Refusal(
            f"You have challenges with {listed(other(c).name for c in live)}. "
            f"Say which: {desk.game.command}{form}"
        )
    if not live:
        cause = "That challenge has expired." if matching else "You have no such challenge."
        raise Refusal(f"{cause} To make one: {desk.game.command} POOL vs NAME")
    return live[0]


def _to_both(challenge: Challenge, text: str) -> Reply:
    return Reply(Message((Span(text),), (challenge.challenger.id, challenge.opponent.id)))


def _contest(desk: Desk, occasion: Occasion, *sides: tuple[str, Side]) -> Reply:
    ruleset = occasion.ruleset
    (one, ours), (other, theirs) = sides

    def throwing(die: Die) -> list[Throw]:
        players = [*occasion.rollers, None]
        return [
            occasion.throw(player.name if player else name, player, side.attempt, die)
            for (name, side), player in zip(sides, players, strict=False)
        ]

    def telling(throws: list[Throw], number: int) -> Text:
        terms = wording.conditions(ruleset, ours.attempt, desk.is_guest(ruleset))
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

    return make_roll(desk, occasion, throwing, telling)
