"""What the daemon says unasked, on a fake clock."""

import pytest

from mushbridge.delivery import events
from mushbridge.game import batch
from mushbridge.game.servers import DIALECTS
from mushbridge.protocol.messages import EVERYONE, Notice
from tests.delivery.world import World


def notice(name, text="Hello."):
    return Notice(name, (EVERYONE,), text)


def test_a_notice_waits_for_a_connection_and_outlasts_one_that_is_cut():
    world = World()
    world.feed(notice("a"))
    world.connect().run(1)
    world.feed(notice("b", "Again."))
    world.cut()
    assert list(world.announced) == ["a"]
    world.connect().run(1)
    assert world.game.notices == {"a": "<Dice> Hello.", "b": "<Dice> Again."}
    assert world.announced == {"a": {"#3", "#4"}, "b": {"#3", "#4"}}


def test_a_roll_passes_notices_and_those_beyond_fifty_are_dropped():
    world = World().connect().run(1)
    for n in range(52):
        world.feed(notice(str(n), "x" * 5000))
    assert world.announced == {"50": set(), "51": set()}
    asked = world.game.ask("Ann", "6")
    world.feed(world.down.popleft())
    world.feed(world.commit())
    world.game.batches.clear()
    world.run(30)
    assert asked.request.ticket in world.game.batches[1][1]
    assert list(world.game.notices) == [str(n) for n in range(50)]


@pytest.mark.parametrize("version", [1, 2])
def test_older_softcode_tells_nobody(version):
    world = World()
    world.game.version = version
    world.connect().feed(notice("a"))
    assert world.run(1).announced == {"a": set()}


def test_notices_are_dropped_once_the_daemon_has_left():
    world = World()
    for event in (notice("a"), events.Leave(), notice("b")):
        world.feed(event)
    assert world.announced == {"a": set(), "b": set()}


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_a_long_notice_is_cut_to_fit_and_says_so(dialect):
    item = batch.notice(notice("a", "%é" * 20_000), "<Dice>", dialect)
    assert len(batch.line("0" * 11, [item]).encode()) <= dialect.line_bytes
    assert "cut short" in item.text
