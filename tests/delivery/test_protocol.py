"""The wire, against lines that are written out: those in docs/protocol.md, and a few more.

Both ends are built from one set of layouts, so only such lines can tell that a field has moved.
"""

import re

import pytest

from mushbridge.game import wire
from mushbridge.game.servers import DIALECTS
from mushbridge.ledger.chain import Draw
from mushbridge.protocol.hooks import Hook
from tests.delivery.world import World
from tests.game.lines import SECRET, signed
from tests.support import blocks, page, scripted

# This number follows from counts of function calls, which live/test_costs.py checks.
SPARE = re.compile(r"(?<=daemon1\^)\d+")


def heard(line):
    header, *pieces = line.removesuffix("¦").split("¦")
    return wire.read(signed(header, *pieces), SECRET, DIALECTS["tinymux"])


def tell(world, line):
    world.feed(heard(line))
    while world.work:
        world.feed(world.commit())


def test_the_daemon_says_what_the_page_shows():
    world, die = World().connect().settle(), scripted(835, 9, 5, 3, 534)
    world.records.draw = lambda roll: Draw("commitment", die)
    lines = "".join(blocks("protocol", "wire")).splitlines()
    assert len(lines) == 12
    for line in lines:
        who, said = line.split("> ", 1)
        if who == "object":
            tell(world, said)
        else:
            assert SPARE.sub("", world.up.popleft()) == SPARE.sub("", said)
    assert (list(world.up), world.delivery.open_requests) == ([], 0)


@pytest.mark.parametrize(
    ("word", "hooks"),
    [
        ("10000/", {"AFTER"}),
        ("01000/", {"STAT"}),
        ("00100/", {"BEFORE"}),
        ("00010/", {"FORMAT"}),
        ("00001/TO.JOB/TO.JOB.OK", {"GM", "TO.JOB", "TO.JOB.OK"}),
    ],
)
def test_each_digit_is_its_own_hook(word, hooks):
    assert heard(f"roll 7.1 1 1 #16:a1 #0 0 {word} daemon1 1 2¦Ann¦6¦¦¦").hooks == hooks


def test_a_look_up_says_who_is_near_who_is_away_and_what_is_a_thing():
    found = heard("found 7.1 0 #1:a #2:b #3:c -¦Ann|Bob|Wolf|-¦+#1:a -#2:b *#3:c¦¦¦")
    assert (found.near, found.away, found.things) == ({"#1:a"}, {"#2:b"}, {"#3:c"})
    assert [player and player.name for player in found.players] == ["Ann", "Bob", "Wolf", None]


@pytest.mark.parametrize(("ticket", "verdict"), [("1.1", "ok"), ("1.2", "refund")])
def test_a_charge_is_kept_only_if_its_roll_was_drawn(ticket, verdict):
    world = World().connect().settle()
    world.game.ask("Ann", "6")
    world.game.ask("Ann", "nonsense")
    tell(world.settle(), f"paid 1.3 {world.game.secs()} daemon1 #Ann:1 {ticket}¦")
    assert world.up.pop().endswith(f"|s^1.3{'^' * 13}{verdict}")


def test_the_references_table_of_hooks_is_the_protocols():
    rows = [f"| `{h.attribute()}` | {h.runs} | {h.given} | {h.failure} |" for h in Hook]
    assert "\n".join(rows) in page("reference/softcode")
