"""What a roll's throws come to: a contest's winner, an extended roll's total and why it stopped.

Verifying a roll judges it again, so these rules must never change for a stored kind.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Outcome, Stop, Throw

NATURAL_ONE = "natural 1"


def judge(asked: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Outcome:
    """`asked` with every result filled in afresh."""
    plain = Outcome(
        kind=asked.kind,
        asker=asked.asker,
        terms=asked.terms,
        most=asked.most,
        target=asked.target,
        called=asked.called,
    )
    if asked.kind not in ("extended", "opposed"):
        return plain
    counted = tuple(ruleset.counted(throw.attempt, throw.result.score) for throw in throws)
    if asked.kind == "extended":
        stopped = stop(asked, ruleset, throws)
        return replace(plain, counted=counted, total=sum(counted), stopped=stopped)
    return _contest(replace(plain, counted=counted), ruleset, throws)


def stop(asked: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Stop | None:
    """Why no more is thrown after these, or None if more is."""
    if asked.kind == "extended":
        last = throws[-1]
        if ruleset.verdicts(last.attempt).is_botch(last.result):
            return "botch"
        total = sum(ruleset.counted(throw.attempt, throw.result.score) for throw in throws)
        if asked.target and total >= asked.target:
            return "target"
    return "limit" if len(throws) >= asked.most * len(asked.terms) else None


def _contest(outcome: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Outcome:
    ours, theirs = (ruleset.contest_standing(t.attempt, t.result.score) for t in throws)
    if ours is None and theirs is None:
        return replace(outcome, tags=(NATURAL_ONE,))
    if ours is None or theirs is None:
        return replace(outcome, winner=int(ours is None), tags=(NATURAL_ONE,))
    winner = None if ours == theirs else int(theirs > ours)
    return replace(outcome, winner=winner, margin=abs(ours - theirs))
