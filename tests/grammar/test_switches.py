"""Nothing added after release 1 may change what a switch, or the start of one, meant then."""

from dataclasses import replace

import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.commands.dispatch import COMMANDS
from mushbridge.config import Config
from mushbridge.doctor.files import check_files
from mushbridge.grammar.typed import ALIASES, ROLL_SWITCHES, read_switches
from tests.support import edited_ruleset, ruleset, shipped_rules

# As commit 3cffb1a had them.
COMMANDS_THEN = "help odds answer decline save saved forget sheet prove verify log luck seeds for"
ROLL_THEN = "private staff blind repeat extended target wp spec 9 8 noagain rote"
RULESETS_THEN = (
    "newdice tinymux storyteller dice-over-diff v20 cofd zodiac zodiac-sharp second-highest "
    "silhouette d20 roll-under"
)
OWN = ["willpower", "again", "initiative", "special", "fate"]


def meaning(typed, known, rulesets):
    read = read_switches(f"/{typed}", known, rulesets)
    return read.ruleset or next(iter(read.switches))


def with_own(*names):
    return shipped_rules().current | {n: replace(ruleset("d20"), shipped=False) for n in names}


@pytest.mark.parametrize("own", [[], OWN])
@pytest.mark.parametrize("in_a_saved_roll", [False, True])
def test_every_abbreviation_that_release_1_took_keeps_its_meaning(own, in_a_saved_roll):
    switches = ROLL_THEN if in_a_saved_roll else f"{COMMANDS_THEN} status tables {ROLL_THEN}"
    then = [*switches.split(), *RULESETS_THEN.split(), *own]
    # Today's names, and some that a later release might add to get in the way.
    known = [*ROLL_SWITCHES, *([] if in_a_saved_roll else COMMANDS), "init", "an", "pri", "fate"]
    rulesets = {name: ruleset("d20") for name in ("stow", "fab", "extension")} | with_own(*own)
    tried = 0
    for name in then:
        for typed in (name[:length] for length in range(1, len(name) + 1)):
            unique = len(typed) > 1 and sum(other.startswith(typed) for other in then) == 1
            if typed == name or unique:
                assert meaning(typed, known, rulesets) == name, typed
                tried += 1
    assert tried > 100


def own(name):
    return replace(ruleset(name), shipped=False)


@pytest.mark.parametrize("name", ["v5", "fate", "v20", "owod", "savage", "d6"])
def test_a_copy_never_takes_the_name_of_its_original(name):
    assert meaning(name, ROLL_SWITCHES, with_own() | {f"{name}house": own(name)}) == name


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *((name, name) for name in ("savage", "damage", "auto")),
        *(("d6", "d6pool"), ("owod", "owod-house"), ("soak", "soakroll"), ("lim", "limbo")),
        *(("hu", "hunger"), ("ed", "edge"), ("do", "double"), ("exa", "exalted")),
    ],
)
def test_what_release_2_took_keeps_its_meaning_beside_newer_names(typed, meant):
    names = ("savage", "damage", "auto", "d6pool", "owod-house", "soakroll", "limbo")
    rulesets = {"v20": ruleset("v20")} | with_own(*names)
    assert meaning(typed, ROLL_SWITCHES, rulesets) == meant
    assert read_switches("/v20/damage", ROLL_SWITCHES, rulesets).switches == {"damage": None}


def test_a_later_name_works_where_it_is_in_nobodys_way():
    rulesets = with_own() | {"fate": ruleset("d20")}
    known = [*COMMANDS, *ROLL_SWITCHES, "reroll", "st"]
    assert [meaning(t, known, rulesets) for t in ("fa", "rer", "re", "st")] == [
        *("fate", "reroll", "repeat", "st")
    ]
    with pytest.raises(Refusal, match="could be"):
        meaning("s", known, rulesets)


@pytest.mark.parametrize("name", ["luck", "private", "wp", *ALIASES])
def test_a_ruleset_cannot_be_given_a_switchs_name(cli, tmp_path, name):
    assert f"/{name} is a switch" in cli("rulesets", "copy", "zodiac", name, fails=True)
    assert not (tmp_path / "rulesets").exists()


def test_doctor_names_a_ruleset_file_that_a_switch_hides(tmp_path):
    edited_ruleset(tmp_path, "zodiac", "dice = 12", "dice = 8", called="luck")
    (tmp_path / "mushbridge.toml").write_text("[games.main]\n")
    mends = [check.mend for check in check_files(Config.load(tmp_path / "mushbridge.toml"))]
    assert "Rename luck.toml." in mends
