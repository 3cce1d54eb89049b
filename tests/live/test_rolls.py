"""The main job: a player types +roll and the room sees a result."""

import re
from collections import Counter
from math import sqrt

import pytest
from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE, SET_OPTION, everyone_heard, until
from tests.live.hostile import hostile_texts
from tests.support import roll_number, ruleset

# FiranMUX's published 6@6 row: each band's last number, from 7 successes down.
BANDS = [1, 13, 70, 223, 477, 743, 918, 985, 999, 1000]
UNLIMITED = {"burst": 1000}


@ensureDeferred
async def test_the_room_sees_a_roll_that_is_already_in_the_ledger(game):
    await game.start()
    ann, bob = await game.player("Ann"), await game.player("Bob")
    for typed in ("6@6", "6 vs 6", "6"):
        line = await ann.ask(f"+roll {typed}")
        shown = re.fullmatch(
            r"<Dice> Ann rolls 6 dice at difficulty 6: (-?\d) success(?:es)?, (\w+) "
            r"\(d1000 (\d+), roll \d+\)",
            line,
        )
        successes = 7 - sum(int(shown[3]) > last for last in BANDS)
        word = (
            "BONUS"
            if successes > 3
            else {1: "SUCCESS", 0: "FAILURE", -1: "BOTCH"}[max(min(successes, 1), -1)]
        )
        assert (int(shown[1]), shown[2]) == (successes, word)
        assert await bob.news() == line
    line = await ann.ask("+roll 3+2@7 # a reason")
    assert re.match(r"<Dice> Ann rolls 3 \+ 2 = 5 dice at difficulty 7: .*\) - a reason$", line)
    last = (await game.ledger())[-1]
    assert (last["id"], last["reason"]) == (roll_number(line), "a reason")
    assert last["table"] == ruleset("newdice").table.digest
    await bob.news()
    assert "pools of 1 to 40, not 41" in await ann.ask("+roll 41")
    assert "+roll/odds" in await ann.ask("+roll/help")
    assert "+roll/odds" in await ann.ask("+ROLL")
    assert await bob.news() == ""


@ensureDeferred
async def test_categories_are_coloured(game):
    await game.start()
    ann = await game.player("Ann")
    ann.session.keep_colour = True
    line = await ann.first("+roll/repeat=20 1@9") + await ann.first("+roll/repeat=20 7@5")
    painted = re.findall(r"((?:\x1b\[[\d;]+m)+)(BONUS|SUCCESS|FAILURE|BOTCH)", line)
    assert len(painted) == 40
    codes = {"BONUS": "36", "SUCCESS": "32", "FAILURE": "33", "BOTCH": "31"}
    assert all(codes[word] in escape for escape, word in painted)


@ensureDeferred
async def test_with_the_daemon_away_the_game_says_so_at_once(game):
    game.configure(offline_rolls=False)
    await game.install()
    ann = await game.player("Ann")
    assert "The dice are offline" in await ann.ask("+roll 6")
    await game.start()
    assert "Ann rolls" in await ann.ask("+roll 6")
    assert await game.daemon.stop() == 0
    assert "The dice are offline" in await ann.ask("+roll 6")
    assert await game.notes() == 0


@ensureDeferred
async def test_hostile_reasons_come_back_as_typed_on_one_line(game):
    await game.start(limits=UNLIMITED)
    reasons = hostile_texts(game.dialect)
    players = [await game.player(name) for name in ("Ann", "Bob", "Carol")]
    watcher = await game.player("Dan")
    for place, reason in enumerate(reasons):
        players[place % 3].send(f"+roll 6 # {reason}")
    await until(
        lambda: sum(len(p.results()) for p in players) == len(reasons),
        explain=lambda: watcher.lines,
    )
    if game.dialect.key == "tinymux":
        # The server squeezes the spaces of a command that is its own.
        reasons = [" ".join(reason.split()) for reason in reasons]
    for place, player in enumerate(players):
        assert [line.split(") - ", 1)[1] for line in player.results()] == reasons[place::3]
    assert len((await watcher.news()).split("\n")) == len(reasons)
    assert Counter(roll["reason"] for roll in await game.ledger()) == Counter(reasons)
    assert await game.wizard.think(f"[get({BRIDGE}/OWNED)][get(*DiceBot/OWNED)]") == ""


@ensureDeferred
async def test_characters_a_server_cannot_carry_never_break_a_roll(game):
    await game.start()
    ann = await game.player("Ann")
    for reason in (
        "a 日本 z",
        "a 🎲 z",
        "a ÿ z",
        "a \u202e z",
        "a \x1b[31m z",
        "a " + "本" * 190 + " z",
    ):
        assert re.fullmatch(r"<Dice> Ann rolls .*\) - a .*z", await ann.ask(f"+roll 6 # {reason}"))
    assert re.search("too long|limit is 500", await ann.ask("+roll 6 # " + "x" * 3900))
    assert re.search("too long|limit is 500", await ann.ask("+roll 6 # " + "x" * 7950))


@ensureDeferred
async def test_a_forced_line_break_stays_on_one_line(game):
    await game.start()
    ann = await game.player("Ann")
    ann.send("@force me=+roll 6 # one%rtwo")
    assert re.search(r"\) - one( |%r)two$", await ann.sees("Ann rolls"))


@ensureDeferred
async def test_forged_requests_and_replies_do_nothing(game, proxy):
    await game.start()
    ann, eve = await game.player("Ann"), await game.player("Eve")
    bridge = await game.wizard.think(BRIDGE)
    await ann.ask("+roll 6 # real")
    genuine = re.search(rb"mushbridge \d \w+ \w+ roll [^\r]*", proxy.game_end.passed)[0].decode()
    ticket = genuine.split()[5]
    epoch, count = ticket.split(".")
    upcoming = f"{epoch}.{int(count) + 1}"
    # Even a real line, overheard, cannot be used again or changed.
    for line in (genuine, genuine.replace(ticket, upcoming)):
        eve.send(f"@pemit *DiceBot={line}")
        eve.send(f"page DiceBot=x%r{line}")
        await game.wizard.run([f"@pemit *DiceBot={line}"])
    await ann.news()

    proxy.stuck.add("down")
    ann.send("+roll 6 # pending")
    await until(lambda: b"pending" in proxy.game_end.held)
    for forged in (upcoming, "5.5"):
        eve.send(
            f"mushbridge-reply x^999^0^no^0^9999|s^{forged}^#0^{genuine.split()[8]}^<Dice> FORGED"
        )
    secrets = f"[get({bridge}/SECRET)][u({bridge}/SEND,ack x 1 1)][v(SECRET)]"
    assert game.setting("secret") not in await eve.think(secrets)
    await eve.run([f"@trigger {bridge}/ON.REPLY=x", f"&BOT {bridge}=#1", f"examine {bridge}"])
    assert game.setting("secret") not in "".join(eve.lines)
    await game.drain()
    proxy.thaw()
    await ann.sees("- pending")
    assert "FORGED" not in await ann.news()
    assert [roll["reason"] for roll in await game.ledger()] == ["real", "pending"]


@ensureDeferred
async def test_only_players_roll(game):
    await game.start()
    wizard = game.wizard
    await wizard.run(["@create Ann", "@set Ann=puppet"])
    thing = await wizard.think("[first(lcon(me))]")
    await wizard.run([f"@teleport {thing}=here", f"@force {thing}=+roll 6"])
    await wizard.sees("Only players can roll")
    await wizard.run([command.format(target=thing) for command in game.dialect.destroy_thing])
    assert await game.ledger() == []


@ensureDeferred
async def test_a_crowd_on_stock_quotas_is_answered_in_full(game):
    await game.start()
    players = await game.crowd(120)
    await game.all_roll(players, "+roll/private 6@6", times=10)
    shown = [line for player in players for line in player.lines if "(private)" in line]
    recorded = [f"<Dice> {roll['line']}" for roll in await game.ledger()]
    assert sorted(recorded) == sorted(line.replace("(late) ", "") for line in shown)
    assert len(recorded) == 1200
    assert await game.wizard.think(f"[hasflag({BRIDGE},halt)]") == "0"
    assert await game.notes() == 0
    await players[0].first("+roll 6")
    assert (await game.ledger())[-1]["place"] == {"in_object": False, "others": 10}


@pytest.mark.parametrize("function_limit", [25_000, 2_500])
@ensureDeferred
async def test_a_crowds_costliest_rolls_stay_within_the_function_limit(game, proxy, function_limit):
    """Finding staff, and a room that the roller has left, each take a look at everyone."""
    await game.start()
    players, wizard = await game.crowd(120), await game.enter_as_wizard()
    watcher, *rollers = players
    away = await game.elsewhere()
    set_limit = SET_OPTION[game.dialect.key] + " function_invocation_limit={}"
    await wizard.run([set_limit.format(function_limit)])
    try:
        assert await wizard.think("[config(function_invocation_limit)]") == str(function_limit)
        await watcher.ask("+roll/saved")
        # The results pile up in the daemon, so that they come in the fullest batches.
        proxy.stick_at = b" rolls "
        for player in rollers:
            player.send("+roll 6")
        for player in rollers[:40]:
            player.send("+roll/staff 6")
        await everyone_heard(rollers)
        await until(lambda: proxy.stuck and proxy.game_end.passed.count(b" roll ") == 160)
        await wizard.run([f"@teleport *{player.name}={away}" for player in rollers[:80]])
        proxy.thaw()

        def seen(client, mark):
            return [roll_number(line) for line in client.lines if re.search(mark, line)]

        public, staffed = r"<Dice> (\(late\) )?Extra\d+ rolls", r"\(to staff\)"
        await until(
            lambda: (len(seen(watcher, public)), len(seen(wizard, staffed))) == (119, 40),
            lambda: f"{len(seen(watcher, public))} {len(seen(wizard, staffed))} {game.daemon.log}",
        )
        assert sorted(seen(watcher, public) + seen(wizard, staffed)) == list(range(1, 160))
        assert "does not answer" not in game.daemon.log
    finally:
        await wizard.run([set_limit.format(25_000)])


@ensureDeferred
async def test_our_table_matches_the_servers_own_successes(own_server, stock):
    """6,000 samples of each of the 110 rows.

    By the Dvoretzky-Kiefer-Wolfowitz inequality a true row strays 0.04 from its running total less
    than once in a hundred million, so the whole test flakes about once in a million runs. Pooling
    the rows' means then finds a slip far smaller than that, at six standard deviations.
    """
    table, samples = ruleset("newdice").table.rows, 6000
    drift = variance = 0
    for pool in range(1, 12):
        wizard = await stock.enter_as_wizard()
        for difficulty in range(1, 11):
            seen = Counter()
            # 11@1 gives a long error once in a thousand, so each answer is cut to two characters.
            draw = f"[iter(lnum(1500),left(successes({pool},{difficulty}),2))]"
            for _ in range(samples // 1500):
                seen.update((await wizard.think(draw)).split())
            errors = seen.pop("#-", 0)
            assert not errors or (pool, difficulty) == (11, 1)
            row = table[pool, difficulty]
            assert seen.total() + errors == samples
            assert set(map(int, seen)) <= {band.successes for band in row}
            running = 0
            for band in row:
                running += seen[str(band.successes)]
                assert abs(running / samples - band.last / 1000) < 0.04, (pool, difficulty)
            chances = {band.successes: (band.last - band.first + 1) / 1000 for band in row}
            mean = sum(score * chance for score, chance in chances.items())
            drift += sum((int(score) - mean) * times for score, times in seen.items())
            variance += samples * sum((score - mean) ** 2 * p for score, p in chances.items())
    assert abs(drift) < 6 * sqrt(variance)


@ensureDeferred
async def test_a_roll_in_a_list_of_commands_leaves_the_rest_and_its_registers_alone(game):
    await game.start()
    ann = await game.player("Ann")
    await game.wizard.run(["&TWICE *Ann=think setq(s,mine);+roll 6;+roll 6;think AFTER %qs"])
    await ann.run(["@trigger me/TWICE"])
    await ann.sees("AFTER mine")
    await until(lambda: len(ann.results()) == 2)
