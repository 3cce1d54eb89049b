"""A new kind of roll takes one class, one registration and its command."""

import subprocess
import sys

import pytest

from mushbridge.commands.context import Command
from mushbridge.commands.dispatch import COMMANDS
from mushbridge.kinds.kind import KINDS
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from tests.support import ROOT, Room

TRIAL = """
from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Text, Throw, join
from mushbridge.commands import cast
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import make_roll
from mushbridge.commands.roll import on_behalf
from mushbridge.grammar.typed import Typed
from mushbridge.kinds.kind import Kind, Thrower, register
from mushbridge.protocol.messages import Reply


class PairRoll(Kind):
    def draw(self, throw: Thrower) -> list[Throw]:
        return [throw(0), throw(1)]

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        return replace(asked, total=sum(self.counted(throws)))

    def asked(self, conditions: str) -> str:
        return f"with {self.roll.throws[1].name}{conditions}"

    def result(self) -> Text:
        return join([f"{self.outcome.total} between them"])


PAIR = register("pair", PairRoll)


def pair(context: Context, typed: Typed) -> Reply:
    named = cast.read(context, typed)
    return make_roll(context, on_behalf(context, named.shared), PAIR, named.rollers)
"""


@pytest.fixture
def room(monkeypatch):
    monkeypatch.setitem(KINDS, "pair", None)
    module = {}
    exec(TRIAL, module)
    monkeypatch.setitem(COMMANDS, "for", Command(module["pair"], help={}))
    return Room()


def test_it_is_shown_logged_told_to_the_hooks_and_verified(room):
    room.hooks = frozenset({"FORMAT"})
    # On the shipped table, six dice give 3 successes for 301 and 1 for 800.
    room.force(301, 800)
    reply = room.reply("/for Ann, Bob=6", "Wiz")
    line = "Ann (rolled by Wiz) rolls with Bob at difficulty 6: 4 between them (roll 1)"
    assert (reply.hook[-1], reply.more.facts[:2]) == (line, ("pair", "with Bob at difficulty 6"))
    assert room.say("/log", "Bob").endswith("6@6: 4 in all (by Wiz)")

    fair = Room()
    fair.say("/for Ann, Bob=6", "Wiz")
    fair.records.rotate(fair.now)
    verdict = verify(export(fair.records, staff=False))
    assert (verdict.faults, verdict.recomputed) == ([], 1)


def test_a_record_of_a_kind_that_is_not_known_counts_as_damaged(room):
    room.say("/for Ann, Bob=6", "Wiz")
    KINDS["gone"] = KINDS.pop("pair")
    try:
        assert "Roll 1 is damaged" in room.say("/log")
        assert verify(export(room.records, staff=False)).faults == ["Roll 1 is damaged."]
    finally:
        KINDS["pair"] = KINDS.pop("gone")


def test_a_forgotten_piece_fails_the_type_check(tmp_path):
    versions = {
        "whole": TRIAL,
        "unregistered": TRIAL.replace('register("pair", PairRoll)', '"pair"'),
    }
    for piece in ("draw", "judge", "asked", "result"):
        versions[f"no_{piece}"] = TRIAL.replace(f"def {piece}(", "def unused(")
    for name, source in versions.items():
        (tmp_path / f"{name}.py").write_text(source)
    mypy = [sys.executable, "-m", "mypy", "--cache-dir", tmp_path / "cache", "--no-error-summary"]
    found = subprocess.run([*mypy, tmp_path], cwd=ROOT, capture_output=True, text=True).stdout
    refused = {name for name in versions if f"{name}.py:" in found}
    assert refused == versions.keys() - {"whole"}, found
