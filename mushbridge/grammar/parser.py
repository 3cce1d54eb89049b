"""Reading a roll: `POOL[@DIFFICULTY][ vs OPPONENT][=NAMES]`, with the last three in any order.

It never guesses: text with two readings, or with anything left over, is refused.
"""

import re
from dataclasses import replace

from msgspec import structs

from mushbridge.errors import Refusal
from mushbridge.grammar.foreign import foreign
from mushbridge.grammar.handfuls import number, read_handful
from mushbridge.grammar.layout import SPECIALTY_MARK
from mushbridge.grammar.listing import Stat
from mushbridge.grammar.parsed import (
    POOL_WORDS,
    Parsed,
    Part,
    adds_dice,
    handfuls_of,
    npc_pool,
    once,
    scaled_term,
    terms_of,
    total,
    versus,
    with_difficulty,
)
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.text import tidy, unquoted
from mushbridge.sealed import Handful, Sum, Term
from mushbridge.words import excerpt

_ENDS_WORD = r"(?![^\W\d])"
_VERSUS = rf"(?:vs\.?|versus|against|v\.?(?= ))(?:(?<=\.)|{_ENDS_WORD})"
_AT = rf"(?:@|(?:at|difficulty|diff\.?|dc|target)(?:(?<=\.)|{_ENDS_WORD}))"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Punctuation that carries no meaning. A mark just before a digit might be a decimal point.
_STRAY = _pattern(r"""(?:[\s;:?!"“”'‘’…]|[.,](?!\d))*""")
_FILLER = _pattern(r"(?:dice|die|d|pool|skill|roll|of|please)\b")
# Other rollers write 4d6-L to drop the lowest die, and != for "is not".
_DROP = _pattern(r"(?:l|h|low(?:est)?|high(?:est)?)\d*(?![\w'’])")
_NOT_EQUAL = _pattern(r"! ?= ?[-+(]?\d")
_NUMBER = _pattern(r"\d+")
_SIGN = _pattern(r"[+-]|(?:plus|minus)\b")
_TWO_MINUSES = _pattern(r"- ?-")
_SCALE = _pattern(r"[*×](?!\*)|[/÷] ?(?=[\d(])")
_SIDES_FOLLOW = _pattern(r"d(?:\d|%|f)")
_BARE_FATE = _pattern("df")
_OPEN, _CLOSE = _pattern(r"\("), _pattern(r"\)")
_WORD = _pattern(r"[^\W\d_][\w'’]*")
# What may stand between two words of one stat's name.
_JOINER = _pattern(r"-|\)?[./]|:? ?\(|\)? |: ?")
_SEPARATOR = _pattern(f"{_VERSUS}|{_AT}")
_DIFFICULTY = _pattern(rf"(?:(?:{_VERSUS}|=) ?)?(?:{_AT} ?)+=?")
_NUMBER_FOLLOWS = _pattern(rf"(?:{_VERSUS}|=)(?= ?[-+(]* ?(?:\d|d\d|d%))")
_OPPONENT = _pattern(rf"{_VERSUS} ?(.*?)(?=$|[/=@]| {_AT} ?\d)")
_NAMES = _pattern(rf"= ?(.*?)(?=$|[=@]| (?:{_AT}|{_VERSUS}) ?\d| {_VERSUS} )")
_SLASH = _pattern("/")
_STAND_IN = _pattern(r"[^\W\d_][\w '-]{0,29}")
_LONGEST_NAME = 8
_MOST_TERMS = 20
_DEEPEST = 50


def parse(text: str, sheet: Sheet) -> Parsed:
    return _Reader(tidy(text), sheet).roll()


def is_dice(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)d\d+(k[hl]?\d+)?", text))


def abbreviates_stat(name: str, sheet: Sheet) -> bool:
    """Whether this one word would be read as a stat, whole or by its start."""
    return not sheet.cut and len(sheet.starting(name)) == 1


def begins_with_stat(text: str, sheet: Sheet) -> bool:
    """Whether the text opens with a stat's exact name."""
    return not sheet.cut and any(sheet.exact(name) for name in _Reader(tidy(text), sheet).names())


class _Reader:
    def __init__(self, text: str, sheet: Sheet) -> None:
        self._text, self._sheet, self._place = text, sheet, 0
        self._terms_read = 0
        self._move_to(0)

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._text, self._place):
            self._move_to(found.end())
        return found

    def _move_to(self, place: int) -> None:
        """Go on from here, past any stray punctuation."""
        stray = _STRAY.match(self._text, place)
        self._place = stray.end() if stray else place

    def _rest(self) -> str:
        return self._text[self._place :]

    def roll(self) -> Parsed:
        if _NOT_EQUAL.search(self._text):
            raise Refusal(
                "'!=' could mean \"is not\", or exploding dice against a target. The dice have no "
                '"is not". For the other, write 2d6! vs 5.'
            )
        pool = self._pool("a number, a stat or dice")
        parsed = Parsed(terms_of(pool), adds_dice=adds_dice(pool))
        while self._rest():
            if self._take(_DIFFICULTY):
                parsed = with_difficulty(parsed, self._difficulty())
            elif lead := self._take(_NUMBER_FOLLOWS):
                parts = self._difficulty()
                parsed = (with_difficulty if lead[0] == "=" else versus)(parsed, parts)
            elif opponent := self._take(_OPPONENT):
                once(parsed.opponent, "opponents")
                if not (name := unquoted(opponent[1])):
                    raise Refusal("After 'vs', give a difficulty or an opponent.")
                parsed = replace(parsed, opponent=name, opposing=self._opposing(name))
            elif names := self._take(_NAMES):
                once(parsed.names, "lists of names")
                if not unquoted(names[1]):
                    raise Refusal("After '=', give a difficulty or the names of players.")
                parsed = replace(parsed, names=names[1].strip())
            else:
                raise self._leftover()
        return parsed

    def _difficulty(self) -> list[Part]:
        if self._rest().startswith("+"):
            raise Refusal(
                "'+' there could mean that much harder than usual. Give the difficulty itself, as "
                "in 6@8."
            )
        return self._sum("a difficulty")

    def _opposing(self, name: str) -> Sum | None:
        if not self._take(_SLASH):
            return None
        if not _STAND_IN.fullmatch(name):
            raise Refusal("Name the opponent in up to 30 letters, as in: vs Guard/4.")
        return npc_pool(self._pool("the opponent's pool"))

    def _pool(self, what: str) -> list[Part]:
        """A sum that is rolled."""
        signed = _SIGN.match(self._rest().lstrip("( "))
        parts = self._sum(what)
        dice, minus = parts[0].term.handful, parts[0].term.minus
        if signed and dice and ((dice.count, dice.sides) == (1, 20) or (minus and len(parts) == 1)):
            raise Refusal(
                "Elsewhere a sign before the dice means advantage or disadvantage. Here, write "
                "2d20kh1 or 2d20kl1; or to subtract dice, put a number first, as in 20-1d6."
            )
        return parts

    def _sum(self, what: str, depth: int = 0) -> list[Part]:
        """`depth` is how many brackets are open."""
        parts: list[Part] = []
        if not depth:
            self._terms_read = 0
        while not parts or _SIGN.match(self._rest()):
            if (parts or not depth) and self._take(_TWO_MINUSES):
                raise Refusal("Two minus signs could add or subtract. Use one, or a +.")
            signs = [mark[0].lower() for mark in iter(lambda: self._take(_SIGN), None)]
            minus = sum(sign in ("-", "minus") for sign in signs) % 2 == 1
            if signs and any(p.term.handful and p.term.handful.count > 1 for p in parts):
                self._refuse_drop(minus)
            for part in self._product(what, depth):
                term = structs.replace(part.term, minus=part.term.minus != minus)
                parts.append(replace(part, term=term))
        return parts

    def _product(self, what: str, depth: int) -> list[Part]:
        parts = self._factor(what, depth)
        while sign := self._take(_SCALE):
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
        if not self._take(_OPEN):
            parts = [Part(term, "", bracketed=False) for term in self._terms(what)]
            self._count(len(parts))
        elif depth == _DEEPEST:
            raise Refusal(f"Brackets may be {_DEEPEST} deep at most.")
        else:
            parts = [replace(part, bracketed=True) for part in self._sum(what, depth + 1)]
            if not self._take(_CLOSE):
                why = "can hold only a sum" if ")" in self._rest() else "is opened and not closed"
                raise self._foreign() or Refusal(f"A bracket {why}.")
            if _SIDES_FOLLOW.match(self._rest()):
                parts = [Part(self._that_many_dice(terms_of(parts)), "", bracketed=False)]
        while filler := self._take(_FILLER):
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
            raise self._leftover()
        return Term(handful=handful, inner=terms)

    def _handful(self, count: int | None = None) -> Handful | None:
        if not (found := read_handful(self._text, self._place, count)):
            return None
        self._move_to(found[1])
        return found[0]

    def _foreign(self) -> Refusal | None:
        return foreign(self._text, self._place)

    def _leftover(self) -> Refusal:
        return self._foreign() or Refusal(
            f"I cannot read '{excerpt(self._rest())}'. Join numbers and stats with + or -, "
            "and put # before a reason."
        )

    def _refuse_drop(self, minus: bool) -> None:
        if not (drop := _DROP.match(self._rest())):
            return
        whole = [] if self._sheet.cut else [n for n in self.names() if self._sheet.exact(n)]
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
            names = self.names()
            # A stat may be called DF.
            if not _BARE_FATE.match(self._rest()) and (handful := self._handful()):
                return (Term(handful=handful),)
            if digits := self._take(_NUMBER):
                return (Term(number(digits[0])),)
            if stat := self._stat(names):
                return stat.terms
            if handful := self._handful():
                return (Term(handful=handful),)
            if not self._take(_FILLER):
                break
        if cause := self._foreign():
            raise cause
        if names:
            raise self._sheet.unknown(self._plain(names)[0])
        rest = self._rest()
        raise Refusal(f"Expected {what} {f'at {excerpt(rest)!r}' if rest else 'at the end'}.")

    def names(self) -> list[str]:
        """Each run of words from here that might be a stat's name, the longest first."""
        runs: list[str] = []
        place = self._place
        while len(runs) < _LONGEST_NAME and (word := _WORD.match(self._text, place)):
            run = self._text[self._place : word.end()]
            closes = run.count("(") > run.count(")") and self._text.startswith(")", word.end())
            runs.append(run + ")" * closes)
            if not (joiner := _JOINER.match(self._text, word.end())):
                break
            place = joiner.end()
        return runs[::-1]

    def _stat(self, names: list[str]) -> Stat | None:
        """An exact name wins, even one like Man at Arms. A prefix never runs over a keyword."""
        if self._sheet.cut and names and _FILLER.fullmatch(names[-1]):
            return None
        known, stat = self._on_sheet(names)
        # The game may know "brawl defense" where the sheet has only Brawl.
        phrases = self._phrases(names)
        for phrase in () if known in phrases else phrases:
            if len(phrase) > len(known) and (derived := self._sheet.from_game(phrase)):
                self._move_to(self._place + len(phrase))
                return derived
        if not stat:
            return None
        self._move_to(self._place + len(known))
        if filler := _FILLER.match(self._text, self._place):
            self._sheet.check_not_longer(stat, filler[0])
        cut_at_mark = phrases and SPECIALTY_MARK.match(phrases[0], len(known))
        if (
            cut_at_mark
            and self._sheet.layout.has_specialties
            and not _SEPARATOR.match(self._rest())
        ):
            raise self._sheet.unknown(phrases[-1] if len(phrases[-1]) > len(known) else phrases[0])
        return self._sheet.settled(stat)

    def _on_sheet(self, names: list[str]) -> tuple[str, Stat | None]:
        for name in names:
            short = name in self._plain(names) and not _FILLER.fullmatch(name)
            if stat := self._sheet.exact(name) or (self._sheet.by_prefix(name) if short else None):
                return name, stat
        return "", None

    def _phrases(self, names: list[str]) -> list[str]:
        """The runs that could be a whole term: the longest, and any that a minus sign ends."""
        if not names or _FILLER.fullmatch(names[-1]):
            return []
        longest, *shorter = self._plain(names)
        return [longest, *(name for name in shorter if longest[len(name)] == "-")]

    def _plain(self, names: list[str]) -> list[str]:
        def has_keyword(name: str) -> bool:
            later = name.split()[1:]
            return any(p.match(w) for w in later for p in (_SEPARATOR, _FILLER, _SIGN))

        return [name for name in names if not has_keyword(name)]


def _check_divisible(parts: list[Part]) -> None:
    """Many games write a pool and its difficulty as 6/7."""
    if not (parts[0].bracketed or parts[0].term.handful or parts[0].term.scale):
        raise Refusal(
            "That / could divide, or give a difficulty. Use whole numbers, and @ before a "
            "difficulty. To divide, use brackets, as in (dex+1)/2."
        )
