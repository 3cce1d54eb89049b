"""The coder's hooks, pasted into a game; and what becomes of a roll when a hook or a link fails."""

import re
import signal

from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, until
from tests.live.hostile import hostile_texts
from tests.support import blocks

COSTS, JOBS, STYLE, AFTER = blocks("coders", "hook")
# As release 2's guide gave them.
CHANNEL = """@create Dice Crier
@set Dice Crier=inherit
&IS.ON Dice Crier=ifelse(strmatch(%@,#14),member(cwho(%0),%1),0)
&CRY Dice Crier=ifelse(strmatch(%@,#14),cemit(%0,%1),#-1)
@force me=&CRIER #14=[num(Dice Crier)]
&TO.CHAN.OK #14=ifelse(u([v(CRIER)]/IS.ON,%0,%1),,You are not on that channel.)
&TO.CHAN #14=u([v(CRIER)]/CRY,%0,%7)
"""
FRAME = "&FORMAT #14=[center(%bDice%b,60,=)]%r%9%r[repeat(=,60)]"
# Uses up any server's function calls, in little time.
RUNAWAY = "[null(iter(lnum(400),iter(lnum(400),null(x))))]"


async def helper(game, block):
    """Paste an example that makes an object, changed as the guide says for each server."""
    dbref = await game.example(block)
    if flag := {"pennmush": "public", "rhostmush": "unsafe"}.get(game.dialect.key):
        attributes = re.findall(r"&(\S+) [A-Z]", block)
        await game.wizard.run([f"@set {dbref}/{attribute}={flag}" for attribute in attributes])
    return dbref


async def willpower(game, name="Ann"):
    await game.quiet()
    return int(await game.wizard.think(f"[get(*{name}/_WILLPOWER)]"))


async def hook(game, **hooks):
    await game.wizard.run([f"&{name} {BRIDGE}={code}" for name, code in hooks.items()])


async def everything(player, command, last):
    """All that a player sees from a command, up to a line with some text in it."""
    await player.think("")
    start = len(player.lines)
    player.send(command)
    await until(lambda: any(last in x for x in player.lines[start:]), explain=lambda: player.lines)
    await player.think("")
    return player.lines[start:]


@ensureDeferred
async def test_willpower_is_spent_only_on_a_roll_that_is_drawn(game):
    await game.start(ruleset="v20")
    ann, bob = await game.player("Ann", _WILLPOWER=4), await game.player("Bob", _WILLPOWER=1)
    costs = await helper(game, COSTS)
    await ann.think(f"[u({costs}/ADD,%#,5)]")
    assert "with willpower" in await ann.ask("+roll/willpower 5")
    for free in ("+roll 5", "+roll/wp 500", "+roll/odds/wp 5", "+roll/wp 5=Nobody"):
        await ann.ask(free)
    assert "one roll at a time" in await ann.ask("+roll/wp/repeat=3 5")
    await ann.ask("+roll/wp 5 vs Bob")
    await bob.ask("+roll/decline")
    assert await willpower(game) == 3

    await ann.ask("+roll/wp 5 vs Bob")
    await ann.run(["+roll/wp 5"] * 6)
    await until(lambda: sum("You have no Willpower left. Nothing" in x for x in ann.lines) == 3)
    # Bob pays for his side, and gets it back when Ann cannot pay for hers.
    assert "would not allow Ann's side" in await bob.ask("+roll/answer/wp 4")
    await ann.sees("Your challenge to Bob is off. You have no Willpower left.")
    assert (await willpower(game), await willpower(game, "Bob")) == (0, 1)
    await hook(game, REFUND="@pemit %0=Refund: %1 %3@%4")
    await ann.ask("+roll/wp 5 vs Bob")
    await bob.ask("+roll/answer/wp 4")
    await bob.sees("Refund: v20 wp 4@6")
    assert sum("wp" in roll["throws"][0]["options"] for roll in await game.ledger()) == 4


async def charged_but_unheard(game, proxy, player, reason):
    """A roll whose cost is taken, while the daemon has yet to hear that it was allowed."""
    before, proxy.stick_at = await willpower(game), b"^BEFORE^"
    player.send(f"+roll/wp 5 # {reason}")
    await until(lambda: "up" in proxy.stuck)
    proxy.stuck = {"down"}
    proxy.pairs[-1][0].dataReceived(b"")
    await until(lambda: b" said " in proxy.game_end.held)
    assert await game.wizard.think("[get(*Ann/_WILLPOWER)]") == str(before - 1)


@ensureDeferred
async def test_a_point_is_spent_exactly_when_a_roll_is_drawn_under_kills_and_cuts(game, proxy):
    await game.start(ruleset="v20")
    ann = await game.player("Ann", _WILLPOWER=9)
    await helper(game, COSTS)

    await charged_but_unheard(game, proxy, ann, "asked twice")
    proxy.cut()
    await ann.sees("asked twice")
    assert await willpower(game) == 8

    await charged_but_unheard(game, proxy, ann, "never drawn")
    game.daemon.kill()
    proxy.cut()
    await game.launch().ready()
    await ann.sees("Nothing was rolled")
    assert await willpower(game) == 8

    proxy.stick_at = b"drawn but unseen"
    ann.send("+roll/wp 5 # drawn but unseen")
    await until(lambda: "up" in proxy.stuck)
    game.daemon.kill()
    proxy.cut()
    await game.launch().ready()
    assert "(late)" in await ann.sees("drawn but unseen")
    assert await willpower(game) == 7
    assert [roll["reason"] for roll in await game.ledger()] == ["asked twice", "drawn but unseen"]


@ensureDeferred
async def test_a_crash_back_to_a_charge_refunds_nothing_that_was_drawn(own_server, game, proxy):
    await game.start(ruleset="v20")
    ann = await game.player("Ann", _WILLPOWER=9)
    await helper(game, COSTS)
    await charged_but_unheard(game, proxy, ann, "shown before the crash")
    await game.wizard.run(["@admin fork_dump=no", "@dump"])
    proxy.thaw()
    await ann.sees("shown before the crash")
    await game.all_marked_shown()
    # Or it might settle the charge before the test has seen it.
    game.daemon.process.send_signal(signal.SIGSTOP)
    game.server.kill()
    game.server.start()
    await game.enter_as_wizard()
    # Later versions save each change as it is made, so they have nothing to go back to.
    assert await game.notes() == (2 if "2.12" in game.wizard.session.version else 0)
    game.daemon.process.send_signal(signal.SIGCONT)
    assert await willpower(game) == 8


@ensureDeferred
async def test_a_job_a_channel_and_after(game):
    await game.start()
    ann, bob, job = [await game.player(name) for name in ("Ann", "Bob", "Job")]
    board = await helper(game, JOBS)
    await game.example(AFTER)
    await game.store(board, "JOB.5.WHO", "[num(*Ann)]")
    assert "You are not on job 5. Nothing was rolled." in await bob.ask("+roll 6=job 5")
    assert "Give the job's number." in await ann.ask("+roll 6=job")
    line = await ann.ask("+roll 6=JOB 5 # 100% [add(1,2)] hush")
    assert re.fullmatch(r"<Dice> \(for job 5\) Ann rolls 6 .* - 100% \[add\(1,2\)\] hush", line)
    await ann.ask("+roll 3 # ouch")
    assert " by Ann: " in await bob.sees("(ouch)")
    posted = await game.wizard.think(f"[edit(get({board}/JOB.5),%r,)]")
    assert f"<Dice> {posted}" == line
    assert not any("hush" in x for x in bob.lines + job.lines)
    await hook(game, **{"TO.JOB": "@pemit *Bob=On job %0 by %3: %6"})
    await ann.ask("+roll 6=job 5 # a;b [add(1,2)]")
    await bob.sees("On job 5 by Ann: a;b [add(1,2)]")
    if game.dialect.key == "rhostmush":
        return
    await helper(game, CHANNEL)
    make, join = {
        "tinymux": (["@ccreate Tavern", "@cset/public Tavern"], "addcom t=Tavern"),
        "pennmush": (["@channel/add Tavern=player"], "@channel/on Tavern"),
    }[game.dialect.key]
    await game.wizard.run(make)
    await ann.run([join])
    await bob.run([join])
    assert "not on that channel" in await job.ask("+roll 6=chan Tavern")
    await ann.ask("+roll 6=chan Tavern # [add(1,2)] a toast")
    assert (await bob.sees("a toast")).endswith(" - [add(1,2)] a toast")
    assert not any("a toast" in x for x in job.lines)


@ensureDeferred
async def test_a_crowd_with_every_hook_set_halts_nothing(game):
    await game.start()
    crowd = await game.crowd(40)
    await game.enter_as_wizard()
    await hook(game, BEFORE="null(x)", FORMAT="%9!", **{"TO.JOB": "null(x)"})
    await game.all_roll(crowd, "+roll 5=job 5", times=6)
    assert [sum(line.endswith("-!") for line in player.lines) for player in crowd] == [6] * 40
    assert await game.wizard.think(f"[hasflag({BRIDGE},halt)]") == "0"


@ensureDeferred
async def test_house_style(game):
    await game.start(limits={"burst": 999})
    ann, bob = await game.player("Ann", **{"_STAT.DEXTERITY": 3}), await game.player("Bob")
    await game.example(FRAME)
    top, line, bottom = await everything(ann, "+roll 6=Bob", "=" * 60)
    assert (top.strip("= "), bottom) == ("Dice", "=" * 60)
    assert line.startswith("<Dice> (to Bob) Ann rolls 6 dice")

    await game.example(STYLE)
    shown = await everything(ann, "+roll/storyteller dex + 2 @7 # a leap", "- roll ")
    (throw,) = (await game.ledger())[-1]["throws"]
    dice = " ".join(f"{face}{'*' * (face >= 7)}" for face in throw["faces"])
    expected = blocks("coders", "style")[0].splitlines()[1:-1]
    expected[2] = f"{dice} => {throw['score']} {throw['category']}"
    assert [x.strip("-") for x in shown[:-1]] == [x.strip("-") for x in expected]
    assert (
        "vs Guard (NPC) with 4 dice" in (await everything(ann, "+roll 6 vs Guard/4", "- roll"))[1]
    )
    assert " rolls: " in (await everything(ann, "+roll/extended=2/v20/wp 6", "- roll"))[2]
    assert (await everything(ann, "+roll 6=Bob # (to Bob)", "- roll"))[0] == "(to Bob)"
    game.wizard.send("+roll/for Ann=2 # for her")
    await ann.sees("For: for her")
    assert "(rolled by " in "".join(ann.lines[-6:])

    await hook(game, FORMAT="<%5>")
    texts = [" ".join(text.split()) for text in hostile_texts(game.dialect)[:55]]
    await ann.run([f"+roll 6 # {text} x" for text in texts])
    for text in texts:
        await bob.sees(f"<{text} x>")


@ensureDeferred
async def test_a_hook_that_fails_costs_only_its_own_roll(game):
    await game.start(offline_rolls=True)
    ann, bob = await game.player("Ann"), await game.player("Bob")
    only_ann = f"[ifelse(strmatch(name(%0),Ann),{RUNAWAY},)]"
    for name, typed in (("BEFORE", "6"), ("STAT", "luck"), ("TO.JOB.OK", "6=job 1")):
        await hook(game, **{"TO.JOB": "think x", name: RUNAWAY if "OK" in name else only_ann})
        ann.send(f"+roll {typed}")
        bob.send(f"+roll 6 # despite {name}")
        await ann.sees(f"The game's {name} hook failed: it did not finish. Nothing was rolled")
        await bob.sees(f"despite {name}")
        await hook(game, **{name: ""})
    await hook(game, MODIFIER=RUNAWAY)
    ann.send("+roll luck")
    await until(lambda: any(re.search("read your sheet|sheet is too big", x) for x in ann.lines))
    await hook(game, MODIFIER="", **{"TO.JOB": RUNAWAY})
    await ann.ask("+roll 6=job 1")
    await ann.sees("is recorded but the game's TO.JOB hook failed")
    await hook(game, BEFORE="[nosuch(%0)]")
    assert "BEFORE hook failed: #-1 FUNCTION (" in await ann.ask("+roll 6")
    await hook(game, BEFORE="", FORMAT=f"{only_ann.replace('%0', '%1')}<<%6>>")
    await ann.run(["+roll 6 # plain"] * 2)
    bob.send("+roll 6 # styled")
    await bob.sees("styled>>")
    await until(lambda: sum("FORMAT hook failed" in line for line in bob.lines) == 2)
    await ann.think("")
    assert len(ann.results()) == 2

    # With the daemon away, the same hooks still judge and show what the game rolls by itself.
    await game.daemon.stop()
    await hook(game, BEFORE="ifelse(gt(%3,7),Too many (%1).,)", FORMAT="<<%q1|%q4|%5>>")
    assert "Too many (newdice offline). Nothing was rolled." in await ann.ask("+roll 8")
    ann.send("+roll 7@5 # a^b~p %r")
    pattern = r"\(offline\) <<7 dice at difficulty 5\|d1000 \d+\|a\^b~p %r>>"
    assert re.fullmatch(pattern, await bob.sees("a^b"))
    await hook(game, BEFORE=RUNAWAY)
    assert "BEFORE hook failed" in await ann.ask("+roll 6")
    await game.launch().ready()
    await game.quiet()
    assert [roll["reason"] for roll in await game.ledger() if roll["offline"]] == ["a^b~p %r"]
