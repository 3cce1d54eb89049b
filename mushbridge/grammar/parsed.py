"""The parts of a roll once its text is read, and which of them a number belongs to."""

from dataclasses import dataclass, replace

from msgspec import structs

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Handful, Scale, Sum, Term
from mushbridge.dice.handfuls import scaled

# Words that say that a number is dice, or at least part of the pool, and not a difficulty.
_DICE_WORDS = ("dice", "die", "d")
POOL_WORDS = (*_DICE_WORDS, "pool", "skill")
_UNNAMED_OPPONENT = "Opponent"


def total(terms: Sum) -> int:
    return sum(-term.value if term.minus else term.value for term in terms if not term.left_off)


def handfuls_of(terms: Sum) -> tuple[Handful, ...]:
    return tuple(structs.replace(t.handful, subtract=t.minus) for t in terms if t.handful)


def stats_of(terms: Sum) -> tuple[str, ...]:
    return tuple(dict.fromkeys(stat for term in terms for stat in term.stats))


def scaled_term(terms: Sum, scale: Scale, by: Sum) -> Term:
    """Some terms as one, multiplied or divided."""
    by = by if stats_of(by) else ()
    if handfuls := handfuls_of(terms):
        bracket = Handful(0, 0, inner=handfuls, added=total(terms), scale=scale)
        return Term(handful=bracket, inner=terms, scale=scale, by=by)
    if abs(value := scaled(total(terms), scale)) >= 10**9:
        raise Refusal("That comes to too large a number.")
    return Term(value, inner=terms, scale=scale, by=by)


@dataclass(frozen=True)
class Parsed:
    """`opponent` is a player's name, or with `opposing` the name of a stand-in.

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
        )


@dataclass(frozen=True)
class Part:
    """A term as it was typed: with any pool word after it, and whether it was in brackets."""

    term: Term
    word: str
    bracketed: bool


def terms_of(parts: list[Part]) -> Sum:
    return tuple(part.term for part in parts)


def adds_dice(parts: list[Part]) -> bool:
    return any(part.word in _DICE_WORDS and not part.term.handful for part in parts)


def with_difficulty(parsed: Parsed, parts: list[Part]) -> Parsed:
    """In `6@6 + 2 dice`, the dice belong to the pool."""
    once(parsed.difficulty, "difficulties")
    if any(part.term.handful for part in parts):
        raise Refusal("A difficulty cannot hold dice. To roll against dice: 2d6 vs Guard/2d6.")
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


def versus(parsed: Parsed, parts: list[Part]) -> Parsed:
    """A number after `vs` is a difficulty, unless it is called dice."""
    if parts[0].word and not parts[0].term.handful:
        once(parsed.opponent, "opponents")
        return replace(parsed, opponent=_UNNAMED_OPPONENT, opposing=npc_pool(parts))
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
