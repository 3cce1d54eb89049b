"""docs/sheets.md, pasted into a game."""

import re

from pytest_twisted import ensureDeferred

from tests.live.harness import BRIDGE
from tests.support import page


def examples():
    """Each block of softcode, with what the table below it says that Ann then rolls."""
    for block, after in re.findall(r"```mush\n(.*?)```(.*?)(?=```|\Z)", page("sheets"), re.DOTALL):
        rows = re.findall(r"^\| `(\+roll[^`]*)` \| (.*) \|$", after, re.MULTILINE)
        yield block.replace("#14", BRIDGE).splitlines(), rows


@ensureDeferred
async def test_every_example_rolls_what_the_guide_says(game):
    await game.start(limits={"burst": 99})
    ann = await game.player("Ann")
    tabled = 0
    for lines, rows in examples():
        await game.wizard.run(lines)
        tabled += len(rows)
        for typed, rolled in rows or [("+roll str", "Strength 2 = 2 dice")]:
            assert re.search(f"Ann rolls {re.escape(rolled)}( at |:)", await ann.first(typed)), (
                lines
            )
    assert tabled > 8
