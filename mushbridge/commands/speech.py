"""The dice carry no words where the game would not.

A player's own words are a reason, the name of an NPC, and the text of an ask. The game may have
gagged them, a room may have a speech lock, and another player may not take their pages. The bridge
object passes all of those, so each is checked here. The roll itself still stands.
"""

from collections.abc import Iterable

from msgspec.structs import replace

from mushbridge.basics.recorded import Player, join
from mushbridge.basics.words import listed
from mushbridge.commands.context import Context, together
from mushbridge.protocol.messages import PAGE, HookCall, HookSaid, Reply

GAGGED = "the game does not let you speak"


def is_gagged(context: Context) -> bool:
    return context.request.gagged and not _is_trusted(context)


def _is_trusted(context: Context) -> bool:
    """The words of a call are the game's own."""
    return context.request.staff or context.caller is not None


def not_listening(
    context: Context, players: Iterable[Player], in_earshot: Iterable[Player] = ()
) -> list[Player]:
    """Those who take no page from the asker. For any `in_earshot`, it will do if they hear them."""
    request = context.request
    if _is_trusted(context) or not request.is_current:
        return []

    def listens(player: Player) -> bool:
        said = context.ask(HookCall(PAGE, player.id, ()))
        hears = said == HookSaid("text", "hears") and not request.silenced
        return said == HookSaid("nothing") or (hears and player in in_earshot)

    others = [player for player in dict.fromkeys(players) if player.id != context.player.id]
    return [each for each, does in zip(others, together(listens, others), strict=True) if not does]


def takes_no_pages(players: list[Player]) -> str:
    names = listed(player.name for player in players)
    return f"{names} {'is' if len(players) == 1 else 'are'} not taking pages from you"


def may_say(context: Context, what: str, room: str, players: Iterable[Player]) -> bool:
    """Whether the asker's words may go to a room, if one is given, and in private to some players.

    If not, the asker will be told that `what` was left out, and why.
    """
    if _is_trusted(context):
        return True
    if is_gagged(context):
        why = GAGGED
    elif room and room != context.request.room:
        why = "you are not in the room that sees this roll"
    elif room and context.request.silenced:
        why = "you may not speak in this room"
    elif deaf := not_listening(context, players):
        why = takes_no_pages(deaf)
    else:
        return True
    context.left_out.append(f"The dice left out {what}, since {why}.")
    return False


def owning_up(context: Context, reply: Reply) -> Reply:
    """The reply, with a word to the asker of anything that was left out."""
    if not context.left_out:
        return reply
    # A reply has two further messages, and at least one is unused or is for the asker alone.
    is_free = not reply.aside or reply.aside.people == (context.player.id,)
    so_far = reply.aside if is_free else reply.closing
    lines = [so_far.text] if so_far else []
    said = context.say(join([*lines, *context.left_out], "\n  ")).message
    return replace(reply, aside=said) if is_free else replace(reply, closing=said)
