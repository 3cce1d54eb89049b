"""Today's daemon on a game that an earlier release set up, before and after a new install."""

import sqlite3
import time
from contextlib import closing

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, pause
from tests.support import RELEASES, copy_release, flat, roll_number

# One of each release's own rulesets.
OWN_RULESET = {1: "stars", 2: "embers"}
SMITH = """\
@create Smith
@set Smith=inherit
&_STAT.HEAT Smith=4
&PAY Smith=set(%0,_WILLPOWER:[dec(get(%0/_WILLPOWER))])
&GO Smith=u(#14/CALL,*Ann,wits@7 # a blade,me/DONE,%0)
&DONE Smith=@pemit *Bob=CALLED %0 %1 %5 %7 %8
"""


def rolls_on(game, release):
    """Release 1's softcode never rolled on TinyMUX 2.13."""
    return release > 1 or not game.wizard.session.version.startswith("MUX 2.13")


async def set_up_by(game, release, unshown_since):
    """A reply that is over a day late is dropped, so the copy's is given a known age."""
    copy_release(game.folder, release)
    with closing(sqlite3.connect(game.folder / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE unshown SET time = ?", (unshown_since,))
    await game.paste((RELEASES[release] / f"{game.dialect.key}.mush").read_text())
    # No release's install minded the flags that a game gives new players.
    for player in ("*DiceBot", "*DiceBotKeeper"):
        await game.unhinder(player)
    game.configure(port=game.port)


async def play_as_release_1_could(game, release, ann, bob, carol):
    """The numbers of the rolls that it makes."""
    line = await ann.ask("+roll/house wits@7 # 100% [sure]")
    assert "Ann rolls Wits 3 = 3 dice at difficulty 7" in line
    await bob.sees(line)
    await bob.sees(f"AFTER {roll_number(line)} Ann 100% [sure]")
    named = await ann.ask(f"+roll/{OWN_RULESET[release]} 3=Bob")
    assert named.startswith("<Dice> (to Bob) Ann rolls")
    await bob.sees(named)
    assert "Ann challenges Bob" in await ann.ask("+roll 5 vs Bob")
    contest = await bob.first("+roll/answer 4")
    assert "Ann rolls 5 dice vs Bob with 4 dice" in contest
    await ann.sees(contest)
    await carol.sees(contest)
    assert named not in carol.lines
    for_ann = await game.wizard.ask("+roll/for Ann=wits")
    assert f"Ann (rolled by {game.wizard.name}) rolls Wits 3" in for_ann
    order = await game.wizard.ask("+roll/init Bob/1d1, Ann, me=1d1+3")
    assert "3. Bob (NPC): 1" in order
    assert "Ann proves Wits 3" in await ann.ask("+prove wits")
    assert "a goblet" in flat(await ann.ask("+roll/verify 1"))
    assert "BOTCH" in await ann.ask("+roll/odds 6@6")
    return [roll_number(each) for each in (line, named, contest, for_ann, order)]


async def play_as_release_2_could(game, smith, ann, bob):
    """The numbers of the rolls that it makes."""
    await game.wizard.run(["&_WILLPOWER *Ann=1"])
    paid = await ann.ask("+roll/v20/wp 5")
    assert "Ann rolls 5 dice with willpower" in paid
    assert "No Willpower left. Nothing was rolled" in await ann.ask("+roll/v20/wp 5")
    assert await game.wizard.think("[get(*Ann/_WILLPOWER)]") == "0"

    assert "Bob asks Ann to roll wits" in await bob.ask("+roll/ask Ann=wits")
    asked = await ann.ask("+roll/answer +1")
    assert "Ann (asked by Bob) rolls Wits 3 + 1 = 4 dice" in asked

    # RhostMUSH hides an immortal's things from the object.
    pool, worded = ("4", "4") if game.dialect.key == "rhostmush" else ("heat", "Heat 4 = 4")
    thing = await game.wizard.ask(f"+roll Smith/{pool}")
    assert f"Smith (NPC) (rolled by {game.wizard.name}) rolls {worded} dice" in thing

    token = f"after{roll_number(thing)}"
    assert await game.wizard.think(f"[u({smith}/GO,{token})]") == "1"
    status, number, *rolled = (await bob.sees(f"CALLED {token} ")).split()[2:]
    assert (status, rolled) == ("ok", ["3", "7"])
    return [*map(roll_number, (paid, asked, thing)), int(number)]


async def charge_for_willpower(game):
    """The object that takes the point, and that makes calls."""
    smith = await game.example(SMITH)
    cost = f"ifelse(get(%0/_WILLPOWER),u({smith}/PAY,%0),No Willpower left.)"
    public = [f"@set {smith}/PAY=public"] * (game.dialect.key == "pennmush")
    await game.wizard.run([*public, f"&BEFORE {BRIDGE}=ifelse(member(%1,wp),{cost},)"])
    return smith


async def holds_the_second_table(game):
    """Only release 2's first table has a botch of -3."""
    for _ in range(300):
        if await game.wizard.think(f"[u({BRIDGE}/SUCCESSES,1,10,1000)]") == "-2":
            return True
        await pause(0.1)
    return False


@pytest.mark.parametrize("release", RELEASES)
@ensureDeferred
async def test_its_softcode_is_served_and_then_upgraded(stock, release):
    await set_up_by(stock, release, unshown_since=int(time.time()))
    ann, bob = await stock.player("Ann", **{"_STAT.WITS": 3}), await stock.player("Bob")
    carol = await stock.player("Carol")
    await stock.wizard.run([f"&AFTER {BRIDGE}=@pemit *Bob=AFTER %0 %2 %5"])
    before = await stock.ledger()
    owed, offline, drawn = before[-1], [], []
    late = f"<Dice> (late) {owed['line']}"

    async def play(can_call=True):
        drawn.extend(await play_as_release_1_could(stock, release, ann, bob, carol))
        if release >= 2 and can_call:
            drawn.extend(await play_as_release_2_could(stock, smith, ann, bob))

    if release >= 2:
        smith = await charge_for_willpower(stock)
        offline.append(await ann.ask("+roll 5@7 # while it was away"))
        assert offline[0].endswith(", offline) - while it was away")
        assert await stock.wizard.think(f"[u({BRIDGE}/SUCCESSES,1,10,1000)]") == "-3"
        await stock.shell("tables", "rollback", "house", "--to", "295706c27c00")
    await stock.start()
    if release >= 2:
        await bob.sees(f"AFTER {owed['id'] + 1} Ann while it was away")
        assert await holds_the_second_table(stock)
        # Its softcode shows no notices, so everyone hears of that rollback with their next roll.
        await stock.announced(4)
        for player in (ann, bob, stock.wizard):
            told = await player.ask("+roll 6")
            assert "rules have changed: bad_dice is 2 (was 3)" in told
            drawn.append(roll_number(told))
    # On PennMUSH, a release's softcode shows no reply that is owed from another install.
    is_shown = rolls_on(stock, release) and stock.dialect.key != "pennmush"
    if is_shown:
        await bob.sees(late)
    if rolls_on(stock, release):
        # Under this setting of RhostMUSH's, release 2 refuses every call.
        await play(can_call=await stock.wizard.think("[config(hasattrp_compat)]") != "0")
    await stock.install()
    assert "All is well" in await stock.shell("doctor")
    await play()
    assert await stock.daemon.stop() == 0
    assert not is_shown or bob.lines.count(late) == 1

    since = (await stock.ledger())[len(before) :]
    assert [roll["id"] - owed["id"] for roll in since] == list(range(1, len(since) + 1))
    assert [roll["id"] for roll in since if not roll["offline"]] == drawn
    assert [f"<Dice> {roll['line']}" for roll in since if roll["offline"]] == offline
    proved = sum(not roll["offline"] for roll in before + since)
    assert f"{proved} rolls recomputed" in await stock.shell("verify")


@ensureDeferred
async def test_an_offline_roll_outlasts_an_upgrade_with_the_daemon_stopped(stock):
    await set_up_by(stock, 2, unshown_since=0)
    line = await (await stock.player("Ann")).ask("+roll 5@7 # 100% [kept]")
    await stock.install()
    await stock.start()
    await stock.quiet()
    assert f"<Dice> {(await stock.ledger())[-1]['line']}" == line


@pytest.mark.parametrize(("release", "upgraded"), [(1, False), (1, True), (2, False)])
@ensureDeferred
async def test_requests_that_the_daemon_refuses_share_one_notice_on_any_softcode(
    stock, release, upgraded
):
    if not (upgraded or rolls_on(stock, release)):
        pytest.skip("release 1's softcode never rolled on TinyMUX 2.13")
    await set_up_by(stock, release, unshown_since=0)
    if upgraded:
        await stock.install()
    await stock.start(limits={"burst": 6, "per_second": 0.01})
    await stock.wizard.run([f"&SHEET {BRIDGE}=[iter(lnum(1,400),Skill[itext(0)]:1,%b,|)]"])
    ann = await stock.player("Ann")
    # The object has room for five more, but the long answer has used up the daemon's allowance.
    await ann.ask("+roll/sheet")
    await ann.run(["+roll 6"] * 5)
    await ann.sees("Too many requests")
    await pause(1)
    assert (await stock.notes(), ann.results()) == (0, [])
    assert (await ann.news()).count("<Dice>") <= 2
