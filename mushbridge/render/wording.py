"""The phrases that a result line is made of."""

from collections.abc import Sequence

from msgspec.structs import replace

from mushbridge.basics import words
from mushbridge.basics.recorded import Attempt, Result, Span, Sum, Term, Text, Throw, written_out
from mushbridge.dice.system import TWICE
from mushbridge.dice.systems.cofd import Cofd
from mushbridge.rulebook.ruleset import Ruleset

_FACES_SHOWN = 40


def working(ruleset: Ruleset, attempt: Attempt, terms: Sum) -> str:
    """The arithmetic and what it came to: 'Art 3 + 2 = 5 dice'."""
    left_off = [term.stat for term in terms if term.left_off]
    terms = tuple(term for term in terms if not term.left_off)
    said = added_up(terms)
    if not attempt.handfuls:
        system = ruleset.system
        # An option such as willpower may add dice of its own.
        added = system.dice(attempt) - attempt.size if system.pool else 0
        said += f" {'+' if added > 0 else '-'} {abs(added)}" if added else ""
        size = (
            words.dice(attempt.size + added)
            if system.pool
            else f"{system.size_word} {attempt.size}"
        )
        said = (
            size
            if len(terms) == 1 and not (terms[0].stat or terms[0].inner or added)
            else f"{said} = {size}"
        )
        if isinstance(system, Cofd) and system.dice(attempt) < 1:
            said += " (a chance die)"
    options = [
        TWICE.get(option) or ruleset.system_for(attempt).option_words(option)
        for option in attempt.options
    ]
    said += f" with {words.listed(options)}" if options else ""
    return f"{said} without {words.listed(left_off, 'or')}" if left_off else said


def in_short(ruleset: Ruleset, attempt: Attempt) -> str:
    """What a sum came to, without its terms: '5 dice with willpower'."""
    if attempt.handfuls:
        return written_out(attempt.handfuls, attempt.size)
    return working(ruleset, attempt, (Term(attempt.size),))


def added_up(terms: Sum) -> str:
    """'Wits 2 + Occult (untrained) -3'."""
    return " ".join(f"{'-' if t.minus else '+'} {_term(t)}" for t in terms).removeprefix("+ ")


def _term(term: Term) -> str:
    inner = added_up(term.inner)
    if term.scale:
        bare = len(term.inner) == 1 and " " not in inner
        by = f"({added_up(term.by)})" if term.by else term.scale[1]
        return f"{inner if bare else f'({inner})'}{term.scale[0]}{by}"
    if term.handful:
        return f"({inner}){str(term.handful).lstrip('0123456789')}" if inner else str(term.handful)
    return f"{term.stat}{' (untrained)' * term.untrained} {term.value}".strip()


def conditions(ruleset: Ruleset, attempt: Attempt, named: bool) -> str:
    """The difficulty or target, and the ruleset if it is `named`: ' at difficulty 6 (v20)'."""
    said = ""
    if ruleset.counts_successes(attempt):
        if ruleset.system.needs_successes:
            said = f", needing {attempt.difficulty}"
        elif len(ruleset.system.difficulties() or ()) > 1:
            said = f" at difficulty {attempt.difficulty}"
    elif attempt.difficulty is not None:
        low = " or less" if ruleset.better(attempt) < 0 else ""
        said = f" against {attempt.difficulty}{low}"
    return f"{said} ({ruleset.name})" if named else said


def score(ruleset: Ruleset, attempt: Attempt, amount: int) -> str:
    counted = attempt.handfuls and all(handful.passing for handful in attempt.handfuls)
    pool = counted or ruleset.counts_successes(attempt)
    return words.count(amount, "success", "successes") if pool else str(amount)


def category(ruleset: Ruleset, throw: Throw) -> Text:
    """A throw's category, and then its tags."""
    found, colours = ruleset.verdicts(throw.attempt).category(throw.result), ruleset.system.tags
    spans = [Span(found.word, found.colour)] if found else []
    spans += [Span(tag, colours.get(tag, "none")) for tag in throw.result.tags]
    return tuple(each for span in spans for each in (Span(", "), span))[1:]


def verdict(ruleset: Ruleset, throw: Throw, amount: int) -> Text:
    """'3 successes, SUCCESS'."""
    word = category(ruleset, throw)
    return (Span(score(ruleset, throw.attempt, amount) + (", " if word else "")), *word)


def dice(result: Result, share: int = 1, whole: bool = False) -> str:
    """The d1000 and the faces. Unless `whole`, they are cut to this throw's share of the line."""
    if result.other:
        kept, other = (
            dice(replace(each, other=None), 2 * share, whole) for each in (result, result.other)
        )
        return f"kept {kept}, not {other}"
    most = len(result.faces) if whole else max(_FACES_SHOWN * min(share, 2) // share, 4)
    starts = {at: f"{name or 'and'} " for at, name in result.groups if at or name}
    faces = " ".join(f"{starts.get(at, '')}{face}" for at, face in enumerate(result.faces[:most]))
    if len(result.faces) > most:
        faces += f" and {len(result.faces) - most} more"
    d1000 = f"d1000 {result.d1000}" if result.d1000 else ""
    return " then ".join(filter(None, (d1000, faces)))


def join(pieces: Sequence[str | Text]) -> Text:
    spans: list[Span] = []
    plain = ""
    for piece in pieces:
        if isinstance(piece, str):
            plain += piece
            continue
        for span in piece:
            if span.colour == "none":
                plain += span.text
            elif span.text:
                spans += [Span(plain), span] if plain else [span]
                plain = ""
    return (*spans, Span(plain)) if plain else tuple(spans)
