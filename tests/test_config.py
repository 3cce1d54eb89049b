import re
from pathlib import Path

import msgspec
import pytest

from mushbridge.basics.errors import Refusal
from mushbridge.config import Config, Game, Limits
from tests.support import ROOT

SOUND = '[games.main]\nport = 4201\npassword = "Hunter22"\nsecret = "0123456789abcdef"\n'


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "m.toml").write_bytes(text.encode(encoding))
    return Config.load(tmp_path / "m.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_windows_saves_it(tmp_path, encoding):
    config = load(tmp_path, f"# é\n{SOUND}".replace("\n", "\r\n"), encoding)
    assert (config.games["main"].port, config.ledger) == (4201, tmp_path / "ledger.sqlite")
    assert "Hunter22" not in repr(config) + repr(config.credentials("main"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("port", "prot", "games.main: unknown key 'prot'. Did you mean port"),
        ("4201", "99999", "games.main.port: .*at most 65535"),
        ("4201", '"4201"', "games.main.port: expected a whole number"),
        ('"Hunter22"', "Hunter22", "line 3"),
        ('"Hunter22"', '["Hunter22"]', "games.main.password"),
        ('"Hunter22"', '"Hunter22 %r"', "games.main.password: password must be"),
        ('"Hunter22"', '{ env = "Hunter22" }', "games.main.password: .*not set"),
        ('"Hunter22"', '{ file = "Hunter22" }', "games.main.password: No such file"),
        ("port = 4201", 'line = "{name} {luck}"', "line has no field luck"),
        ("port = 4201", 'line = "{name} {pool} {result} {id}"', "both {pool} and {difficulty}"),
        ("port = 4201", 'other_line = "{name} { with {dice}}"', "other_line has no field dice"),
        ("port = 4201", 'other_line = "{name} {roll} {id}"', "other_line must show"),
        ("port = 4201", 'also = "+ROLL"', "also must be another name"),
        ("port = 4201", 'also = "a;b"', "also must be a word"),
        ("port = 4201", 'also = "Look"', "the server's own command"),
        ("port = 4201", "limits.dice = 101", "limits.dice"),
        ("[games", '["line 99, column 1"]\n' * 2 + "[games", "twice"),
        ("port =", "monitor_port =", "move monitor_port above"),
        ("games.main", 'games."../x"', "name must be"),
        ("[games", "version = 2\n[games", "version 2.*Upgrade"),
        ("[games", "#" * 300_000 + "\n[games", "larger than the limit"),
        ("[games", 'ledger = "a\\u0000"\n[games', "ledger: this holds a NUL"),
        ('"Hunter22"', '{ file = "Hunter22\\u0000" }', "games.main.password.file: .* NUL"),
    ],
    ids=range(23),
)
def test_a_fault_names_its_key_and_never_a_secret(tmp_path, old, new, cause):
    with pytest.raises(Refusal, match=f"m.toml: .*{cause}") as refusal:
        load(tmp_path, SOUND.replace(old, new)).credentials("main")
    assert "Hunter22" not in str(refusal.value)


def test_a_rate_may_have_decimals(tmp_path):
    assert load(tmp_path, SOUND + "limits.per_second = 0.5").games["main"].limits.per_second == 0.5


def test_the_example_gives_every_key_at_its_default():
    example = (ROOT / "conf/mushbridge.example.toml").read_text()
    game = Config.read(Path("m.toml"), example).games["main"]
    assert msgspec.structs.replace(game, password="", secret="") == Game()
    for key in Game.__struct_fields__ + Limits.__struct_fields__:
        assert re.search(rf"^(# )?{key} = |\.{key}\]", example, re.MULTILINE), key
