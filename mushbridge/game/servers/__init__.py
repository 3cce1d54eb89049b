"""The servers that the bridge runs on."""

import re

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt, listed
from mushbridge.game.dialect import Dialect
from mushbridge.game.servers.pennmush import PennMUSH
from mushbridge.game.servers.rhostmush import RhostMUSH
from mushbridge.game.servers.tinymux import TinyMUX

DIALECTS: dict[str, Dialect] = {d.key: d for d in (TinyMUX(), PennMUSH(), RhostMUSH())}


def detect(version: str) -> Dialect:
    """The dialect of the server that gave this answer to version()."""
    for dialect in DIALECTS.values():
        if re.match(dialect.version, version):
            return dialect
    if version.startswith("#-1"):
        raise Refusal(
            "That character may not use functions, perhaps for being NO_CODE. If it is the bot, "
            "run mushbridge install."
        )
    raise Refusal(
        f"This server calls itself '{excerpt(version, 60)}'. "
        f"mushbridge works only with {listed(d.name for d in DIALECTS.values())}."
    )
