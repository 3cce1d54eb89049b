import itertools
import secrets
from random import Random

import pytest

from mushbridge.ledger import proof
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.fairness import assess
from tests.support import Room


def report(room):
    return assess(room.records.rolls(SEES_ALL), room.records.snapshots())


@pytest.mark.parametrize("seed", range(5))
def test_the_real_dice_pass(monkeypatch, seed):
    # Only the secret seed and the nonces are fixed; the dice are the daemon's own.
    source, dice_for = Random(seed), proof.dice_for
    monkeypatch.setattr(secrets, "token_bytes", source.randbytes)
    monkeypatch.setattr(proof, "dice_for", lambda key, number, nonce: dice_for(key, number, "n"))
    room = Room()
    for typed in ("6@6", "3@9", "/cofd 4", "/zodiac 5 vs 10", "3d6", "/roll-under 11") * 20:
        room.say(f"/repeat=20 {typed}")
    assert report(room).throws == 2400
    assert "Nothing here suggests unfair dice" in report(room).verdict()


@pytest.mark.parametrize(
    ("loaded", "words"),
    [
        (
            lambda r: (
                min(r.randint(1, 1000), r.randint(1, 1000))
                if r.random() < 0.3
                else r.randint(1, 1000)
            ),
            "far too good",
        ),
        (lambda r: r.randint(1, 985), "BOTCH is far too rare"),
        (lambda r: (r.randint(1, 1000) + r.randint(1, 1000)) // 2, "bunch together"),
    ],
)
def test_a_loaded_source_is_flagged(loaded, words):
    room, source = Room(), Random(1)
    room.force(*(loaded(source) for _ in range(2000)))
    for _ in range(100):
        room.say("/repeat=20 6@6")
    assert "These dice look wrong" in report(room).verdict()
    assert words in report(room).verdict()


def test_expectations_are_the_exact_odds_and_few_rolls_tell_nothing():
    room = Room()
    room.force(*itertools.repeat(1000, 20))
    room.say("/repeat=20 6@6")
    botches = report(room).categories["BOTCH"]
    assert (botches.seen, botches.expected) == (20, pytest.approx(20 * 0.015))
    assert report(room).verdict().startswith("Too few rolls to tell")
