"""Reading a whole roll: whose it is, its pool, and any difficulty, opponent and audience.

The package's docstring has the rules that are read here. No ruleset is consulted yet.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Sum, total
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.sums import (
    AT,
    DICE_WORDS,
    SEPARATOR,
    SIGN,
    VERSUS,
    Cursor,
    Part,
    pattern,
    possible_names,
    stats_of,
    take_sum,
    terms_of,
)
from mushbridge.grammar.typed import tidy, unquoted

# Other rollers write != for "is not".
_NOT_EQUAL = pattern(r"! ?= ?[-+(]?\d")
_DIFFICULTY = pattern(rf"(?:(?:{VERSUS}|=) ?)?(?:{AT} ?)+=?")
_NUMBER_FOLLOWS = pattern(rf"(?:{VERSUS}|=)(?= ?[-+(]* ?(?:\d|d\d|d%))")
_OPPONENT = pattern(rf"{VERSUS} ?(.*?)(?=$|[/=@]| {AT} ?\d)")
_NAMES = pattern(rf"= ?(.*?)(?=$|[=@]| (?:{AT}|{VERSUS}) ?\d| {VERSUS} )")
_SLASH = pattern("/")
_STAND_IN = pattern(r"[^\W\d_](?:[\w '-]|\.(?= )){0,29}")
_NAME_FIRST = pattern(rf'(?:["“„«]([^"“”„«»]+)["“”»]|({_STAND_IN.pattern}?)) ?/(.*)')
UNNAMED_OPPONENT = "Opponent"

# Gives the sheet of a named character, where a roll may be someone else's.
Sheets = Callable[[str], Sheet]


@dataclass(frozen=True)
class Parsed:
    """`opponent` is a player's name, or with `opposing` the name of a stand-in. That side has the
    same difficulty, unless `their_difficulty` is given.

    `character` is whose roll it is, if it opens with a name, as in `Wolf/4`.
    `adds_dice` is set if a number or a stat among the terms was called dice, as in `+2 dice`.
    """

    terms: Sum
    difficulty: int | None = None
    opponent: str | None = None
    opposing: Sum | None = None
    names: str | None = None
    adds_dice: bool = False
    character: str | None = None
    their_difficulty: int | None = None

    def over(self, saved: "Parsed") -> "Parsed":
        """A saved roll with these additions and overrides."""
        opposed = self if self.opponent else saved
        difficulty = saved.difficulty if self.difficulty is None else self.difficulty
        return Parsed(
            saved.terms + self.terms,
            difficulty,
            opposed.opponent,
            opposed.opposing,
            self.names or saved.names,
            self.adds_dice or saved.adds_dice,
            saved.character,
            opposed.their_difficulty,
        )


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


def is_npc_name(name: str) -> bool:
    """Whether this could stand before the / of a roll, and in a list of names."""
    has_keyword = any(SEPARATOR.fullmatch(word) or word == "and" for word in name.lower().split())
    return bool(_STAND_IN.fullmatch(name)) and not (has_keyword or is_dice(name))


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
        pool = self._pool(self._sheet, "something to roll")
        parsed = Parsed(terms_of(pool), adds_dice=adds_dice(pool))
        # In `6@6 vs Guard/4@8`, the second difficulty is the opponent's.
        is_theirs_next = False
        while self._at.rest:
            before = parsed
            if self._at.take(_DIFFICULTY):
                parsed = self._with_difficulty(parsed, is_theirs_next)
            elif lead := self._at.take(_NUMBER_FOLLOWS):
                parts = self._difficulty()
                if lead[0] == "=":
                    parsed = with_difficulty(parsed, parts)
                else:
                    parsed = versus(parsed, parts, bool(_DIFFICULTY.match(self._at.rest)))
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
            is_theirs_next = parsed.difficulty is not None and parsed.opposing != before.opposing
        return parsed

    def _with_difficulty(self, parsed: Parsed, is_theirs: bool) -> Parsed:
        parts = self._difficulty()
        if not (is_theirs or (parsed.opponent and parsed.difficulty is not None)):
            return with_difficulty(parsed, parts)
        theirs = with_difficulty(replace(parsed, difficulty=None), parts)
        if is_theirs:
            return replace(parsed, their_difficulty=theirs.difficulty)
        if theirs != parsed:
            raise Refusal("That gives two difficulties. A challenged player gives their own.")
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


def adds_dice(parts: list[Part]) -> bool:
    return any(part.word in DICE_WORDS and not part.term.handful for part in parts)


def with_difficulty(parsed: Parsed, parts: list[Part]) -> Parsed:
    """In `6@6 + 2 dice`, the dice belong to the pool."""
    once(parsed.difficulty, "difficulties")
    if any(part.term.handful for part in parts):
        raise Refusal("A difficulty cannot hold dice. To roll against dice: 2d6 vs Guard/2d6.")
    if any(part.term.rolls for part in parts):
        raise Refusal(
            "An earlier roll can go in a pool, but not in a difficulty, where the line could not "
            "show which roll it was. Put it before the difficulty, as in dex+last@6."
        )
    unsure = (p.term.stats and not (p.term.minus or p.word or p.bracketed) for p in parts[1:])
    if not parts[0].term.stats and any(unsure):
        raise Refusal(
            "That stat could be added to the pool or to the difficulty. For the pool, put it "
            "first, as in dex+brawl@6; for the difficulty, use brackets, as in dex@(3+wits)."
        )
    if not any(part.word for part in parts):
        return replace(parsed, difficulty=total(terms_of(parts)))
    difficulty, *added = parts
    plain = all(part.word and not part.bracketed for part in added)
    if difficulty.word or not plain or parsed.opposing:
        raise _dice_after_difficulty()
    return replace(
        parsed,
        terms=parsed.terms + terms_of(added),
        difficulty=total(terms_of([difficulty])),
        adds_dice=parsed.adds_dice or adds_dice(added),
    )


def versus(parsed: Parsed, parts: list[Part], difficulty_follows: bool) -> Parsed:
    """A number after `vs` is a difficulty, unless it is called dice or is as in `7@6 vs 5@6`."""
    is_second_side = difficulty_follows and parsed.difficulty is not None
    if is_second_side or (parts[0].word and not parts[0].term.handful):
        once(parsed.opponent, "opponents")
        return replace(parsed, opponent=UNNAMED_OPPONENT, opposing=npc_pool(parts))
    # In `7 dice vs 3+2 dice`, the last word could belong to either side.
    if parsed.adds_dice and any(part.word for part in parts):
        raise _dice_after_difficulty()
    return with_difficulty(parsed, parts)


def _dice_after_difficulty() -> Refusal:
    return Refusal(
        "I cannot tell which of that is dice and which is the difficulty. Put all your dice first, "
        "as in 6+2@7; or to roll against dice, name an opponent, as in 7 vs Guard/5."
    )


def npc_pool(parts: list[Part], from_their_sheet: bool = False) -> Sum:
    if any(part.term.stats for part in parts) and not from_their_sheet:
        raise Refusal(
            "The dice read only your own sheet. Give an NPC's pool as a number, as in "
            "vs Guard/4; or challenge a player by name alone, as in vs Bob."
        )
    if adds_dice(parts) and any(part.term.handful for part in parts):
        raise Refusal("That adds dice without saying which. Write them out, as in 2d6+1d6.")
    return terms_of(parts)


def once(already: object, what: str) -> None:
    if already is not None:
        raise Refusal(f"That gives two {what}.")
