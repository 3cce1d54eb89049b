"""`/init`: rolling an order to act in, and stepping through its turns.

A room keeps its last order by a GM, and its last by anyone else, so that a player cannot wipe out a
GM's. The roll itself never changes. Who is in the fight now, and whose turn it is, are kept beside.
"""

import re
from dataclasses import dataclass, replace
from functools import reduce

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Malformed, Refusal, suggestion
from mushbridge.basics.recorded import NPC_MARK, Roll, Span, Text, join
from mushbridge.basics.words import excerpt, listed, when, wrapped
from mushbridge.commands import cast, gm, scene, speech
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import make_roll
from mushbridge.commands.roll import on_behalf
from mushbridge.grammar import names
from mushbridge.grammar.typed import AUDIENCES, Typed, spelled_out, split_reason, unquoted
from mushbridge.kinds.initiative import rank
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.check import kept_rules
from mushbridge.ledger.turns import Fighter, Turns
from mushbridge.protocol.messages import Message, Reply

# For this long, a GM's order is still shown after a player has rolled another in that room.
_SCENE_SECONDS = 12 * 60 * 60
# `Drop Bear/4, Wolf/3` is a list of NPCs.
_VERB = re.compile(r"(?is)(next)|(drop) ([^/=]+)|(add) ((?:(?!,|&| and )[^=])+(?:=.*)?)")


@dataclass(frozen=True)
class _Fight:
    roll: Roll
    by_gm: bool
    turns: Turns


@command(
    {
        "scene": [
            ("/init", "the room's initiative order"),
            ("/init next", "ends your turn, or as GM anyone's"),
        ],
        "gm": [
            ("/init here, Wolf/{m}=dex", "rolls an initiative order"),
            ("/init add Cat", "rolls her in; /init drop Wolf takes one out"),
        ],
    },
    example="/init me, Wolf/{m}={n}",
    rolls=True,
)
def initiative(context: Context, typed: Typed) -> Reply:
    if not typed.body:
        return _shown(context)
    if not (verb := _VERB.fullmatch(typed.body)):
        if not re.search("[=/]", typed.body):
            raise Malformed(
                "Name who rolls, then = and the roll. To change an order, use next, add NAME or "
                "drop NAME; and for a new fight, roll a new one."
            )
        return _roll_order(context, typed)
    fight = _own_fight(context, is_stepping=bool(verb[1]))
    if verb[4]:
        return _add(context, fight, replace(typed, body=verb[5]))
    if typed.switches:
        raise Refusal("That rolls nothing, and is shown to the room, so it takes no switch.")
    dropped = [] if verb[1] else _named_fighters(context, fight.turns, verb[3])
    turns = reduce(Turns.without, dropped, fight.turns) if dropped else fight.turns.stepped()
    context.records.keep_initiative(context.request.room, fight.by_gm, fight.roll.id, turns)
    said = f"{context.player.name} {'changes the order' if dropped else 'ends the turn'}."
    if _may_name(context, fight.turns):
        out = f" Out: {listed(each.name for each in dropped)}." if dropped else ""
        said += f"{out} {_standing(turns)}"
    return Reply(Message((Span(wrapped(said)),), (context.player.id,), context.request.room))


def _roll_order(context: Context, typed: Typed) -> Reply:
    by_gm, named = gm.is_gm(context), _cast(context, typed)
    if len(named.rollers) < 2:
        raise Malformed(" ".join(["An order needs two or more, with commas.", *named.left_out[:1]]))
    reply = scene.roll_all(context, named, kinds.INITIATIVE)
    if reply.message.room and (roll := context.records.roll(reply.roll, SEES_ALL)):
        switches = "".join(f"/{each}" for each in spelled_out(typed.switches) if each != "room")
        shared = split_reason(cast.split(typed.body)[1], context.game.limits.reason)[0].strip()
        turns = Turns(_fighters(context, roll), shared and f"{switches} {shared}")
        context.records.keep_initiative(reply.message.room, by_gm, roll.id, turns)
    return scene.noting(context, named, reply)


def _cast(context: Context, typed: Typed) -> cast.Cast:
    """Those named, with `init` among the switches that BEFORE is told."""
    named = cast.read(context, typed)
    rollers = [
        replace(each, side=structs.replace(each.side, switches=(*each.side.switches, "init")))
        for each in named.rollers
    ]
    return replace(named, rollers=rollers)


def _fighters(context: Context, roll: Roll) -> tuple[Fighter, ...]:
    """Those whom a roll has placed, first to act first."""
    ruleset = kept_rules(context.records, roll.rules)
    if not (ruleset and roll.outcome):
        return ()
    throws = (roll.throws[place] for place in roll.outcome.order or [0])
    return tuple(Fighter(each.name, each.player, roll.id, rank(ruleset, each)) for each in throws)


def _fights(context: Context) -> list[_Fight]:
    """The orders that stand in the asker's room, a GM's first."""
    found = []
    for by_gm in (True, False):
        number, turns = context.records.initiative(context.request.room, by_gm)
        if roll := number and context.records.roll(number, context.viewer):
            # An earlier release kept only the roll.
            turns = turns or Turns(_fighters(context, roll))
            if any(each.roll in context.viewer.unshown for each in turns.fighters):
                raise Forbidden("Someone is just being rolled into the order. Try again.")
            found.append(_Fight(roll, by_gm, turns))
    if not found:
        raise Malformed("There is no initiative order in this room.")
    if found[1:] and found[0].roll.id > found[1].roll.id:
        return found[:1]
    return found[-1:] if context.now - found[0].roll.time > _SCENE_SECONDS else found


def _own_fight(context: Context, is_stepping: bool) -> _Fight:
    """The order that the asker may change: their own, or as a GM any. A player may end a turn."""
    me, fights = context.player.id, [each for each in _fights(context) if each.turns.fighters]
    for fight in fights:
        is_acting = is_stepping and fight.turns.fighters[fight.turns.acting].player == me
        if fight.roll.player.id == me or is_acting or gm.is_gm(context):
            return fight
    also = ", or whoever's turn it is" if is_stepping else ""
    raise Forbidden(f"That is only for whoever rolled the order, or a GM{also}.")


def _add(context: Context, fight: _Fight, typed: Typed) -> Reply:
    """Unless the newcomer is given a roll, they make the one that the others did."""
    turns, first = fight.turns, fight.roll
    if len(turns.fighters) >= cast.MOST_CHARACTERS:
        raise Refusal(f"An order holds {cast.MOST_CHARACTERS} at most. Drop someone first.")
    if typed.ruleset not in (None, first.ruleset) or typed.switches.keys() & AUDIENCES:
        raise Refusal("They join under the order's own ruleset, and the room sees their roll.")
    if first.ruleset != context.game.ruleset:
        typed = replace(typed, ruleset=first.ruleset)
    who, _, reason = typed.body.partition("#")
    if "=" not in who and turns.rolled:
        shared = context.reader().typed(turns.rolled)
        body = f"{who}={shared.body} #{reason}"
        typed = replace(typed, switches=shared.switches | typed.switches, body=body)
    named = _cast(context, typed)
    (roller, *others), orders = named.rollers, (*named.orders, named.shared)
    if others or any(each.kind != kinds.SINGLE or each.names for each in orders):
        raise Refusal("Add one at a time, with one plain roll that the room sees.")
    if bool(roller.side.attempt.handfuls) != bool(first.throws[0].attempt.handfuls):
        raise Refusal("They must roll the same way as the others: plain dice, or not.")
    is_in = (e.player == roller.id if roller.id else e.name == roller.name for e in turns.fighters)
    if any(is_in):
        raise Refusal(f"{roller.name} is in the order already.")
    reply = make_roll(context, on_behalf(context, named.shared), kinds.SINGLE, [roller])
    roll = context.records.roll(reply.roll, SEES_ALL)
    assert roll
    turns = turns.joined_by(*_fighters(context, roll))
    context.records.keep_initiative(context.request.room, fight.by_gm, first.id, turns)
    if not _may_name(context, turns):
        return reply
    text = join([reply.message.text, wrapped(_standing(turns))], "\n  ")
    return structs.replace(reply, message=structs.replace(reply.message, text=text))


def _named_fighters(context: Context, turns: Turns, typed: str) -> list[Fighter]:
    """A player's name comes before that of an NPC who has the same."""
    by_name = {each.name.casefold(): each for each in turns.fighters}
    if own := [each for each in turns.fighters if each.player == context.player.id]:
        by_name["me"] = own[0]
    found = {}
    for name in map(unquoted, names.in_list(typed)):
        fighter = by_name.get(name.casefold()) or by_name.get((name + NPC_MARK).casefold())
        if not fighter:
            known = (each.name.removesuffix(NPC_MARK) for each in turns.fighters)
            raise Refusal(f"'{excerpt(name)}' is not in the order.{suggestion(name, known)}")
        found[fighter] = name
    if not 0 < len(found) < len(turns.fighters):
        raise Refusal("Name some to drop, but not all. For a new fight, roll a new order.")
    return list(found)


def _may_name(context: Context, turns: Turns) -> bool:
    """The names of NPCs are a player's own words, each time that they are shown."""
    has_npc = any(each.name.endswith(NPC_MARK) for each in turns.fighters)
    return not has_npc or speech.may_say(context, "the order", context.request.room, ())


def _standing(turns: Turns) -> str:
    """'Round 2: Ann acts, then Bob. Next round: Cat, Ann, Bob.'"""
    everyone = [each.name for each in turns.fighters]
    acting, *later = everyone[turns.acting :]
    said = f"Round {turns.round}: {acting} acts" + (f", then {', '.join(later)}." if later else ".")
    return f"{said} Next round: {', '.join(everyone)}." if turns.acting else said


def _shown(context: Context) -> Reply:
    pieces: list[str | Text] = []
    for fight in _fights(context):
        lead = "\nRolled since, but not by a GM" if pieces else "The last order here"
        pieces += [f"{lead}, at {when(fight.roll.time)}:\n", fight.roll.line]
        pieces += [f"\n{wrapped(_standing(fight.turns))}"] if fight.turns.fighters else []
    return context.say(join(pieces))
