"""What a roll's throws come to: a contest's winner, an extended roll's total, an order to act in.

Verifying a roll judges it again, so these rules must never change for a stored kind.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Stop, Throw
from mushbridge.dice.system import Die
from mushbridge.rulebook.ruleset import Ruleset

NATURAL_ONE = "natural 1"
TIE_BROKEN = "tie broken"


def judge(asked: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Outcome:
    """`asked` with every result filled in afresh."""
    plain = Outcome(
        kind=asked.kind,
        asker=asked.asker,
        terms=asked.terms,
        most=asked.most,
        target=asked.target,
        called=asked.called,
        lots=asked.lots,
        asked_by=asked.asked_by,
        follows=asked.follows,
    )
    if asked.kind not in ("extended", "opposed", "initiative"):
        return plain
    counted = tuple(ruleset.counted(throw.attempt, throw.result.score) for throw in throws)
    if asked.kind == "extended":
        stopped = stop(asked, ruleset, throws)
        return replace(plain, counted=counted, total=sum(counted), stopped=stopped)
    decide = _contest if asked.kind == "opposed" else _initiative
    return decide(replace(plain, counted=counted), ruleset, throws)


def draw_lots(asked: Outcome, die: Die) -> tuple[int, ...]:
    """A different lot for each side, if this kind has ties to break."""
    left = list(range(1, len(asked.terms) + 1)) if asked.kind == "initiative" else []
    return tuple(left.pop(die(sides) - 1) for sides in range(len(left), 0, -1))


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


def _initiative(outcome: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Outcome:
    """Whoever would win a contest goes first; then the larger pool or skill; then the lower lot."""
    standings = [ruleset.contest_standing(t.attempt, t.result.score) for t in throws]

    def rank(place: int) -> tuple[int, ...]:
        standing = standings[place]
        return standing is None, -(standing or 0), -throws[place].attempt.size, outcome.lots[place]

    tags = (TIE_BROKEN,) if len(set(standings)) < len(standings) else ()
    return replace(outcome, order=tuple(sorted(range(len(throws)), key=rank)), tags=tags)


def _contest(outcome: Outcome, ruleset: Ruleset, throws: Sequence[Throw]) -> Outcome:
    ours, theirs = (ruleset.contest_standing(t.attempt, t.result.score) for t in throws)
    if ours is None and theirs is None:
        return replace(outcome, tags=(NATURAL_ONE,))
    if ours is None or theirs is None:
        return replace(outcome, winner=int(ours is None), tags=(NATURAL_ONE,))
    winner = None if ours == theirs else int(theirs > ours)
    return replace(outcome, winner=winner, margin=abs(ours - theirs))
