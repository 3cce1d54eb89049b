"""Rolls and words reach only those whom the game itself would let them reach."""

from pytest_twisted import ensureDeferred

from tests.live.harness import PASSWORD

MAKE_GUEST = {
    "tinymux": "@power *Visitor=guest",
    "pennmush": "@power *Visitor=Guest",
    "rhostmush": "@set *Visitor=guest",
}


@ensureDeferred
async def test_the_next_visitor_on_a_guest_character_inherits_nothing(game):
    await game.start()
    first = await game.player("Visitor")
    await game.wizard.run([MAKE_GUEST[game.dialect.key]])
    await first.ask("+roll/private 6 # my secret")
    await first.ask("+roll/save sneak=6")
    assert "my secret" in await first.ask("+roll/log")
    # A game notes a login to the second.
    logged_in = await game.wizard.think("[secs()]")
    await game.leave(first)
    await game.until("[secs()]", lambda now: now != logged_in)
    second = await game.log_in("Visitor", PASSWORD)
    assert "no recent rolls" in await second.ask("+roll/log")
    assert "no roll 1 that you can see" in await second.ask("+roll/verify 1")
    assert "no saved rolls" in await second.ask("+roll/saved")
    assert "Visitor rolls" in await second.ask("+roll 6")
    assert "my secret" in await game.wizard.ask("+roll/verify 1")
