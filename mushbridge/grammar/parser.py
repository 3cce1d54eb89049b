"""Reading a roll: `POOL[@DIFFICULTY][ vs OPPONENT][=NAMES]`, with the last three in any order.

It never guesses: text with two readings, or with anything left over, is refused.
"""

import re
from dataclasses import replace

from mushbridge.errors import Refusal
from mushbridge.grammar.cursor import AT, SIGN, VERSUS, Cursor, pattern
from mushbridge.grammar.parsed import (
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
from mushbridge.grammar.statnames import possible_names
from mushbridge.grammar.sums import take_sum
from mushbridge.grammar.text import unquoted
from mushbridge.sealed import Sum

# Other rollers write != for "is not".
_NOT_EQUAL = pattern(r"! ?= ?[-+(]?\d")
_DIFFICULTY = pattern(rf"(?:(?:{VERSUS}|=) ?)?(?:{AT} ?)+=?")
_NUMBER_FOLLOWS = pattern(rf"(?:{VERSUS}|=)(?= ?[-+(]* ?(?:\d|d\d|d%))")
_OPPONENT = pattern(rf"{VERSUS} ?(.*?)(?=$|[/=@]| {AT} ?\d)")
_NAMES = pattern(rf"= ?(.*?)(?=$|[=@]| (?:{AT}|{VERSUS}) ?\d| {VERSUS} )")
_SLASH = pattern("/")
_STAND_IN = pattern(r"[^\W\d_][\w '-]{0,29}")


def parse(text: str, sheet: Sheet) -> Parsed:
    return _Reader(text, sheet).roll()


def is_dice(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)d\d+(k[hl]?\d+)?", text))


def abbreviates_stat(name: str, sheet: Sheet) -> bool:
    """Whether this one word would be read as a stat, whole or by its start."""
    return not sheet.cut and len(sheet.starting(name)) == 1


def begins_with_stat(text: str, sheet: Sheet) -> bool:
    """Whether the text opens with a stat's exact name."""
    return not sheet.cut and any(sheet.exact(name) for name in possible_names(Cursor(text)))


class _Reader:
    def __init__(self, text: str, sheet: Sheet) -> None:
        self._at, self._sheet = Cursor(text), sheet

    def roll(self) -> Parsed:
        if _NOT_EQUAL.search(self._at.text):
            raise Refusal(
                "'!=' could mean \"is not\", or exploding dice against a target. The dice have no "
                '"is not". For the other, write 2d6! vs 5.'
            )
        pool = self._pool("a number, a stat or dice")
        parsed = Parsed(terms_of(pool), adds_dice=adds_dice(pool))
        while self._at.rest:
            if self._at.take(_DIFFICULTY):
                parsed = with_difficulty(parsed, self._difficulty())
            elif lead := self._at.take(_NUMBER_FOLLOWS):
                parts = self._difficulty()
                parsed = (with_difficulty if lead[0] == "=" else versus)(parsed, parts)
            elif opponent := self._at.take(_OPPONENT):
                once(parsed.opponent, "opponents")
                if not (name := unquoted(opponent[1])):
                    raise Refusal("After 'vs', give a difficulty or an opponent.")
                parsed = replace(parsed, opponent=name, opposing=self._opposing(name))
            elif names := self._at.take(_NAMES):
                once(parsed.names, "lists of names")
                if not unquoted(names[1]):
                    raise Refusal("After '=', give a difficulty or the names of players.")
                parsed = replace(parsed, names=names[1].strip())
            else:
                raise self._at.leftover()
        return parsed

    def _difficulty(self) -> list[Part]:
        if self._at.rest.startswith("+"):
            raise Refusal(
                "'+' there could mean that much harder than usual. Give the difficulty itself, as "
                "in 6@8."
            )
        return take_sum(self._at, self._sheet, "a difficulty")

    def _opposing(self, name: str) -> Sum | None:
        if not self._at.take(_SLASH):
            return None
        if not _STAND_IN.fullmatch(name):
            raise Refusal("Name the opponent in up to 30 letters, as in: vs Guard/4.")
        return npc_pool(self._pool("the opponent's pool"))

    def _pool(self, what: str) -> list[Part]:
        """A sum that is rolled."""
        signed = SIGN.match(self._at.rest.lstrip("( "))
        parts = take_sum(self._at, self._sheet, what)
        dice, minus = parts[0].term.handful, parts[0].term.minus
        if signed and dice and ((dice.count, dice.sides) == (1, 20) or (minus and len(parts) == 1)):
            raise Refusal(
                "Elsewhere a sign before the dice means advantage or disadvantage. Here, write "
                "2d20kh1 or 2d20kl1; or to subtract dice, put a number first, as in 20-1d6."
            )
        return parts
