"""A game's whole chain as JSON lines, with all that is needed to recompute it."""

import json
from collections.abc import Iterator
from typing import Any

from mushbridge.basics.recorded import CALL_NONCE, OFFLINE_NONCE
from mushbridge.ledger import proof
from mushbridge.ledger.chain import Chain, Viewer, read_json

# A reader of version 1 would take offline rolls, calls, custom systems and the keys below for
# signs of tampering. An export with any of those is version 2, and any other is version 1.
VERSION = 2
_NEWER_KEYS = ("other", "fate", "explode_from", "reroll", "passing", "scale")


def export(chain: Chain, staff: bool) -> Iterator[str]:
    """Without `staff`, a private roll is a stub and the private seeds stay secret."""
    entries, last, last_link = chain.as_it_stands()
    version = VERSION if _needs_version_2(chain, staff) else 1
    yield _line(kind="export", version=version, game=chain.game, staff=staff)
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


def _needs_version_2(chain: Chain, staff: bool) -> bool:
    if any(
        map(chain.has_nonce_starting, (OFFLINE_NONCE, CALL_NONCE) if staff else (OFFLINE_NONCE,))
    ):
        return True
    # A quote in a player's text is escaped, so only a real key can match.
    marks = [f'"{key}":' for key in _NEWER_KEYS]
    marks += [digest for digest, kept in chain.snapshots().items() if '"system": "custom"' in kept]
    found = chain.database.execute(
        "SELECT 1 FROM entries WHERE game = ? AND (kind = 'roll' OR ?) AND EXISTS "
        "(SELECT 1 FROM json_each(?) WHERE instr(record, value)) LIMIT 1",
        (chain.game, staff, json.dumps(marks)),
    )
    return found.fetchone() is not None


def _line(**fields: object) -> str:
    return json.dumps(fields, default=str)
