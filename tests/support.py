"""What tests in several folders share."""

import dataclasses
import itertools
import os
import re
import secrets
import shutil
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace

import pytest

from mushbridge.basics.recorded import Place, Player, plain
from mushbridge.commands.dispatch import converse
from mushbridge.config import Game
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.database import open_in_memory
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import Call, Found, HookCall, HookSaid, SheetText, TypedRequest
from mushbridge.rulebook.history import History, State
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.rules import Rules

ROOT = Path(__file__).parent.parent
# How many seconds any wait may take. Only a hang comes near it, however busy the machine.
PATIENCE = 90
RELEASES = {number: ROOT / f"tests/releases/{number}" for number in (1, 2)}
RELEASE_1 = RELEASES[1]
SHEET = (
    "STRENGTH:2|DEXTERITY:3|WITS:2|ATHLETICS:4|ART:1|ARTILLERY:5|PERCEPTION:3|PERSUASION:1|"
    "ANIMAL_KEN:2|SELF-CONTROL:4|MAN_AT_ARMS:3|MANIPULATION:2|OCCULT:0|BRAWL:1|COORDINATION:3|"
    "GLASSMAKING:2|LORE (FAE):2|CONCEPT:a baker|ÉLAN:2"
)


def missing(what):
    """Something a test needs is not on this machine: a skip, except in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is needed")


def program(name):
    return shutil.which(name) or missing(name)


@cache
def ruleset(name):
    return Library().load(name)


@cache
def shipped_rules(default="newdice"):
    return LiveRules(Library(usual=default))


def rules_of(*rulesets):
    """A game's rules that are just these, the first being the usual one."""
    loaded = {each.name: each for each in rulesets}
    now = Rules(Library(), History(live=State(rulesets[0].name)), loaded)
    return SimpleNamespace(now=now, current=now.rulesets)


def scripted(*faces):
    """A die that shows these faces in turn."""
    left = iter(faces)

    def die(sides):
        face = next(left)
        assert 1 <= face <= sides
        return face

    return die


def edited_ruleset(folder, name, old, new, called=None):
    """A shipped ruleset with one change, saved where a game keeps its own."""
    text = (ROOT / "conf/rulesets" / f"{name}.toml").read_text()
    assert old in text
    path = Path(folder) / "rulesets" / f"{called or name}.toml"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text.replace(old, new))
    return path


def copy_release(folder, release=1):
    """Make this folder one that a release ran in."""
    shutil.copytree(RELEASES[release], folder, dirs_exist_ok=True)
    for name in ("mushbridge.toml", "ledger.sqlite"):
        (folder / name).chmod(0o600)


def roll_number(line):
    return int(re.search(r"roll (\d+)\)", line)[1])


class Room:
    """The commands over a real ledger, with the game's part played here. Wiz is staff."""

    def __init__(self, database=None, name="main", **settings):
        self.game = Game(**settings)
        self.records = Records(database or open_in_memory(), name)
        self.now = 1_800_000_000
        self.sheet, self.place = SheetText(SHEET), Place(in_object=False, others=2)
        self.rules, self.rooms, self.away, self.hooks = None, {}, [], frozenset({"AFTER"})
        self.sees_rooms = True
        # Those who take no pages, and what the game says of each.
        self.deaf = {}
        # What the game's hooks were asked, and a function that answers for them.
        self.asked, self.hook = [], lambda call: ""
        names = ["Ann", "Bob", "Carol", "Mary Jane", "Wiz", "Mary", "Jane", "O'Neil"]
        self.players = {name: Player(f"#{n}:1", name) for n, name in enumerate(names, 10)}
        # Sheets other than the usual one, and things that a GM may roll for.
        self.sheets, self.things = {}, {"Old Wolf": Player("#30:1", "Old Wolf")}
        self._nonces = (f"{secrets.token_hex(4)}.{n}" for n in itertools.count())
        self.records.rotate(self.now)

    def reply(self, text, who="Ann", **more):
        """`more` replaces fields of the request. With a `caller`, it is a call."""
        nonce = next(self._nonces)
        usual = {
            "ticket": nonce,
            "nonce": nonce,
            "time": 0,
            "player": self.players[who],
            "room": self.rooms.get(who, "#0"),
            "text": text,
            "staff": who == "Wiz",
            "sheet": self.sheets.get(who, self.sheet),
            "hooks": self.hooks,
            "place": self.place,
            "sees_rooms": self.sees_rooms,
        }
        kind = Call if "caller" in more else TypedRequest
        return self.reply_to(kind(**usual | more))

    def reply_to(self, request):
        rules = self.rules or shipped_rules(self.game.ruleset)
        find = partial(self._find, who=request.player.name)
        return converse(request, self.game, rules, self.records, self.now, find)

    def _find(self, question, who):
        if isinstance(question, HookCall) and question.hook == "PAGE":
            name = next(name for name, each in self.players.items() if each.id == question.player)
            return HookSaid("text", self.deaf[name]) if name in self.deaf else HookSaid("nothing")
        if isinstance(question, HookCall):
            self.asked.append(question)
            said = self.hook(question)
            return HookSaid("text", said) if said else HookSaid("nothing")
        room = self.rooms.get(who, "#0")
        near = {n: p for n, p in self.players.items() if self.rooms.get(n, "#0") == room}
        near = {name: player for name, player in near.items() if name not in self.away}
        known = self.players | (self.things if question.sheet else {})
        known |= {player.id: player for player in known.values()}
        players = {name: known.get(name.title()) for name in question.names} or near
        first = next(iter(players.values()))
        sheet = self.sheets.get(first and first.name, self.sheet)
        away = [self.players[name] for name in self.away]
        sets = (
            frozenset(p.id for p in some) for some in (away, near.values(), self.things.values())
        )
        return Found(players, sheet, *sets)

    def last(self):
        """The latest roll's record."""
        return self.records.roll(self.records.head()[0], SEES_ALL)

    def say(self, text, who="Ann"):
        return plain(self.reply(text, who).message.text)

    def refused(self, text, who="Ann"):
        """The refusal, having checked that it was private and that nothing was rolled."""
        before, reply = self.records.head(), self.reply(text, who)
        assert self.records.head() == before, plain(reply.message.text)
        assert (reply.message.people, reply.message.room) == ((self.players[who].id,), "")
        return plain(reply.message.text)

    def force(self, *faces):
        """Make the next rolls show these faces."""
        die, draw = scripted(*faces), Records.draw
        self.records.draw = lambda *a, **k: dataclasses.replace(
            draw(self.records, *a, **k), die=die
        )


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def blocks(name, language):
    """The fenced examples in a page of the manual."""
    fenced = re.findall(r"^```(\w*)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL)
    return [text for kind, text in fenced if kind == language]


def combat():
    """The GM's guide's round: who types each command, that command, and what it shows."""
    (npc,) = (block for block in blocks("gm", "") if block.startswith("> +roll/npc"))
    steps = re.split(r"(?m)^(?=\w+> )", f"Gail{npc}{blocks('gm', 'combat')[0]}")[1:]
    return [re.fullmatch(r"(?s)(\w+)> ([^\n]*)\n(.*)", step).groups() for step in steps]


def _set(path, value):
    return f"UPDATE entries SET record = json_set(record, '$.{path}', {value}) WHERE number = 5"


# Ways in which roll 5 of a ledger can be changed or damaged, none of which may verify.
TAMPERING = {
    "line": _set("line[0][0]", "'Ann rolls 40 dice'"),
    "name": _set("player.name", "'Eve'"),
    "target": _set("throws[0].attempt.difficulty", 2),
    "score": _set("throws[0].result.score", 99),
    "pool out of range": _set("throws[0].attempt.size", 9999),
    "no throws": _set("throws", "json('[]')"),
    "time": _set("time", 10**15),
    "unknown rules": _set("rules", "'nothing'"),
    "cut short": "UPDATE entries SET record = substr(record, 1, 99) WHERE number = 5",
    "not an object": "UPDATE entries SET record = '[]' WHERE number = 5",
    "not text": "UPDATE entries SET record = CAST(x'7bff00fe' AS TEXT) WHERE number = 5",
    "bytes": "UPDATE entries SET record = x'ff00', salt = x'ff' WHERE number = 5",
    "link": "UPDATE entries SET link = 'f00d' WHERE number = 5",
    "the roll before removed": "DELETE FROM entries WHERE number = 4",
    "commitment": "UPDATE entries SET salt = 'x' WHERE position = 1",
    "seed": "UPDATE seeds SET seed = 'lost' WHERE retired AND public",
    "seed kept back": "UPDATE seeds SET retired = 0, since = 'x'",
    "rules": "UPDATE rules SET snapshot = replace(snapshot, 'BONUS', 'BONUZ')",
    "rules cut short": "UPDATE rules SET snapshot = substr(snapshot, 1, 50)",
}


def flat(text):
    """A report as one line, wherever it was wrapped."""
    return " ".join(text.split())
