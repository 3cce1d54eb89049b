"""The softcode's source is whole, and its comments are true."""

import re

import pytest

from mushbridge.game import install, softcode
from mushbridge.game.plan import Plan
from mushbridge.game.servers import DIALECTS
from tests.support import ROOT

SOURCE = ROOT / "conf/softcode"
FORGET = re.compile(r"(?:\[setq\(\w,\)\]){20,}|\[unsetq\(\)\]")


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_each_servers_softcode_is_whole(dialect):
    code = softcode.attributes(dialect, "+roll", prove=True)
    called = {name for text in code.values() for name in re.findall(r"\bu\(([A-Z0-9.]+)[,)]", text)}
    assert called - {"FORMAT"} <= code.keys()
    for name, text in code.items():
        if not name.startswith("ON."):
            assert (text.count("("), text.count("[")) == (text.count(")"), text.count("]")), name
    script = Plan(dialect, "DiceBot", "pw", "s" * 20, "+roll", "<Dice>").script()
    assert not re.search(r"\{\{|\{(bridge|room|bot|keeper)\}", script)
    assert max(map(len, script.splitlines())) < dialect.line_bytes


def headed(name):
    """Each attribute in a file, with the comment that stands above it."""
    text = (SOURCE / f"{name}.mush").read_text()
    for comment, code in re.findall(r"((?:^#.*\n)+)((?:^[& ].*\n)+)", text, re.MULTILINE):
        for attribute in re.findall(r"^&([A-Z0-9.]+) =", code, re.MULTILINE):
            yield attribute, comment.replace("\n#", " ")


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_each_attribute_says_what_it_takes_reads_and_sets(dialect):
    comments = dict(
        each for part in (*softcode.PARTS.split(), dialect.key) for each in headed(part)
    )
    table = (SOURCE / "bridge.mush").read_text().split("# REGISTERS")[1].split("# WHAT THE")[0]
    for name, text in softcode.attributes(dialect, "+roll", prove=True).items():
        comment = comments[name]
        before_sets, _, said_set = comment.partition("Sets ")
        sets = set(re.findall(r"setq\((\w)", FORGET.sub("", text)))
        reads = set(re.findall(r"%q(\w)", text)) - sets
        assert sets == set(re.findall(r"%q(\w)", said_set)), name
        assert reads <= set(re.findall(r"%q(\w)", before_sets.partition("Reads ")[2])), name
        assert set(re.findall(r"%\d", text)) <= set(re.findall(r"%\d", comment)), name
        assert all(f"%q{register}  " in table for register in sets), name


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_no_register_is_left_for_a_listener_to_read(dialect):
    code = softcode.attributes(dialect, "+roll", prove=True)
    emitting = {name for name, text in code.items() if re.search(r"[po]emit\((?!#-1)", text)}
    # SEND speaks only to the bot, and WAKE to the object itself.
    assert emitting == {"EMIT.TO", "EMIT.AROUND", "SEND", "WAKE"}
    used = set(re.findall(r"setq\(([a-z])", "".join(code.values())))
    for name in ("EMIT.TO", "EMIT.AROUND", "RUN.COMMANDS", "HOOK.APART", "AMHEAR"):
        forgetting = FORGET.search(code[name])[0]
        assert "unsetq" in forgetting or set(re.findall(r"setq\((\w)", forgetting)) == used


@pytest.mark.parametrize("dialect", DIALECTS.values())
def test_install_knows_every_attribute_that_the_object_sets_on_itself(dialect):
    code = "".join(softcode.attributes(dialect, "+roll", prove=True).values())
    # Setting an attribute to nothing leaves none.
    names = set(re.findall(r"set\(me,([A-Z]+)[.A-Z]*+(?!:\))[.:\[%]", code))
    assert "EPOCH" in names
    assert names - {"GM"} <= set(install._KEPT_ON_THE_OBJECT)
