"""A roll for several characters, with a row for each."""

from collections import Counter

from mushbridge.messages import plain
from mushbridge.render import wording
from mushbridge.rulebook.judging import TIE_BROKEN
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import GROUP_KINDS, Outcome, Roll, Text

# What a client that has not been told otherwise shows on one line.
_WIDTH = 78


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
        f"{throw.name} with {_working(roll, outcome, ruleset, place)}"
        for place, throw in enumerate(roll.throws)
    )


def rows(roll: Roll, outcome: Outcome, ruleset: Ruleset) -> Text:
    """What follows a group's first line. For any other kind of roll, nothing."""
    if outcome.kind not in GROUP_KINDS:
        return ()
    pieces: list[str | Text] = []
    for rank, place in enumerate(outcome.order or range(len(roll.throws)), 1):
        throw = roll.throws[place]
        lead = f"{rank:>3}. " if outcome.order else "  "
        score = outcome.counted[place] if outcome.counted else throw.result.score
        result = wording.join([f"{lead}{throw.name}: ", wording.verdict(ruleset, throw, score)])
        faces = wording.dice(throw.result, len(roll.throws))
        how = f"({_working(roll, outcome, ruleset, place)}; {faces})"
        fits = len(plain(result)) + len(how) < _WIDTH
        pieces += ["\n", result, " " if fits else f"\n{' ' * len(lead)}  ", how]
    if TIE_BROKEN in outcome.tags:
        size = "number added" if roll.throws[0].attempt.handfuls else ruleset.system.size_word
        pieces.append(f"\n  Ties go to the larger {size}, and then by lot.")
    return wording.join(pieces)


def _working(roll: Roll, outcome: Outcome, ruleset: Ruleset, place: int) -> str:
    """One character's sum, with their difficulty if it is not the one in the first line."""
    attempt = roll.throws[place].attempt
    said = wording.working(ruleset, attempt, outcome.terms[place])
    if attempt.difficulty == roll.throws[0].attempt.difficulty:
        return said
    return said + (wording.conditions(ruleset, attempt, named=False) or " with no target")
