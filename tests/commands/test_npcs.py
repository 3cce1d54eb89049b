"""Sheets that a player keeps for NPCs, and the turns of a fight."""

import pytest

from mushbridge.basics.recorded import plain
from mushbridge.commands.npcs import MOST_NPCS, MOST_STATS
from tests.commands.scene import scene, told

GHOUL = "/npc ghoul=dex 3, brawl: 2, Animal Ken=1, bite 2d6."


def with_ghoul(*hooks, keeper="Bob", **settings):
    room = scene(*hooks, **settings)
    assert room.say(GHOUL, keeper) == "Ghoul: Dex 3, Brawl 2, Animal Ken 1, Bite 2d6"
    return room


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("Ghoul/dex+brawl", "Ghoul (NPC) (rolled by Bob) rolls Dex 3 + Brawl 2 = 5 dice"),
        ("4 vs ghoul/animal ken", "vs Ghoul (NPC) (rolled by Bob) with Animal Ken 1 = 1 die"),
        ("Ghoul/bite+1", "rolls Bite 2d6 + 1:"),
        ("/init me, Ghoul=dex", "Ghoul (NPC): "),
        ("/odds Ghoul/dex", "Odds for Dex 3 = 3 dice"),
        ("/save claw=Ghoul/dex", "Saved"),
    ],
)
def test_anyone_can_keep_an_npc_and_nobody_else_can_use_it(typed, line):
    room = with_ghoul("STAT", "BEFORE")
    assert line in room.say(typed, "Bob")
    assert {call.player for call in room.asked} <= {room.players["Bob"].id}
    for other in ("Ann", "Wiz"):
        room.refused(typed, other)
        assert "Odds" not in room.refused(typed, other)


def test_a_sheet_is_changed_listed_and_dropped():
    room = with_ghoul()
    assert (
        room.say("/npc GHOUL=dex 4, bite none, animal ken none", "Bob") == "Ghoul: Dex 4, Brawl 2"
    )
    for bad in ("Ghoul=dex 9, brawl lots", "Ghoul=dex 3 brawl 2", "Ghoul=[x] 3", "Ghoul=wits none"):
        room.refused(f"/npc {bad}", "Bob")
    assert room.say("/npc Ghoul", "Bob") == "Ghoul: Dex 4, Brawl 2"
    for name in ("me", "Bob", "here", "Cat and Dog", "A vs B", "d8", "x" * 31, "[Rat]", ""):
        assert "Name the NPC" in room.refused(f"/npc {name}=dex 1", "Bob")
    assert room.say("/npc", "Bob") == "Your NPCs: Ghoul."
    assert "Did you mean Ghoul?" in room.refused("/npc goul", "Bob")
    assert room.say("/npc ghoul=none", "Bob") == "Dropped Ghoul."
    assert "keep no NPCs" in room.refused("/npc", "Bob")


def test_the_limits():
    room = scene()
    names = [f"{one}{other}" for one in "fghijk" for other in "aeiouy"]
    most = ", ".join(f"{name} 1" for name in names[:MOST_STATS])
    for name in names[:MOST_NPCS]:
        assert room.say(f"/npc {name}={most}").startswith(name.title())
    assert "30 NPCs, which is the limit" in room.refused("/npc Rat=dex 1")
    assert "31 stats. An NPC has 1 to 30" in room.refused("/npc Fa=dex 1")


def test_its_keeper_answers_a_challenge_as_it_and_sees_what_follows():
    room = with_ghoul(ruleset="v5")
    room.force(7, 2, 7, 7, 2, 3, 8)
    room.say("/private 2 vs Bob")
    reply = room.reply("/answer Ghoul/dex", "Bob")
    assert "vs Ghoul (NPC) (rolled by Bob) with Dex 3 = 3 dice" in plain(reply.message.text)
    assert told(room, reply.message) == {"Ann", "Bob"}
    assert "vs Ghoul (NPC) 2, beaten" in room.say("/log", "Bob")
    assert told(room, room.reply("/reroll").message) == {"Ann", "Bob"}
    assert "(7 7 2 again 8). Ghoul (NPC) wins by 2" in room.say("/reroll", "Bob")
    assert "2 from roll 3" in room.say("/odds Ghoul/last", "Bob")
    room.say("2 vs Carol")
    assert "not for another player" in room.refused("/answer Bob/dex", "Carol")


def test_an_ask_can_be_against_the_askers_npc_and_no_other_sheet():
    room = with_ghoul()
    room.say("/npc Ghoul=dex 1")
    room.force(1, 999, 1, 1)
    score = room.say("Ghoul/1", "Bob").split(": ")[1].split()[0]
    room.say("Ghoul/1")
    room.say("/ask Ann=wits@7 vs Ghoul/dex+last@5", "Bob")
    room.say("/npc Ghoul=dex 30", "Bob")
    line = room.say("/answer")
    assert (
        f"7 vs Ghoul (NPC) with Dex 3 + {score} from roll 1 = {3 + int(score)} dice at diff" in line
    )
    assert "only the sheets of NPCs that you keep" in room.refused("/ask Ann=2 vs Bob/dex", "Carol")
    assert "their own roll" in room.refused("/ask Ann=Ghoul/dex", "Bob")
    assert (
        "only your own sheet"
        in room.reply("1 vs Ghoul/wits", caller=room.players["Wiz"]).answer[-1]
    )


def test_a_gagged_player_cannot_speak_through_an_npcs_stats():
    room = scene()
    room.say("/npc Rude=you smell 3")
    room.say("2 vs Ann", "Bob")
    for typed in ("Rude/(you smell)*2", "2 vs Rude/you smell", "/answer Rude/you smell"):
        line = plain(room.reply(typed, gagged=True).message.text)
        assert "Roller" in line
        assert not any(word in line + str(room.last()) for word in ("Rude", "Smell"))
    room.reply("/ask Bob=2 vs Rude/you smell", silenced=True)
    assert "vs Roller 1 (NPC) with 3 dice" in room.say("/answer", "Bob")
    room.say("/init me, Rude/1=2")
    for typed in ("next", "add Rat/1", "drop Rude"):
        assert "Rude" not in plain(room.reply(f"/init {typed}", gagged=True).message.text)


def fight(runner="Carol"):
    """The order is Ann with 12, Wolf with 9, and then Bob with 8."""
    room = scene()
    room.force(10, 5, 5, 3, 2, 1, 1, 1, 1)
    room.say("/init Ann, Bob, Wolf/1d10+4=1d10+wits", runner)
    return room


def said(room, typed, who):
    return " ".join(room.say(typed, who).split())


def test_turns_and_rounds():
    room = fight()
    assert room.say("/init", "Bob").endswith("Round 1: Ann acts, then Wolf (NPC), Bob.")
    assert "whoever's turn it is" in room.refused("/init next", "Bob")
    assert room.reply("/init next").message.room == "#0"
    assert all(room.refused(f"/init {verb}") for verb in ("next", "drop Wolf", "add Rat/1d10"))
    assert said(room, "/init/next", "Carol") == (
        "Carol ends the turn. Round 1: Bob acts. Next round: Ann, Wolf (NPC), Bob."
    )
    assert said(room, "/init next", "Bob").endswith("Round 2: Ann acts, then Wolf (NPC), Bob.")
    assert "no initiative order" in room.refused("/init next", "Mary")


def test_joining_and_leaving_keep_the_turn_where_it_was():
    room = fight()
    room.say("/init next")
    room.say("/npc Cat=wits 3", "Carol")
    room.force(10, 1)
    assert said(room, "/init add Cat", "Carol").endswith(
        "1d10 + Wits 3: 13 (10, roll 2) Round 1: Wolf (NPC) acts, then Bob. "
        "Next round: Cat (NPC), Ann, Wolf (NPC), Bob."
    )
    assert "acts, then Bob, Rat (NPC)." in said(room, "/init add Rat/1d10", "Carol")
    for typed in (
        "add Cat",
        "add Bob",
        "add Dog/4",
        "add Dog/1d10=1d10=Bob",
        "/private add Dog/1d10",
    ):
        room.refused(f"/init {typed}".replace(" /", "/"), "Carol")
    assert "Did you mean Wolf?" in room.refused("/init drop Ann, wulf", "Carol")
    assert "Round 1: Bob acts, then Rat" in said(room, "/init drop Ann, wolf", "Carol")
    assert "Round 2: Cat (NPC) acts." in said(room, "/init drop Rat and Bob", "Carol")
    assert "but not all" in room.refused("/init drop Cat", "Carol")


def test_a_players_own_order_leaves_the_gms_turns_alone():
    room = fight()
    room.force(5, 6, 1, 1)
    room.say("/init Drop Bear/1d10, Rat/1d10", "Bob")
    assert "Drop Bear (NPC) acts" in said(room, "/init next", "Bob")
    assert "Round 1: Wolf (NPC) acts" in said(room, "/init next", "Carol")
