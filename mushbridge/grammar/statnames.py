"""Finding where a stat's name ends in a roll's text, since a name may be several words."""

from mushbridge.grammar.cursor import FILLER, SEPARATOR, SIGN, Cursor, pattern
from mushbridge.grammar.layout import SPECIALTY_MARK
from mushbridge.grammar.listing import Stat
from mushbridge.grammar.sheet import Sheet

_WORD = pattern(r"[^\W\d_][\w'’]*")
# What may stand between two words of one stat's name.
_JOINER = pattern(r"-|\)?[./]|:? ?\(|\)? |: ?")
_LONGEST_NAME = 8


def possible_names(at: Cursor) -> list[str]:
    """Each run of words from here that might be a stat's name, the longest first."""
    runs: list[str] = []
    place = at.place
    while len(runs) < _LONGEST_NAME and (word := _WORD.match(at.text, place)):
        run = at.text[at.place : word.end()]
        closes = run.count("(") > run.count(")") and at.text.startswith(")", word.end())
        runs.append(run + ")" * closes)
        if not (joiner := _JOINER.match(at.text, word.end())):
            break
        place = joiner.end()
    return runs[::-1]


def take_stat(at: Cursor, sheet: Sheet) -> Stat | None:
    """An exact name wins, even one like Man at Arms. A prefix never runs over a keyword."""
    names = possible_names(at)
    if sheet.cut and names and FILLER.fullmatch(names[-1]):
        return None
    known, stat = _on_sheet(sheet, names)
    # The game may know "brawl defense" where the sheet has only Brawl.
    phrases = _phrases(names)
    for phrase in () if known in phrases else phrases:
        if len(phrase) > len(known) and (derived := sheet.from_game(phrase)):
            at.move_to(at.place + len(phrase))
            return derived
    if not stat:
        return None
    at.move_to(at.place + len(known))
    if filler := FILLER.match(at.text, at.place):
        sheet.check_not_longer(stat, filler[0])
    cut_at_mark = phrases and SPECIALTY_MARK.match(phrases[0], len(known))
    if cut_at_mark and sheet.layout.has_specialties and not SEPARATOR.match(at.rest):
        raise sheet.unknown(phrases[-1] if len(phrases[-1]) > len(known) else phrases[0])
    return sheet.settled(stat)


def _on_sheet(sheet: Sheet, names: list[str]) -> tuple[str, Stat | None]:
    plain = without_keywords(names)
    for name in names:
        short = name in plain and not FILLER.fullmatch(name)
        if stat := sheet.exact(name) or (sheet.by_prefix(name) if short else None):
            return name, stat
    return "", None


def _phrases(names: list[str]) -> list[str]:
    """The runs that could be a whole term: the longest, and any that a minus sign ends."""
    if not names or FILLER.fullmatch(names[-1]):
        return []
    longest, *shorter = without_keywords(names)
    return [longest, *(name for name in shorter if longest[len(name)] == "-")]


def without_keywords(names: list[str]) -> list[str]:
    def has_keyword(name: str) -> bool:
        later = name.split()[1:]
        return any(p.match(w) for w in later for p in (SEPARATOR, FILLER, SIGN))

    return [name for name in names if not has_keyword(name)]
