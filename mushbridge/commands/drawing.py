"""Drawing a roll, recording it, and addressing its line to its audience."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal, about
from mushbridge.basics.recorded import (
    NPC_MARK,
    Audience,
    Destination,
    KindName,
    Outcome,
    Place,
    Player,
    Roll,
    Span,
    Sum,
    Throw,
    plain,
)
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands import hooks, speech
from mushbridge.commands.context import Context, together
from mushbridge.config import Game
from mushbridge.grammar.orders import Order, Side
from mushbridge.grammar.parser import UNNAMED_OPPONENT
from mushbridge.grammar.size import check_size
from mushbridge.kinds.kind import KINDS, Kind, kind_of
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import NOBODY, STAFF, Message, Reply
from mushbridge.rulebook.ruleset import Ruleset

_AUDIENCE_LAST = re.compile(
    r"(?i)(?:(?<!\S)/(?:staff|blind)|/priv(?:ate)?|= *([^\W\d_][\w ,.'-]{0,59}))$"
)


@dataclass(frozen=True)
class Roller:
    """One side of a roll. For an `npc`, `player` is the thing that has its sheet, or None.

    One whose dice `stand` from an earlier roll draws none, and so pays nothing.
    """

    name: str
    player: Player | None
    side: Side
    npc: bool = False
    stands: bool = False

    @classmethod
    def stand_in(cls, name: str, side: Side, thing: Player | None = None) -> Self:
        """Marked, so that an NPC cannot be passed off as a player who agreed to roll."""
        return cls(excerpt(name) + NPC_MARK, thing, side, npc=True)

    @property
    def has_own_name(self) -> bool:
        """Whether this is an NPC, under a name that a player made up."""
        return self.npc and self.name != UNNAMED_OPPONENT + NPC_MARK

    def unnamed(self, place: int) -> "Roller":
        """The same NPC with none of a player's words, which include the stats of a kept sheet."""
        terms = self.side.terms if self.player else _without_names(self.side.terms)
        return Roller.stand_in(f"Roller {place}", replace(self.side, terms=terms), self.player)

    @property
    def id(self) -> str | None:
        return self.player.id if self.player else None


def _without_names(terms: Sum) -> Sum:
    return tuple(
        replace(term, stat="", inner=_without_names(term.inner), by=_without_names(term.by))
        for term in terms
    )


@dataclass(frozen=True)
class Circumstances:
    """Under what rules a roll is made, where, for whom and why.

    `by` is the GM or the object that rolls on someone's behalf, and `asked_by` is who asked
    the roller to. `gm` sees the roll even if it is blind. `follows` is the roll being made again.
    Where an earlier command set the roll up, `first_reason` is the reason that it gave.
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
    first_reason: str | None = None


def circumstances_of(context: Context, order: Order) -> Circumstances:
    """Here and now, for the audience that the order names."""
    if order.audience == "room":
        check_reason(
            context,
            order.reason,
            "the whole room would see this roll. Say who sees it before the #, or reword it.",
        )
    to, request = hooks.destination(context, order.names), context.request
    named = () if to else tuple(context.recipients(order.names))
    return Circumstances(
        ruleset=order.ruleset,
        audience=order.audience,
        named=named,
        room=request.room,
        place=request.place,
        reason=order.reason,
        destination=to,
    )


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


def as_spoken(
    context: Context,
    circumstances: Circumstances,
    rollers: Sequence[Roller],
    told: Sequence[Player],
) -> tuple[Circumstances, Sequence[Roller]]:
    """The same, without the asker's own words if those may not reach the roll's audience.

    `told` are the players who are sent the words apart from any room, besides those named.
    """
    names_npcs = circumstances.first_reason is None and any(each.has_own_name for each in rollers)
    words = ["your reason"] if circumstances.reason else []
    if names_npcs:
        words.append("the names of NPCs")
    is_alone = circumstances.audience == "private" and all(p == context.player for p in told)
    room = circumstances.room if circumstances.audience == "room" else ""
    hearers = [*told, *circumstances.named]
    if not words or is_alone or speech.may_say(context, listed(words), room, hearers):
        return circumstances, rollers
    unnamed = [
        each.unnamed(place) if names_npcs and each.has_own_name else each
        for place, each in enumerate(rollers, 1)
    ]
    return dataclasses.replace(circumstances, reason=""), unnamed


def check_earlier(context: Context, circumstances: Circumstances, told: Sequence[Player]) -> None:
    """Refuse to pass on a hidden result that the asker has used. `told` have a part in the roll."""
    readers = [player.id for player in (*told, *circumstances.named)]
    if circumstances.audience in ("blind", "code"):
        readers = [player.id for player in (circumstances.gm,) if player]
    # What code is told, or a destination, could go anywhere.
    is_open = circumstances.audience == "room" or circumstances.destination or context.caller
    context.earlier.check_audience(None if is_open else readers, not circumstances.asked_by)


def pay(context: Context, circumstances: Circumstances, roller: Roller) -> None:
    if roller.player and not roller.stands:
        for_them = bool(circumstances.by) and roller.player.id != context.player.id
        with about(roller.name if for_them else ""):
            hooks.pay(context, roller.player, roller.side, circumstances.ruleset.name, for_them)


def make_roll(
    context: Context,
    circumstances: Circumstances,
    kind: KindName,
    rollers: Sequence[Roller],
    most: int = 1,
    target: int | None = None,
) -> Reply:
    """The one place where dice are drawn. `most` is how many throws each roller may make."""
    ruleset, request = circumstances.ruleset, context.request
    check_size(ruleset, [roller.side for roller in rollers], most)
    asked = Outcome(
        kind=kind,
        asker=context.caller or context.player,
        terms=(),
        most=most,
        target=target,
        called=bool(context.caller),
        asked_by=circumstances.asked_by,
        follows=circumstances.follows,
    )
    present = _present(circumstances, asked, rollers)
    told = [] if circumstances.audience == "room" else present
    circumstances, rollers = as_spoken(context, circumstances, rollers, told)
    asked = replace(asked, terms=tuple(roller.side.terms for roller in rollers))
    roll = undrawn(context.records, circumstances, asked, rollers, request.nonce, context.now)
    check_earlier(context, circumstances, present)
    # A GM who is not staff can send a roll only where they could send their own.
    sender = roll.player if request.staff or context.caller else circumstances.by or roll.player
    hooks.check_destination(context, circumstances.destination, sender)
    together(lambda roller: pay(context, circumstances, roller), rollers)
    draw = context.records.draw(roll)

    def throw(side: int, more: int = 0) -> Throw:
        roller = rollers[side]
        attempt = replace(roller.side.attempt, size=roller.side.attempt.size + more)
        return ruleset.throw(roller.id, roller.name, attempt, ruleset.roll(attempt, draw.die))

    roll = kind_of(replace(roll, commitment=draw.commitment), ruleset).played(throw, draw.die)
    made = record(context.records, context.game, roll, ruleset)
    if roll.audience == "code":
        reply = Reply(NOBODY, roll=roll.id)
    else:
        reply = _addressed(context, made, present)
    return replace(reply, answer=("ok", *hooks.callback_fields(made))) if context.caller else reply


def undrawn(
    records: Records,
    circumstances: Circumstances,
    asked: Outcome,
    rollers: Sequence[Roller],
    nonce: str,
    time: int,
) -> Roll:
    """The next roll, with all but its dice.

    It is the first roller's. An NPC's or a group's is that of whoever rolls it.
    """
    ruleset, public = circumstances.ruleset, circumstances.audience == "room"
    owner = (
        circumstances.by if rollers[0].npc or KINDS[asked.kind].for_several else rollers[0].player
    )
    assert owner
    if circumstances.audience in ("blind", "code"):
        readers = [circumstances.gm] if circumstances.gm else []
    else:
        readers = [*_present(circumstances, asked, rollers), *circumstances.named]
    return Roll(
        id=records.head()[0] + 1,
        game=records.game,
        time=time,
        nonce=nonce,
        commitment="",
        ruleset=ruleset.name,
        rules=ruleset.digest,
        table=ruleset.table.digest if ruleset.table else None,
        player=owner,
        by=circumstances.by,
        audience=circumstances.audience,
        readers=tuple(dict.fromkeys(reader.id for reader in readers)),
        named=circumstances.named,
        destination=circumstances.destination,
        room=circumstances.room if public else "",
        place=circumstances.place if public else None,
        throws=(),
        outcome=asked,
        reason=" / ".join(filter(None, (circumstances.first_reason, circumstances.reason))),
        line=(),
    )


def record(records: Records, game: Game, roll: Roll, ruleset: Ruleset) -> Kind:
    """Word a roll that has its throws, and add it to the ledger."""
    roll = replace(roll, line=kind_of(roll, ruleset).line(game))
    records.record(roll, ruleset if roll.rules else None)
    return kind_of(roll, ruleset)


def _present(
    circumstances: Circumstances, asked: Outcome, rollers: Sequence[Roller]
) -> list[Player]:
    """The players who have a part in a roll. An object that calls for one is no player."""
    by = None if asked.called else circumstances.by
    # Whoever answers a challenge as an NPC has a part in it too.
    keeper = asked.asker if not asked.called and any(each.npc for each in rollers) else None
    rolling = (roller.player for roller in rollers if not roller.npc)
    return [player for player in (by, *rolling, circumstances.asked_by, keeper) if player]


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


def _exploding_tip(roll: Roll, ruleset: Ruleset) -> str:
    """Where the ruleset's own die explodes, a player may expect plain dice to."""
    takes_a_die = ruleset.system.takes_dice and not ruleset.system.own_sides
    handfuls = roll.throws[0].attempt.handfuls if takes_a_die else ()
    if any(dice.sides in ruleset.sizes and not dice.explode for dice in handfuls):
        return "Plain dice explode only with a ! after them, as in 2d6! for damage."
    return ""


def _addressed(context: Context, made: Kind, present: list[Player]) -> Reply:
    """The reply that shows a roll to its audience, and hands it to the hooks that want it."""
    roll = made.roll
    people = (*roll.readers, STAFF) if roll.sent_to_staff else roll.readers
    if roll.audience == "blind":
        aside = _blind_notice(context, roll, present)
    else:
        # After a call the player typed nothing, so advice would mean nothing to them.
        aside = None if context.caller else _advice(context, made, present)
    more = hooks.further_fields(context, made)
    after = roll.public and Hook.AFTER in context.request.hooks
    fields = hooks.roll_fields(made) if after or more.to or more.facts else ()
    return Reply(Message(roll.line, people, roll.room), aside, roll.id, fields, more=more)


def _advice(context: Context, made: Kind, present: list[Player]) -> Message | None:
    absence = context.absence([*present, *made.roll.named], "can find it later in the log")
    if not (
        tip := _counting_tip(made.roll, made.ruleset) or _exploding_tip(made.roll, made.ruleset)
    ):
        return absence
    return context.say(f"{plain(absence.text)} {tip}" if absence else tip).message


def _blind_notice(context: Context, roll: Roll, present: list[Player]) -> Message | None:
    """For those in a blind roll who are not shown it."""
    names = {player.id: player.name for player in present}
    seeing = [*(names[reader] for reader in roll.readers), "staff"]
    told = f"Roll {roll.id} was made blind: only {listed(seeing)} can see its result."
    shown = set(roll.readers)
    if context.request.staff and roll.sent_to_staff:
        shown.add(context.player.id)
    unseeing = tuple(player for player in names if player not in shown)
    return Message((Span(told),), unseeing) if unseeing else None
