"""Telling a ruleset's own dice from plain ones.

`3d6+2` is a plain total under any ruleset. But players also write a ruleset's own roll with its
dice: `7d10 vs 8` for a pool of 7, `d8+1` in Savage Worlds, `4D+2` in Star Wars. Text that could
well be either is refused.
"""

import re

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Attempt, Handful, Sum, Term, total
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.notation import every_handful
from mushbridge.dice.systems.totals import RollOver
from mushbridge.grammar.orders import Side
from mushbridge.grammar.parser import Parsed
from mushbridge.grammar.sums import handfuls_of
from mushbridge.rulebook.ruleset import Ruleset

_NO_SIDES = re.compile(r"(?i)(?<![\w.])(\d+) ?(?:d|dice|die)\b(?! ?[\d%])")


def with_sides(ruleset: Ruleset, text: str) -> str:
    """Where a number is added to the total, `4D` must be told from it. So it becomes `4d6`."""
    system = ruleset.system
    is_code = system.takes_dice and system.own_sides
    return _NO_SIDES.sub(rf"\1d{system.own_sides}", text) if is_code else text


def attempt_of(ruleset: Ruleset, terms: Sum) -> Attempt:
    """What a sum comes to, before its difficulty and switches."""
    system, handfuls = ruleset.system, handfuls_of(terms)
    plain = Attempt(total(terms), handfuls=handfuls)
    if not system.takes_dice:
        return plain
    # A sheet may keep 4D as 4, so there every stat is dice. Otherwise the first number is.
    numbers = tuple(term for term in terms if term.stats and system.own_sides)
    size = total(numbers or (() if handfuls else terms[:1]))
    plus = total(terms) - size
    if system.own_sides:
        is_own = all(_is_bare(dice, system.own_sides) and not dice.explode for dice in handfuls)
        size += sum(-dice.count if dice.subtract else dice.count for dice in handfuls)
    elif handfuls:
        size = handfuls[0].sides
        is_own = handfuls == (Handful(1, size),) and size in ruleset.sizes
    else:
        is_own = True
    return Attempt(size, plus=plus) if is_own else plain


def with_trait_dice(ruleset: Ruleset, terms: Sum) -> Sum:
    """Where a ruleset takes a die, a stat of 8 is a d8. Beside other dice it still explodes."""
    if not ruleset.system.takes_dice or ruleset.system.own_sides:
        return terms
    terms = tuple(
        replace(term, value=0, handful=Handful(1, term.value))
        if term.stat and term.value in ruleset.sizes
        else term
        for term in terms
    )
    if not attempt_of(ruleset, terms).handfuls:
        return terms
    return tuple(
        replace(term, handful=replace(term.handful, explode=True))
        if term.stat and term.handful
        else term
        for term in terms
    )


def is_contest_of_pools(ruleset: Ruleset, terms: Sum) -> bool:
    """Whether `7d10 vs Guard/5d10` is two pools, as it is where a pool needs no difficulty."""
    system, handfuls = ruleset.system, handfuls_of(terms)
    is_own = all(_is_bare(dice, system.own_sides or 0) for dice in handfuls)
    is_only_dice = len(handfuls) == len(terms) and sum(dice.count for dice in handfuls) > 2
    return system.needs_successes and is_own and is_only_dice


def pooled(ruleset: Ruleset, terms: Sum, difficulty: int | None) -> Sum:
    """`7d10 vs 8` is how other games write a pool of 7."""
    system, sides = ruleset.system, ruleset.system.own_sides
    handfuls = [term.handful for term in terms if term.handful]
    if not (system.pool and sides and handfuls and difficulty is not None):
        return terms
    if not all(_is_bare(dice, sides) for dice in handfuls):
        return terms
    dice = sum(each.count for each in handfuls)
    # No die gives over two successes, so 1d10 vs 6 can only be a total.
    if difficulty > (2 * dice if system.needs_successes else sides):
        return terms
    is_likely = difficulty <= dice or not system.needs_successes
    if is_likely and len(handfuls) == len(terms) and not any(each.explode for each in handfuls):
        return tuple(each for term in terms for each in _number_of_dice(term))
    # 2d10+3 vs 10 is a total. 7d10+2 vs 8, as a total, would be a success that nobody meant.
    if dice > 2:
        raise Refusal(
            f"That could be a pool or a total. For a pool, leave out the d{sides}, as in "
            f"{dice}@{difficulty}. For a total, leave out the difficulty."
        )
    return terms


def check_plain_dice(ruleset: Ruleset, side: Side, parsed: Parsed, by_switch: bool) -> None:
    """Plain dice replace the ruleset's own, so refuse them where that may not have been meant."""
    system, handfuls = ruleset.system, side.attempt.handfuls
    sides = system.own_sides if system.pool else None
    if not handfuls:
        return
    if parsed.adds_dice:
        raise Refusal(
            "That adds dice without saying which. Write them out, as in 2d6+1d6; "
            f"or for a pool, leave out the d{sides or 10}, as in 7+2."
        )
    if sides and any(_is_pool_over_difficulty(term, sides) for term in side.terms):
        raise Refusal(
            "That / could divide, or give a difficulty. For a pool, write 7@4. To divide the "
            f"total, write (7d{sides}+0)/2."
        )
    _check_own_switch(ruleset, side.attempt)
    contested = side.attempt.difficulty is not None or parsed.opponent
    if isinstance(system, RollOver) and contested and not side.terms[0].handful:
        own = f"{system.count}d{system.sides}"
        if all(dice.sides != system.sides for dice in every_handful(handfuls)):
            raise Refusal(
                f"That could add to the {own} or replace it. Put all the dice first, as in "
                f"{own}+1d4+3 vs 15."
            )
    could_be_pool = sides and all(_is_bare(dice, sides) for dice in handfuls)
    if by_switch and could_be_pool and side.attempt.difficulty is None:
        raise Refusal(
            f"That could be a pool or a total. For a pool, leave out the d{sides}. For a total, "
            f"leave out /{ruleset.name}."
        )


def _check_own_switch(ruleset: Ruleset, attempt: Attempt) -> None:
    """Under pbta, `/adv 2d6` would be thrown twice, which is not what /adv means there."""
    system = ruleset.system
    own = [name for name in attempt.options if name in system.option_names()]
    groups = system.groups if isinstance(system, Custom) else ()
    if own and any(group.sides == attempt.handfuls[0].sides for group in groups):
        raise Refusal(
            f"Under {ruleset.name}, /{own[0]} has a rule of its own. For that, leave out the "
            f"{attempt.handfuls[0]} and any target, and give only your {system.size_word}."
        )


def _is_bare(dice: Handful, sides: int) -> bool:
    return replace(dice, explode=False, explode_from=None, subtract=False) == Handful(
        dice.count, sides
    )


def _is_pool_over_difficulty(term: Term, sides: int) -> bool:
    """As in 7d10/8."""
    dice = term.inner[0].handful if len(term.inner) == 1 else None
    divided = term.scale is not None and term.scale[0] == "/" and term.scale[1] <= sides
    return divided and dice is not None and dice.count > 1 and _is_bare(dice, sides)


def _number_of_dice(term: Term) -> Sum:
    count = term.inner or (Term(term.handful.count if term.handful else 0, term.stat),)
    return tuple(replace(each, minus=each.minus != term.minus) for each in count)
