"""Staff change the rules on a real game, and a broken file stops only itself."""

import re

from pytest_twisted import ensureDeferred

from tests.live.harness import Game, until
from tests.support import edited_ruleset


async def staffer(game, name):
    client = await game.player(name)
    await game.wizard.run([f"@set *{name}=royalty"])
    return client


async def answer(client, command, ending):
    """All that a player is shown, once some line of it has come. Notices may come before that."""
    client.lines.clear()
    client.send(command)
    await client.sees(ending)
    await client.think("")
    return " ".join(" ".join(client.lines).split())


async def worst_of_one_die(game, mortal):
    """What the game's own copy gives one die at difficulty 8, on the last d1000."""
    return await mortal.think(f"[u({await game.bridge()}/SUCCESSES,1,8,1000)]")


@ensureDeferred
async def test_staff_with_no_shell_study_change_and_restore_the_dice(game):
    await game.start(approvals=2)
    sam, kim = await staffer(game, "Sam"), await staffer(game, "Kim")
    ann, bob = await game.player("Ann"), await game.player("Bob")
    await ann.ask("+roll/repeat=20 3@8")
    await game.leave(bob)
    assert "20 newdice rolls" in await sam.ask("+roll/stats @8")
    shipped = await worst_of_one_die(game, ann)

    said = await answer(sam, "+roll/rules propose bad_dice = 1 # 100% [add(1,1)]", "adopt 1")
    assert said.index("Working that out") < said.index("bad_dice is 1 (was 3)")
    assert "Of 20 real rolls" in said
    await kim.sees("Proposal 1, by Sam: bad_dice = 1 # 100% [add(1,1)]. It waits for approval")
    assert "Only staff" in await ann.ask("+roll/rules adopt 1")
    await answer(sam, "+roll/rules adopt 1", "is not live yet")
    await answer(kim, "+roll/rules adopt 1", "Proposal 1 is live")
    # One bad die can take away only one success.
    assert (int(shipped) < -1, await worst_of_one_die(game, ann)) == (True, "-1")
    await ann.sees("rules have changed: bad_dice is 1 (was 3). Why: 100% [add(1,1)].")
    await game.quiet()
    assert "changed" not in await ann.ask("+roll 6")
    bob = await game.log_in("Bob")
    assert ["rules have changed" in await bob.ask("+roll 6") for _ in range(2)] == [True, False]

    await answer(kim, "+roll/rules undo # too kind", "is not live yet")
    await answer(sam, "+roll/rules adopt 2", "It takes back change 1")
    assert await worst_of_one_die(game, ann) == shipped
    await ann.sees("change 1 is undone. Why: too kind.")
    await ann.ask("+roll 6")
    first, *changed, last = [roll["table"] for roll in await game.ledger()]
    assert first == last not in changed
    assert "The chain is whole" in await game.shell("verify")


@ensureDeferred
async def test_a_step_at_the_shell_needs_no_reload_and_a_reload_loses_no_rebuild(game):
    await game.start()
    ann = await game.player("Ann")
    edited_ruleset(game.folder, "newdice", "bad_dice = 3", "bad_dice = 1")
    built = re.search(r"table is (\w{12}).* It is live", await game.shell("tables", "build"))[1]
    assert await worst_of_one_die(game, ann) == "-1"
    await answer(ann, "+roll 6", "Ann rolls")

    edited_ruleset(game.folder, "newdice", "bad_dice = 3", "bad_dice = 2")
    game.daemon.process.send_signal(1)
    said = await answer(game.wizard, "+roll/tables rebuild", "Rebuilt and live")
    await game.daemon.logs("Reloaded")
    await answer(ann, "+roll 6", "Ann rolls")
    rebuilt = re.search(r"table is (\w{12})", said)[1]
    assert [roll["table"][:12] for roll in await game.ledger()] == [built, rebuilt]
    assert built != rebuilt


@ensureDeferred
async def test_a_broken_file_or_game_stops_only_itself_and_staff_and_status_say_so(
    own_server, game, tinymux, tmp_path_factory
):
    assert "main: NOT SERVED. No daemon" in await game.shell("status", fails=True)
    other = Game(tmp_path_factory.mktemp("other"), tinymux, spawn=game.spawn)
    try:
        await other.enter_as_wizard()
        await other.install("--config", game.config, "--game", "second")
        draft = edited_ruleset(game.folder, "storyteller", "[limits]", "[limits", "draft")
        table = game.folder / "game-tables/second/newdice.table"
        table.parent.mkdir(parents=True)
        table.write_text("mushbridge table 1\n")
        await game.launch().ready(times=2)
        await game.wizard.sees("The draft ruleset has a fault, so it cannot be rolled.")
        await other.wizard.sees(str(table))
        ann, bob = await game.player("Ann"), await other.player("Bob")
        assert "Ann rolls" in await ann.ask("+roll 6")
        assert "The draft ruleset is broken" in await ann.ask("+roll/draft 6")
        assert "The newdice ruleset is broken" in await bob.ask("+roll 6")
        assert "Bob rolls" in await bob.ask("+roll/v20 6")
        main, second = (await game.shell("status", fails=True)).splitlines()
        assert main == "main: served. These rulesets have faults: draft."
        assert second.startswith("second: NOT SERVED. Its usual ruleset is broken.")

        await answer(other.wizard, "+roll/tables rebuild", "Rebuilt and live")
        assert "Bob rolls" in await answer(bob, "+roll 6", "Bob rolls")
        assert "draft.toml" in await game.shell("reload", fails=True)
        await game.daemon.logs("Reloaded, but")
        draft.unlink()
        await game.daemon.reload()
        assert await game.shell("status") == "main: served.\nsecond: served.\n"
        assert "No fault is known" in await answer(game.wizard, "+roll/status", "Ruleset:")

        await game.daemon.stop()
        (table.parent / "history.json").write_text("{")
        await game.launch().ready()
        await until(lambda: "second: not served" in game.daemon.log)
        assert "Ann rolls" in await ann.ask("+roll 6")
        assert "history.json: it is damaged" in await game.shell("status", fails=True)
    finally:
        await other.close()
