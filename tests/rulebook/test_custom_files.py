"""A custom ruleset's file as staff meet it: the guide's examples, mistakes, and what a botch is."""

import itertools
import re
from fractions import Fraction

import pytest

import mushbridge
from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.rulebook.checks import check
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.review import review
from tests.dice.costly import costly
from tests.support import ROOT, Room, blocks, edited_ruleset, page, ruleset, scripted

COUNTS, RULE, SOAK, EXPLODE, BOTCH = blocks("own-system", "toml")
HOUSE = """
system = "custom"
limits.max = 20

[parameters]
takes = "pool"
at = "difficulty"
score = "max(hits - ones, 0)"

[[parameters.dice]]
number = "pool"
sides = 10
count.hits = "face >= difficulty and face > 1"
count.ones = "first and face = 1"

[[parameters.rules]]
when = "hits = 0 and ones > 0"
category = "BOTCH"

[[categories]]
word = "SUCCESS"
at_least = 1

[[categories]]
word = "FAILURE"
colour = "yellow"

[[categories]]
word = "BOTCH"
"""


def changed(text, line):
    """The text with this line in place of the one that sets the same key."""
    return re.sub(rf"(?m)^{line.split()[0]} = .*\n", line, text)


def test_the_worked_example(cli, tmp_path):
    (copy,), (check_it, odds), _ = (b.splitlines() for b in blocks("own-system", "sh"))
    cli(*copy.split()[1:])
    path = tmp_path / "rulesets/embers.toml"
    text, replaced = re.subn(r"(?m)^sides = .*\n(?:(?:#|count\.).*\n)+", COUNTS, path.read_text())
    assert replaced == 1
    text += RULE
    path.write_text(text)
    assert "holds  rules: Every rule can fire" in cli(*check_it.split()[1:])
    # 1/32, and 1 - 2 * (5/6) ** 5.
    assert re.search(r"FAILURE +3.1%.*SPECTACULAR +19.6%", cli(*odds.split()[1:]), re.DOTALL)
    assert re.search("3.1%.*19.6%", page("own-system"))
    (typed, shown), (mistake,) = (b.splitlines() for b in blocks("own-system", ""))
    room = Room()
    room.rules = LiveRules(Library(path.parent))
    room.records.resume_above(1047, room.now)
    room.force(6, 2, 4, 1, 6)
    assert f"<Dice> {room.say(typed.removeprefix('> +roll'))}" == shown
    path.write_text(text.replace("sixes >= 2", "sixs >= 2"))
    assert mistake in cli(*check_it.split()[1:], fails=True)


def house(tmp_path, text):
    (tmp_path / "house.toml").write_text(text)
    assert not review(Library(tmp_path).load("house")).faults
    return mushbridge.load_ruleset(tmp_path / "house.toml")


def test_the_guides_house_rules_for_v20(tmp_path):
    v20 = (ROOT / "conf/rulesets/v20.toml").read_text()
    soak = mushbridge.odds("/soak 3@6", house(tmp_path, changed(v20, SOAK)))
    assert (soak.categories["BOTCH"], soak.outcomes[1]) == (0, Fraction(3, 8))
    exploding = v20.replace("sides = 10\n", f"sides = 10\n{EXPLODE}")
    # Two successes are a 10 and then 6 to 9; or two 10s and then 2 to 5; or three and then a 1.
    two = Fraction(4, 100) + Fraction(4, 1000) + Fraction(1, 10000)
    assert mushbridge.odds("1@6", house(tmp_path, exploding)).outcomes[2] == two
    botches = sum(
        faces.count(1) > sum(face >= 7 for face in faces)
        for faces in itertools.product(range(1, 11), repeat=4)
    )
    harsher = mushbridge.odds("4@7", house(tmp_path, changed(v20, BOTCH)))
    assert harsher.categories["BOTCH"] == Fraction(botches, 10**4)
    house(tmp_path, changed(changed(exploding, SOAK), BOTCH))


@pytest.mark.parametrize(
    ("name", "old", "new", "shift"),
    [
        ("fs3", "ones * 2 > dice", "ones > 0", "Largest shifts in EMBARRASSING FAILURE:\n"),
        (
            "v5",
            'hunger_ones = "face = 1"',
            'hunger_ones = "face < 6"',
            "1@1 /hunger=1   10.0% ->  50.0%",
        ),
        ("percentile", 'score = "total"', 'score = "total + 30 * (skill > 50)"', "51.0% ->  21.0%"),
    ],
    ids=range(3),
)
def test_diff_sees_tags_switches_and_every_skill(cli, tmp_path, name, old, new, shift):
    path = edited_ruleset(tmp_path, name, old, new, "edited")
    assert shift in cli("tables", "diff", name, path)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"face >= 5"', '"face => 5"', "parameters.dice (entry 1).count.hits: I cannot read"),
        ('"face >= 5"', '"hits >= 5"', "count.hits: there is no 'hits' here"),
        ('"face >= 5"', '"face >= 5 # or 4"', "I cannot read"),
        ('"face >= 5"', "\"__import__('os').getpid()\"", "is not allowed"),
        ('"face >= 5"', '"face = 5 or 6"', "must be a whole condition"),
        ('number = "pool"', 'number = "pool * (50 - pool)"', "a pool of 3 would roll 141 dice"),
        ('"edge and face = 6"', '"pool = 7"', "for a pool of 7 every face rolls again"),
        ('"face >= 5"', '"face ** 99"', "'face ** 99' is not allowed"),
        ('"face >= 5"', '"face / pool"', "followed by a plain number"),
        ('"face >= 5"', '"face * 0.5"', "'0.5' is not allowed"),
        ('"face >= 5"', f'"{"(" * 99}1"', "I cannot read"),
        ('"face >= 5"', f'"{"1+" * 150}1"', "200 characters"),
        ('"face >= 5"', '"face * 999 * 999"', "count.hits: this could pass 1,000,000"),
        ('score = "hits"', 'score = "hits * hits * hits"', "parameters.score: this could pass"),
        ('"edge and face = 6"', '"edge"', "again: for a pool of 1 /edge every face rolls again"),
        ('number = "pool"', 'number = "pool * 3"', "would roll 102 dice"),
        ("sides = 6", "sides = 6\ncount.aa = 'face = 2'\ncount.bb = 'face'", "too many ways"),
        ("sides = 6", "sids = 6", "(entry 1): unknown key 'sids'. Did you mean sides?"),
        ("sides = 6", "", "give either sides"),
        ("sides = 6", "sides = 1000", "(entry 1).sides: expected a whole number at most 100"),
        ("count.ones", "count.pool", "'pool' already means something else"),
        ("switches.edge", "switches.private", "'private' already means something else"),
        ('says = "Edge"', "default = 2", "needs a max"),
        ('score = "min(score, limit)"', 'category = "SUCESS"', "(entry 1).category: no category"),
        ('score = "min(score, limit)"', 'tag = "Failure"', "is a category's word already"),
        ('tag = "GLITCH"', "", "a rule must give a score, a category or a tag"),
        ('botch = "CRITICAL GLITCH"', 'botch = "CRITICAL"', "botch: no category or tag has"),
        ("at_least = 0", "", "FAILURE could never be reached after SUCCESS"),
        ("[parameters]\nversion = 2", "[parameters]\nversion = 3", "Upgrade mushbridge"),
        ('takes = "pool"', 'takes = "cards"', "parameters.takes"),
        ("sides = 6", 'sides = "die"', 'needs takes = "die"'),
        ("extended_adds", "drop_lowest = 1\nextended_adds", "a pool that drops no dice"),
        ("extended_adds", "fixed_difficulty = 5\nextended_adds", 'needs at = "difficulty"'),
        ("extended_adds", 'cannot_win = ["FAIL"]\nextended_adds', "cannot_win: no category has"),
        ("extended_adds", 'ladder."a\\nb" = 1\nextended_adds', "ladder: a word must be"),
        ('["GLITCH", ', '["GLICH", ', "The tags are GLITCH and CRITICAL GLITCH"),
        ('says = "Edge"', 'not_with = ["limt"]', "there is no other switch 'limt'"),
        ('says = "Edge"', 'called = "limit"', "'limit' already means something else"),
        ('says = "Edge"', 'stat = "Edge"', "needs a max"),
        ("limit > 0 and not edge", "lost", "(entry 1).when: there is no 'lost' here"),
        ('takes = "pool"', 'takes = "pool"\nagainst = 3', "parameters.against"),
    ],
    ids=lambda value: value[:25],
)
def test_a_mistake_is_refused_with_its_file_key_and_cause(tmp_path, old, new, fault):
    path = edited_ruleset(tmp_path, "shadowrun", old, new)
    with pytest.raises(Refusal) as refusal:
        mushbridge.load_ruleset(path)
    assert str(refusal.value).startswith(f"{path}: ")
    assert fault in str(refusal.value)


def test_dice_in_a_storyteller_copy_point_to_the_custom_system(tmp_path):
    (path := tmp_path / "old.toml").write_text('system = "storyteller"\n[parameters]\nsides = 6')
    with pytest.raises(Refusal, match=r"'sides'.*docs/own-system\.md"):
        mushbridge.load_ruleset(path)


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("hits = 0 and ones > 0", "hits > 25 and ones > 0", "(entry 1) never fires"),
        ("hits = 0 and ones > 0", "hits > 18 and ones > 0", None),
        (
            "[[categories]]",
            '[[parameters.rules]]\nwhen = "hits = 0 and ones = 2"\ncategory = "SUCCESS"\n'
            "[[categories]]",
            "(entry 2) never gives its category",
        ),
        ('"yellow"', '"yellow"\nat_least = 0', None),
        ("at_least = 1", 'at_least = 2\n[[categories]]\nword = "X"\nat_least = 1', None),
        ('[[categories]]\nword = "FAILURE"\ncolour = "yellow"', "", "1@3 can score 0 and have no"),
        ("first and face = 1", "face = 11", "dice (entry 1).count.ones is 0 for every face"),
        ("sides = 10", 'sides = 10\nagain = "face = 12"', "dice (entry 1).again is 0"),
        ("at_least = 1", "at_least = 70", "SUCCESS is given to none of the rolls"),
    ],
    ids=range(9),
)
def test_rules_that_never_fire_and_rolls_with_no_category_are_reported(
    cli, tmp_path, old, new, fault
):
    (tmp_path / "house.toml").write_text(HOUSE.replace(old, new, 1))
    report = cli("rulesets", "check", "house.toml", fails=bool(fault))
    assert (fault or "holds  rules") in report


@pytest.mark.parametrize(
    "name", [n for n in Library().files() if ruleset(n).definition.system == "custom"]
)
def test_a_copy_of_a_shipped_file_passes_every_check_and_rolls_the_same(cli, tmp_path, name):
    cli("rulesets", "copy", name, "mine")
    assert "Every rule can fire, and every roll has a" in cli("rulesets", "check", "mine")
    assert Library(tmp_path / "rulesets").definition("mine") == ruleset(name).definition


def test_a_botch_is_what_the_ruleset_says(tmp_path):
    path = edited_ruleset(tmp_path, "storyteller", "at_least = 0", "at_least = -1", "kind")
    rules, attempt = Library(path.parent).load("kind"), Attempt(6, 9)
    assert round(float(rules.verdicts(attempt).botch_chance(rules.odds(attempt))), 3) == 0.05
    (by_pool,) = (finding for finding in check(rules) if finding.name == "botch-by-pool")
    # Four dice at difficulty 10 fall below -1 in 384 + 36 + 1 ways: with two, three or four 1s.
    assert "but 4@10 only 4.21%" in by_pool.worst
    room = Room(ruleset="kind")
    room.rules = LiveRules(Library(path.parent, usual="kind"))
    room.force(1, 5, 1, 1)
    assert "-3 successes in 2 rolls: stopped by a botch" in room.say("/extended=3 2@9")
    room.force(7, 2, 5, 1)
    assert "1 success in 2 rolls: stopped by a botch" in room.say("/exalted/extended=3 2")


def test_a_rule_can_give_a_category_that_the_score_would_not(tmp_path):
    (tmp_path / "house.toml").write_text(HOUSE)
    rules, attempt = Library(tmp_path).load("house"), Attempt(2, 6)
    words = [
        rules.verdicts(attempt).category(rules.roll(attempt, scripted(1, f))).word for f in (2, 7)
    ]
    assert words == ["BOTCH", "FAILURE"]


def test_odds_and_the_review_pay_for_long_formulas(monkeypatch):
    rules = costly(test=">100")
    with pytest.raises(Refusal, match="too long to work out"):
        rules.odds(Attempt(1), Budget(ONE_QUERY / 4))
    monkeypatch.setattr("mushbridge.rulebook.review._EFFORT", 2 * ONE_QUERY)
    assert "is 0 for every face, in every roll up to a pool of 1." in review(rules).faults[0]
