import json
from fractions import Fraction


def test_json_is_exact_and_is_the_tables_own_odds(cli):
    answer = json.loads(cli("odds", "6@6", "--json"))
    assert (answer["outcomes"]["3"], answer["categories"]["BOTCH"]) == ("127/500", "3/200")
    assert sum(map(Fraction, answer["outcomes"].values())) == 1
    assert json.loads(cli("odds", "-1", "--ruleset", "cofd", "--json"))["outcomes"]["1"] == "1/10"


def test_rulesets_side_by_side(cli):
    report = cli("odds", "2", "vs", "9", "--ruleset", "storyteller", "--ruleset", "v20")
    assert "BOTCH 15.0% 15.0%" in " ".join(report.split())
    report = " ".join(cli("odds", "3d6").split())
    assert "10 12.5% ####" in report
    assert "Range 3 to 18 Mean 10.500 Variance 8.750" in report
    assert "Win 41.7% Tie 16.7% Loss 41.7%" in " ".join(cli("odds", "d6 vs Guard/d6").split())


def test_refusals(cli):
    assert "Did you mean zodiac?" in cli("odds", "6", "--ruleset", "zodiak", fails=True)
    assert "nowhere.toml: No such file" in cli("odds", "6", "--ruleset", "nowhere.toml", fails=True)
    assert "no such config" in cli("odds", "6", "--config", "nowhere.toml", fails=True)
    assert "--jsno" in cli("odds", "6", "--jsno", fails=True)


def test_the_console_takes_commands_with_or_without_roll(cli):
    lines = cli("console", "--stat", "Wits=4", stdin="+roll wits@7\n/odds 6\n+prove wi\nQUIT\n6\n")
    assert lines.startswith("<Dice> Ann rolls Wits 4 = 4 dice at difficulty 7: ")
    assert lines.endswith("<Dice> Ann proves Wits 4.\n")
