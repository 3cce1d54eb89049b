"""`/reroll`: a player's last roll, made once more as a new roll that names the first.

A ruleset may say that only some dice are rolled again, as for V5's willpower. The others then
stand, and so do all of an opponent's.
"""

from msgspec.structs import replace

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import NPC_MARK, Attempt, Outcome, Player, Roll, Throw
from mushbridge.basics.words import dice
from mushbridge.commands import asks
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.commands.drawing import (
    Circumstances,
    Roller,
    check_reason,
    make_roll,
    place_now,
)
from mushbridge.commands.earlier import LATEST_SECONDS
from mushbridge.commands.odds import chart
from mushbridge.dice.system import TWICE
from mushbridge.grammar.orders import Opposed, Order, Side
from mushbridge.grammar.sums import stats_of
from mushbridge.grammar.typed import Typed, split_reason
from mushbridge.kinds.kind import KINDS
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.protocol.messages import Reply
from mushbridge.rulebook.ruleset import Ruleset

_SEARCHED = 200
_ONLY_ONCE = "is a reroll already, and a roll is made again only once"


@command(
    {
        "repeat": [
            ("/reroll", "makes your last roll again, once"),
            ("/odds/reroll", "what that could come to"),
        ]
    },
    example="/reroll",
)
def reroll(context: Context, typed: Typed) -> Reply:
    text, reason = split_reason(typed.body, context.game.limits.reason)
    check_reason(context, reason, "a reroll goes to whoever saw the first roll. Reword it.")
    first, outcome = _last_roll(context)
    ruleset, rollers = _rollers(context, first, outcome, text.strip())
    circumstances = Circumstances(
        ruleset=ruleset,
        audience=first.audience,
        named=first.named,
        room=first.room,
        place=place_now(context, first.room, first.place),
        reason=reason,
        first_reason=first.reason,
        by=first.by if rollers[0].npc else None,
        destination=first.destination,
        asked_by=_onlooker(first, outcome),
        follows=first.id,
    )
    reply = make_roll(context, circumstances, outcome.kind, rollers, outcome.most, outcome.target)
    asks.note_reroll(context, first, reply.roll)
    return reply


@command({}, example="/odds/reroll")
def odds(context: Context, typed: Typed) -> SlowWork:
    """What a reroll could come to, so that a player can see whether it is worth its cost."""
    first, outcome = _last_roll(context)
    ruleset, rollers = _rollers(context, first, outcome, typed.body)
    own, *others = sorted(rollers, key=lambda roller: roller.stands)
    basics = (outcome.kind, ruleset, own.side, "", first.audience, None, None, outcome.most, None)
    order = Opposed(*basics, others[0].name, others[0].side) if others else Order(*basics)
    return lambda: context.say(chart(context, order))


def _rollers(
    context: Context, first: Roll, outcome: Outcome, how_many: str
) -> tuple[Ruleset, list[Roller]]:
    ruleset = context.reader().ruleset(first.ruleset)
    if ruleset.system_for(first.throws[0].attempt).rerolls_some:
        return ruleset, _some_dice(context, ruleset, first, outcome, how_many)
    if how_many:
        raise Refusal("This rolls your last roll again, just as it was. It takes only a # reason.")
    return ruleset, _every_die(context, ruleset, first, outcome)


def _last_roll(context: Context) -> tuple[Roll, Outcome]:
    """The last that the player made or was in, unless no such roll can be made again."""
    if not context.live.history.live.reroll:
        raise Forbidden("This game does not allow rerolls.")
    me = context.player.id
    theirs = (
        roll
        for roll in context.records.rolled_by(me, _SEARCHED, SEES_ALL)
        if roll.audience != "code"
        and (roll.asked_by is None or any(throw.player == me for throw in roll.throws))
    )
    found = next(theirs, None)
    # The search leaves out the faces.
    last = found and context.records.roll(found.id, SEES_ALL)
    if not last or not last.outcome or context.now - last.time > LATEST_SECONDS:
        raise Forbidden("You have made no roll in the last hour.")
    if last.audience == "blind":
        raise _cannot(last, "was blind, so it cannot be made again")
    if last.id in context.viewer.unshown:
        raise _cannot(last, "has not been shown yet")
    if last.outcome.called:
        raise _cannot(last, "was made by the game's code, so it cannot be made again")
    return last, last.outcome


def _onlooker(first: Roll, outcome: Outcome) -> Player | None:
    """Whoever asked for the first roll, or rolled a side of it, is shown this one too."""
    in_it = (first.player.id, *(throw.player for throw in first.throws))
    others = (first.asked_by, first.by, outcome.asker)
    return next((each for each in others if each and each.id not in in_it), None)


def _cannot(roll: Roll, why: str) -> Forbidden:
    return Forbidden(f"Your last roll, {roll.id}, {why}.")


def _every_die(context: Context, ruleset: Ruleset, first: Roll, outcome: Outcome) -> list[Roller]:
    me = context.player.id
    if outcome.follows:
        raise _cannot(first, _ONLY_ONCE)
    if KINDS[outcome.kind].for_several or any(t.player not in (me, None) for t in first.throws):
        raise _cannot(first, "had another character in it, so it cannot be made again")
    if first.player.id != me:
        raise _cannot(first, "was an NPC's challenge to you, so it cannot be made again")
    rollers = []
    for throw, terms in zip(first.throws, outcome.terms, strict=False):
        # The rules may have changed since.
        attempt = ruleset.settle(throw.attempt, context.game.limits.dice)
        side = Side(attempt, terms, (*attempt.options, *_how(first, outcome)), stats_of(terms))
        player = context.player if throw.player else None
        rollers.append(Roller(player.name if player else throw.name, player, side, npc=not player))
    return rollers


def _some_dice(
    context: Context, ruleset: Ruleset, first: Roll, outcome: Outcome, how_many: str
) -> list[Roller]:
    """BEFORE is not told the first roll's switches, since those were paid for then."""
    mine = _own_place(first, context.player)
    if mine is None or outcome.kind not in (kinds.SINGLE, kinds.OPPOSED):
        raise _cannot(first, "was no single roll or contest of yours, so it cannot be made again")
    if ruleset.digest != first.rules:
        raise _cannot(first, "was made under rules that have since changed")
    if first.throws[mine].attempt.again:
        raise _cannot(first, _ONLY_ONCE)
    attempts = [_standing(ruleset, throw) for throw in first.throws]
    if not (most := ruleset.system.rerollable(attempts[mine])):
        raise _cannot(first, "has no die that may be rolled again")
    if how_many and how_many not in map(str, range(1, most + 1)):
        raise Refusal(
            f"You can roll {dice(most)} again. Give a number up to that, or none for all."
        )
    attempts[mine] = replace(attempts[mine], again=int(how_many or most))
    rollers = []
    for place, (throw, terms) in enumerate(zip(first.throws, outcome.terms, strict=True)):
        side = Side(attempts[place], terms, _how(first, outcome), stats_of(terms))
        player = Player(throw.player, throw.name.removesuffix(NPC_MARK)) if throw.player else None
        is_npc = throw.name.endswith(NPC_MARK) and throw.player != context.player.id
        rollers.append(Roller(throw.name, player, side, is_npc, stands=place != mine))
    return rollers


def _own_place(roll: Roll, player: Player) -> int | None:
    """Which throw is the player's own, or else that of an NPC whom they rolled for."""
    if player.id in (rollers := [throw.player for throw in roll.throws]):
        return rollers.index(player.id)
    npcs = (n for n, throw in enumerate(roll.throws) if throw.name.endswith(NPC_MARK))
    return next((place for place in npcs if roll.keeper(place).id == player.id), None)


def _standing(ruleset: Ruleset, throw: Throw) -> Attempt:
    """An attempt that comes to just this throw. Under /adv, that is the one that was kept."""
    attempt = throw.attempt
    dropped = TWICE if ruleset.system.is_twice(attempt) else ()
    options = tuple(option for option in attempt.options if option not in dropped)
    return replace(attempt, options=options, rival=None, earlier=throw.result.faces)


def _how(first: Roll, outcome: Outcome) -> tuple[str, ...]:
    """The first roll's other switches, as BEFORE was told them, and then `reroll`."""
    audience = (first.audience,) if first.audience in ("private", "staff") else ()
    return (*audience, *KINDS[outcome.kind].switches(outcome), "reroll")
