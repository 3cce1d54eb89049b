"""Recomputing an export, with no access to the daemon or its ledger."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from mushbridge.basics.errors import Refusal
from mushbridge.basics.files import check_version
from mushbridge.ledger import check, proof
from mushbridge.ledger.chain import Chain
from mushbridge.ledger.export import VERSION, export
from mushbridge.rulebook.ruleset import Ruleset

# A line may hold a whole table. The rest are what must be remembered while reading.
LINE_CHARACTERS = 8_000_000
MOST_FAULTS = 1000
_MOST_SEEDS = _MOST_GAPS = 200_000
_MOST_RULES, _MOST_RULES_CHARACTERS = 10_000, 100_000_000


@dataclass
class Verdict:
    """`waiting` rolls are in the chain, but their seed is still in use and so still secret."""

    recomputed: int = 0
    waiting: int = 0
    offline: int = 0
    stubs: int = 0
    has_noted: bool = False
    link: str = proof.FIRST_LINK
    gaps: list[range] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def verify(lines: Iterable[str], noted: str | None = None) -> Verdict:
    """`noted` is the start of a link that someone wrote down earlier, to look out for."""
    checker = _Checker()
    for number, line in enumerate(lines, 1):
        if line.strip():
            checker.read(number, line)
            if noted and checker.verdict.link.startswith(noted):
                checker.verdict.has_noted = True
        if len(checker.verdict.faults) >= MOST_FAULTS:
            checker.verdict.faults.insert(0, f"Gave up at line {number:,}, after so many faults.")
            return checker.verdict
    if not checker.opened:
        raise Refusal("the file is empty.")
    if not checker.ended:
        checker.fault(f"The export stops after roll {checker.last}: its end was removed.")
    return checker.verdict


def verify_ledger(chain: Chain, noted: str | None = None) -> Verdict:
    """The same for a ledger itself, which also has indexes that could hide a roll."""
    verdict = verify(export(chain, staff=True), noted)
    verdict.faults += [
        f"Roll {number} is filed under another time or player than its record gives."
        for number in chain.misfiled(MOST_FAULTS)
    ]
    # A record that was altered differs from the index too, and needs no second mention.
    verdict.faults = verdict.faults or chain.index_faults(MOST_FAULTS)
    return verdict


class _Checker:
    def __init__(self) -> None:
        self.verdict = Verdict()
        self.fault = self.verdict.faults.append
        self.opened = self.ended = self._staff = False
        self.last = 0
        self._seeds: dict[str, bytes] = {}
        self._snapshots: dict[str, str] = {}
        self._snapshot_characters = 0
        self._committed: dict[str, Any] = {}

    def read(self, number: int, line: str) -> None:
        if not self.opened:
            self._open(line)
            return
        try:
            self._take(number, json.loads(line))
        except check.DAMAGE:
            self.fault(f"Line {number}, after roll {self.last}, is damaged or was altered.")
        if (
            len(self._seeds) > _MOST_SEEDS
            or len(self.verdict.gaps) > _MOST_GAPS
            or len(self._snapshots) > _MOST_RULES
            or self._snapshot_characters > _MOST_RULES_CHARACTERS
        ):
            raise Refusal(
                f"by line {number:,} it is past the limit of {_MOST_SEEDS:,} seeds or gaps, or of "
                f"{_MOST_RULES:,} rulesets in {_MOST_RULES_CHARACTERS // 10**6} MB."
            )

    def _take(self, number: int, entry: dict[str, Any]) -> None:
        match entry["kind"]:
            case _ if self.ended:
                self.fault(f"Line {number} was added after the end.")
            case "seed":
                seed = bytes.fromhex(entry["seed"][:128])
                self._seeds[proof.commitment(seed)] = seed
            case "rules":
                self._snapshots[sha256(entry["snapshot"].encode()).hexdigest()] = entry["snapshot"]
                self._snapshot_characters += len(entry["snapshot"])
            case "end":
                self.ended = True
                whole = (entry["last"], entry["link"]) == (self.last, self.verdict.link)
                if not self._skips_to(entry["last"] + 1) and not whole:
                    self.fault("The last entries were altered or removed.")
            case "commit" | "gap" | "roll" | "private":
                self._chained(entry)
            case _:
                raise ValueError("no such kind of line")

    def _open(self, line: str) -> None:
        try:
            opening = json.loads(line)
            version = opening["version"] if opening["kind"] == "export" else None
        except (ValueError, LookupError, TypeError, RecursionError):
            version = None
        if version is None:
            raise Refusal("this is not an export. Make one with: mushbridge log --export public")
        check_version(version, VERSION, "export")
        self.opened, self._staff = True, opening.get("staff") is True

    def _skips_to(self, number: int) -> bool:
        first, last = self.last + 1, number - 1
        if first <= last:
            which = f"Roll {first} was" if first == last else f"Rolls {first} to {last} were"
            self.fault(f"{which} removed.")
        return first <= last

    def _chained(self, entry: dict[str, Any]) -> None:
        kind, number, record = entry["kind"], entry["id"], entry.get("record")
        if record is None:
            sealed = entry["seal"]
            self.verdict.stubs += kind == "private"
        else:
            sealed = check.seal_of(entry["salt"], record)
        intact = entry["link"] == proof.link(self.verdict.link, kind, number, sealed)
        # Only a private roll may keep its record back.
        intact = intact and (record is not None or kind == "private")
        # Go on from the link as stated, so that one change is reported once.
        self.verdict.link = str(entry["link"])[:64]
        if kind in ("commit", "gap"):
            self._note(kind, entry["record"], intact)
            return
        if number <= self.last:
            self.fault(f"Roll {number} is out of order or repeated.")
        elif not self._skips_to(number) and not intact:
            self.fault(check.altered(number))
        elif record is not None:
            self._examine(number, kind, record)
        self.last = max(self.last, number)

    def _note(self, kind: str, record: dict[str, Any], intact: bool) -> None:
        if not intact:
            self.fault(f"The {kind} entry after roll {self.last}, or the one before, was altered.")
        if kind == "gap":
            gap = range(record["from"], record["to"] + 1)
            self._skips_to(gap.start)
            self.last = gap.stop - 1
            self.verdict.gaps.append(gap)
            return
        revealed = ("public", "private") if self._staff else ("public",)
        if self._committed and any(self._committed[use] not in self._seeds for use in revealed):
            self.fault(f"The seed retired after roll {self.last} was withheld or altered.")
        self._committed = {use: record[use] for use in ("public", "private")}

    def _examine(self, number: int, kind: str, record: object) -> None:
        found = check.examine(number, kind, record, self._committed, self._rules, self._seeds)
        if found.fault:
            self.fault(found.fault)
        elif found.offline:
            self.verdict.offline += 1
        elif found.recomputed:
            self.verdict.recomputed += 1
        else:
            self.verdict.waiting += 1

    def _rules(self, digest: str) -> Ruleset | None:
        return check.read_rules(self._snapshots[digest]) if digest in self._snapshots else None
