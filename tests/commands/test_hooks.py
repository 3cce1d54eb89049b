"""What the game's hooks are asked, and what their answers do."""

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.protocol.messages import SheetText
from tests.support import Room, flat

DERIVED = {
    "Defense": "DEFENSE:5",
    "init": "Initiative:4+1",
    "brawl defense": "Brawl_Defense:6",
    "fast-talking": "Fast-Talking:2",
    "Rage": "#-1 Only werewolves have it",
    "oops": "3",
    "motto": "Motto:none",
}


def room_with(*hooks, hook=lambda call: "", **settings):
    room = Room(**settings)
    room.hooks, room.hook = frozenset(hooks), hook
    room.sheet = SheetText("Wits:2|Defense:derived|Rage:|<SPECIALTIES>|Brawl:1", "Wounds:-1")
    return room


def stat_room():
    return room_with("STAT", hook=lambda call: DERIVED.get(call.arguments[0], ""))


@pytest.mark.parametrize(
    ("typed", "understood", "asked"),
    [
        ("wits+brawl-1", "Wits 2 + Brawl 1 - 1", []),
        ("wits-brawl+4 dice at 7", "Wits 2 - Brawl 1 + 4", []),
        ("def + init vs 7", "Defense 5 + Initiative 5", ["Defense", "init"]),
        ("brawl defense", "Brawl Defense 6", ["brawl defense"]),
        ("init-wits", "Initiative 5 - Wits 2", ["init-wits", "init"]),
        ("roll fast-talking", "Fast-Talking 2", ["fast-talking"]),
    ],
)
def test_stat_is_asked_only_what_the_sheet_does_not_settle(typed, understood, asked):
    room = stat_room()
    assert room.say(typed).startswith(f"Ann rolls {understood} - Wounds 1 = ")
    assert [call.arguments[0] for call in room.asked] == asked


@pytest.mark.parametrize(
    ("typed", "why"),
    [
        ("witz", "no stat called 'witz'. Did you mean Wits?"),
        ("rage", "The game cannot roll 'Rage': Only werewolves have it."),
        ("oops", "no stat called 'oops'"),
        ("motto", "not a whole number"),
        ("brawl.defense2", "Brawl has no specialty"),
    ],
)
def test_what_stat_does_not_know_never_counts_as_0(typed, why):
    assert why in stat_room().refused(typed)


def test_a_dice_word_that_could_start_a_longer_name_is_refused():
    room = stat_room()
    room.sheet = SheetText("Brawl:2|Brawl Defense:derived")
    assert "could be Brawl or Brawl Defense" in room.refused("brawl d")
    assert "rolls Brawl 2 = 2 dice" in room.say("brawl dice")


def test_stat_is_asked_about_the_roller_and_only_a_few_times():
    room = room_with("STAT", hook=lambda call: f"{call.arguments[0]}:1")
    assert room.say("/prove luck") == "Ann proves Luck 1."
    room.say("/for Bob=luck+2", "Wiz")
    assert room.asked[-1].player == room.players["Bob"].id
    assert "8 stats for one roll at most" in room.refused("+".join(f"x{n}" for n in range(9)))


def test_code_gets_no_stat_by_the_start_of_its_name():
    room = stat_room()
    assert room.reply("init", caller=room.players["Wiz"]).answer[0] == "refused"


@pytest.mark.parametrize(
    ("typed", "who", "arguments"),
    [
        (
            "/v20/willpower/priv wits+brawl+wits@7",
            "Ann",
            ("v20 wp private", "Wits|Brawl", "4", "7"),
        ),
        ("/repeat=2/nowounds 5", "Ann", ("newdice repeat=2 nowounds", "", "5", "6")),
        ("punch+1", "Ann", ("v20 wp", "Brawl", "3", "6")),
        ("/for Ann=3 vs Guard/4", "Wiz", ("newdice for", "", "3", "6")),
    ],
)
def test_before_is_asked_once_with_the_roll_as_understood(typed, who, arguments):
    room = room_with("BEFORE")
    room.say("/save/v20/wp punch=brawl+2")
    assert room.reply(typed, who).roll
    assert [(call.player, call.arguments) for call in room.asked] == [("#10:1", arguments)]


@pytest.mark.parametrize("said", ["1", "@pemit %0=Paid."])
def test_a_before_that_cannot_have_meant_to_refuse_is_called_faulty(said):
    assert "must be a function" in room_with("BEFORE", hook=lambda call: said).refused("5")


def test_a_saved_roll_that_changes_after_before_is_not_drawn():
    room = room_with("BEFORE")
    room.say("/save punch=5")
    room.hook = lambda call: room.records.save("#10:1", "punch", "/v20/wp 5")
    assert "changed while the game was allowing it" in room.refused("punch")
    assert len(room.asked) == 1


def test_a_challenger_who_cannot_pay_is_told_why_in_private():
    room = room_with("BEFORE", hook=lambda call: "No Willpower" * ("wp" in call.arguments[0]))
    room.say("/v20/wp 5 vs Bob")
    assert not room.asked
    assert room.refused("/answer/wp 4", "Bob") == "No Willpower. Nothing was rolled."
    reply = room.reply("/answer 4", "Bob")
    assert "Willpower" not in plain(reply.message.text)
    assert ("Willpower" in plain(reply.aside.text), reply.aside.people) == (True, ("#10:1",))
    assert "no such challenge" in room.refused("/answer 4", "Bob")


@pytest.mark.parametrize("typed", ["6=job 5", "6=JOB/5", "6=job5@7", "/repeat=2 6 = job 5", "spot"])
def test_a_roll_to_a_destination_reaches_nobody_else(typed):
    room = room_with("TO.JOB", "AFTER")
    room.say("/save spot=6=job 5")
    reply = room.reply(f"{typed} # hush")
    assert (reply.message.people, reply.message.room) == (("#10:1",), "")
    assert (reply.more.to, reply.hook[6][:11]) == (("JOB", "5"), "(for job 5)")
    assert "hush" not in room.say("/verify 1", "Bob") + room.say("/log Ann", "Bob")
    assert "sent only to 1 player, and was meant for job 5" in flat(room.say("/verify/proof 1"))


def test_what_a_destination_refuses():
    room = room_with("TO.BOB", "TO.BOB.OK", hook=lambda call: call.arguments[1])
    assert room.say('6="Bob"').startswith("(to Bob) ")
    assert room.say("6=bob 1").startswith("(for bob 1) ")
    assert room.refused("6=bob 0") == "You cannot roll to bob 0. Nothing was rolled."
    assert "up to 40 letters" in room.refused("6=bob 1) Ann rolls 9: BONUS (")
    assert "The reason ends in '=bob 1'" in room.refused("6 # sneaking=bob 1")
    assert "no player called 'job 5'" in room.refused("6=job 5")


def test_a_challenge_keeps_its_destination():
    room = room_with("TO.JOB")
    assert room.say("6 vs Bob=job 5").startswith("(for job 5) Ann challenges Bob")
    assert room.reply("/answer 4", "Bob").more.to == ("JOB", "5")


@pytest.mark.parametrize(
    ("typed", "dice", "marked"),
    [
        ("/storyteller 3@1", (1, 2, 10), "1 2* 10*"),
        ("/cofd 2", (10, 8, 7), "10* 8* 7"),
        ("/cofd 0", (9,), "9"),
        ("/tinymux 13@7", (500, 7, 6), "d1000 500 7* 6"),
        ("2d6 vs 3", (6, 5), "6 5"),
        ("/v20 1@6 vs Guard/2", (6, 5, 9), "6*|5 9*"),
        ("/repeat=2 3", (1, 1000), "d1000 1|d1000 1000"),
    ],
)
def test_format_is_told_which_dice_succeeded(typed, dice, marked):
    room = room_with("FORMAT")
    room.force(*dice)
    assert room.reply(typed).more.facts[4] == marked


def test_format_gets_the_label_and_a_bounded_number_of_faces():
    more = room_with("FORMAT").reply("/for/repeat=20/blind Ann=100d6", "Wiz").more
    assert more.label == "(blind) (rolled by Wiz)"
    assert [len(throw.split()) for throw in more.facts[-1].split("|")] == [7] * 20


@pytest.mark.parametrize(
    ("typed", "costs"),
    [
        ("/v20 wits", None),
        ("/odds/v20/wp 5", None),
        ("/v20/willp 5", "WILLPOWER"),
        ("/cofd/9-again/priv 5", "9AGAIN PRIVATE"),
        ("/nomods wits", "NOWOUNDS"),
        ("/nowou wits", "NOWOUNDS"),
        ("/nowounds 5", None),
        ("/private/repeat=2 5", "PRIVATE"),
    ],
)
def test_only_a_roll_that_has_a_declared_cost_makes_a_trip_for_it(typed, costs):
    room = room_with("COST.WILLPOWER", "COST.9AGAIN", "COST.PRIVATE", "COST.NOWOUNDS", "COST.V20")
    room.say(typed)
    assert [call.arguments[4] for call in room.asked] == ([costs] if costs else [])


def test_staff_can_see_how_a_sheet_is_read_but_their_own_stats_come_first():
    room = room_with()
    room.sheets["Wiz"] = SheetText("Bobsleigh:2")
    assert room.say("/sheet Ann", "Wiz").startswith("Ann's sheet, as the dice read it.\nSkipped:")
    assert room.say("/sheet bob", "Wiz").endswith("your sheet:\n  Bobsleigh 2")
    assert room.say('/sheet "Bob"', "Wiz").startswith("Bob's sheet")
    assert "no stats on your sheet that begin with 'Bob'" in room.say("/sheet Bob")


def test_a_cost_under_two_spellings_is_paid_once():
    room = room_with("COST.WP", "COST.WILLPOWER")
    room.say("/v20/wp 5")
    assert [call.arguments[4] for call in room.asked] == ["WP"]


def test_a_refusal_that_may_be_staffs_doing_shows_why():
    room = Room(ruleset="v20")
    room.sheet = SheetText("Strength:2|<SPECIALTIES>", "Wounds:-2")
    assert room.refused("str").startswith("Strength 2 - Wounds 2 comes to 0, but")
    for typed in ("str/grip", "5=chan Public", "5=job 5"):
        assert "tell staff" in room.refused(typed)
