"""Today's daemon on a game that release 1 set up, before and after install is run again."""

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, pause
from tests.support import RELEASE_1, copy_release, roll_number


@ensureDeferred
async def test_release_1s_softcode_is_served_and_then_upgraded(stock):
    copy_release(stock.folder)
    await stock.paste((RELEASE_1 / f"{stock.dialect.key}.mush").read_text())
    await stock.start(port=stock.port)
    ann, bob = await stock.player("Ann", **{"_STAT.WITS": 3}), await stock.player("Bob")
    await stock.wizard.run([f"&AFTER {BRIDGE}=@pemit *Bob=AFTER %0 %2 %5"])

    async def play():
        line = await ann.ask("+roll/house wits@7 # 100% [sure]")
        assert "Ann rolls Wits 3 = 3 dice at difficulty 7 (house)" in line
        await bob.sees(line)
        await bob.sees(f"AFTER {roll_number(line)} Ann 100% [sure]")
        await bob.sees(await ann.ask("+roll/stars 3=Bob"))
        assert "Ann challenges Bob" in await ann.ask("+roll 5 vs Bob")
        await ann.sees(await bob.first("+roll/answer 4"))
        assert "Ann (rolled by" in await stock.wizard.ask("+roll/for Ann=wits")
        both = await stock.wizard.ask("+roll/init Bob/1d1, Ann, me=1d1+3")
        assert "3. Bob (NPC): 1" in both
        assert "Ann proves Wits 3" in await ann.ask("+prove wits")
        assert "a goblet" in await ann.ask("+roll/verify 1")
        assert "BOTCH" in await ann.ask("+roll/odds 6@6")
        return roll_number(line)

    # Release 1's softcode never rolled on TinyMUX 2.13.
    worked = not stock.wizard.session.version.startswith("MUX 2.13")
    assert not worked or await play() == 43
    await stock.install()
    assert "All is well" in await stock.shell("doctor")
    assert await play() == 43 + 5 * worked
    assert await stock.daemon.stop() == 0
    assert f"{47 + 5 * worked} rolls recomputed" in await stock.shell("verify")


@pytest.mark.parametrize("upgraded", [False, True])
@ensureDeferred
async def test_requests_that_the_daemon_refuses_share_one_notice_on_either_softcode(
    stock, upgraded
):
    if not upgraded and stock.wizard.session.version.startswith("MUX 2.13"):
        pytest.skip("release 1's softcode never rolled on TinyMUX 2.13")
    copy_release(stock.folder)
    await stock.paste((RELEASE_1 / f"{stock.dialect.key}.mush").read_text())
    stock.configure(port=stock.port)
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
