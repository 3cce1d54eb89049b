"""A room for the tests of running a scene. Carol is a GM, Wiz is staff, and Mary is elsewhere."""

from mushbridge.basics.recorded import plain
from mushbridge.protocol.messages import STAFF, SheetText
from tests.support import Room


def scene(*hooks, hook=lambda call: "", **settings):
    room = Room(**settings)
    for name in ("Mary Jane", "Mary", "Jane", "O'Neil", "Wiz"):
        room.rooms[name] = "#9"
    room.sheets = {
        "Ann": SheetText("Wits:2|Strength:5|Secret:7"),
        "Bob": SheetText("Wits:4|Dexterity:3", "Wounds:-1"),
        "Old Wolf": SheetText("Wits:6|Bite:8"),
    }
    gm = room.players["Carol"].id
    room.hooks = frozenset({"GM", *hooks})
    room.hook = lambda call: str(int(call.player == gm)) if call.hook == "GM" else hook(call)
    return room


def told(room, message):
    """The names of those whom a message is for, besides its room."""
    names = {player.id: name for name, player in room.players.items()} | {STAFF: STAFF}
    return {names[who] for who in message.people}


def rows(message):
    return [row.strip() for row in plain(message.text).splitlines()]
