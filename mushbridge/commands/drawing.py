"""Drawing a roll, recording it, and addressing its line to its audience."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from msgspec.structs import replace

from mushbridge.commands import hooks
from mushbridge.commands.context import Context
from mushbridge.dice.attempt import Die
from mushbridge.errors import Refusal
from mushbridge.grammar.orders import Side
from mushbridge.messages import NOBODY, STAFF, Message, Reply, plain
from mushbridge.render import fields, lines
from mushbridge.rulebook import judging
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Audience, Destination, Kind, Outcome, Place, Player, Roll, Span, Throw

_AUDIENCE_LAST = re.compile(
    r"(?i)(?:(?<!\S)/(?:staff|blind)|/priv(?:ate)?|= *([^\W\d_][\w ,.'-]{0,59}))$"
)


@dataclass(frozen=True)
class Roller:
    """One side of a roll. `player` is None for an NPC."""

    name: str
    player: Player | None
    side: Side


@dataclass(frozen=True)
class Occasion:
    """Under what rules a roll is made, where, for whom and why.

    `by` is the staffer or the object that rolls on someone's behalf.
    """

    ruleset: Ruleset
    audience: Audience
    named: tuple[Player, ...]
    room: str
    place: Place | None
    reason: str
    by: Player | None = None
    destination: Destination | None = None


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


def make_roll(
    context: Context,
    occasion: Occasion,
    kind: Kind,
    rollers: Sequence[Roller],
    most: int = 1,
    target: int | None = None,
) -> Reply:
    """The one place where dice are drawn. The first roller is a player, and the roll is theirs."""
    ruleset, audience, request = occasion.ruleset, occasion.audience, context.request
    players = [roller.player for roller in rollers if roller.player]
    hooks.check_destination(context, occasion.destination, players[0])
    for roller in rollers:
        if roller.player:
            hooks.pay(context, roller.player, roller.side, ruleset.name, bool(occasion.by))
    public = audience == "room"
    terms = tuple(roller.side.terms for roller in rollers)
    asker, called = request.caller or context.player, bool(request.caller)
    asked = Outcome(kind=kind, asker=asker, terms=terms, most=most, target=target, called=called)
    draw = context.records.draw(request.nonce, public)
    throws: list[Throw] = []
    for roller in cycle(rollers):
        throws.append(_throw(ruleset, roller, draw.die))
        if judging.stop(asked, ruleset, throws):
            break
    present = [player.id for player in (None if called else occasion.by, *players) if player]
    readers = () if audience in ("blind", "code") else (*present, *(p.id for p in occasion.named))
    roll = Roll(
        id=draw.number,
        game=context.records.game,
        time=context.now,
        nonce=request.nonce,
        commitment=draw.commitment,
        ruleset=ruleset.name,
        rules=ruleset.digest,
        table=ruleset.table.digest if ruleset.table else None,
        player=players[0],
        by=occasion.by,
        audience=audience,
        readers=tuple(dict.fromkeys(readers)),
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


def _addressed(context: Context, roll: Roll, ruleset: Ruleset, present: list[str]) -> Reply:
    people = (*roll.readers, STAFF) if roll.audience in ("staff", "blind") else roll.readers
    aside = context.absence([roll.player, *roll.named], "can find it later in the log")
    # The player asked for nothing, so the warning would mean nothing to them.
    aside = None if context.request.caller else aside
    if (tip := _counting_tip(roll, ruleset)) and not context.request.caller:
        aside = Message(
            (Span(f"{plain(aside.text)} {tip}" if aside else tip),), (context.player.id,)
        )
    if roll.audience == "blind":
        told = f"Roll {roll.id} was made blind: only staff can see its result."
        unseeing = tuple(p for p in present if p != context.player.id or not context.request.staff)
        aside = Message((Span(told),), unseeing) if unseeing else None
    more = fields.for_hooks(roll, ruleset, context.game, context.request.hooks)
    after = roll.public and "AFTER" in context.request.hooks
    hook = fields.hook_fields(roll) if after or more.to or more.facts else ()
    return Reply(Message(roll.line, people, roll.room), aside, roll.id, hook, more=more)
