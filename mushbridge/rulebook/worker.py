"""Having a proposal worked out by a process of its own, `mushbridge.design`.

Fitting needs SciPy, which would double the daemon's memory, and a solver cannot be interrupted. The
process only reads, so it can be ended at any moment.
"""

import os
import subprocess
import sys

import msgspec
from msgspec import Struct

from mushbridge.basics.errors import Refusal
from mushbridge.rulebook.history import Author, Proposal

MOST_SECONDS = 90


class Job(Struct, frozen=True):
    """Some changes as staff typed them, for `ruleset` or the usual one; and the game's files."""

    typed: str
    ruleset: str
    by: Author
    game: str
    ledger: str
    rulesets: str
    tables: str
    usual: str
    offered: tuple[str, ...] | None


def work_out(job: Job) -> Proposal:
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "mushbridge.design"],
            input=msgspec.json.encode(job),
            capture_output=True,
            timeout=MOST_SECONDS,
            # A shared host counts threads, and these sums are too small to gain from them.
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(
            f"That was not worked out within {MOST_SECONDS} seconds. Try fewer goals at once."
        ) from None
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Refusal(
            "The process that works proposals out did not finish, so nothing was changed. Tell "
            f"your admin: {last_words or f'it was ended by signal {-done.returncode}'}"
        )
    answer: Proposal | str = msgspec.json.decode(done.stdout, type=Proposal | str)
    if isinstance(answer, str):
        raise Refusal(answer)
    return answer
