"""An export comes from a stranger, so nothing in one may keep `verify` busy for long."""

import json
from hashlib import sha256

import pytest

from mushbridge.config import Limits
from mushbridge.ledger import check, proof
from mushbridge.ledger.export import export
from mushbridge.ledger.verify import verify
from tests.support import Room


def exported(*rolls, **settings):
    room = Room(**settings)
    for roll in rolls:
        room.say(roll)
    room.records.rotate(room.now)
    return [json.loads(line) for line in export(room.records, staff=True)]


def relinked(entries):
    """The lines of an export whose chain has been forged to fit whatever was changed in it."""
    link, rules = proof.FIRST_LINK, ""
    for entry in entries:
        if "snapshot" in entry:
            rules = sha256(entry["snapshot"].encode()).hexdigest()
        if "record" in entry:
            entry["record"] |= {"rules": rules} if entry["id"] else {}
            sealed = check.seal_of(entry["salt"], entry["record"])
            link = proof.link(link, entry["kind"], entry["id"], sealed)
        yield json.dumps(entry | {"link": link})


def first(entries, kind):
    return next(entry for entry in entries if entry["kind"] == kind)


def test_a_deeply_nested_formula_is_recomputed_without_the_slow_checks(monkeypatch):
    entries = exported("/fs3 5")
    monkeypatch.setattr("mushbridge.rulebook.definition.check_rolls", pytest.fail)
    rules = first(entries, "rules")
    assert '"face >= 6"' in rules["snapshot"]
    nested = "0<(" * 30 + "face >= 6" + ")<9" * 30
    rules["snapshot"] = rules["snapshot"].replace("face >= 6", nested)
    verdict = verify(relinked(entries))
    assert (verdict.faults, verdict.recomputed) == ([], 1)


def test_a_roll_has_no_more_throws_than_any_config_allows():
    entries = exported("/repeat=50 1d1", limits=Limits(repeats=50))
    assert verify(relinked(entries)).recomputed == 1
    record = first(entries, "roll")["record"]
    record["throws"].append(record["throws"][0])
    record["outcome"]["most"] = 51
    assert verify(relinked(entries)).faults == [
        "Roll 1 was altered: its throws give another outcome."
    ]


def test_huge_multipliers_are_a_fault_whatever_their_sign():
    entries = exported("2d6*3")
    (bracket,) = first(entries, "roll")["record"]["throws"][0]["attempt"]["handfuls"]
    bracket["scale"] = ["*", -(10**4000)]
    assert verify(relinked(entries)).faults == ["Roll 1 is damaged."]
