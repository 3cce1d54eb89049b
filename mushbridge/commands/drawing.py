"""Drawing a roll, recording it, and addressing its line to its audience."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Self

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal, about
from mushbridge.basics.recorded import (
    GROUP_KINDS,
    Audience,
    Destination,
    Kind,
    Outcome,
    Place,
    Player,
    Roll,
    Span,
    Throw,
)
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands import hooks
from mushbridge.commands.context import Context, together
from mushbridge.dice.system import Die
from mushbridge.grammar.orders import Order, Side
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import NOBODY, STAFF, Message, Reply, plain
from mushbridge.render import fields, lines
from mushbridge.rulebook import judging
from mushbridge.rulebook.ruleset import Ruleset

_AUDIENCE_LAST = re.compile(
    r"(?i)(?:(?<!\S)/(?:staff|blind)|/priv(?:ate)?|= *([^\W\d_][\w ,.'-]{0,59}))$"
)


@dataclass(frozen=True)
class Roller:
    """One side of a roll. For an `npc`, `player` is the thing that has its sheet, or None."""

    name: str
    player: Player | None
    side: Side
    npc: bool = False

    @classmethod
    def stand_in(cls, name: str, side: Side, thing: Player | None = None) -> Self:
        """Marked, so that an NPC cannot be passed off as a player who agreed to roll."""
        return cls(f"{excerpt(name)} (NPC)", thing, side, npc=True)


@dataclass(frozen=True)
class Occasion:
    """Under what rules a roll is made, where, for whom and why.

    `by` is the GM or the object that rolls on someone's behalf, and `asked_by` is who asked
    the roller to. `gm` sees the roll even if it is blind. `follows` is the roll being made again.
    """

    ruleset: Ruleset
    audience: Audience
    named: tuple[Player, ...]
    room: str
    place: Place | None
    reason: str
    by: Player | None = None
    destination: Destination | None = None
    asked_by: Player | None = None
    gm: Player | None = None
    follows: int | None = None


def occasion_of(context: Context, order: Order) -> Occasion:
    """Here and now, for the audience that the order names."""
    if order.audience == "room":
        check_reason(
            context,
            order.reason,
            "the whole room would see this roll. Say who sees it before the #, or reword it.",
        )
    to, request = hooks.destination(context, order.names), context.request
    named = () if to else tuple(context.recipients(order.names))
    return Occasion(
        order.ruleset, order.audience, named, request.room, request.place, order.reason,
        destination=to,
    )  # fmt: skip


def place_now(context: Context, room: str, then: Place | None) -> Place | None:
    """For a roll that is shown where an earlier command was typed. Its company may have gone."""
    if context.request.room == room:
        return context.request.place
    return then and Place(then.in_object, others=None)


def check_reason(context: Context, reason: str, but: str) -> None:
    """Refuse `6 # sneaking=Bob`: it was meant for Bob alone, and a roll cannot be taken back."""
    if not (ending := _AUDIENCE_LAST.search(reason)):
        return
    names = ending[1]
    if (
        not names
        or names.lower() == "me"
        or hooks.destination(context, names)
        or context.names_anyone(names)
    ):
        raise Refusal(f"The reason ends in '{ending[0]}', but {but}")


def pay(context: Context, occasion: Occasion, roller: Roller) -> None:
    if roller.player:
        for_them = bool(occasion.by) and roller.player.id != context.player.id
        with about(roller.name if for_them else ""):
            hooks.pay(context, roller.player, roller.side, occasion.ruleset.name, for_them)


def make_roll(
    context: Context,
    occasion: Occasion,
    kind: Kind,
    rollers: Sequence[Roller],
    most: int = 1,
    target: int | None = None,
) -> Reply:
    """The one place where dice are drawn.

    The roll is the first roller's. An NPC's or a group's is that of whoever rolls it.
    """
    ruleset, audience, request = occasion.ruleset, occasion.audience, context.request
    players = [roller.player for roller in rollers if roller.player and not roller.npc]
    owner = occasion.by if rollers[0].npc or kind in GROUP_KINDS else players[0]
    assert owner
    # A GM who is not staff can send a roll only where they could send their own.
    sender = owner if request.staff or context.caller else occasion.by or owner
    hooks.check_destination(context, occasion.destination, sender)
    together(lambda roller: pay(context, occasion, roller), rollers)
    public = audience == "room"
    terms = tuple(roller.side.terms for roller in rollers)
    asker, called = context.caller or context.player, bool(context.caller)
    asked = Outcome(
        kind=kind, asker=asker, terms=terms, most=most, target=target, called=called,
        asked_by=occasion.asked_by, follows=occasion.follows,
    )  # fmt: skip
    draw = context.records.draw(request.nonce, public)
    throws: list[Throw] = []
    for roller in cycle(rollers):
        throws.append(_throw(ruleset, roller, draw.die))
        if judging.stop(asked, ruleset, throws):
            break
    asked = replace(asked, lots=judging.draw_lots(asked, draw.die))
    present = [p for p in (None if called else occasion.by, *players, occasion.asked_by) if p]
    readers = (occasion.gm,) if audience in ("blind", "code") else (*present, *occasion.named)
    roll = Roll(
        id=draw.number,
        game=context.records.game,
        time=context.now,
        nonce=request.nonce,
        commitment=draw.commitment,
        ruleset=ruleset.name,
        rules=ruleset.digest,
        table=ruleset.table.digest if ruleset.table else None,
        player=owner,
        by=occasion.by,
        audience=audience,
        readers=tuple(dict.fromkeys(reader.id for reader in readers if reader)),
        named=occasion.named,
        destination=occasion.destination,
        room=occasion.room if public else "",
        place=occasion.place if public else None,
        throws=tuple(throws),
        outcome=judging.judge(asked, ruleset, throws),
        reason=occasion.reason,
        line=(),
    )
    roll = replace(roll, line=lines.line(roll, ruleset, context.game))
    context.records.record(roll, ruleset)
    reply = (
        Reply(NOBODY, roll=roll.id)
        if audience == "code"
        else _addressed(context, roll, ruleset, present)
    )
    return replace(reply, answer=("ok", *fields.callback_fields(roll))) if called else reply


def _throw(ruleset: Ruleset, roller: Roller, die: Die) -> Throw:
    attempt = roller.side.attempt
    result = ruleset.roll(attempt, die)
    category = ruleset.verdicts(attempt).category(result)
    who = roller.player.id if roller.player else None
    return Throw(who, roller.name, attempt, result, category.word if category else None)


def _counting_tip(roll: Roll, ruleset: Ruleset) -> str:
    """`8d6 vs 5` is a sum, but a target that one die could show suggests that a count was meant."""
    attempt = roll.throws[0].attempt
    if len(attempt.handfuls) != 1 or attempt.size or attempt.difficulty is None:
        return ""
    (dice,), target = attempt.handfuls, attempt.difficulty
    if dice.keep or dice.passing or dice.fate or dice.count < 2 or not 1 <= target <= dice.sides:
        return ""
    counting = replace(dice, passing=(">=", target))
    tip = f"That added the dice up. To count those that show {target} or more, roll {counting}."
    if ruleset.system.needs_successes:
        tip += f" For a pool that needs {target} under {ruleset.name}, roll {dice.count}@{target}."
    return tip


def _addressed(context: Context, roll: Roll, ruleset: Ruleset, present: list[Player]) -> Reply:
    people = (*roll.readers, STAFF) if roll.sent_to_staff else roll.readers
    aside = context.absence([*present, *roll.named], "can find it later in the log")
    # The player asked for nothing, so the warning would mean nothing to them.
    aside = None if context.caller else aside
    if (tip := _counting_tip(roll, ruleset)) and not context.caller:
        aside = Message(
            (Span(f"{plain(aside.text)} {tip}" if aside else tip),), (context.player.id,)
        )
    if roll.audience == "blind":
        aside = _blind_notice(context, roll, present)
    more = fields.for_hooks(roll, ruleset, context.game, context.request.hooks)
    after = roll.public and Hook.AFTER in context.request.hooks
    hook = fields.hook_fields(roll) if after or more.to or more.facts else ()
    return Reply(Message(roll.line, people, roll.room), aside, roll.id, hook, more=more)


def _blind_notice(context: Context, roll: Roll, present: list[Player]) -> Message | None:
    """For those in a blind roll who are not shown it."""
    names = {player.id: player.name for player in present}
    seeing = [*(names[reader] for reader in roll.readers), "staff"]
    told = f"Roll {roll.id} was made blind: only {listed(seeing)} can see its result."
    shown = {
        *roll.readers,
        context.player.id if context.request.staff and roll.sent_to_staff else "",
    }
    unseeing = tuple(player for player in names if player not in shown)
    return Message((Span(told),), unseeing) if unseeing else None
