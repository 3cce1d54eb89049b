import pytest
from hypothesis import given
from hypothesis import strategies as st
from twisted.internet.testing import StringTransport

from mushbridge.daemon.telnet import LINE_BYTES, GameTelnet


def connected():
    lines, transport = [], StringTransport()
    telnet = GameTelnet(lines.append)
    telnet.makeConnection(transport)
    return telnet, lines, transport


def test_it_agrees_to_utf8_and_refuses_the_rest():
    telnet, _, transport = connected()
    assert transport.value() == b""
    telnet.dataReceived(b"\xff\xfd\x22\xff\xfb\x2a\xff\xfa\x2a\x01;ISO-8859-1;utf-8\xff\xf0")
    assert transport.value() == b"\xff\xfc\x22\xff\xfd\x2a\xff\xfa\x2a\x02utf-8\xff\xf0"


def test_latin1_is_sent_with_iac_doubled_and_a_line_stays_one_line():
    telnet, _, transport = connected()
    telnet.own_encoding = "latin-1"
    telnet.send("ÿ日\nQUIT")
    assert transport.value() == b"\xff\xff? QUIT\r\n"


@pytest.mark.parametrize(
    ("own", "offer", "data", "text"),
    [
        ("latin-1", b"US-ASCII", b"Ren\xe9e \xff\xff", "Renée ÿ"),
        ("latin-1", b"US-ASCII", b"\xc3\xa9", "Ã©"),
        ("latin-1", b"UTF-8", b"Ren\xc3\xa9e", "Renée"),
        # A server may cut a long line in the middle of a letter.
        ("utf-8", b"US-ASCII", b"Ren\xc3\xa9e \xe6\x97", "Renée \ufffd"),
    ],
)
def test_a_line_is_read_in_the_encoding_agreed_or_else_the_servers_own(own, offer, data, text):
    telnet, lines, _ = connected()
    telnet.own_encoding = own
    telnet.dataReceived(b"\xff\xfb\x2a\xff\xfa\x2a\x01;" + offer + b"\xff\xf0" + data + b"\r\n")
    assert lines == [text]


@given(st.integers(1, 12))
def test_text_survives_any_split_and_any_strange_command(size):
    data = "é日".encode() + b"\xff\x01a\xff\xfa\xff\xf0b\xff\xf1\r\n"
    telnet, lines, _ = connected()
    for start in range(0, len(data), size):
        telnet.dataReceived(data[start : start + size])
    assert lines == ["é日ab"]


def test_endless_lines_and_subnegotiations_cost_bounded_memory():
    telnet, lines, _ = connected()
    telnet.dataReceived(b"\xff\xfa\x2a")
    for _ in range(300):
        telnet.dataReceived(b"x" * 10_000)
        assert len(telnet._partial) + len(telnet.commands) <= LINE_BYTES + 1024
    telnet.dataReceived(b"the tail\r\nnext\r\n")
    assert lines == ["next"]


@given(st.lists(st.binary() | st.sampled_from([b"\xff", b"\xfa", b"\xf0", b"\xfb", b"\xfe", b"*"])))
def test_it_recovers_from_any_bytes(chunks):
    telnet, lines, _ = connected()
    for chunk in chunks:
        telnet.dataReceived(chunk)
    telnet.dataReceived(b"x" * 1100 + b"\r\nnext\r\n")
    assert lines[-1] == "next"


@given(st.integers(1, 5000))
def test_a_sieve_passes_only_whole_marked_lines_in_order(size):
    junk = b"\r\n" * 2000 + b"\xff\xff" * 500 + b"\r\n"
    data = junk + b"x two two\r\n" + junk + b"one \xff\xff two\r\nthree\r\n[tag] one\r\n"
    telnet, lines, _ = connected()
    telnet.own_encoding = "latin-1"
    telnet.sieve("one", "two")
    for start in range(0, len(data), size):
        telnet.dataReceived(data[start : start + size])
    assert lines == ["x two two", "one ÿ two", "[tag] one"]
