"""The slowest and the largest rolls that the limits let through, beside an ordinary one."""

import time

from mushbridge.basics.recorded import plain
from mushbridge.config import Limits
from mushbridge.dice.custom import workings
from mushbridge.protocol.messages import SheetText
from tests.dice.costly import costly
from tests.support import Room, rules_of, shipped_rules

# A name is shown twice in a record, in the sum and in the line.
SHEET = SheetText("Wits:1", "|".join(f"{n}{'x' * 40}:{(-1) ** n}" for n in range(170)))


def npcs(count, pool):
    return "/for " + ",".join(f"W{n}/{pool(n)}" for n in range(count))


# Each gives a roll of a size from 1 to 50, under the shipped rulesets or its own.
ROLLS = {
    "exploding dice": (None, lambda n: f"/repeat={n}/adv 4d1000000!>=2"),
    "many handfuls": (None, lambda n: f"/repeat={n} " + "+".join(["5d1000000"] * 20)),
    "nested brackets": (None, lambda n: f"/repeat={n} " + "40d1000000" + "*1" * 9),
    "8 KB of modifiers": (None, lambda n: f"/extended={n} 100d1000000+wits # {'x' * 200}"),
    "a group": (None, lambda n: npcs(n, lambda _: "100d1000000")),
    "a shipped custom pool": (None, lambda n: f"/v5/hunger=5/adv/repeat={n} 20"),
    "long formulas": (costly(rules=30), lambda n: f"/adv/repeat={n} 25"),
    "long formulas, a group": (costly(groups=1), lambda n: npcs(n, lambda place: place + 1)),
    "many tags": (costly(1, 30, "T" * 22), lambda n: f"/repeat={n} 25"),
}


def measured(rules, text):
    """The CPU time of one command and the bytes of its record; or None if it is refused."""
    room = Room(limits=Limits(repeats=50, characters=550), ruleset=rules.name if rules else "v20")
    room.rules = rules_of(rules) if rules else shipped_rules("v20")
    room.hooks = frozenset({"AFTER", "FORMAT"})
    room.sheet = SHEET
    workings._first_and_later.cache_clear()
    start = time.process_time()
    reply = room.reply(text, "Wiz")
    spent = time.process_time() - start
    assert reply.roll or "fewer at a time" in plain(reply.message.text), reply.message.text
    return (spent, len(room.records.entry(reply.roll).record.encode())) if reply.roll else None


def main():
    usual, usual_bytes = min(measured(None, "6") for _ in range(20))
    print(f"{'6 dice':28}{usual * 1000:6.1f} ms{usual_bytes:16,} bytes")
    for name, (rules, roll) in ROLLS.items():
        sizes = range(20 if "group" in name else 50, 0, -1)
        spent, stored = next(filter(None, (measured(rules, roll(size)) for size in sizes)))
        print(f"{name:28}{spent * 1000:6.1f} ms ({spent / usual:3.0f}x){stored:9,} bytes")


if __name__ == "__main__":
    main()
