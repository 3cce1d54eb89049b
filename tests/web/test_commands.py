"""`mushbridge web` and `mushbridge chart` at the shell, and all that the manual shows."""

import re
import shlex
import subprocess
import sys
from pathlib import Path
from xml.etree.ElementTree import parse

import pytest
from click.testing import CliRunner

from mushbridge.cli import main
from tests.support import page

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = page("site") + page("reference/programs").split("## The site")[1]
WITHOUT_EXTRA = (
    "import sys; sys.modules.update(klein=None, jinja2=None, matplotlib=None); "
    "from mushbridge.cli import main; main()"
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def words(path):
    return {element.text for element in parse(path).iterfind(".//{*}text")}


@pytest.mark.parametrize("path", sorted(set(re.findall(r"`(/[^`]*)`", MANUAL))))
def test_each_address_in_the_manual_works(game, path):
    assert game.get(path).status == 200


def test_each_chart_command_in_the_manual_works(run):
    lines = re.findall(r"^mushbridge (chart .*)$", MANUAL, re.MULTILINE)
    assert len(lines) == 3
    for line in lines:
        assert run(line).exit_code == 0
        assert words(line.split()[-1])
    assert {"3d6 + 2", "1d20", "Chance of at least this (%)"} <= words("at-least.svg")
    named = {"storyteller", "dice-over-diff", "newdice", "Botch chance at difficulty 9"}
    assert named <= words("docs/botch.svg")
    assert named <= words(DOCS / "botch.svg")


def test_a_chart_is_the_sites_own(site, run):
    drawn = run(f"chart '{site.address}/lift?ruleset=v20#result' chart=2 -o -").output
    assert drawn == site.get("/lift.svg?ruleset=v20&chart=2").body


def test_a_chart_is_drawn_to_scale(run):
    """Storyteller's botches at difficulty 9 are 10%, 15% and 17.5%."""
    run("chart botch ruleset=storyteller difficulty=9 upto=3 -o botch.svg")
    (line,) = parse("botch.svg").iterfind(".//{*}g/{*}path[@stroke-width='1.8']")
    first, second, third = map(float, re.findall(r"[\d.]+", line.get("d"))[1::2])
    assert (first - second) / (second - third) == pytest.approx(2, abs=0.001)
    assert first > third


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("chart botches -o x.svg", "Did you mean botch?"),
        ("chart odds 6@6 -o x.svg", "as NAME=VALUE"),
        ("chart odds roll=6@16 -o x.svg", "1 to 10"),
        ("chart fairness -o x.svg", "publish_rolls"),
        ("chart odds --config absent.toml -o x.svg", "no such config file"),
        ("web --game other", "no game called 'other'"),
        ("web --host ''", "host must be"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(run, line, cause):
    result = run(line)
    assert result.exit_code == 1
    assert cause in result.output
    assert not Path("x.svg").exists()


def test_a_port_that_is_taken(site, shell):
    done = shell(site.folder, "web", "--port", str(site.port))
    assert done.returncode == 1
    assert (
        done.stderr == f"Error: Port {site.port} is already in use. Choose another with --port.\n"
    )


@pytest.mark.parametrize(
    ("line", "status", "says"),
    [
        ("--help", 0, "chart"),
        ("web", 1, "pip install '.[web]'"),
        ("chart odds -o x.svg", 1, "'.[web]'"),
        ("chart odds -o ledger.sqlite", 1, "must end in .svg"),
    ],
)
def test_without_the_extra(tmp_path, line, status, says):
    command = [sys.executable, "-c", WITHOUT_EXTRA, *line.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.returncode == status
    assert says in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
