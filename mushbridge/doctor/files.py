"""Checking the config, the rulesets and the ledger."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import is_private
from mushbridge.basics.words import count
from mushbridge.config import Config
from mushbridge.doctor.visit import Check
from mushbridge.grammar.typed import FIRST_SWITCHES
from mushbridge.ledger import database, lock
from mushbridge.ledger.chain import SEES_ALL, Chain, games
from mushbridge.ledger.check import Evidence
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.review import review

_ROOM_NEEDED = 20 * 1024 * 1024


def check_files(config: Config) -> Iterator[Check]:
    yield Check("config", f"{config.path} lists {count(len(config.games), 'game')}.")
    yield _private(config.path, "config mode")
    for name in config.games:
        yield from _rules(config, name)
    yield from _ledger(config.ledger)


def _rules(config: Config, name: str) -> Iterator[Check]:
    try:
        rules = LiveRules(config.library(name)).now
    except Refusal as refusal:
        mend = "Correct that file. Until then, a daemon that starts will not serve this game."
        yield Check(f"{name}: rules", str(refusal), mend)
        return
    mend = "Correct that file. For a table: mushbridge tables rollback, or tables build."
    for fault in rules.faults.values():
        yield Check(f"{name}: tables", fault, mend)
    sound = [ruleset for ruleset in rules.rulesets.values() if ruleset.name not in rules.faults]
    yield Check(f"{name}: tables", f"{count(len(sound), 'ruleset')} load and pass.")
    for ruleset in sound:
        if ruleset.name in FIRST_SWITCHES and ruleset.name != rules.usual:
            found = f"/{ruleset.name} is a switch, so players cannot roll the ruleset of that name."
            yield Check(f"{name}: rulesets", found, f"Rename {ruleset.name}.toml.")
        for fault in () if ruleset.shipped else review(ruleset).faults:
            yield Check(f"{name}: rulesets", fault, f"Correct {ruleset.name}.toml.")


def _private(path: Path, subject: str) -> Check:
    if not is_private(path):
        return Check(
            subject, f"Other users can read {path}, which holds secrets.", f"chmod 600 {path}"
        )
    return Check(subject, "Only its owner can read it.")


def _ledger(path: Path) -> Iterator[Check]:
    folder = next(parent for parent in path.parents if parent.exists())
    if warning := database.network_warning(path):
        yield Check("ledger disk", warning, "Stop the daemon first, and move the -wal file too.")
    if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
        yield Check("ledger", f"This user cannot write {path}.", "Run as the user who owns it.")
    elif (free := shutil.disk_usage(folder).free) < _ROOM_NEEDED:
        yield Check("ledger", f"Its disk has only {free // 1024} KB free.", "Free some space.")
    elif not path.exists() and lock.daemon(path):
        mend = "Put it back; or stop the daemon and run: mushbridge restore BACKUP"
        yield Check("ledger", f"{path} has gone from under the running daemon.", mend)
    elif not path.exists():
        yield Check("ledger", "There is none yet; the daemon will make it.")
    else:
        try:
            if database.is_locked(path):
                yield Check("ledger", f"Another program has locked {path}.", "Close that program.")
            else:
                yield from _records(path)
        except Refusal as refusal:
            mend = "Upgrade mushbridge if it says so; otherwise: mushbridge restore BACKUP"
            yield Check("ledger", str(refusal), mend)
        yield _private(path, "ledger mode")


def _records(path: Path) -> Iterator[Check]:
    """Only each game's last roll is checked, so this is as quick on any ledger."""
    with database.reading(path) as ledger:
        for game in games(ledger):
            chain = Chain(ledger, game)
            last = Evidence.gather(chain, chain.head()[0], SEES_ALL)
            if last and (fault := last.check().fault):
                mend = "mushbridge verify lists every fault. Only a backup can bring a record back."
                yield Check("ledger", f"{game}: {fault}", mend)
                return
    yield Check("ledger", f"{path} opens, and its latest roll is sound.")
    yield Check("older rolls", "To check every roll, run: mushbridge verify", tried=False)


def last_roller(path: Path, game: str) -> str | None:
    """The name of whoever made a game's last roll, if the ledger can say."""
    with suppress(Refusal), database.reading(path) as ledger:
        chain = Chain(ledger, game)
        if roll := chain.roll(chain.head()[0], SEES_ALL):
            return roll.player.name
    return None
