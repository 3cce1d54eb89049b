"""A game's whole chain as JSON lines, with all that is needed to recompute it."""

import json
from collections.abc import Iterator
from typing import Any

from mushbridge.basics.recorded import CALL_NONCE, OFFLINE_NONCE
from mushbridge.ledger import proof
from mushbridge.ledger.chain import Chain, Viewer, read_json

# An earlier release would take whatever it does not know for a sign of tampering. So an export has
# the lowest version that can hold it. These are the marks of each, in a record and in its rules.
# A quote in a player's text is escaped, so only a real key can match.
VERSION = 3
_MARKS = {
    3: (("switch", "from_roll"), ('"auto=', '"kind":"team"'), ('"version": 2', '"team":')),
    2: (
        ("other", "fate", "explode_from", "reroll", "passing", "scale"),
        (),
        ('"system": "custom"',),
    ),
}


def export(chain: Chain, staff: bool) -> Iterator[str]:
    """Without `staff`, a private roll is a stub and the private seeds stay secret."""
    entries, last, last_link = chain.as_it_stands()
    yield _line(kind="export", version=_version(chain, staff), game=chain.game, staff=staff)
    for public in (True, False) if staff else (True,):
        for seed in reversed(chain.seeds(public)):
            if seed.retired:
                yield _line(kind="seed", seed=seed.secret.hex())
    # A chain with a public roll kept back would not verify, so one not yet shown is included.
    viewer, snapshots = Viewer(staff=staff), chain.snapshots()
    for _, kind, number, salt, text, link in entries:
        record = read_json(text, dict[str, Any])
        if record is None and number:
            chain.damaged.append(number)
        if record is None or not viewer.may_see(number, kind, record.get("audience", "room")):
            # A damaged record goes as a stub too. Its seal will not fit, so `verify` names it.
            yield _line(kind=kind, id=number, seal=proof.seal(salt, text), link=link)
            continue
        # Sent on first use, so that a ruleset used only in private stays private.
        if snapshot := snapshots.pop(str(record.get("rules")), None):
            yield _line(kind="rules", snapshot=snapshot)
        yield _line(kind=kind, id=number, salt=salt, record=record, link=link)
    yield _line(kind="end", last=last, link=last_link)


def _version(chain: Chain, staff: bool) -> int:
    snapshots = chain.snapshots()
    for version, (keys, texts, in_rules) in _MARKS.items():
        marks = [*texts, *(f'"{key}":' for key in keys)]
        for digest, kept in snapshots.items():
            marks += [digest] if any(mark in kept for mark in in_rules) else []
        found = chain.database.execute(
            "SELECT 1 FROM entries WHERE game = ? AND (kind = 'roll' OR ?) AND EXISTS "
            "(SELECT 1 FROM json_each(?) WHERE instr(record, value)) LIMIT 1",
            (chain.game, staff, json.dumps(marks)),
        )
        if found.fetchone():
            return version
    newer_nonces = (OFFLINE_NONCE, CALL_NONCE) if staff else (OFFLINE_NONCE,)
    return 2 if any(map(chain.has_nonce_starting, newer_nonces)) else 1


def _line(**fields: object) -> str:
    return json.dumps(fields, default=str)
