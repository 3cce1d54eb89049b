"""`+roll` itself: one throw, several, or an extended run; and staff's rolls for someone else."""

import re

from mushbridge.commands import opposed
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Occasion, make_roll
from mushbridge.dice.attempt import Die
from mushbridge.errors import Refusal
from mushbridge.grammar.order import Order, Typed
from mushbridge.grammar.sheet import Sheet
from mushbridge.messages import Reply
from mushbridge.render import wording
from mushbridge.sealed import Player, Text, Throw
from mushbridge.words import count

_AUDIENCE_LAST = re.compile(
    r"(?i)(?:(?<!\S)/(?:private|staff|blind)|= *([^\W\d_][\w ,.'-]{0,59}))$"
)


def roll(context: Context, typed: Typed) -> Reply:
    return _roll(context, context.reader().read(typed), context.player, by=None)


def roll_for(context: Context, typed: Typed) -> Reply:
    name, equals, body = typed.body.partition("=")
    if not equals or not name.strip():
        raise Refusal("Name the player, then = and the roll.")
    player = context.find(name, sheet=True)
    assert context.request.found is not None
    reader = context.reader(player, Sheet(context.request.found.sheet))
    order = reader.read(Typed(typed.switches, typed.ruleset, body.strip()))
    if order.opponent and not order.opposing:
        raise Refusal("A challenge needs both players' consent, so it cannot be made for someone.")
    return _roll(context, order, player, by=context.player)


def _roll(context: Context, order: Order, player: Player, by: Player | None) -> Reply:
    if order.audience == "room":
        _check_reason(context, order.reason)
    named = tuple(context.recipients(order.names))
    room = context.request.room
    occasion = Occasion(order.ruleset, (player,), order.audience, named, room, order.reason, by)
    name = f"{player.name} (rolled by {by.name})" if by else player.name
    if order.opponent:
        return opposed.begin(context, order, occasion, name)

    def throwing(die: Die) -> list[Throw]:
        throws: list[Throw] = []
        while len(throws) < order.throws and not _ending(order, throws):
            throws.append(occasion.throw(player.name, player, order.side.attempt, die))
        return throws

    def telling(throws: list[Throw], number: int) -> Text:
        ruleset, attempt = order.ruleset, order.side.attempt
        rolled = order.side.working + wording.conditions(
            ruleset, attempt, context.is_other_ruleset(ruleset)
        )
        if order.extended or order.throws > 1:
            return _series(order, f"{name} rolls {rolled}", throws, number)
        result = throws[0].result
        fields: dict[str, str | Text] = {
            "name": name,
            "roll": rolled,
            "result": wording.verdict(ruleset, attempt, result),
            "score": str(result.score),
            "category": wording.category(ruleset, attempt, result),
            "dice": wording.dice(result),
            "id": str(number),
        }
        return wording.fill(context.game.line, fields)

    return make_roll(context, occasion, throwing, telling)


def _check_reason(context: Context, reason: str) -> None:
    """`6 # sneaking=Bob` was meant for Bob alone, and a roll cannot be taken back."""
    if not (ending := _AUDIENCE_LAST.search(reason)):
        return
    try:
        context.recipients(ending[1])
    except Refusal:
        return
    raise Refusal(
        f"The reason ends in '{ending[0]}', but the whole room would see this roll. "
        "Say who sees it before the #, or reword the reason."
    )


def _ending(order: Order, throws: list[Throw]) -> str:
    """Why an extended roll stops here, if it does."""
    if not order.extended or not throws:
        return ""
    if order.ruleset.counts_successes(order.side.attempt) and throws[-1].result.score < 0:
        return "stopped by a botch"
    if order.target and sum(throw.result.score for throw in throws) >= order.target:
        return "target reached"
    return ""


def _series(order: Order, opening: str, throws: list[Throw], number: int) -> Text:
    ruleset, attempt = order.ruleset, order.side.attempt
    goal = f" for {order.target}" if order.target else ""
    how = (
        f"up to {count(order.throws, 'time')}{goal}" if order.extended else f"{order.throws} times"
    )
    pieces: list[str | Text] = [f"{opening}, {how}: "]
    running = 0
    for place, throw in enumerate(throws):
        running += throw.result.score
        so_far = f", total {running}" if order.extended else ""
        pieces += [
            "; " * bool(place),
            wording.verdict(ruleset, attempt, throw.result),
            f" ({wording.dice(throw.result, len(throws))}){so_far}",
        ]
    if order.extended:
        ending = _ending(order, throws) or ("target not reached" if order.target else "done")
        in_all = wording.score(ruleset, attempt, running)
        pieces.append(f". {in_all} in {count(len(throws), 'roll')}: {ending}")
    return wording.join([*pieces, f" (roll {number})"])
