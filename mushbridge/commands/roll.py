"""`+roll` itself: one throw, several, or an extended run; and staff's rolls for someone else."""

import re

from mushbridge.commands import opposed, wording
from mushbridge.commands.desk import Desk
from mushbridge.commands.drawing import Occasion, make_roll
from mushbridge.commands.order import Order, Typed
from mushbridge.commands.sheet import Sheet
from mushbridge.dice.attempt import Die
from mushbridge.errors import Refusal
from mushbridge.ledger.roll import Throw
from mushbridge.messages import Player, Reply, Text
from mushbridge.words import count

_AUDIENCE_LAST = re.compile(
    r"(?i)(?:(?<!\S)/(?:private|staff|blind)|= *([^\W\d_][\w ,.'-]{0,59}))$"
)


def roll(desk: Desk, typed: Typed) -> Reply:
    return _roll(desk, desk.orders().read(typed), desk.player, by=None)


def roll_for(desk: Desk, typed: Typed) -> Reply:
    name, equals, body = typed.body.partition("=")
    if not equals or not name.strip():
        raise Refusal("Name the player, then = and the roll.")
    player = desk.find(name, sheet=True)
    assert desk.request.found is not None
    orders = desk.orders(player, Sheet(desk.request.found.sheet))
    order = orders.read(Typed(typed.switches, typed.ruleset, body.strip()))
    if order.opponent and not order.opposing:
        raise Refusal("A challenge needs both players' consent, so it cannot be made for someone.")
    return _roll(desk, order, player, by=desk.player)


def _roll(desk: Desk, order: Order, player: Player, by: Player | None) -> Reply:
    if order.audience == "room":
        _check_reason(desk, order.reason)
    named = tuple(desk.recipients(order.names))
    room = desk.request.room
    occasion = Occasion(order.ruleset, (player,), order.audience, named, room, order.reason, by)
    name = f"{player.name} (rolled by {by.name})" if by else player.name
    if order.opponent:
        return opposed.begin(desk, order, occasion, name)

    def throwing(die: Die) -> list[Throw]:
        throws: list[Throw] = []
        while len(throws) < order.throws and not _ending(order, throws):
            throws.append(occasion.throw(player.name, player, order.side.attempt, die))
        return throws

    def telling(throws: list[Throw], number: int) -> Text:
        ruleset, attempt = order.ruleset, order.side.attempt
        rolled = order.side.working + wording.conditions(ruleset, attempt, desk.is_guest(ruleset))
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
        return wording.fill(desk.game.line, fields)

    return make_roll(desk, occasion, throwing, telling)


def _check_reason(desk: Desk, reason: str) -> None:
    """`6 # sneaking=Bob` was meant for Bob alone, and a roll cannot be taken back."""
    if not (ending := _AUDIENCE_LAST.search(reason)):
        return
    try:
        desk.recipients(ending[1])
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
