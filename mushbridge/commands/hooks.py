"""Asking the game's hooks whether a roll may be made, and where it may go."""

import re

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Destination, Player
from mushbridge.basics.words import excerpt
from mushbridge.commands.context import Context
from mushbridge.grammar.orders import Side
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import HookCall

_DESTINATION = re.compile(r"([A-Za-z]+)(?:(?=\d)|[ /]+|$)(.*)")
# It stands in the audience label, so it must not be able to close that and pose as a result.
_DETAIL = re.compile(r"[\w '.+/-]{0,40}")


def destination(context: Context, names: str | None) -> Destination | None:
    """The TO hook that `=job 5` names. It wins over a player called Job, who needs quotes."""
    typed = _DESTINATION.fullmatch(names or "")
    if not typed or Hook.TO.attribute(typed[1]) not in context.request.hooks:
        return None
    if not _DETAIL.fullmatch(typed[2]):
        raise Refusal(
            f"After '={typed[1]}', give one name or number of up to 40 letters, "
            f"not '{excerpt(typed[2])}'."
        )
    return Destination(typed[1].lower(), typed[2])


def check_destination(context: Context, to: Destination | None, player: Player) -> None:
    if not to:
        return
    name = to.name.upper()
    if Hook.TO.attribute(name) not in context.request.hooks:
        raise Forbidden(f"This game no longer takes rolls to {to.name}. Nothing was rolled.")
    if Hook.OK.attribute(name) in context.request.hooks:
        why = context.hook(HookCall(Hook.OK, player.id, (name, to.detail)))
        # Its name invites a true or false answer, so those are understood too.
        if why not in (None, "1"):
            raise _forbidden(why, f"You cannot roll to {to}.")


def pay(context: Context, player: Player, side: Side, ruleset: str, for_them: bool = False) -> None:
    """Have BEFORE allow one side of a roll. The game refunds it unless the roll is then drawn."""
    request = context.request
    if Hook.BEFORE not in request.hooks:
        return
    how = ("call",) if context.caller else ("for",) * for_them
    difficulty = side.attempt.difficulty
    arguments = (
        " ".join((ruleset, *side.switches, *how)),
        "|".join(side.stats),
        str(side.attempt.size),
        "" if difficulty is None else str(difficulty),
    )
    call = HookCall(Hook.BEFORE, player.id, arguments)
    # The command has run again since, and a saved roll may have been changed in that moment.
    earlier = [asked for asked in request.hook_calls if asked.hook == Hook.BEFORE]
    if any(asked.player == player.id and asked != call for asked in earlier):
        raise Forbidden("That roll changed while the game was allowing it. Nothing was rolled.")
    why = context.hook(call)
    if why == "1" or (why or "").startswith(("@", "&", "think ")):
        raise Forbidden(
            "The game's BEFORE hook must be a function that gives nothing to allow a roll. Nothing "
            "was rolled; tell staff."
        )
    if why is not None:
        raise _forbidden(why, "The game does not allow that roll.")


def _forbidden(why: str | None, otherwise: str) -> Forbidden:
    said = ("" if why in (None, "0") else str(why)).removeprefix("#-1").strip() or otherwise
    return Forbidden(f"{said}{'' if said[-1] in '.!?' else '.'} Nothing was rolled.")
