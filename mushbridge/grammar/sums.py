"""Reading a sum of numbers, stats and dice, such as `dex + animal ken - 1` or `(2d6+6)*5`.

A pool and a difficulty are both sums. The package's docstring has the rules that are read here.
"""

import re
from dataclasses import dataclass, replace

from msgspec import structs

from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.basics.recorded import Handful, Scale, Sum, Term, total
from mushbridge.basics.words import excerpt
from mushbridge.dice.notation import scaled
from mushbridge.grammar.foreign import Unread, foreign
from mushbridge.grammar.layout import SPECIALTY_MARK
from mushbridge.grammar.listing import Stat
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.typed import tidy

_ENDS_WORD = r"(?![^\W\d])"
VERSUS = rf"(?:vs\.?|versus|against|v\.?(?= ))(?:(?<=\.)|{_ENDS_WORD})"
AT = rf"(?:@|(?:at|difficulty|diff\.?|dc|target)(?:(?<=\.)|{_ENDS_WORD}))"


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Punctuation that carries no meaning. A mark just before a digit might be a decimal point.
_STRAY = pattern(r"""(?:[\s;:?!"“”'‘’…]|[.,](?!\d))*""")
FILLER = pattern(r"(?:dice|die|d|pool|skill|roll|of|please)\b")
SIGN = pattern(r"[+-]|(?:plus|minus)\b")
SEPARATOR = pattern(f"{VERSUS}|{AT}")


class Leftover(Unread, Malformed):
    """Text follows a whole roll, and it is no form that anyone knows."""


class Cursor:
    """Reading goes on from `place`, which is never on stray punctuation."""

    def __init__(self, text: str) -> None:
        self.text, self.place = tidy(text), 0
        self.move_to(0)

    @property
    def rest(self) -> str:
        return self.text[self.place :]

    def take(self, wanted: re.Pattern[str]) -> re.Match[str] | None:
        if found := wanted.match(self.text, self.place):
            self.move_to(found.end())
        return found

    def move_to(self, place: int) -> None:
        stray = _STRAY.match(self.text, place)
        self.place = stray.end() if stray else place

    def foreign(self) -> Refusal | None:
        return foreign(self.text, self.place)

    def leftover(self) -> Refusal:
        """The refusal for text here that nothing can read."""
        why = "Join the parts of a roll with + or -, and put # before a reason."
        return self.foreign() or Leftover(why, rest=self.rest)


# Other rollers write 4d6-L to drop the lowest die.
_DROP = pattern(r"(?:l|h|low(?:est)?|high(?:est)?)\d*(?![\w'’])")
_NUMBER = pattern(r"\d+")
_LAST = pattern(r"last(?![\w'’])")
_RESULT = pattern(r"result ?0*([1-9]\d*)")
_ROLL_NUMBER = pattern(r"roll ?(\d{1,9})\b(?! ?d)")
_TWO_MINUSES = pattern(r"- ?-")
_SCALE = pattern(r"[*×](?!\*)|[/÷] ?(?=[\d(])")
_SIDES_FOLLOW = pattern(r"d(?:\d|%|f)")
_BARE_FATE = pattern("df")
_OPEN, _CLOSE = pattern(r"\("), pattern(r"\)")
# Words that say that a number is dice, or at least part of the pool, and not a difficulty.
DICE_WORDS = ("dice", "die", "d")
_POOL_WORDS = (*DICE_WORDS, "pool", "skill")
_MOST_TERMS = 20
_DEEPEST = 50


@dataclass(frozen=True)
class Part:
    """A term as it was typed: with any pool word after it, and whether it was in brackets."""

    term: Term
    word: str
    bracketed: bool


def terms_of(parts: list[Part]) -> Sum:
    return tuple(part.term for part in parts)


def handfuls_of(terms: Sum) -> tuple[Handful, ...]:
    counted = (term for term in terms if not term.left_off)
    return tuple(structs.replace(t.handful, subtract=t.minus) for t in counted if t.handful)


def stats_of(terms: Sum) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stat for term in terms for stat in term.stats))


def scaled_term(terms: Sum, scale: Scale, by: Sum) -> Term:
    """Some terms as one, multiplied or divided."""
    by = by if any(term.stats or term.rolls for term in by) else ()
    if handfuls := handfuls_of(terms):
        bracket = Handful(0, 0, inner=handfuls, added=total(terms), scale=scale)
        return Term(handful=bracket, inner=terms, scale=scale, by=by)
    if abs(value := scaled(total(terms), scale)) >= 10**9:
        raise Refusal("That comes to too large a number.")
    return Term(value, inner=terms, scale=scale, by=by)


def take_sum(at: Cursor, sheet: Sheet, what: str) -> list[Part]:
    """`what` is what a refusal says was expected."""
    return _SumReader(at, sheet).sum(what)


class _SumReader:
    def __init__(self, at: Cursor, sheet: Sheet) -> None:
        self._at, self._sheet, self._terms_read = at, sheet, 0

    def sum(self, what: str, depth: int = 0) -> list[Part]:
        """`depth` is how many brackets are open."""
        parts: list[Part] = []
        while not parts or SIGN.match(self._at.rest):
            if (parts or not depth) and self._at.take(_TWO_MINUSES):
                raise Refusal("Two minus signs could add or subtract. Use one, or a +.")
            signs = [mark[0].lower() for mark in iter(lambda: self._at.take(SIGN), None)]
            minus = (signs.count("-") + signs.count("minus")) % 2 == 1
            if signs and any(p.term.handful and p.term.handful.count > 1 for p in parts):
                self._refuse_drop(minus)
            for part in self._product(what, depth):
                term = structs.replace(part.term, minus=part.term.minus != minus)
                parts.append(replace(part, term=term))
        return parts

    def _product(self, what: str, depth: int) -> list[Part]:
        parts = self._factor(what, depth)
        while sign := self._at.take(_SCALE):
            self._count(1)
            dividing = sign[0].strip() in "/÷"
            if dividing:
                _check_divisible(parts)
            by = self._factor("a number", depth)
            if (
                not dividing
                and len(parts) == 1
                and not parts[0].term.handful
                and not parts[0].term.stats
            ):
                parts, by = by, parts
            if handfuls_of(terms_of(by)):
                raise Refusal("Dice can be multiplied or divided by a number, but not by dice.")
            if (amount := total(terms_of(by))) < dividing:
                raise Refusal(
                    f"A roll cannot be {'divided' if dividing else 'multiplied'} by {amount}."
                )
            term = scaled_term(terms_of(parts), ("/" if dividing else "*", amount), terms_of(by))
            parts = [Part(term, by[-1].word or parts[-1].word, bracketed=False)]
        return parts

    def _factor(self, what: str, depth: int) -> list[Part]:
        """A term or a bracket, with any word such as "dice" that follows it."""
        if not self._at.take(_OPEN):
            parts = [Part(term, "", bracketed=False) for term in self._terms(what)]
            self._count(len(parts))
        elif depth == _DEEPEST:
            raise Refusal(f"Brackets may be {_DEEPEST} deep at most.")
        else:
            parts = [replace(part, bracketed=True) for part in self.sum(what, depth + 1)]
            if not self._at.take(_CLOSE):
                why = "can hold only a sum" if ")" in self._at.rest else "is opened and not closed"
                raise self._at.foreign() or Refusal(f"A bracket {why}.")
            if _SIDES_FOLLOW.match(self._at.rest):
                parts = [Part(self._that_many_dice(terms_of(parts)), "", bracketed=False)]
        while filler := self._at.take(FILLER):
            if filler[0].lower() in _POOL_WORDS:
                parts[-1] = replace(parts[-1], word=filler[0].lower())
        return parts

    def _count(self, terms: int) -> None:
        self._terms_read += terms
        if self._terms_read > _MOST_TERMS:
            raise Refusal(f"A roll may add up {_MOST_TERMS} things at most.")

    def _that_many_dice(self, terms: Sum) -> Term:
        if handfuls_of(terms):
            raise Refusal("The number of dice can be a sum, but not a sum of dice.")
        if not (handful := self._handful(total(terms))):
            raise self._at.leftover()
        return Term(handful=handful, inner=terms)

    def _handful(self, count: int | None = None) -> Handful | None:
        if not (found := read_handful(self._at.text, self._at.place, count)):
            return None
        self._at.move_to(found[1])
        return found[0]

    def _refuse_drop(self, minus: bool) -> None:
        if not (drop := _DROP.match(self._at.rest)):
            return
        whole = (
            [] if self._sheet.cut else [n for n in possible_names(self._at) if self._sheet.exact(n)]
        )
        # A stat's whole name is plain enough, unless it is just such a word being subtracted.
        if whole and (not minus or whole[0] != drop[0]):
            return
        if minus or len(drop[0]) == 1:
            raise Refusal(
                f"'{drop[0]}' could mean the lowest or highest die, or a stat. To drop a die, keep "
                "the rest, as in 4d6kh3 or 4d6kl3.",
                in_game="For a stat, put it in brackets or type more.",
            )

    def _stat(self) -> Stat | None:
        """A stat called Last wins, but `last` needs no sheet, so no fault in one can stop it."""
        try:
            return take_stat(self._at, self._sheet)
        except Refusal as refusal:
            if isinstance(refusal, Forbidden) or not _LAST.match(self._at.rest):
                raise
            return None

    def _terms(self, what: str) -> Sum:
        """The next term. A stat that is named with its specialties gives one for each."""
        while True:
            # A stat may be called DF.
            if not _BARE_FATE.match(self._at.rest) and (handful := self._handful()):
                return (Term(handful=handful),)
            if digits := self._at.take(_NUMBER):
                return (Term(number(digits[0])),)
            if result := self._at.take(_RESULT):
                return (self._sheet.earlier(number(result[1])),)
            if self._terms_read and (slip := _ROLL_NUMBER.match(self._at.rest)):
                raise Refusal(
                    f"'{slip[0]}' could be that many dice, or an earlier roll. For the dice, leave "
                    f"out the word. For the roll, write result {slip[1]}."
                )
            start = self._at.place
            if stat := self._stat():
                first, *more = stat.terms
                # The cursor has passed over any ! as punctuation.
                if first.handful and "!" in self._at.text[start : self._at.place]:
                    exploding = structs.replace(first.handful, explode=True)
                    first = structs.replace(first, handful=exploding)
                return (first, *more)
            if self._at.take(_LAST):
                return (self._sheet.earlier(None),)
            if handful := self._handful():
                return (Term(handful=handful),)
            if not self._at.take(FILLER):
                break
        if cause := self._at.foreign():
            raise cause
        if names := possible_names(self._at):
            raise self._sheet.unknown(without_keywords(names)[0])
        rest = self._at.rest
        raise Malformed(f"Expected {what} {f'at {excerpt(rest)!r}' if rest else 'at the end'}.")


def _check_divisible(parts: list[Part]) -> None:
    """Many games write a pool and its difficulty as 6/7."""
    if not (parts[0].bracketed or parts[0].term.handful or parts[0].term.scale):
        raise Refusal(
            "That / could divide, or give a difficulty. Use whole numbers, and @ before a "
            "difficulty. To divide, use brackets, as in (5+1)/2."
        )


_DICE = re.compile(r"(?i)(\d*) ?d ?(\d+|%)(?!\d)")
_FATE = re.compile(r"(?i)(\d*) ?df(?=(?:k[hl]?|d[hl]|ro?)\d|\b)")
_SUFFIX = re.compile(
    r"(?i) ?(?:"
    r"(?P<explode>!+(?:(?P<beyond>>=?|≥) ?(?P<face>\d+)|(?![\d%!])(?! *[<>≤≥])))"
    r"|(?P<keep>k(?P<kept_end>[hl]?) ?(?P<kept>\d+)|d(?P<dropped_end>[hl]) ?(?P<dropped>\d+))"
    r"|(?P<reroll>r(?P<once>o?)(?P<replaced>\d+))"
    r"|(?P<count>(?P<relation>[<>]=?|[≤≥]) ?(?P<than>\d+)(?: ?f(?P<fails>\d+))?)"
    r")(?![\d%])"
)
_PLAIN_SIGNS = {"≥": ">=", "≤": "<="}


def read_handful(text: str, place: int, count: int | None = None) -> tuple[Handful, int] | None:
    """The dice that start here, and where they end. `count` is from a bracket before them."""
    if not (head := _DICE.match(text, place) or _FATE.match(text, place)):
        return None
    count = number(head[1] or "1") if count is None else count
    if head.re is _FATE:
        handful = Handful(count, 3, fate=True)
    else:
        handful = Handful(count, 100 if head[2] == "%" else number(head[2]))
    place, given = head.end(), set[str | None]()
    while suffix := _SUFFIX.match(text, place):
        if suffix.lastgroup in given - {"explode"}:
            raise Refusal(
                f"Dice take only one '{suffix.lastgroup}'; '{suffix[0].strip()}' is a second."
            )
        given.add(suffix.lastgroup)
        handful, place = _with(handful, suffix), suffix.end()
    if given >= {"keep", "count"}:
        raise Refusal("Dice can be kept, as in 4d6kh3, or counted, as in 4d6>=5, but not both.")
    if "count" in given and "!!" in text[head.end() : place]:
        raise Refusal("Each throw of an exploding die is counted by itself, so write ! and not !!.")
    if handful.fate and given - {"keep"}:
        raise Refusal("Fate dice are only added up. For a target, write 4dF+2 vs 3.")
    return handful, place


def _with(handful: Handful, suffix: re.Match[str]) -> Handful:
    if suffix["explode"]:
        if not suffix["face"]:
            return structs.replace(handful, explode=True)
        return structs.replace(
            handful, explode=True, explode_from=number(suffix["face"]) + (suffix["beyond"] == ">")
        )
    if suffix["kept"]:
        return structs.replace(
            handful, keep=number(suffix["kept"]) * (-1 if suffix["kept_end"].lower() == "l" else 1)
        )
    if suffix["dropped"]:
        if not 0 < (left := handful.count - number(suffix["dropped"])) <= handful.count:
            raise Refusal(f"'{suffix[0].strip()}' would drop all of {handful}.")
        return structs.replace(
            handful, keep=left if suffix["dropped_end"].lower() == "l" else -left
        )
    if suffix["reroll"]:
        return structs.replace(
            handful, reroll=number(suffix["replaced"]), once=bool(suffix["once"])
        )
    relation = _PLAIN_SIGNS.get(suffix["relation"], suffix["relation"])
    fails = number(suffix["fails"]) if suffix["fails"] else None
    return structs.replace(handful, passing=(relation, number(suffix["than"])), fails=fails)


def number(digits: str) -> int:
    if len(digits) > 9:
        raise Refusal(f"{excerpt(digits, 16)} is too large a number.")
    return int(digits)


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
