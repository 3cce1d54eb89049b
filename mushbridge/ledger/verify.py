"""Recomputing an export, with no access to the daemon or its ledger."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import msgspec

from mushbridge.errors import Refusal
from mushbridge.files import check_version
from mushbridge.ledger import proof
from mushbridge.ledger.export import VERSION
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Roll


@dataclass
class Verdict:
    """`waiting` rolls are in the chain, but their seed is still in use and so still secret."""

    recomputed: int = 0
    waiting: int = 0
    stubs: int = 0
    has_noted: bool = False
    link: str = proof.FIRST_LINK
    gaps: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def verify(lines: Iterable[str], noted: str | None = None) -> Verdict:
    """`noted` is the start of a link that someone wrote down earlier, to look out for."""
    checker = _Checker()
    for number, line in enumerate(lines, 1):
        if line.strip():
            checker.read(number, line)
            if noted and checker.verdict.link.startswith(noted):
                checker.verdict.has_noted = True
    if not checker.opened:
        raise Refusal("the file is empty.")
    if not checker.ended:
        checker.fault(f"The export stops after roll {checker.last}: its end was removed.")
    return checker.verdict


def recomputes(roll: Roll, ruleset: Ruleset, seed: bytes) -> bool:
    die = proof.dice_for(seed, roll.id, roll.nonce)
    for throw in roll.throws:
        result = ruleset.roll(ruleset.settle(throw.attempt), die)
        category = ruleset.category(throw.attempt, result.score)
        if (result, category and category.word) != (throw.result, throw.category):
            return False
    return True


class _Checker:
    def __init__(self) -> None:
        self.verdict = Verdict()
        self.fault = self.verdict.faults.append
        self.opened = self.ended = False
        self.last = 0
        self._seeds: dict[str, bytes] = {}
        self._rules: dict[str, Ruleset] = {}
        self._committed: dict[str, Any] = {}

    def read(self, number: int, line: str) -> None:
        if not self.opened:
            self._open(line)
            return
        try:
            entry = json.loads(line)
            match entry["kind"]:
                case _ if self.ended:
                    self.fault(f"Line {number} was added after the end.")
                case "seed":
                    seed = bytes.fromhex(entry["seed"])
                    self._seeds[proof.commitment(seed)] = seed
                case "rules":
                    digest = sha256(entry["snapshot"].encode()).hexdigest()
                    self._rules[digest] = Ruleset.from_snapshot(entry["snapshot"])
                case "end":
                    self.ended = True
                    if not self._skips_to(entry["last"] + 1) and entry["link"] != self.verdict.link:
                        self.fault("The last entries were altered or removed.")
                case _:
                    self._chained(entry)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, Refusal):
            self.fault(f"Line {number}, after roll {self.last}, is damaged or was altered.")

    def _open(self, line: str) -> None:
        try:
            opening = json.loads(line)
            version = opening["version"] if opening["kind"] == "export" else None
        except (ValueError, LookupError, TypeError, RecursionError):
            version = None
        if version is None:
            raise Refusal("this is not an export. Make one with: mushbridge log --export public")
        check_version(version, VERSION, "export")
        self.opened = True

    def _skips_to(self, number: int) -> bool:
        first, last = self.last + 1, number - 1
        if first <= last:
            which = f"Roll {first} was" if first == last else f"Rolls {first} to {last} were"
            self.fault(f"{which} removed.")
        return first <= last

    def _chained(self, entry: dict[str, Any]) -> None:
        kind, number, record = entry["kind"], entry["id"], entry.get("record")
        if record is None and kind == "private":
            sealed = entry["seal"]
            self.verdict.stubs += 1
        else:
            text = json.dumps(record, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
            sealed = proof.seal(entry["salt"], text)
        intact = entry["link"] == proof.link(self.verdict.link, kind, number, sealed)
        # Go on from the link as stated, so that one change is reported once.
        self.verdict.link = str(entry["link"])
        if kind in ("commit", "gap"):
            self._note(kind, entry["record"], intact)
            return
        if number <= self.last:
            self.fault(f"Roll {number} is out of order or repeated.")
        elif not self._skips_to(number) and not intact:
            self.fault(f"Roll {number} was altered, or the entry before it was removed.")
        elif record is not None:
            self._recompute(number, kind, msgspec.convert(record, Roll))
        self.last = max(self.last, number)

    def _note(self, kind: str, record: dict[str, Any], intact: bool) -> None:
        if not intact:
            self.fault(f"The {kind} entry after roll {self.last}, or the one before, was altered.")
        if kind == "gap":
            self._skips_to(record["from"])
            self.last = record["to"]
            self.verdict.gaps.append(f"{record['from']} to {record['to']}")
            return
        if self._committed and self._committed["public"] not in self._seeds:
            self.fault(f"The seed retired after roll {self.last} was withheld or altered.")
        self._committed = record

    def _recompute(self, number: int, kind: str, roll: Roll) -> None:
        committed = self._committed.get("public" if kind == "roll" else "private")
        if (roll.id, roll.public, roll.commitment) != (number, kind == "roll", committed):
            self.fault(f"Roll {number} does not use the seed that was committed for it.")
        elif roll.rules not in self._rules:
            self.fault(f"Roll {number} uses rules that were altered or removed.")
        elif roll.commitment not in self._seeds:
            self.verdict.waiting += 1
        elif recomputes(roll, self._rules[roll.rules], self._seeds[roll.commitment]):
            self.verdict.recomputed += 1
        else:
            self.fault(f"Roll {number} was altered: its seed gives other dice.")
