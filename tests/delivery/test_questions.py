"""Each answer from the game goes to the question that it answers, and to no other."""

from collections import deque

import pytest

from tests.delivery.world import World


@pytest.fixture(params=[1, 2, 3], ids="wire version {}".format)
def world(request):
    world = World()
    world.game.version = request.param
    return world.connect().settle()


def with_every_answer_repeated(world):
    """Run on, while the game says all that it has said again before each new batch is heard."""
    said = []
    while world.down or world.work or world.up:
        said += world.down
        world.down, lines = deque(), world.down
        for line in lines:
            world.feed(line)
        while world.work:
            world.feed(world.commit())
        for line in said:
            world.feed(line)
        while world.up:
            world.game.hear(world.up.popleft())


def test_a_repeated_answer_is_not_taken_for_the_next_look_up(world):
    asked = world.game.ask("Ann", "6 vs Bob=Carol")
    with_every_answer_repeated(world)
    assert "(to Carol) Ann challenges Bob" in asked.said[0]


def test_several_sheets_keep_their_owners_however_the_answers_come(world):
    world.game.ask("Wiz", "/for A, B, C=6", staff=True)
    world.feed(world.down.popleft())
    world.feed(world.commit())
    world.game.hear(world.up.popleft())
    a, b, c, ack = world.down
    world.down = deque([b, b, c, a, ack])
    world.settle()
    assert [throw.name for throw in world.rolls()[0].throws] == ["A", "B", "C"]
