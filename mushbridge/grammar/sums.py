"""Reading a sum of numbers, stats and dice, with its brackets and products."""

from dataclasses import replace

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Handful, Sum, Term
from mushbridge.basics.words import excerpt
from mushbridge.grammar.cursor import FILLER, SIGN, Cursor, pattern
from mushbridge.grammar.handfuls import number, read_handful
from mushbridge.grammar.parsed import POOL_WORDS, Part, handfuls_of, scaled_term, terms_of, total
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.statnames import possible_names, take_stat, without_keywords

# Other rollers write 4d6-L to drop the lowest die.
_DROP = pattern(r"(?:l|h|low(?:est)?|high(?:est)?)\d*(?![\w'’])")
_NUMBER = pattern(r"\d+")
_TWO_MINUSES = pattern(r"- ?-")
_SCALE = pattern(r"[*×](?!\*)|[/÷] ?(?=[\d(])")
_SIDES_FOLLOW = pattern(r"d(?:\d|%|f)")
_BARE_FATE = pattern("df")
_OPEN, _CLOSE = pattern(r"\("), pattern(r"\)")
_MOST_TERMS = 20
_DEEPEST = 50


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
            if filler[0].lower() in POOL_WORDS:
                parts[-1] = replace(parts[-1], word=filler[0].lower())
        return parts

    def _count(self, terms: int) -> None:
        self._terms_read += terms
        if self._terms_read > _MOST_TERMS:
            raise Refusal(f"A roll may add up {_MOST_TERMS} things at most.")

    def _that_many_dice(self, terms: Sum) -> Term:
        if handfuls_of(terms):
            raise Refusal("The number of dice can be a sum of numbers and stats, but not of dice.")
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
                "the rest, as in 4d6kh3 or 4d6kl3. For a stat, put it in brackets or type more."
            )

    def _terms(self, what: str) -> Sum:
        """The next term. A stat that is named with its specialties gives one for each."""
        while True:
            # A stat may be called DF.
            if not _BARE_FATE.match(self._at.rest) and (handful := self._handful()):
                return (Term(handful=handful),)
            if digits := self._at.take(_NUMBER):
                return (Term(number(digits[0])),)
            if stat := take_stat(self._at, self._sheet):
                return stat.terms
            if handful := self._handful():
                return (Term(handful=handful),)
            if not self._at.take(FILLER):
                break
        if cause := self._at.foreign():
            raise cause
        if names := possible_names(self._at):
            raise self._sheet.unknown(without_keywords(names)[0])
        rest = self._at.rest
        raise Refusal(f"Expected {what} {f'at {excerpt(rest)!r}' if rest else 'at the end'}.")


def _check_divisible(parts: list[Part]) -> None:
    """Many games write a pool and its difficulty as 6/7."""
    if not (parts[0].bracketed or parts[0].term.handful or parts[0].term.scale):
        raise Refusal(
            "That / could divide, or give a difficulty. Use whole numbers, and @ before a "
            "difficulty. To divide, use brackets, as in (dex+1)/2."
        )
