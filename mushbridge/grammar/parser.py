"""Reading a roll: `POOL[@DIFFICULTY][ vs OPPONENT][=NAMES]`, with the last three in any order.

It never guesses: text with two readings, or with anything left over, is refused.
"""

import re
from dataclasses import replace

from msgspec import structs

from mushbridge.errors import Refusal
from mushbridge.grammar.layout import SPECIALTY_MARK
from mushbridge.grammar.listing import Stat
from mushbridge.grammar.parsed import (
    POOL_WORDS,
    Parsed,
    Part,
    adds_dice,
    npc_pool,
    once,
    terms_of,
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
_DICE = _pattern(r"(\d*) ?d ?(\d+|%) ?(!?) ?(?:k([hl]?) ?(\d+))? ?(!?)(?![\d%])")
_NUMBER = _pattern(r"\d+")
_SIGN = _pattern(r"[+-]|(?:plus|minus)\b")
_TWO_MINUSES = _pattern(r"- ?-")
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


def parse(text: str, sheet: Sheet) -> Parsed:
    return _Reader(tidy(text), sheet).roll()


def is_dice(text: str) -> bool:
    return bool(_DICE.fullmatch(text))


def abbreviates_stat(name: str, sheet: Sheet) -> bool:
    """Whether this one word would be read as a stat, whole or by its start."""
    return not sheet.cut and len(sheet.starting(name)) == 1


def begins_with_stat(text: str, sheet: Sheet) -> bool:
    """Whether the text opens with a stat's exact name."""
    return not sheet.cut and any(sheet.exact(name) for name in _Reader(tidy(text), sheet).names())


class _Reader:
    def __init__(self, text: str, sheet: Sheet) -> None:
        self._text, self._sheet, self._place = text, sheet, 0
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
        while rest := self._rest():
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
                raise _leftover(rest)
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

    def _sum(self, what: str) -> list[Part]:
        parts: list[Part] = []
        # Whether each open bracket is being subtracted.
        brackets = [False]
        while True:
            minus, last = brackets[-1], "("
            if self._take(_TWO_MINUSES):
                raise Refusal("Two minus signs could add or subtract. Use one, or a +.")
            while mark := self._take(_SIGN) or self._take(_OPEN):
                last = mark[0]
                minus ^= last.lower() in ("-", "minus")
                if last == "(":
                    brackets.append(minus)
            if last != "(" and any(p.term.handful and p.term.handful.count > 1 for p in parts):
                self._refuse_drop(minus)
            terms, word, bracketed = self._terms(what), "", len(brackets) > 1
            while (filler := self._take(_FILLER)) or (len(brackets) > 1 and self._close(brackets)):
                if filler and filler[0].lower() in POOL_WORDS:
                    word = filler[0].lower()
            parts += [Part(structs.replace(term, minus=minus), word, bracketed) for term in terms]
            if len(parts) > _MOST_TERMS:
                raise Refusal(f"A roll may add up {_MOST_TERMS} things at most.")
            if not _SIGN.match(self._rest()):
                break
        if len(brackets) > 1:
            raise Refusal("A bracket is opened and not closed.")
        return parts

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

    def _close(self, brackets: list[bool]) -> bool:
        if closed := self._take(_CLOSE):
            brackets.pop()
        return bool(closed)

    def _terms(self, what: str) -> Sum:
        """The next term. A stat that is named with its specialties gives one for each."""
        while True:
            if dice := self._take(_DICE):
                return (Term(handful=_handful(dice)),)
            if number := self._take(_NUMBER):
                return (Term(_number(number[0])),)
            names = self.names()
            if stat := self._stat(names):
                return stat.terms
            if not self._take(_FILLER):
                break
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


def _handful(dice: re.Match[str]) -> Handful:
    count, sides, bang, end, keep, late_bang = dice.groups()
    kept = None if keep is None else _number(keep) * (-1 if end.lower() == "l" else 1)
    faces = 100 if sides == "%" else _number(sides)
    return Handful(_number(count or "1"), faces, kept, explode=bool(bang or late_bang))


def _number(digits: str) -> int:
    if len(digits) > 9:
        raise Refusal(f"{excerpt(digits, 16)} is too large a number.")
    return int(digits)


def _leftover(rest: str) -> Refusal:
    if re.match(r"[.,/]\d", rest):
        return Refusal(
            f"I cannot read '{excerpt(rest)}'. Use whole numbers, and @ before a difficulty."
        )
    return Refusal(
        f"I cannot read '{excerpt(rest)}'. Join numbers and stats with + or -, "
        "and put # before a reason."
    )
