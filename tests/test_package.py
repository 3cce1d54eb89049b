"""Installed outside the checkout, mushbridge does its main job."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest
import tomlkit

from mushbridge.config import Config
from tests.support import ROOT, blocks, copy_release, program


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=400, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.usefixtures("tinymux")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_plays_the_demo(tmp_path, source):
    copy, target = tmp_path / "source", tmp_path / "installed"
    for name in ("mushbridge", "conf", "tables"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    (copy / "conf/real.toml").write_text("password = 'must not ship'")
    if source == "wheel":
        # The wheel is built from the sdist, so this proves both.
        run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", copy)
        (package,) = (tmp_path / "dist").glob("*.whl")
        assert not [name for name in zipfile.ZipFile(package).namelist() if "real" in name]
    else:
        git = (
            program("git"),
            "-C",
            copy,
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.org",
        )
        for step in (["init"], ["add", "."], ["commit", "-m", "A copy"]):
            run(*git, *step)
        package = f"git+file://{copy}"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, package)
    shutil.rmtree(copy)
    # -S leaves out the checkout's own editable install; the dependencies are named by path.
    paths = os.pathsep.join([str(target), sysconfig.get_path("purelib")])
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": paths}}
    where = run(sys.executable, "-S", "-c", "import mushbridge.tables as t; print(t)", **options)
    assert str(target) in where
    shown = run(
        sys.executable, "-S", target / "bin/mushbridge", "demo", input="+roll 6@6\n", **options
    )
    assert "<Dice> Ann rolls 6 dice at difficulty 6: " in shown
    assert "TinyMUX is running" in shown


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "mushbridge.service"
    text = (ROOT / "conf/mushbridge.service").read_text()
    unit.write_text(text.replace("/opt/mushbridge/.venv/bin/mushbridge", sys.executable))
    checked = subprocess.run(
        [program("systemd-analyze"), "verify", unit], capture_output=True, text=True
    )
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr


def test_the_systemd_steps_move_every_file_that_the_config_names(tmp_path):
    old, new = tmp_path / "old", tmp_path / "new"
    copy_release(old, 2)
    new.mkdir()
    (old / ".venv").symlink_to(sys.prefix)
    (old / "keys").mkdir()
    (old / "keys/the secret").write_text("s" * 20)
    (old / "game.pem").write_text("")
    config = tomlkit.parse((old / "mushbridge.toml").read_text())
    config["games"]["main"].update(secret={"file": "keys/the secret"}, tls_ca="game.pem")
    (old / "mushbridge.toml").write_text(tomlkit.dumps(config))
    (line,) = [each for each in "".join(blocks("admin", "sh")).splitlines() if "--files" in each]
    subprocess.run(line.replace("/var/lib/mushbridge", str(new)), shell=True, cwd=old, check=True)
    moved = ["game-tables", "game.pem", "keys", "ledger.sqlite", "mushbridge.toml", "rulesets"]
    assert sorted(path.name for path in new.iterdir()) == moved
    assert Config.load(new / "mushbridge.toml").credentials("main").secret == "s" * 20
    assert not (old / "ledger.sqlite").exists()


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("/srv/tables", "kept somewhere else"),
        ("~/tables", "kept somewhere else"),
        ("../tables", "kept somewhere else"),
        ("old/../../tables", "kept somewhere else"),
        ("link", "kept somewhere else"),
        ("link/tables", "kept somewhere else"),
        (".", "files that must stay"),
        ("", "files that must stay"),
    ],
)
def test_no_file_is_listed_for_moving_if_one_cannot_be_moved(cli, tmp_path, place, cause):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    (tmp_path / "mushbridge.toml").write_text(f'tables = "{place}"')
    said = cli("doctor", "--files", fails=True)
    assert said.startswith("Error: ")
    assert cause in said


@pytest.mark.parametrize("line", ['tables = "tables"', 'rulesets = "conf/rulesets"'])
def test_what_ships_is_never_listed_for_moving(cli, monkeypatch, line):
    monkeypatch.setattr(Config, "load", lambda path: Config.read(ROOT / path, line))
    assert "files that must stay" in cli("doctor", "--files", fails=True)
