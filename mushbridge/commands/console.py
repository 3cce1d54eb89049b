"""The commands with no game: one player, who is staff, and a ledger that lasts until they leave."""

import secrets

from mushbridge.basics.recorded import Place, Player
from mushbridge.commands.dispatch import converse
from mushbridge.config import Game
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import Find, Found, Question, Reply, SheetText, TypedRequest
from mushbridge.rulebook.live import LiveRules

SAMPLE_NAME = "Ann"
SAMPLE_STATS = {
    "Strength": 2,
    "Dexterity": 3,
    "Coordination": 3,
    "Perception": 3,
    "Persuasion": 1,
    "Athletics": 2,
    "Brawl": 1,
    "Glassmaking": 2,
    "Animal Ken": 2,
}


class Console:
    def __init__(
        self, game: Game, rules: LiveRules, records: Records, stats: str, now: int
    ) -> None:
        self._game, self._rules, self._records = game, rules, records
        self._player, self._sheet = Player("#1:console", SAMPLE_NAME), SheetText(stats)
        records.rotate(now)

    def run(self, line: str, now: int) -> Reply:
        """The command's name may be left off."""
        request = TypedRequest(
            ticket="",
            nonce=secrets.token_hex(9),
            time=now,
            player=self._player,
            room="#0",
            text=self._after_command(line),
            staff=True,
            sheet=self._sheet,
            place=Place(in_object=False, others=0),
        )
        return converse(request, self._game, self._rules, self._records, now, self._find)

    def _find(self, question: Question) -> Found:
        # With no game there are no hooks, so nothing else is asked.
        assert isinstance(question, Find)
        me = self._player.name.lower()
        players = {name: self._player if name.lower() == me else None for name in question.names}
        return Found(players, self._sheet)

    def _after_command(self, line: str) -> str:
        line = line.strip()
        for typed, switch in ((self._game.command, ""), ("+roll", ""), ("+prove", "/prove")):
            if line.lower().startswith(typed.lower()):
                return switch + line[len(typed) :]
        return line
