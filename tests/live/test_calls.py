"""CALL: the game's own code asks for a roll, and gets exactly one callback."""

import random
import re
from collections import Counter

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import pause, until
from tests.live.hostile import hostile_texts
from tests.live.test_spoilers import BURN
from tests.support import flat

FIELDS = "token status who score category roll line pool difficulty tags".split()
FORGE = """\
@create Forge
@set Forge=inherit
&GO Forge=u(#14/CALL,%0,%1,me/DONE,%2)
&DONE Forge=@pemit *Bob=CALLED BACK <>%0<>%1<>%2<>%3<>%4<>%5<>%6<>%7<>%8<>%9<>
"""


class Forge:
    """A wizard's object that makes calls, and tells Bob of each callback."""

    async def set_up(self, game):
        self.game, self.tokens = game, []
        self.ann = await game.player("Ann", **{"_STAT.WITS": 3, "_STAT.STRENGTH": 2})
        self.bob = await game.player("Bob")
        self.dbref = await game.example(FORGE)
        return self

    @property
    def callbacks(self):
        heard = (line.split("<>")[1:-1] for line in self.bob.lines if line.startswith("CALLED BA"))
        return [dict(zip(FIELDS, fields, strict=True)) for fields in heard]

    async def call(self, roll, who="*Ann"):
        before = len(self.callbacks)
        assert await self.game.wizard.think(f"[u({self.dbref}/GO,{who},{roll},mine)]") == "1"
        await until(lambda: self.callbacks[before:], explain=lambda: self.bob.lines[-3:])
        return self.callbacks[before]

    def burst(self, calls, who="*Ann"):
        """Calls that are each named by their token and their reason."""
        first = len(self.tokens) + 1
        self.tokens += [str(token) for token in range(first, first + calls)]
        call = f"u({self.dbref}/GO,{who},wits # [itext(0)],itext(0))"
        self.game.wizard.send(f"think null(iter(lnum({first},{len(self.tokens)}),{call}))")

    async def audit(self):
        """One callback each, which is ok exactly when the ledger has the roll."""
        await self.game.quiet()
        await until(lambda: len(self.callbacks) >= len(self.tokens), lambda: self.callbacks)
        assert Counter(back["token"] for back in self.callbacks) == Counter(self.tokens)
        rolled = [
            (roll["reason"], str(roll["id"]), str(roll["throws"][0]["score"]))
            for roll in await self.game.ledger()
            if roll["caller"]
        ]
        ok = [(b["token"], b["roll"], b["score"]) for b in self.callbacks if b["status"] == "ok"]
        assert sorted(rolled) == sorted(ok)
        return Counter(back["status"] for back in self.callbacks)


@ensureDeferred
async def test_a_call_is_recorded_and_shown_only_to_the_audience_that_it_names(game):
    forge = await Forge().set_up(game)
    ann, bob = forge.ann, forge.bob
    assert (await forge.call("wits"))["status"] == "offline"
    await game.start()
    back = await forge.call("wits+strength@7 # a test")
    (roll,) = await game.ledger()
    (throw,) = roll["throws"]
    assert back == {
        "token": "mine",
        "status": "ok",
        "who": await ann.think("%#"),
        "score": str(throw["score"]),
        "category": throw["category"],
        "roll": "1",
        "pool": "5",
        "difficulty": "7",
        "tags": "",
        "line": roll["line"].removeprefix("(not shown) "),
    }
    assert (roll["caller"], roll["audience"], roll["reason"]) == (forge.dbref, "code", "a test")
    assert await ann.news() == await bob.news() == ""
    assert "no roll 1 that you can see" in await ann.ask("+roll/verify 1")
    assert "for the code on " in flat(await game.wizard.ask("+roll/verify/proof 1"))

    await ann.sees((await forge.call("/private/v20/wp wits"))["line"])
    assert await bob.news() == ""
    shown = (await forge.call("/room 2d6 vs Guard/1d1"))["line"]
    await bob.sees(f"<Dice> {shown}")
    assert re.fullmatch(r"won\|margin \d+", forge.callbacks[-1]["tags"])

    wolf = await game.thing("Wolf", "Bob", await ann.think("%l"), "&_STAT.BITE THING=4")
    assert (await forge.call("bite", wolf))["line"].startswith("Wolf (NPC) (rolled by")
    await ann.ask("+roll/save glassmaking=40@2")
    for roll, who, cause in (
        ("glassmaking", "*Ann", "no stat called 'glassmaking'"),
        ("wit", "*Ann", "no stat called 'wit'"),
        ("wits vs Bob", "*Ann", "cannot challenge"),
        ("/log", "*Ann", "no switch"),
        ("6=Nobody", "*Ann", "no player called"),
        ("6", "#0", "a player or a thing"),
        ("6", "*Nobody", "a player or a thing"),
    ):
        back = await forge.call(roll, who)
        assert (back["status"], back["score"]) == ("refused", "")
        assert cause in back["line"]
    assert await game.daemon.stop() == 0
    assert "4 rolls recomputed" in await game.shell("verify")


@ensureDeferred
async def test_a_mortal_gets_nothing_unless_the_game_says_so(game):
    await game.start()
    forge, bridge = await Forge().set_up(game), await game.bridge()
    ann, here = forge.ann, await forge.ann.think("%l")
    toy = await game.thing(
        "Toy",
        "Ann",
        here,
        "&DONE THING=@pemit *Ann=TOY %1",
        f"&GO THING=u({bridge}/CALL,*Ann,6,%0,x)",
    )
    assert await ann.think(f"[u({toy}/GO,me/DONE)]") == "#-1 PERMISSION DENIED"
    assert (await ann.think(f"[u({bridge}/CALL,me,6,{forge.dbref}/DONE,x)]")).startswith("#-1")
    relay = await game.wizard.think(f"[get({bridge}/RELAY)]")
    await ann.run(
        [
            "@set me=sidefx",
            f"think [setq(h,{forge.dbref}/DONE)][u({relay}/MUSHBRIDGE.TRIGGER,x,ok)]",
            f"think [setq(h,{forge.dbref}/DONE)][pemit({relay},callback)]",
            f"@trigger {relay}/MUSHBRIDGE.TRIGGER={forge.dbref}/DONE,x,ok",
            f"@trigger {forge.dbref}/DONE=x,ok",
            f"think u({bridge}/CALL.KEEP,{forge.dbref},me,6,{forge.dbref},DONE,x)",
        ]
    )

    await game.wizard.run([f"&CALLERS {bridge}=strmatch(%0,{toy})"])
    assert "CALLER CONTROLS" in await ann.think(f"[u({toy}/GO,{forge.dbref}/DONE)]")
    assert "NO SUCH CALLBACK" in await ann.think(f"[u({toy}/GO,me/TYPO)]")
    assert "DENIED" in await game.wizard.think(f"[u({forge.dbref}/GO,*Ann,6,x)]")
    await game.wizard.run([f"&CALLERS {bridge}=1", f"@set {toy}=halt"])
    assert "HALTED" in await game.wizard.think(f"[u({bridge}/CALL,*Ann,6,{toy}/DONE,x)]")
    await game.wizard.run([f"&CALLERS {bridge}=strmatch(%0,{toy})", f"@set {toy}=!halt"])
    assert await ann.think(f"[setq(q,mine)][u({toy}/GO,me/DONE)]%qq") == "1mine"
    await ann.sees("TOY ok")
    await game.quiet()
    assert (len(await game.ledger()), forge.callbacks) == (1, [])


@ensureDeferred
async def test_a_forged_reply_runs_no_callback_and_the_token_stays_in_the_game(game, proxy):
    await game.start()
    forge, bridge = await Forge().set_up(game), await game.bridge()
    proxy.stuck.add("up")
    await game.wizard.think(f"[u({forge.dbref}/GO,*Ann,1@10,a private token)]")
    await until(lambda: b" call " in proxy.game_end.passed)
    ticket = await game.wizard.think(f"[get({bridge}/EPOCH)].[get({bridge}/COUNT)]")
    await forge.ann.run([f"mushbridge-reply x^0^0^same^0^9999|s^{ticket}{'^' * 13}ok`40`BONUS"])
    await game.drain()
    assert forge.callbacks == []
    proxy.thaw()
    (back,) = await until(lambda: forge.callbacks)
    assert (back["token"], back["pool"]) == ("a private token", "1")
    assert not re.search(b"private token|DONE", proxy.game_end.passed)


@ensureDeferred
async def test_a_hostile_token_comes_back_unchanged(game):
    await game.start()
    forge, bridge = await Forge().set_up(game), await game.bridge()
    tokens = [f"v(TOKEN{n})" for n, _ in enumerate(hostile_texts(game.dialect))]
    typed = [f"&TOKEN{n} {forge.dbref}={t}" for n, t in enumerate(hostile_texts(game.dialect))]
    tokens += ["%b%ba%rb%tc%b", "[ansi(r,red)]x", "", "[repeat(%[,500)]"]
    # The reason says which token each callback should have been given.
    typed += [
        f"&SAME {forge.dbref}=@pemit *Bob=SAME [last(%6)] "
        "[strmatch(digest(sha1,x%0x),digest(sha1,x[u(MAKE[last(%6)])]x))]",
        f"&MAKE {forge.dbref}=u({bridge}/CALL,*Ann,6 # %0,me/SAME,u(MAKE%0))",
        *(f"&MAKE{n} {forge.dbref}={token}" for n, token in enumerate(tokens)),
    ]
    await game.paste("\n".join(typed))
    # A few at a time, to stay within any game's function limit.
    for first in range(0, len(tokens), 15):
        some = " ".join(map(str, range(len(tokens))[first : first + 15]))
        answers = await game.wizard.think(f"[iter({some},u({forge.dbref}/MAKE,itext(0)))]")
        assert answers.split() == ["1"] * len(some.split())

    def verdicts():
        return [line for line in forge.bob.lines if line.startswith("SAME")]

    await until(lambda: len(verdicts()) == len(tokens), explain=verdicts)
    assert sorted(verdicts()) == sorted(f"SAME {n} 1" for n in range(len(tokens)))
    assert await game.wizard.think(f"[get({bridge}/OWNED)][get({forge.dbref}/OWNED)]") == ""
    assert "OVER 500" in await game.wizard.think(f"[u({forge.dbref}/GO,*Ann,6,repeat(x,501))]")


@ensureDeferred
async def test_each_call_gets_one_callback_under_kills_cut_links_and_a_restart(game, proxy):
    await game.start()
    forge, chance = await Forge().set_up(game), random.Random(12)
    for fault in ("kill", "cut", "lose requests", "kill", "lose answers", "restart"):
        if fault == "restart":
            # That drops whatever the game has queued, even a callback that is about to run.
            await game.quiet()
        ready = game.daemon.log.count("ready for rolls")
        proxy.stuck = {"lose requests": {"down"}, "lose answers": {"up"}, "restart": {"up"}}.get(
            fault, set()
        )
        forge.burst(30)
        await (game.drain() if proxy.stuck else pause(chance.random() / 20))
        if fault == "kill":
            game.daemon.kill()
            forge.burst(5)
            await game.launch().ready()
        elif fault == "restart":
            await game.restart()
            proxy.thaw()
        else:
            proxy.cut()
            await game.daemon.ready(ready + 1)
    statuses = await forge.audit()
    assert statuses.keys() >= {"ok", "lost"}


@ensureDeferred
async def test_a_call_that_a_crash_brings_back_is_not_said_to_have_rolled_nothing(own_server, game):
    await game.start()
    forge = await Forge().set_up(game)
    await game.wizard.run(["@admin fork_dump=no", f"&DONE {forge.dbref}=&TOLD me=%1: %6"])
    # The save comes after the call is on its shelf, and before the round that sends it.
    game.wizard.send(f"@wait 0={{think u({forge.dbref}/GO,*Ann,/room 6,x);@dump}}")
    await forge.ann.sees("Ann (rolled by Forge) rolls")
    await game.daemon.stop()
    game.server.kill()
    game.server.start()
    await game.enter_as_wizard()
    told = await game.until(f"[get({forge.dbref}/TOLD)]", bool)
    # TinyMUX 2.13 saves as it goes, and so has forgotten nothing.
    assert told.startswith(("lost: The game lost track of the call. If it was rolled", "ok"))
    await game.wizard.think(f"[u({forge.dbref}/GO,*Ann,6,x)]")
    await game.until(f"[get({forge.dbref}/TOLD)]", lambda told: told.startswith("offline"))


@pytest.mark.parametrize(
    "settings", [(), ("function_invocation_limit 2500",)], ids=["stock", "low"]
)
@ensureDeferred
async def test_a_caller_that_loops_starves_nobody_and_halts_nothing(game, settings):
    await game.start()
    forge, bridge = await Forge().set_up(game), await game.bridge()
    carol = await game.player("Carol")
    # Each callback calls twice more, without end.
    await game.wizard.run(
        [
            f"&CALL {forge.dbref}=u({bridge}/CALL,*Carol,6,me/AGAIN,)",
            f"&AGAIN {forge.dbref}=think [u(CALL)][u(CALL)]",
            *[f"think iter(lnum(200),u({forge.dbref}/CALL))"] * 4,
        ]
    )
    await game.until(f"[words(get({bridge}/CALLS))]", lambda waiting: int(waiting) > 100)
    for _ in range(3):
        await carol.sees(carol.roll())
        assert (await forge.call("wits"))["status"] == "ok"
    assert await game.wizard.think(f"[hasflag({bridge},halt)][hasflag({forge.dbref},halt)]") == "00"
    await game.wizard.run([f"&AGAIN {forge.dbref}=think"])
    await game.daemon.stop()
    await game.quiet()


@ensureDeferred
async def test_a_sheet_that_runs_out_of_function_calls_costs_only_its_own_call(game):
    await game.start()
    forge, bridge = await Forge().set_up(game), await game.bridge()
    await game.wizard.run([f"&SHEET {bridge}=[ifelse(strmatch(name(%0),Bob),{BURN},)]Wits:3"])
    forge.burst(1, "*Bob")
    forge.burst(3)
    assert (await forge.audit())["ok"] == 3


@ensureDeferred
async def test_any_wizard_may_install_and_doctor_notices_when_they_retire(own_server, stock):
    await stock.player("Merlin")
    await stock.wizard.run(["@set *Merlin=wizard"])
    address, password = f"127.0.0.1:{stock.port}", {"MUSHBRIDGE_WIZARD_PASSWORD": "Sample123pass"}
    await stock.shell("install", address, "--wizard", "Merlin", **password)
    await stock.start()
    forge = await Forge().set_up(stock)
    assert (await forge.call("wits"))["status"] == "ok"
    await stock.wizard.run(["@set *Merlin=!wizard"])
    assert "CANNOT TRIGGER" in await stock.wizard.think(f"[u({forge.dbref}/GO,*Ann,6,x)]")
    assert "cannot run callbacks" in await stock.shell("doctor", fails=True)
    await stock.install()
    assert (await forge.call("wits"))["status"] == "ok"
    assert await stock.wizard.think("[lattr(*Merlin/MUSHBRIDGE.*)]") == ""
