"""Exports, checked by our verifier and by one written from docs/fairness.md alone."""

import hashlib
import hmac
import itertools
import json
import re

import pytest

from mushbridge.ledger import proof
from mushbridge.ledger.chain import SEED_SECONDS
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from tests.support import Room


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def second_opinion(lines):
    """The numbers of the rolls whose dice are right. Uses nothing from mushbridge."""
    seeds, link, checked = {}, "0" * 64, []
    for entry in map(json.loads, lines):
        kind, record = entry["kind"], entry.get("record")
        if kind == "seed":
            seed = bytes.fromhex(entry["seed"])
            seeds[hashlib.sha256(seed).hexdigest()] = seed
        if kind in ("commit", "roll", "private", "gap"):
            text = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            seal = sha(f"{entry['salt']}:{text}") if record else entry["seal"]
            link = sha(f"{link}:{kind}:{entry['id'] or 0}:{seal}")
            assert link == entry["link"]
        if kind == "roll" and record["commitment"] in seeds:
            key, start = seeds[record["commitment"]], f"{record['id']}:{record['nonce']}:"
            blocks = (hmac.digest(key, f"{start}{n}".encode(), "sha256") for n in itertools.count())
            words = (int.from_bytes(b[i : i + 4], "big") for b in blocks for i in range(0, 32, 4))
            for result in (throw["result"] for throw in record["throws"]):
                drawn = [(1000, result["d1000"])] if "d1000" in result else []
                for sides, face in drawn + [(10, face) for face in result.get("faces", [])]:
                    assert face == next(w for w in words if w < 2**32 - 2**32 % sides) % sides + 1
            checked.append(record["id"])
    return checked


@pytest.fixture
def room():
    room = Room()
    for typed in (
        '6 # é日本 "\\ \x7f',
        "/private 6 # a secret",
        "/cofd/8/repeat=3 30",
        "/tinymux 15",
        "6 vs Guard/2",
    ):
        room.say(typed)
    room.say("/seeds rotate", "Wiz")
    room.say("6")
    return room


def entries(room, staff=False):
    return [json.loads(line) for line in export(room.records, staff)]


def faults(changed):
    return " ".join(verify(map(json.dumps, changed)).faults)


def roll(lines, number):
    return next(entry for entry in lines if entry.get("id") == number)


def rechain(lines):
    """What someone who knows the scheme would do to cover a change."""
    link = proof.FIRST_LINK
    for entry in lines:
        if "id" in entry:
            text = json.dumps(
                entry.get("record"), sort_keys=True, separators=(",", ":"), ensure_ascii=False
            )
            seal = entry.get("seal") or proof.seal(entry["salt"], text)
            link = proof.link(link, entry["kind"], entry["id"], seal)
        if "link" in entry:
            entry["link"] = link
    return lines


def test_both_verifiers_agree_with_the_daemon(room):
    assert second_opinion(export(room.records, False)) == [1, 3, 4, 5]
    public, staff = (verify(export(room.records, staff)) for staff in (False, True))
    assert (public.faults, public.recomputed, public.stubs, public.waiting) == ([], 4, 1, 1)
    assert (staff.faults, staff.recomputed, staff.stubs, staff.link) == ([], 5, 0, public.link)


def test_a_public_export_holds_nothing_private_and_no_seed_in_use(room):
    public = "".join(export(room.records, False))
    assert roll(entries(room), 2).keys() == {"kind", "id", "seal", "link"}
    assert "a secret" not in public
    current, retired = room.records.seeds(public=True)
    assert retired.secret.hex() in public
    for seed in (current, *room.records.seeds(public=False)):
        assert seed.secret.hex() not in public
    assert current.secret.hex() not in "".join(export(room.records, True)) + room.say(
        "/seeds", "Wiz"
    )


def test_an_altered_roll_is_named(room):
    lines = entries(room)
    roll(lines, 3)["record"]["reason"] = "changed"
    assert re.fullmatch(r"Roll 3 was altered[^.]*\.", faults(lines))
    assert faults(rechain(lines)) == ""
    noted = room.records.entry(5).link[:16]
    assert verify(export(room.records, False), noted).has_noted
    assert not verify(map(json.dumps, lines), noted).has_noted
    # However the dice fell, they scored less, and this score and category agree.
    throw = roll(lines, 4)["record"]["throws"][0]
    throw["result"]["score"], throw["category"] = 100, "BONUS"
    assert faults(rechain(lines)) == "Roll 4 was altered: its seed gives other dice."
    throw["category"] = "BOTCH"
    assert faults(rechain(lines)) == "Roll 4 was altered: its throws give another outcome."


@pytest.mark.parametrize("number", [1, 2, 5, 6])
def test_a_removed_roll_is_named(room, number):
    lines = [entry for entry in entries(room) if entry.get("id") != number]
    assert f"Roll {number} was removed." in faults(lines)
    assert f"Roll {number} was removed." in faults(rechain(lines))


def test_other_tampering_is_caught(room):
    lines = entries(room)
    assert "end was removed" in faults(lines[:-2])
    assert "withheld" in faults(entry for entry in lines if entry["kind"] != "seed")
    assert "rules that were altered" in faults(e for e in lines if e["kind"] != "rules")
    hidden = roll(lines, 1)
    text = json.dumps(
        hidden.pop("record"), sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    hidden.update(kind="private", seal=sha(f"{hidden['salt']}:{text}"))
    assert "Roll 1 was altered" in faults(lines)
    assert "damaged" in faults([*lines[:3], ["nonsense"], *lines[3:]])


def test_words_that_would_favour_low_faces_are_skipped():
    # 4,294,967,000 is the first word of the last, incomplete thousand.
    die = proof.unbiased(iter([4_294_967_000, 2**32 - 1, 4_294_966_999, 0]))
    assert [die(1000), die(1000)] == [1000, 1]


def test_the_seed_rotates_after_a_day(room):
    assert room.records.rotate_if_due(room.now + SEED_SECONDS - 1) is None
    assert room.records.rotate_if_due(room.now + 24 * 3600) in room.say("/seeds")
    assert verify(export(room.records, False)).waiting == 0
