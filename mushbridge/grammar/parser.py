"""Reading a roll: `[NPC/]POOL[@DIFFICULTY][ vs OPPONENT][=NAMES]`, the last three in any order.

It never guesses: text with two readings, or with anything left over, is refused.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Sum
from mushbridge.grammar.cursor import AT, SEPARATOR, SIGN, VERSUS, Cursor, pattern
from mushbridge.grammar.parsed import (
    Parsed,
    Part,
    adds_dice,
    npc_pool,
    once,
    stats_of,
    terms_of,
    versus,
    with_difficulty,
)
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.statnames import possible_names
from mushbridge.grammar.sums import take_sum
from mushbridge.grammar.text import tidy, unquoted

# Other rollers write != for "is not".
_NOT_EQUAL = pattern(r"! ?= ?[-+(]?\d")
_DIFFICULTY = pattern(rf"(?:(?:{VERSUS}|=) ?)?(?:{AT} ?)+=?")
_NUMBER_FOLLOWS = pattern(rf"(?:{VERSUS}|=)(?= ?[-+(]* ?(?:\d|d\d|d%))")
_OPPONENT = pattern(rf"{VERSUS} ?(.*?)(?=$|[/=@]| {AT} ?\d)")
_NAMES = pattern(rf"= ?(.*?)(?=$|[=@]| (?:{AT}|{VERSUS}) ?\d| {VERSUS} )")
_SLASH = pattern("/")
_STAND_IN = pattern(r"[^\W\d_](?:[\w '-]|\.(?= )){0,29}")
_NAME_FIRST = pattern(rf'(?:["“„«]([^"“”„«»]+)["“”»]|({_STAND_IN.pattern}?)) ?/(.*)')

# Gives the sheet of a named character, where a roll may be someone else's.
Sheets = Callable[[str], Sheet]


def parse(text: str, sheet: Sheet, others: Sheets | None = None) -> Parsed:
    """`Wolf/4` is an NPC's roll only if it is nothing else, such as a stat with its specialty."""
    try:
        return _Reader(text, sheet, others).roll()
    except Forbidden:
        raise
    except Refusal as refusal:
        if others and (opening := _NAME_FIRST.fullmatch(tidy(text))):
            return _someone_elses(opening, sheet, others, refusal)
        raise


def _someone_elses(opening: re.Match[str], sheet: Sheet, others: Sheets, why: Refusal) -> Parsed:
    """`why` is what is wrong with the text as the player's own roll."""
    quoted, bare, pool = opening.groups()
    if quoted:
        return parse_for(quoted.strip(), pool, others)
    if is_dice(bare) or any(map(SEPARATOR.fullmatch, bare.split())):
        raise why
    # Many games write a stat and its difficulty as dex/7.
    is_stat = sheet.could_mean(bare) or sheet.could_mean(re.split("[ .-]", bare)[0])
    if is_stat and pool[:1].isdecimal():
        raise Refusal(f'{why} For an NPC, put the name in quotes: "{bare}"/4.')
    if is_stat:
        raise why
    if bare[0].islower():
        raise Refusal(f"{why} For an NPC, start the name with a capital.")
    try:
        return parse_for(bare, pool, others)
    except Refusal:
        # Meele/swords is more likely a mistyped stat than someone's sheet.
        if pool[:1].isalpha() and not sheet.cut and sheet.nearest(bare):
            raise why from None
        raise


def parse_for(character: str, text: str, others: Sheets) -> Parsed:
    """A roll of someone else's. With no stat in it, that is an NPC, who needs no sheet."""
    parsed = _Reader(text, others(character), others).roll()
    if not stats_of(parsed.terms) and not _STAND_IN.fullmatch(character):
        raise Refusal("Name the NPC in up to 30 letters, as in Guard/4.")
    return replace(parsed, character=character)


def is_dice(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)d\d+(k[hl]?\d+)?", text))


def abbreviates_stat(name: str, sheet: Sheet) -> bool:
    """Whether this one word would be read as a stat, whole or by its start."""
    return not sheet.cut and len(sheet.starting(name)) == 1


def begins_with_stat(text: str, sheet: Sheet) -> bool:
    """Whether the text opens with a stat's exact name."""
    return not sheet.cut and any(sheet.exact(name) for name in possible_names(Cursor(text)))


class _Reader:
    def __init__(self, text: str, sheet: Sheet, others: Sheets | None) -> None:
        self._at, self._sheet, self._others = Cursor(text), sheet, others

    def roll(self) -> Parsed:
        if _NOT_EQUAL.search(self._at.text):
            raise Refusal(
                "'!=' could mean \"is not\", or exploding dice against a target. The dice have no "
                '"is not". For the other, write 2d6! vs 5.'
            )
        pool = self._pool(self._sheet, "a number, a stat or dice")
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
        sheet = self._others(name) if self._others else self._sheet
        return npc_pool(self._pool(sheet, "the opponent's pool"), bool(self._others))

    def _pool(self, sheet: Sheet, what: str) -> list[Part]:
        """A sum that is rolled."""
        signed = SIGN.match(self._at.rest.lstrip("( "))
        parts = take_sum(self._at, sheet, what)
        dice, minus = parts[0].term.handful, parts[0].term.minus
        if signed and dice and ((dice.count, dice.sides) == (1, 20) or (minus and len(parts) == 1)):
            raise Refusal(
                "Elsewhere a sign before the dice means advantage or disadvantage. Here, write "
                "2d20kh1 or 2d20kl1; or to subtract dice, put a number first, as in 20-1d6."
            )
        return parts
