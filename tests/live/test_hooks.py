"""docs/hooks.md, pasted into a game."""

from pytest_twisted import ensureDeferred

from tests.support import blocks

(AFTER,) = blocks("hooks", "mush")


@ensureDeferred
async def test_after(game):
    await game.start()
    ann, bob = await game.player("Ann"), await game.player("Bob")
    await game.example(AFTER)
    await ann.ask("+roll 3 # ouch")
    assert " by Ann: " in await bob.sees("(ouch)")
