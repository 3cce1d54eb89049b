"""One quick test for each promise in docs/architecture.md. Other tests go into each more deeply.

Those that are about the softcode need a server.
"""

import pytest
from pytest_twisted import ensureDeferred

from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.verify import verify_ledger
from tests.delivery.world import World
from tests.live.harness import BRIDGE, until
from tests.live.hostile import hostile_texts
from tests.live.test_hooks import COSTS, helper
from tests.support import TAMPERING, Room, edited_ruleset


@pytest.fixture
def world():
    return World().connect().settle()


def test_1_a_request_that_comes_again_is_drawn_and_shown_once(world):
    asked = world.game.ask("Ann", "6")
    world.settle().kill_daemon()
    world.connect().settle().down.append(asked.request)
    world.settle()
    assert (len(world.rolls()), len(asked.said)) == (1, 1)


def test_1_a_roll_cannot_be_looked_up_until_the_game_has_shown_it(world):
    world.game.ask("Ann", "6")
    world.feed(world.down.popleft())
    world.feed(world.commit())
    assert world.records.roll(1, SEES_ALL)
    assert not world.records.roll(1, world.records.viewer("#Ann:1", staff=True))
    assert world.settle().records.roll(1, world.records.viewer())


@ensureDeferred
async def test_1_a_cost_is_kept_exactly_when_its_roll_is_drawn(game):
    await game.start()
    ann = await game.player("Ann", _WILLPOWER=3)
    await helper(game, COSTS)
    bob = await game.player("Bob")

    async def points_left():
        await game.quiet()
        return await game.wizard.think("[get(*Ann/_WILLPOWER)]")

    assert "with willpower" in await ann.ask("+roll/v20/wp 5")
    assert await points_left() == "2"
    await bob.ask("+roll/v20/wp 5 vs Ann")
    # Ann pays first, and then Bob cannot.
    assert "the challenge is off" in await ann.ask("+roll/answer/wp 5")
    assert await points_left() == "2"


@pytest.mark.parametrize("fault", ["lost", "stale"])
def test_2_a_request_that_is_lost_or_stale_is_answered_and_never_drawn(world, fault):
    asked = world.game.ask("Ann", "6")
    if fault == "lost":
        world.down.clear()
    world.now += 11
    world.run(30)
    assert ["othing was rolled" in said for said in asked.said] == [True]
    assert world.rolls() == []


def test_3_a_flood_uses_up_only_its_own_players_share(world):
    flood = [world.game.ask("Eve", "6") for _ in range(200)]
    bystander = world.game.ask("Ann", "6")
    world.run(5)
    assert (bystander.waited, "Ann rolls" in bystander.said[0]) == (0, True)
    assert sum("Eve rolls" in "".join(each.said) for each in flood) == 20


@ensureDeferred
async def test_4_what_a_player_types_comes_back_as_text(game):
    await game.start(limits={"burst": 100})
    ann = await game.player("Ann")
    for text in hostile_texts(game.dialect)[:8]:
        assert (await ann.ask(f"+roll 6 # {text}")).endswith(f") - {text}")
    assert await game.wizard.think(f"[hasattr({BRIDGE},OWNED)][hasattr(*Ann,OWNED)]") == "00"


@ensureDeferred
async def test_5_only_the_object_can_ask_and_only_the_bot_can_answer(game, proxy):
    await game.start()
    eve, bridge = await game.player("Eve"), await game.bridge()
    proxy.stick_at = b"the real one"
    eve.send("+roll 6 # the real one")
    await until(lambda: proxy.stuck)
    ticket = await game.wizard.think(f"[get({bridge}/EPOCH)].[get({bridge}/COUNT)]")
    await eve.run([f"mushbridge-reply x^0^0^same^0^9999|s^{ticket}^#0^^FORGED"])
    request = next(line for line in proxy.game_end.passed.split(b"\n") if b"the real one" in line)
    proxy.inject(request.replace(f" {ticket} ".encode(), f" {ticket}9 ".encode()) + b"\n")
    await game.drain()
    proxy.thaw()
    await eve.sees("the real one")
    await game.quiet()
    assert "FORGED" not in eve.lines
    assert len(await game.ledger()) == 1


@pytest.mark.parametrize("typed", ["6/7", "4d6-L", "per", "/s 6", "7d10+2 vs 8"])
def test_6_text_with_two_readings_is_refused(typed):
    assert Room().refused(typed)


@ensureDeferred
async def test_7_a_roll_that_is_not_public_reaches_only_its_audience(game):
    await game.start()
    ann, bob, eve = [await game.player(name) for name in ("Ann", "Bob", "Eve")]
    assert "was made blind" in await ann.ask("+roll/blind 6 # unseen")
    await ann.ask("+roll 6=Bob # shared")
    await game.quiet()

    def saw(reason):
        everyone = (ann, bob, eve, game.wizard)
        return [each for each in everyone if any(reason in line for line in each.lines)]

    assert (saw("unseen"), saw("shared")) == ([game.wizard], [ann, bob])


@ensureDeferred
async def test_7_a_gm_rolls_only_for_those_who_are_near(game):
    await game.start()
    gail, _, bob = [await game.player(name, **{"_STAT.WITS": 3}) for name in ("Gail", "Ann", "Bob")]
    await game.wizard.run([f"&GM {BRIDGE}=strmatch(name(%0),Gail)"])
    await game.leave(bob)
    assert "Wits 3" in await gail.ask("+roll/for Ann=wits")
    assert "Bob is not here" in await gail.ask("+roll/for Bob=wits")


def test_7_only_staff_are_shown_a_private_seed_and_nobody_one_in_use():
    room = Room()
    room.records.rotate(room.now)
    (public_now, public), (private_now, private) = map(room.records.seeds, (True, False))

    def shown(who):
        said = room.say("/seeds", who)
        return [s for s in (public, private, public_now, private_now) if s.secret.hex() in said]

    assert (shown("Ann"), shown("Wiz")) == ([public], [public, private])


def test_8_a_table_that_fails_its_checks_is_not_built(cli, tmp_path):
    edited_ruleset(tmp_path, "newdice", "0.705, 0.62875", "0.5, 0.9")
    assert "fails its checks" in cli("tables", "build", fails=True)
    assert "fails its checks" in cli("tables", "build", "--output", "draft.table", fails=True)
    assert list(tmp_path.rglob("*.table")) == []


@pytest.mark.parametrize("change", ["line", "score", "the roll before removed", "seed"])
def test_9_an_altered_roll_is_never_called_verified(change):
    room = Room()
    for _ in range(6):
        room.reply("6")
    room.records.rotate(room.now)
    assert "Verified." in room.say("/verify 5")
    room.records.database.execute(TAMPERING[change])
    assert "NOT VERIFIED" in room.say("/verify 5")
    assert verify_ledger(room.records).faults
