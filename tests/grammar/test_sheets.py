"""What a sheet's headings do to a roll."""

import pytest

from mushbridge.grammar.layout import Layout
from mushbridge.protocol.messages import SheetText
from tests.support import Room

SHEET = (
    "STRENGTH:3|STAMINA:2|WITS:2|<THEN>|<SPECIALTIES>|STREETWISE:1|WEAPONRY:2|WEAPONRY.FIRE_AXE:1|"
    "WEAPONRY.FISTS:2|MEDICINE:1|MEDICINE.EMT:1|BRAWL:0|DRIVE.VANS:1|SAILING.YAWLS:1|"
    "<UNTRAINED -3>|Occult|Medicine|<UNTRAINED -1>|Brawl|Drive|<UNSET 0>|Luck|<UNSET 1>|Size|"
    "<THEN>|WEAPONRY_DEFENSE:5|Wits:9|Size:0|<EXACT>|FAST_REFLEXES:1|"
    "<BONUSES>|Stamina:1|Stamina:2|Luck:1|Speed:4|<ALIASES>|hth:Brawl|Wits:Strength|wp:Willpower"
)


def room_with(stats=SHEET, modifiers=""):
    room = Room(ruleset="cofd")
    room.sheet = SheetText(stats, modifiers)
    return room


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("stren + weaponry.fire axe", "Strength 3 + Weaponry 2 + Fire Axe 1 = 6 dice"),
        ("str + weap/fire", "Strength 3 + Weaponry 2 + Fire Axe 1 = 6 dice"),
        ("weaponry.fire.fists.fire axe", "Weaponry 2 + Fire Axe 1 + Fists 2 = 5 dice"),
        ("weaponry.fire axe-wits", "Weaponry 2 + Fire Axe 1 - Wits 2 = 1 die"),
        ("9 - weaponry.fists", "9 - Weaponry 2 - Fists 2 = 5 dice"),
        ("med", "Medicine 1 = 1 die"),
        ("stree", "Streetwise 1 = 1 die"),
        ("weaponry def", "Weaponry Defense 5 = 5 dice"),
        ("wits + occult", "Wits 2 + Occult (untrained) -3 = -1 dice (a chance die)"),
        ("str + hth", "Strength 3 + Brawl (untrained) -1 = 2 dice"),
        ("wits + drive.vans", "Wits 2 + Drive (untrained) -1 + Vans 1 = 2 dice"),
        ("luck + size", "Luck 1 + Size 0 = 1 die"),
        ("stamina", "Stamina 5 = 5 dice"),
        ("fast reflexes", "Fast Reflexes 1 = 1 die"),
    ],
)
def test_what_is_rolled(typed, understood):
    assert room_with().say(typed).startswith(f"Ann rolls {understood}: ")


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("st", "could be Strength or Stamina"),
        ("weaponry.f", "could be Fire Axe or Fists"),
        ("weaponry.sword", "Weaponry has no specialty 'sword'. The sheet has Fire Axe and Fists."),
        ("weaponry.d + 1", "Weaponry has no specialty 'd'"),
        ("weaponry.fire.sword", "Weaponry has no specialty 'fire.sword'"),
        ("wits/fast", "Wits has no specialty 'fast'. The sheet has none for it."),
        ("fire axe", "Name a specialty after its stat: Weaponry/Fire Axe."),
        ("ocult", "no stat called 'ocult'. Did you mean Occult?"),
        ("sailing.yawls", "no stat called"),
        ("speed", "no stat called"),
        ("fast", "no stat called"),
        ("ht", "no stat called"),
        ("wp", "Willpower is not set"),
    ],
)
def test_what_is_refused(typed, why):
    assert why in room_with().refused(typed)


@pytest.mark.parametrize(
    ("stats", "why"),
    [
        ("Wits:2|<BONUS>|Wits:1", "'<BONUS>', which is no heading"),
        ("Wits:2|<Bonus>|Wits:1", "is no heading"),
        ("<UNSET 0>|Wits|Wits:2", "put <THEN> before stats"),
        ("#-1 FUNCTION (NOSUCH) NOT FOUND|<UNSET 0>|Wits", "which is an error"),
        ("Wits:2|<BONUSES>|Wits+1", "is not NAME:VALUE"),
        ("Wits:2|<UNSET>|Luck", "needs a whole number"),
        ("Wits:2|<BONUSES>|Wits:lots", "a bonus to Wits as 'lots'"),
    ],
)
def test_a_fault_in_the_hook_stops_rolls_from_the_sheet_and_no_others(stats, why):
    room = room_with(stats, "<NEVER>|Wounds:lots")
    assert why in room.refused("wits")
    assert room.say("4").startswith("Ann rolls 4 dice")


def test_a_sheet_with_no_headings_reads_dots_as_it_always_did():
    room = room_with("WEAPONRY:2|WEAPONRY.FIRE_AXE:1|<none>|<b>:3")
    assert "rolls Weaponry Fire Axe 1 = 1 die" in room.say("weaponry.fire axe")


def test_code_names_specialties_in_full():
    room = room_with()
    caller = room.players["Wiz"]
    assert room.reply("weaponry.fire axe", caller=caller).answer[5] == "3"
    assert room.reply("weaponry.fire", caller=caller).answer[0] == "refused"


def test_the_sheet_and_a_proof_show_specialties_and_untrained_stats():
    room = room_with(modifiers="<EXCEPT Stamina>|Wounds:-1")
    listing = " ".join(room.say("/sheet").split())
    assert "Weaponry/Fire Axe +1" in listing
    assert "Occult (untrained) -3" in listing
    assert "but not with Stamina: Wounds -1" in listing
    assert room.say("/prove weap.fire") == "Ann proves Weaponry 2 + Fire Axe 1."


MODIFIERS = "Bless:1|<EXCEPT Stamina, Animal Ken>|Wounds:-2|<ONLY weaponry>|War Paint:1|<ALWAYS>|-1"


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("str", "Strength 3 + Bless 1 - Wounds 2 - Modifier 1 = 1 die"),
        ("str + stam", "Strength 3 + Stamina 5 + Bless 1 - Modifier 1 = 8 dice"),
        ("/nomods weap.fists", "Weaponry 2 + Fists 2 = 4 dice without Bless, Wounds, War Paint or"),
        ("/nowound/no-bless str", "Strength 3 - Modifier 1 = 2 dice without Bless or Wounds"),
        ("/nowounds/noagain 5", "5 - Modifier 1 = 4 dice with no 10-again"),
        ("5d10 vs 8", "5 - Modifier 1 = 4 dice"),
        ("2d6", "2d6:"),
        ("5 vs Guard/3", "5 - Modifier 1 = 4 dice vs Guard (NPC) with 3 dice"),
    ],
)
def test_which_rolls_a_modifier_changes(typed, understood):
    assert room_with(modifiers=MODIFIERS).say(typed).startswith(f"Ann rolls {understood}")


@pytest.mark.parametrize(
    ("modifiers", "said"),
    [
        ("-2|Armour:-1", "Stamina 5 - Modifier 2 - Armour 1 = "),
        ("<ONLY Wits>Armour:-1", "Stamina 5 = "),
        ("<EXCEPT Stamina Soak>|Wounds:-2", "Stamina 5 = "),
        ("Wounds -2|Armour:-1", "'Wounds -2', not a whole number"),
        ("<Exept Stamina>|Wounds:-2", "is no heading"),
        ("<ONLY>|Wounds:-2", "names no stat"),
        ("#-1 FUNCTION (NOSUCH) NOT FOUND|Armour:-1", "which is an error"),
    ],
)
def test_a_slip_in_the_modifier_hook_is_understood_or_refused(modifiers, said):
    assert said in room_with(modifiers=modifiers).say("stamina")


def test_leaving_a_modifier_off():
    room = room_with(modifiers=f"{MODIFIERS}|Wonder:1")
    assert "Did you mean /nowounds?" in room.refused("/nowuonds str")
    assert "could be /nowounds or /nowonder" in room.refused("/nowo str")
    room.say("/save/nowounds grit=str")
    assert "without Wounds" in room.say("grit")
    assert [term.stat for term in room.last().outcome.terms[0] if term.left_off] == ["Wounds"]


def test_a_name_given_a_thousand_times_is_kept_only_enough_to_show_any_doubt():
    stats = "Wits:1|" * 500 + "".join(f"Wits:{n}|" for n in range(500)) + "<BONUSES>|Wits:1"
    assert [stat.number for stat in Layout(stats).stats["wits"]] == [2, 1, 3]
    assert "Wits twice, with different values" in room_with(stats).refused("wits")
    assert "Wits 1 = 1 die" in room_with("Wits:1|" * 1000).say("wits")


def test_there_is_a_limit_to_modifiers():
    assert "= 2 dice" in room_with(modifiers="Up:1|Down:-1|" * 100).say("wits")
    assert "limit of 200 modifiers" in room_with(modifiers="Up:1|" * 201).refused("wits")


def test_a_long_run_of_spaces_is_read_at_once():
    # A pattern that went back over these would take minutes.
    spaces = " " * 100_000
    assert Layout(f"Wits:1{spaces}1|<THEN{spaces}x|Luck:1{spaces}+ 1").stats["luck"][0].number == 2
    assert Layout(f"Wits:1{spaces}1").stats["wits"][0].number is None
