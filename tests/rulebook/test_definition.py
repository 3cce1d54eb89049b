from fractions import Fraction

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Result
from mushbridge.rulebook.library import Library, read_definition
from mushbridge.rulebook.ruleset import Ruleset
from tests.support import edited_ruleset, ruleset


@pytest.mark.parametrize("written", ["0.4", '"40%"', '"2/5"', '"1/2.5"', '".4"'])
def test_a_chance_is_exact_however_it_is_written(tmp_path, written):
    path = edited_ruleset(tmp_path, "newdice", "0.47625, 0.4,", f"0.47625, {written},")
    assert read_definition(path).parameters.good[5] == Fraction(2, 5)


def test_a_bom_and_crlf_change_nothing(tmp_path):
    path = edited_ruleset(tmp_path, "newdice", "\n", "\r\n")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    assert read_definition(path) == ruleset("newdice").definition


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("newdice", "bonus_dice", "bonus_die", "parameters: unknown key 'bonus_die'. Did you mean"),
        ("newdice", "bad_dice = 3", "bad_dice = -1", "parameters.bad_dice: .*at least 0"),
        (
            "newdice",
            "bad_dice = 3",
            "bad_dice = 2.5",
            "parameters.bad_dice: expected a whole number",
        ),
        ("newdice", "0.705", "1.705", r"parameters.good \(entry 2\): a chance runs from 0 to 1"),
        ("newdice", "0.705", "1e999999999", "parameters.good"),
        ("newdice", "0.705", '"__import__(1)"', "parameters.good"),
        ("newdice", "0.705", '"1/0"', "parameters.good"),
        ("newdice", "0.705, ", "", "good needs ten chances"),
        ("newdice", "max = 40", "max = 101", "limits.max: must be 1 to 100"),
        ("newdice", "default_difficulty = 6", "default_difficulty = 11", "must be 1 to 10"),
        ("newdice", '"cyan"', '"mauve"', r"categories \(entry 1\): colour must be one of"),
        ("newdice", "at_least = 4", "at_least = 1", "have the same at_least"),
        ("newdice", "at_least = 0", "", "exactly one"),
        ("newdice", '"high"', '"low"', "wins"),
        ("newdice", 'system = "newdice"', 'system = "newdise"', "Did you mean newdice"),
        ("newdice", 'system = "newdice"', "system = “newdice”", "line 2.*straight quotes"),
        ("newdice", "system = ", "system =\u00a0", "line 2.*no-break space"),
        ("newdice", "version = 1", "version = 2", "version 2"),
        ("zodiac", "a = 1", "a = 6", "a = 6 needs at least 13 dice"),
        ("zodiac", "sides = 20", "sides = 1", "parameters.sides"),
        ("roll-under", 'wins = "low"', 'wins = "sideways"', "wins"),
    ],
    ids=range(21),
)
def test_a_fault_is_refused_with_the_file_the_key_and_the_cause(tmp_path, name, old, new, cause):
    with pytest.raises(Refusal, match=f"{name}.toml: .*{cause}"):
        read_definition(edited_ruleset(tmp_path, name, old, new))


@pytest.mark.parametrize("name", Library().files())
def test_a_snapshot_gives_back_the_same_ruleset(name):
    assert Ruleset.from_snapshot(ruleset(name).snapshot) == ruleset(name)


def test_a_house_rule_can_add_a_category(tmp_path):
    critical = (
        '[[categories]]\nword = "CRITICAL"\nat_least = 10\n\n[[categories]]\nword = "SUCCESS"'
    )
    rules = Library().find(
        str(edited_ruleset(tmp_path, "d20", '[[categories]]\nword = "SUCCESS"', critical))
    )
    words = [
        rules.verdicts(Attempt(15, 16)).category(Result(score)).word for score in (16, 17, 25, 26)
    ]
    assert words == ["FAILURE", "SUCCESS", "SUCCESS", "CRITICAL"]
