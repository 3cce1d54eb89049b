import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Player
from mushbridge.game import batch, wire
from mushbridge.game.install import claims
from mushbridge.game.servers import DIALECTS, detect
from mushbridge.protocol.messages import Ack, Quota, Reply, SheetText, Unreadable
from tests.game.lines import SECRET, signed

MUX, PENN, RHOST = DIALECTS.values()
ANN = Player("#5:abc", "Ann")


def line(*pieces, header="roll 7.1 99 1800000000 #5:abc #0 0 0 d1", secret=SECRET, version=1):
    return signed(header, *pieces, version=version, secret=secret)


def test_a_request():
    request = wire.read(line("Ann", " 6 # a|b", "Wounds:-1", "Wits:2"), SECRET, MUX)
    assert (request.player, request.text, request.staff) == (ANN, " 6 # a|b", False)
    assert (request.ticket, request.nonce, request.time) == ("7.1", "7.1.99", 1800000000)
    assert request.sheet == SheetText("Wits:2", "Wounds:-1")


def test_a_line_cut_anywhere_never_passes_part_for_the_whole():
    whole = line("Ann", " 12", "", "Wits:12")
    for length in range(len(whole)):
        request = wire.read(whole[:length], SECRET, MUX)
        if hasattr(request, "text"):
            assert request.sheet == SheetText(cut=True)
            assert request.text in (None, " 12")


def test_a_wrong_signature_or_version_is_not_trusted():
    sound = line("Ann", " 6", "", "")
    for bad in (line("Ann", secret="t" * 20), sound.replace("#0 0 0", "#0 1 0"), line(version=4)):
        assert isinstance(wire.read(bad, SECRET, MUX), Unreadable)
    assert wire.read(f'Eve says, "{sound}"', SECRET, MUX) is None


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_a_reply_too_long_for_the_server_is_cut_visibly(dialect):
    item = batch.show("7.1", Reply.to(ANN, "本%" * 5000), "<Dice>", dialect)
    typed = batch.line("a" * 11, [item], 10**12, 10**10, "same", "d" * 12)
    assert len(typed.encode()) <= dialect.line_bytes
    assert "cut short" in item.text


def test_a_nospoof_tag_is_passed_over():
    tagged = "[Dice Bridge(#14){DiceBotKeeper}<-(#17)] " + line("Ann", " 6", "", "")
    assert wire.read(tagged, SECRET, MUX).text == " 6"


def test_a_sheet_that_ran_out_of_function_calls_counts_as_cut():
    sheet = "Wits:2|#-1 FUNCTION INVOCATION LIMIT EXCEEDED"
    assert wire.read(line("Ann", "wits", "", sheet), SECRET, MUX).sheet.cut


@pytest.mark.parametrize(
    ("words", "quota"),
    [
        ("100 1 1000", Quota(100, 1)),
        ("100 500 2000", Quota(100, 50)),
        ("#-1 PERMISSION DENIED", None),
        ("0 0 0", None),
        ("", None),
    ],
)
def test_an_acknowledgement_gives_the_quota_if_the_object_could_read_it(words, quota):
    header = f"ack b1 1800000000 7 d1 12 25000 3 {words}"
    ack = wire.read(line(header=header, version=3), SECRET, MUX)
    assert ack == Ack("b1", 1800000000, 7, "d1", 12, 25000, 3, quota)


@pytest.mark.parametrize(
    ("version", "key"),
    [
        ("MUX 2.12.0.10 #1 [2020-AUG-08]", "tinymux"),
        ("PennMUSH version 1.8.8 patchlevel 0 [04/20/2020]", "pennmush"),
        ("RhostMUSH 5.8.4 [2026-07-23] #", "rhostmush"),
    ],
)
def test_servers_are_detected(version, key):
    assert detect(version).key == key


def test_an_unknown_server_is_refused():
    with pytest.raises(Refusal, match=r"'TinyMUSH 3\.1'.*TinyMUX, PennMUSH and RhostMUSH"):
        detect("TinyMUSH 3.1")


def test_escaping():
    assert MUX.escape("[a] 1% \\") == PENN.escape("[a] 1% \\") == r"\[a\] 1\% \\"
    assert MUX.escape("#5 ### #@") == r"#5 \#\## \#@"
    assert RHOST.escape("%r\\日") == r"\%<037>r\%<092>\%<u65e5>"
    assert RHOST.unescape("~x<u65e5> ~x<u000A> ~y~tx") == "日 %<u000A> \\~x"


def test_penn_says_exactly_what_its_config_needs():
    advice = PENN.server_config({"+dice": ["ON.ROLL"]}, "#7")
    assert "add_command +dice noparse" in advice
    assert "hook_command +dice override/inplace #7/ON.ROLL" in advice


@pytest.mark.parametrize(
    ("pattern", "taken"),
    [
        *((p, True) for p in ("+roll *", "+ROLL", "+roll/*", "+ro*", r"^\+roll(/\w+)? (.+)$")),
        *((p, True) for p in ("(?i)^[+]roll", r"^\+?roll(.*)", "+roll *=*", r"^[+@]?roll\s(.*)")),
        *((p, False) for p in ("+rollcall *", "+payroll *", "roll *", "+roll-over *")),
    ],
)
def test_which_commands_already_answer_roll(pattern, taken):
    assert claims(pattern, "+roll") == taken
