"""Telling plain dice from a pool that was written as dice, such as `7d10 vs 8`."""

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Handful, Sum, Term
from mushbridge.dice.notation import every_handful
from mushbridge.dice.systems.totals import RollOver
from mushbridge.grammar.orders import Side
from mushbridge.grammar.parsed import Parsed
from mushbridge.rulebook.ruleset import Ruleset


def check_plain_dice(ruleset: Ruleset, side: Side, parsed: Parsed, by_switch: bool) -> None:
    """Plain dice replace the ruleset's own, so refuse them where that may not have been meant."""
    system, handfuls = ruleset.system, side.attempt.handfuls
    if not handfuls:
        return
    if parsed.adds_dice:
        raise Refusal(
            "That adds dice without saying which. Write them out, as in 2d6+1d6; "
            "or for a pool, leave out the d10, as in 7+2@8."
        )
    if system.d10_pool and any(map(_is_pool_over_difficulty, side.terms)):
        raise Refusal(
            "That / could divide, or give a difficulty. For a pool, write 7@8. To divide the "
            "total, write (7d10+0)/2."
        )
    contested = side.attempt.difficulty is not None or parsed.opponent
    if isinstance(system, RollOver) and contested and not side.terms[0].handful:
        own = f"{system.count}d{system.sides}"
        if all(dice.sides != system.sides for dice in every_handful(handfuls)):
            raise Refusal(
                f"That could add to the {own} or replace it. Put all the dice first, as in "
                f"{own}+1d4+3 vs 15."
            )
    d10s = all(map(_could_be_pool, handfuls))
    if by_switch and system.d10_pool and d10s and side.attempt.difficulty is None:
        raise Refusal(
            "That could be a pool or a total. For a pool, leave out the d10. For a total, leave "
            f"out /{ruleset.name}."
        )


def pooled(ruleset: Ruleset, terms: Sum, difficulty: int | None) -> Sum:
    """`7d10 vs 8` is how other games write a pool of 7."""
    if not ruleset.system.d10_pool or difficulty is None or difficulty > 10:
        return terms
    handfuls = [term.handful for term in terms if term.handful]
    if not handfuls or not all(map(_could_be_pool, handfuls)):
        return terms
    if len(handfuls) == len(terms) and not any(dice.explode for dice in handfuls):
        return tuple(each for term in terms for each in _number_of_dice(term))
    # 2d10+3 vs 10 is a total. 7d10+2 vs 8, as a total, would be a success that nobody meant.
    if sum(dice.count for dice in handfuls) > 2:
        raise Refusal(
            "That could be a pool or a total. For a pool, leave out the d10, as in 7+2@8. "
            "For a total, leave out the difficulty."
        )
    return terms


def _could_be_pool(dice: Handful) -> bool:
    return (dice.sides, dice.keep, dice.passing, dice.reroll) == (10, None, None, None)


def _is_pool_over_difficulty(term: Term) -> bool:
    """As in 7d10/8."""
    dice = term.inner[0].handful if len(term.inner) == 1 else None
    divided = term.scale is not None and term.scale[0] == "/" and term.scale[1] <= 10
    return divided and dice is not None and dice.count > 1 and _could_be_pool(dice)


def _number_of_dice(term: Term) -> Sum:
    count = term.inner or (Term(term.handful.count if term.handful else 0),)
    return tuple(replace(each, minus=each.minus != term.minus) for each in count)
