"""Looking back: one roll, recent rolls, luck and the seeds. Each obeys the rolls' audiences."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from mushbridge.commands import wording
from mushbridge.commands.desk import Desk, Later
from mushbridge.commands.order import Typed
from mushbridge.dice.effort import BUDGET, Effort
from mushbridge.errors import Refusal
from mushbridge.ledger.fairness import assess
from mushbridge.ledger.roll import Roll, when
from mushbridge.messages import Reply, plain
from mushbridge.words import count, excerpt

_LOGGED = 10
_SEARCHED = 500


def _visible(desk: Desk, rolls: Iterable[Roll]) -> Iterator[Roll]:
    """Those that this player may see. Nobody may see a roll before its audience has."""
    unshown, player, staff = desk.records.not_yet_shown(), desk.player, desk.request.staff
    return (roll for roll in rolls if roll.id not in unshown and roll.visible_to(player, staff))


def verify(desk: Desk, typed: Typed) -> Reply:
    if not (number := re.fullmatch(r"(?i)\(?(?:roll )?#? ?([0-9]{1,15})[).]?", typed.body)):
        raise Refusal("Give the number from the end of a result line.")
    found = desk.records.find(int(number[1]))
    # One answer for both, so that it tells nothing about a private roll.
    if not found or not any(_visible(desk, [found[0]])):
        return desk.say(f"There is no roll {int(number[1])} that you can see.")
    roll, link = found
    table = f", table {roll.table[:12]}" if roll.table else ""
    return desk.say(
        wording.join(
            [
                f"Roll {roll.id}, recorded {when(roll.time)} under {roll.ruleset}{table}:\n  ",
                roll.line,
                f"\n  Seed commitment {roll.commitment[:16]}, nonce {roll.nonce}, link {link[:16]}",
            ]
        )
    )


def log(desk: Desk, typed: Typed) -> Reply:
    player = desk.find(typed.body) if typed.body else desk.player
    recent = list(islice(_visible(desk, desk.records.rolled_by(player.id, _SEARCHED)), _LOGGED))
    if not recent:
        return desk.say(f"{player.name} has no recent rolls that you can see.")
    lines = [f"  {r.id} {when(r.time)[5:16]} {excerpt(plain(r.line), 240)}" for r in recent[::-1]]
    return desk.say("\n".join([f"{player.name}'s latest rolls (times are UTC):", *lines]))


def luck(desk: Desk, typed: Typed) -> Later:
    if typed.body:
        raise Refusal("Luck is your own: it takes no name.")
    rolls = _visible(desk, desk.records.rolled_by(desk.player.id, _SEARCHED))
    snapshots = desk.records.snapshots()

    def report() -> Reply:
        mine = (roll for roll in rolls if roll.audience != "blind")
        found = assess(mine, snapshots, lambda t: t.player == desk.player.id, Effort(4 * BUDGET))
        if not found.throws and not found.skipped:
            return desk.say("You have no rolls yet, so there are too few to tell.")
        title = f"Your last {count(found.throws, 'roll')}, beside the exact odds:"
        return desk.say("\n".join([title, *found.lines()]))

    return report


def seeds(desk: Desk, typed: Typed) -> Reply:
    if typed.body.lower() not in ("", "rotate"):
        raise Refusal("This takes nothing, or from staff the word rotate.")
    if typed.body:
        if not desk.request.staff:
            raise Refusal("Only staff can rotate the seeds.")
        desk.records.rotate(desk.now)
    lines = ["The dice come from a secret seed. Its SHA-256 is shown first, and the seed later."]
    for public in (True, False):
        current, *retired = desk.records.seeds(public, most=3)
        lines += [f"{'Public' if public else 'Other'} rolls since {when(current.since)}:"]
        lines += [f"  SHA-256 {current.commitment}"]
        for seed in retired if public or desk.request.staff else ():
            lines += [f"  Revealed, from {when(seed.since)}:"]
            lines += [f"    SHA-256 {seed.commitment}", f"    seed    {seed.secret.hex()}"]
    last, link = desk.records.head()
    return desk.say("\n".join([*lines, f"After roll {last}, the record's link is {link[:16]}."]))
