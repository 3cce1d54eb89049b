"""The config file. conf/mushbridge.example.toml describes every key."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import (
    TOML_BYTES,
    check_version,
    convert,
    naming,
    parse_toml,
    read_text,
)
from mushbridge.basics.words import TEMPLATE_FIELD, fields_in, listed
from mushbridge.rulebook.library import DEFAULT_RULESET, Library

VERSION = 1
DEFAULT_PATH = Path("mushbridge.toml")
DEFAULT_GAME = "main"

Port = Annotated[int, Meta(ge=1, le=65535)]
_Positive = Annotated[int, Meta(ge=1, le=1_000_000)]
_Rate = Annotated[float, Meta(gt=0, le=1_000_000)]

_COMMAND = r"[+@.]?[A-Za-z][A-Za-z0-9_-]{1,19}"
_SERVERS_OWN = """
buy drop enter examine follow get give go goto help home inventory kill leave look move news page
pose quit read say score take teach think use version whisper who with
""".split()
# These are typed into the game, so each is held to characters that no server evaluates.
_SHAPES = {
    "bot": (r"[A-Za-z][A-Za-z0-9 _-]{1,19}(?<! )", "2 to 20 letters, digits, spaces, - or _"),
    "command": (_COMMAND, "a word such as +dice"),
    "also": (_COMMAND, "a word such as roll"),
    "prefix": (
        r"(?=.{0,20}$)([!-$&-\[\]-z|~]+( [!-$&-\[\]-z|~]+)*)?",
        "up to 20 ASCII characters, without % \\ { or }",
    ),
    "secret": (r"[A-Za-z0-9_.-]{16,200}", "16 or more letters, digits, dots, - or _"),
    "password": (r"[A-Za-z0-9_.!+-]{1,200}", "letters, digits and _ . ! + - only"),
    "host": (r"(?=.{1,253}$)([\w:-]{1,63}\.?)+", "a host name or address"),
    "tls_fingerprint": (
        r"(?i)\s*((sha-?256 )?fingerprint=)?([0-9A-F]{2}:?){32}\s*",
        "a SHA-256 fingerprint: 64 hex digits",
    ),
    "name": (r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}", "letters, digits, - and _ only"),
}

LINE = "{name} rolls {roll}: {result} ({dice}, roll {id})"
OTHER_LINE = "{name} rolls {roll}: {result} (roll {id})"
_SHARED_FIELDS = ("name", "roll", "result", "id", "pool", "difficulty", "reason")
_LINE_FIELDS = {
    "line": (*_SHARED_FIELDS, "score", "category", "dice"),
    "other_line": (*_SHARED_FIELDS, "kind"),
}


def _check_line(key: str, template: str) -> None:
    """A line must say who rolled what, what came of it, and where to look it up."""
    used = fields_in(template)
    mistyped = set(re.findall(r"\{(.*?)\}", TEMPLATE_FIELD.sub("", template)))
    if any(not re.fullmatch(r"\w*", name) for name in mistyped):
        raise Refusal(
            f"{key} has braces that do not hold just one field, as {{id}} and {{ #{{id}}}} do."
        )
    if unknown := (used | mistyped) - set(_LINE_FIELDS[key]):
        known = listed(_LINE_FIELDS[key])
        raise Refusal(f"{key} has no field {listed(sorted(unknown))}; use {known}.")
    if key == "other_line" and not used >= {"name", "roll", "result", "id"}:
        raise Refusal("other_line must show {name}, {roll}, {result} and {id}.")
    says_what = "roll" in used or used >= {"pool", "difficulty"}
    if not (says_what and used >= {"name", "id"} and used & {"result", "score"}):
        raise Refusal(
            "line must show {name}, {id}, {result} or {score}, and {roll} or both {pool} and "
            "{difficulty}."
        )


def check_shape(key: str, value: str) -> None:
    pattern, words = _SHAPES[key]
    if not re.fullmatch(pattern, value):
        raise Refusal(f"{key} must be {words}.")


class _Section(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Limits(_Section, frozen=True):
    """What one request, and one player, may ask for."""

    characters: Annotated[int, Meta(ge=20, le=550)] = 500
    reason: Annotated[int, Meta(ge=0, le=500)] = 200
    dice: Annotated[int, Meta(ge=1, le=100)] = 100
    repeats: Annotated[int, Meta(ge=1, le=50)] = 20
    burst: _Positive = 20
    per_second: _Rate = 1.0
    challenge_seconds: _Positive = 600


class Elsewhere(_Section, frozen=True):
    """A secret that is kept out of the config."""

    env: str | None = None
    file: str | None = None


class Address(_Section, frozen=True, kw_only=True):
    host: str = "127.0.0.1"
    port: Port = 2860
    tls: bool = False
    tls_fingerprint: str | None = None
    tls_ca: str | None = None

    @property
    def secure(self) -> bool:
        return self.tls or bool(self.tls_fingerprint or self.tls_ca)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Game(Address, frozen=True, kw_only=True):
    bot: str = "DiceBot"
    password: str | Elsewhere = ""
    secret: str | Elsewhere = ""
    command: str = "+roll"
    also: str = ""
    ruleset: str = DEFAULT_RULESET
    rulesets: tuple[str, ...] | None = None
    approvals: Annotated[int, Meta(ge=1, le=10)] = 1
    prefix: str = "<Dice>"
    line: Annotated[str, Meta(max_length=200)] = LINE
    other_line: Annotated[str, Meta(max_length=200)] = OTHER_LINE
    command_burst: _Positive | None = None
    commands_per_second: _Rate | None = None
    offline_rolls: bool = False
    publish_rolls: bool = False
    limits: Limits = Limits()

    def __repr__(self) -> str:
        return f"<Game at {self}>"

    def check(self) -> None:
        for key in ("host", "bot", "command", "prefix", "tls_fingerprint"):
            if (value := getattr(self, key)) is not None:
                check_shape(key, value)
        _check_line("line", self.line)
        _check_line("other_line", self.other_line)
        if self.also:
            check_shape("also", self.also)
        if self.also.lower() in (self.command.lower(), "+prove"):
            raise Refusal(f"also must be another name than {self.command} and +prove.")
        if self.also.lower() in _SERVERS_OWN or self.also.startswith("@"):
            raise Refusal(f"also cannot be {self.also}, which could hide the server's own command.")


@dataclass(frozen=True)
class Credentials:
    password: str = field(repr=False)
    secret: str = field(repr=False)


class _ConfigFile(_Section, frozen=True):
    version: int = VERSION
    ledger: str = "ledger.sqlite"
    tables: str = "game-tables"
    rulesets: str = "rulesets"
    log_format: Literal["text", "json"] = "text"
    monitor_port: Port | None = None
    games: dict[str, Any] = {}


@dataclass(frozen=True)
class Config:
    """`named` has this file, and every file and folder that it names, as they are written."""

    path: Path
    ledger: Path
    tables: Path
    rulesets: Path
    log_format: str
    monitor_port: int | None
    games: dict[str, Game]
    named: tuple[str, ...] = ()

    @classmethod
    def load(cls, path: Path, required: bool = True) -> Self:
        """With `required` off, a missing file reads as an empty one."""
        with naming(path):
            if path.exists():
                return cls.read(path, read_text(path, TOML_BYTES))
            if required:
                raise Refusal("no such config file. Run 'mushbridge install', or give --config.")
            return cls.read(path, "")

    @classmethod
    def read(cls, path: Path, text: str) -> Self:
        data = parse_toml(text)
        check_version(data.get("version", VERSION), VERSION, "config")
        file = convert(data, _ConfigFile)
        games = {name: _game(path, name, section) for name, section in file.games.items()}
        places = (beside(path, place) for place in (file.ledger, file.tables, file.rulesets))
        ledger, tables, rulesets = places
        named = [path.name, file.ledger, f"{file.ledger}-wal", file.tables, file.rulesets]
        for name, game in games.items():
            kept = [s.file for s in (game.password, game.secret) if isinstance(s, Elsewhere)]
            named += filter(None, [*kept, file.games[name].get("tls_ca")])
        settings = (file.log_format, file.monitor_port, games, tuple(named))
        return cls(path, ledger, tables, rulesets, *settings)

    def with_games(self) -> Self:
        """This config, for a use that makes no sense without a game."""
        if not self.games:
            raise Refusal(f"{self.path} lists no games. Add one with: mushbridge install")
        return self

    def pick(self, name: str | None) -> str:
        """The game that --game means. It may be left out unless there are several."""
        known = list(self.games) or [DEFAULT_GAME]
        if name is None and len(known) > 1:
            raise Refusal(f"{self.path} has several games. Give --game {listed(known, 'or')}.")
        if name is not None and name not in known:
            raise Refusal(f"{self.path} has no game called {name!r}. It has {listed(known)}.")
        return name or known[0]

    def game(self, name: str) -> Game:
        return self.games.get(name) or Game()

    def library(self, name: str) -> Library:
        game = self.game(name)
        return Library(self.rulesets, self.tables / name, game.ruleset, game.rulesets)

    def credentials(self, name: str) -> Credentials:
        """Read only when needed, so that commands that never log in work without the secrets."""
        values = {}
        for key in ("password", "secret"):
            with naming(f"{self.path}: games.{name}.{key}"):
                values[key] = self._reveal(getattr(self.games[name], key))
                check_shape(key, values[key])
        return Credentials(**values)

    def _reveal(self, secret: str | Elsewhere) -> str:
        match secret:
            case "":
                raise Refusal("it is missing. Run 'mushbridge install'.")
            case str():
                return secret
            case Elsewhere(env=str(variable), file=None):
                if variable not in os.environ:
                    raise Refusal("the environment variable that it names is not set.")
                return os.environ[variable]
            case Elsewhere(env=None, file=str(place)):
                return read_text(beside(self.path, place), 4096).strip()
        raise Refusal('write it as "text", as { env = "NAME" } or as { file = "PATH" }.')


def _game(path: Path, name: str, section: object) -> Game:
    if isinstance(section, dict) and (
        keys := section.keys() & {"ledger", "log_format", "monitor_port"}
    ):
        raise Refusal(f"games.{name}: move {listed(sorted(keys))} above the first [games] line.")
    game = convert(section, Game, f"games.{name}")
    with naming(f"games.{name}"):
        check_shape("name", name)
        game.check()
    return replace(game, tls_ca=str(beside(path, game.tls_ca))) if game.tls_ca else game


def beside(config: Path, place: str | Path) -> Path:
    """Where a file is that the config names."""
    return config.absolute().parent / os.path.expanduser(place)
