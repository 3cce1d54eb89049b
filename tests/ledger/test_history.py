"""Looking back costs little, however large the records, and is done away from the rolls."""

import tracemalloc
from contextlib import closing

import pytest
from msgspec.structs import replace

from mushbridge.basics.recorded import plain
from mushbridge.commands.dispatch import reply_to
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.database import open_for_writing
from mushbridge.ledger.search import Wanted, public_rolls
from tests.support import Room, shipped_rules

HUGE_ROLLS = 50


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """Ann has made rolls of 129 KB, as release 2 allowed."""
    with closing(open_for_writing(tmp_path_factory.mktemp("huge") / "ledger.sqlite")) as ledger:
        ledger.execute("BEGIN")
        room = Room(ledger)
        room.say('6 # "faces":[1]')
        small = room.last()
        (throw,) = small.throws
        huge = replace(throw, result=replace(throw.result, faces=(50,) * 43_000))
        for number in range(2, HUGE_ROLLS + 1):
            room.records.record(replace(small, id=number, nonce=str(number), throws=(huge,)), None)
        ledger.execute("COMMIT")
        yield room


def test_lists_of_rolls_hold_no_faces_and_all_of_a_reason(room):
    tracemalloc.start()
    theirs = list(room.records.rolled_by("#10:1", 500, SEES_ALL))
    public = list(public_rolls(room.records, range(1, 99), Wanted()))
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert most < 1_000_000
    assert (len(theirs), len(public)) == (4_000_000 // 129_000, HUGE_ROLLS)
    assert {roll.reason for roll in theirs + public} == {'"faces":[1]'}


@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("/log", "Ann's latest rolls"),
        ("/luck", "Your last 31 rolls"),
        ("/verify 1", "Not yet verified"),
        ("/stats", "50 public newdice rolls"),
    ],
)
def test_the_connection_that_records_rolls_reads_no_history(room, monkeypatch, typed, answer):
    def answer_later(request):
        return reply_to(request, room.game, shipped_rules(), room.records, room.now)()

    statements = []
    monkeypatch.setattr(room, "reply_to", answer_later)
    room.records.database.set_trace_callback(statements.append)
    said = plain(room.reply(typed).message.text)
    room.records.database.set_trace_callback(None)
    assert answer in said
    assert [each for each in statements if "SELECT" in each and "FROM plain" not in each] == []


def test_only_staff_can_see_anothers_luck():
    room = Room()
    for typed in ("6", "/private 6", "/blind 6"):
        room.say(typed)
    room.records.keep_unshown("ticket", 0, room.reply("6"))
    assert room.say("/luck Ann", "Wiz").startswith("Ann's last 3 rolls")
    assert room.say("/luck Bob", "Wiz").startswith("Bob has no rolls yet")
    assert room.refused("/luck Ann", "Bob").startswith("Only staff")
