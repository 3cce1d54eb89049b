"""Small games whose rolls a test chooses."""

from contextlib import closing

from mushbridge.basics.recorded import Player
from mushbridge.ledger.database import open_for_writing
from tests.support import Room


def play(folder, script):
    """A published ledger. Each line is a time, a player's name and what they typed."""
    folder.mkdir(exist_ok=True)
    (folder / "mushbridge.toml").write_text("[games.main]\npublish_rolls = true\n")
    with closing(open_for_writing(folder / "ledger.sqlite")) as database:
        database.execute("BEGIN")
        room = Room(database)
        for room.now, who, typed in script:
            room.players.setdefault(who, Player(f"#{10 + len(room.players)}:1", who))
            room.say(typed, who)
        database.execute("COMMIT")
    return folder
