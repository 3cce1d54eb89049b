"""The manual's examples work. Those that need a game are in live/test_manual.py."""

import configparser
import doctest
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import click
import pytest

from mushbridge.basics.recorded import Player, plain
from mushbridge.cli import main
from mushbridge.protocol.messages import SheetText
from mushbridge.rulebook.library import Library
from tests.support import ROOT, SHEET, Room, blocks, combat, page

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def subcommands(group=main, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from subcommands(command, (*path, name))
        if not isinstance(command, click.Group) or command.invoke_without_command:
            yield " ".join((*path, name)), command


def test_the_readmes_lines_are_what_the_dice_say():
    typed, shown, *changing = blocks("../README", "")[0].splitlines()
    # The rest is cut down from the guide's example, which tests/commands/test_rules.py plays.
    assert set(changing) - set(page("tables").splitlines()) == {"  ..."}
    room = Room()
    room.records.resume_above(1041, room.now)
    room.force(870)
    assert f"<Dice> {room.say(typed.removeprefix('> +roll'))}" == shown


def test_the_guide_to_fair_dice_shows_what_verify_says():
    room = Room()
    room.records.resume_above(1040, room.now)
    room.say("6")
    room.records.rotate(room.now)
    # A roll that verifies cannot have its dice forced, so only its result is left out.
    said, shown = f"> +roll/verify 1041\n<Dice> {room.say('/verify 1041')}", page("fairness")
    assert said.split("6: ")[0] in shown


@pytest.mark.usefixtures("refusals_say_try")
@pytest.mark.parametrize(("guide", "who"), [("players", "Ann"), ("staff", "Wiz")])
def test_every_command_in_a_guide_is_understood(guide, who):
    room = Room()
    room.sheet = SheetText(f"{SHEET}|<SPECIALTIES>|Melee:2|Melee/Swords:1")
    room.hooks = {"TO.JOB"}
    examples = re.findall(r"`\+(?:roll|(prove))([^`]*)`", page(guide))
    assert len(examples) > 3
    for prove, text in examples:
        if text.startswith(("/answer", "/decline")):
            room.say("/ask Ann=6" if text in ("/answer", "/answer +1") else "6 vs Ann", "Carol")
        if text in ("/reroll", "/init") or "last" in text:
            room.say("/init Rat/1, Cat/2" if text == "/init" else "6")
        answer = room.say(f"/{prove}{text}" if prove else text, who)
        assert not re.search("Try: |Only staff|no such|challenges with", answer), text


def test_the_gms_guide_shows_what_the_dice_say():
    room = Room()
    room.players["Gail"], room.hooks = Player("#50:1", "Gail"), {"GM"}
    room.hook = lambda call: "1"
    room.records.resume_above(1040, room.now)
    room.force(31, 769, 324, 738, 241, 644, 240, 1, 1, 1)
    ask, summary, *others = blocks("gm", "")
    for example in (ask, *others):
        typed, shown = example.removeprefix("> +roll").split("\n", 1)
        assert f"<Dice> {room.say(typed, 'Gail')}\n" == shown
        if example == ask:
            room.say("/answer")
            assert f"<Dice> {plain(room.reply('/decline', 'Bob').closing.text)}\n" == summary


def test_the_gms_guide_shows_a_round_of_combat():
    room = Room(ruleset="v20")
    room.players["Gail"], room.hooks = Player("#50:1", "Gail"), {"GM"}
    room.hook, room.sheet = lambda call: "1", SheetText(f"{SHEET}|STAMINA:2")
    room.records.resume_above(1044, room.now)
    steps = combat()
    assert len(steps) == 8
    for who, typed, shown in steps:
        faces = re.findall(r"(?:\(|; )([\d ]+)[,)]", shown)
        if typed.startswith("+roll/init"):
            faces = [faces[0], faces[2], faces[1], "1 1 1"]
        room.force(*map(int, " ".join(faces).split()))
        assert f"<Dice> {room.say(typed.removeprefix('+roll'), who)}\n" == shown


def test_the_shell_examples_for_changing_the_odds_run_in_order(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks("tables", "sh"))
    done = subprocess.run(
        ["sh", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    shown = [*blocks("tables", "text"), "0.046 s", "0.313 s", "repair.svg"]
    assert [text for text in shown if text not in done.stdout.decode()] == []


def test_each_rulesets_example_rolls():
    rows = re.findall(r"^\| `([a-z0-9-]+)`[^|]*\| `([^`]+)` \|", page("staff"), re.MULTILINE)
    assert len(rows) == 21
    room = Room()
    assert all(room.reply(f"/{name} {typed}").roll for name, typed in rows)


def test_the_python_example():
    example = doctest.DocTestParser().get_doctest(
        blocks("reference/programs", "python")[0], {}, "", "", 0
    )
    assert doctest.DocTestRunner().run(example) == (0, 5)


def test_the_examples_in_the_code_are_true():
    sources = [path for path in (ROOT / "mushbridge").rglob("*.py") if ">>> " in path.read_text()]
    assert sources
    for path in sources:
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        assert doctest.testmod(import_module(name)).failed == 0, name


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_quoted_flags_exist(path):
    text, known = path.read_text(), dict(subcommands())
    for link, part in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = path.parent / link if link else path
        assert target.exists(), link
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if part else []
        anchors = [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
        assert not part or part in anchors, f"{link}#{part}"
    for line in re.findall(r"(?:^|`)mushbridge ([a-z][^`\n>]*)", text, re.MULTILINE):
        words = shlex.split(line)
        command = known.get(" ".join(words[:2])) or known[words[0]]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= flags, line


def test_the_staff_guide_lists_every_ruleset():
    assert all(f"`{name}`" in page("staff") for name in Library().files())


def test_the_manual_stays_within_20000_words():
    assert sum(len(path.read_text().split()) for path in PAGES) <= 20_000


def test_the_version_is_past_every_release_and_each_has_its_upgrade_note():
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    major = int(setup["metadata"]["version"].split(".")[0])
    released = sorted(path.name for path in (ROOT / "tests/releases").glob("[0-9]*"))
    assert released == [str(number) for number in range(1, major)]
    assert re.findall(r"(?m)^- \*\*Release (\d+)", page("admin")) == [*released, str(major)]


def test_the_demos_craft_is_the_coders_guides():
    assert (ROOT / "conf/softcode/demo-craft.txt").read_text() in blocks("coders", "mush")
