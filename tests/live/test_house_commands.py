"""A second name for the command, and the players' help in the server's own files."""

import pytest
from pytest_twisted import ensureDeferred


@ensureDeferred
async def test_a_game_can_also_answer_to_a_bare_roll(stock):
    await stock.install("--also", "roll")
    await stock.start()
    ann = await stock.player("Ann")
    assert (await ann.ask("roll 6 # 100% [add(1,2)]")).endswith(" - 100% [add(1,2)]")
    assert "(private) Ann rolls 5" in await ann.ask("roll/private 5")
    assert "Help on +roll (or just roll)" in await ann.ask("roll")
    assert "Ann rolls 4" in await ann.ask("+roll 4")
    assert "All is well" in await stock.shell("doctor")
    stock.configure(also="")
    await stock.install()
    await ann.run(["roll 6"])
    await ann.sees("Huh?")


@pytest.mark.parametrize("settings", [("raw_helpfile +dicehelp text/dice",)])
@ensureDeferred
async def test_the_help_file(own_server, stock):
    (text,) = stock.folder.glob("game/**/plushelp.txt")
    await stock.shell("help-file", "--output", text.with_name("dice.txt"))
    before = text.read_bytes()
    text.unlink()
    text.write_bytes(before + (await stock.shell("help-file", "--plus-help")).encode())
    wizard = stock.wizard
    await wizard.run(["@readcache"])
    assert "Help on +roll:" in await wizard.run(["+dicehelp"])
    for command in ("+dicehelp", "+help"):
        shown = [line.split() for line in await wizard.run([f"{command} roll dice"])]
        assert ["+roll", "d%", "vs", "50", "a", "d100,", "against", "a", "target"] in shown
    assert "Help on cofd:" in await wizard.run(["+help roll cofd"])
