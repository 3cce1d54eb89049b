import re

from tests.support import ROOT


def test_a_copy_is_the_games_own_and_is_never_overwritten(cli, tmp_path):
    assert "tables build house" in cli("rulesets", "copy", "newdice", "House")
    copy = tmp_path / "rulesets/house.toml"
    assert copy.read_text() == (ROOT / "conf/rulesets/newdice.toml").read_text()
    copy.write_text(edited := copy.read_text().replace("bad_dice = 3", "bad_dice = 2"))
    assert "already exists" in cli("rulesets", "copy", "v20", "house", fails=True)
    assert "newdice ruleset already" in cli("rulesets", "copy", "v20", "newdice", fails=True)
    assert "name is a letter" in cli("rulesets", "copy", "v20", "../v20", fails=True)
    assert "Did you mean zodiac?" in cli("rulesets", "copy", "zodaic", fails=True)
    assert copy.read_text() == edited
    names = [line for line in cli("rulesets", "list").splitlines() if not line.startswith(" ")]
    assert {"newdice (the default)", "v20"} < set(names)
    assert re.fullmatch(r"house \(.*rulesets/house.toml\)", names[-1])
