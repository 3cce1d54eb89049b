"""A roll for several characters, with a row for each."""

from collections import Counter

from mushbridge.basics.recorded import GROUP_KINDS, Outcome, Roll, Text, Throw
from mushbridge.protocol.messages import plain
from mushbridge.render import wording
from mushbridge.rulebook.judging import TIE_BROKEN
from mushbridge.rulebook.ruleset import Ruleset

# What a client that has not been told otherwise shows on one line.
_WIDTH = 78
# Longer rows lose their sums and faces, so that a PennMUSH has room to show every name.
_MOST_LETTERS = 1600


def upshot(roll: Roll, outcome: Outcome) -> str:
    """All the throws in a few words: who goes first, or how many came to each category."""
    if outcome.order:
        return f"{roll.throws[outcome.order[0]].name} goes first"
    if not all(throw.category for throw in roll.throws):
        return ", ".join(str(throw.result.score) for throw in roll.throws)
    tally = Counter(throw.category for throw in roll.throws)
    return ", ".join(f"{many} {word}" for word, many in tally.most_common())


def workings(roll: Roll, outcome: Outcome, ruleset: Ruleset) -> str:
    return "; ".join(
        f"{throw.name} with {wording.working(ruleset, throw.attempt, terms)}"
        + _own_difficulty(roll, throw, ruleset)
        for throw, terms in zip(roll.throws, outcome.terms, strict=True)
    )


def rows(roll: Roll, outcome: Outcome, ruleset: Ruleset) -> Text:
    """What follows a group's first line. For any other kind of roll, nothing."""
    if outcome.kind not in GROUP_KINDS:
        return ()
    said = _rows(roll, outcome, ruleset, in_full=True)
    if len(plain(said)) > _MOST_LETTERS:
        said = _rows(roll, outcome, ruleset, in_full=False)
    if TIE_BROKEN not in outcome.tags:
        return said
    size = "number added" if roll.throws[0].attempt.handfuls else ruleset.system.size_word
    return wording.join([said, f"\n  Ties go to the larger {size}, and then by lot."])


def _rows(roll: Roll, outcome: Outcome, ruleset: Ruleset, in_full: bool) -> Text:
    pieces: list[str | Text] = []
    for rank, place in enumerate(outcome.order or range(len(roll.throws)), 1):
        throw = roll.throws[place]
        lead = f"{rank:>3}. " if outcome.order else "  "
        score = outcome.counted[place] if outcome.counted else throw.result.score
        result = wording.join([f"{lead}{throw.name}: ", wording.verdict(ruleset, throw, score)])
        rolled, faces = wording.in_short(ruleset, throw.attempt), ""
        if in_full:
            rolled = wording.working(ruleset, throw.attempt, outcome.terms[place])
            faces = f"; {wording.dice(throw.result, len(roll.throws))}"
        how = f"({rolled}{_own_difficulty(roll, throw, ruleset)}{faces})"
        fits = len(plain(result)) + len(how) < _WIDTH
        pieces += ["\n", result, " " if fits else f"\n{' ' * len(lead)}  ", how]
    return wording.join(pieces)


def _own_difficulty(roll: Roll, throw: Throw, ruleset: Ruleset) -> str:
    """Nothing, if it is the one in the first line."""
    if throw.attempt.difficulty == roll.throws[0].attempt.difficulty:
        return ""
    return wording.conditions(ruleset, throw.attempt, named=False) or " with no target"
