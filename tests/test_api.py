from fractions import Fraction
from random import Random

import icepool
import pytest

import mushbridge
from tests.support import edited_ruleset


def test_roll():
    source = Random(3)
    faces = tuple(source.randint(1, 6) for _ in range(3))
    rolled = mushbridge.roll("3d6+2", random=Random(3))
    assert rolled == mushbridge.Rolled(sum(faces) + 2, None, faces, None)
    assert 1 <= mushbridge.roll("6@6").d1000 <= 1000
    with pytest.raises(mushbridge.Refusal, match="difficulty"):
        mushbridge.roll("6@11")


def test_odds(tmp_path):
    assert mushbridge.odds("6@6").outcomes[3] == Fraction(127, 500)
    on_d10 = mushbridge.load_ruleset(
        edited_ruleset(tmp_path, "silhouette", "sides = 6", "sides = 10")
    )
    assert mushbridge.odds("3 vs 10", on_d10).categories["SUCCESS"] == Fraction(271, 1000)


@pytest.mark.parametrize(
    ("ruleset", "lead"),
    [
        ("zodiac", icepool.d20.pool(12)[6] - icepool.d20.pool(12)[4]),
        # A natural 1 loses to any other roll.
        ("d20", (icepool.d20 + 6).map({7: -99}) - (icepool.d20 + 4).map({5: -99})),
        ("roll-under", (6 - 3 @ icepool.d6) - (4 - 3 @ icepool.d6)),
    ],
)
def test_opposed_odds(ruleset, lead):
    expected = tuple(lead.probability(comparison, 0) for comparison in (">", "==", "<"))
    assert mushbridge.odds("6 vs Guard/4", ruleset).opposed == expected
