"""The sums and conditions in a ruleset file, such as `hits = 0 and ones * 2 > dice`.

Python's parser reads one, but Python never runs it: only the few forms below are understood. A
condition is 1 or 0. A name may stand for a whole column of numbers, so that the same formula judges
one roll, or every possible roll at once.
"""

import ast
import operator
import re
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from itertools import repeat

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt, listed

Value = int | list[int]
Values = Mapping[str, Value]
_Operator = Callable[[int, int], int]

_LONGEST = 200
_SUMS: dict[type, _Operator] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
}
_TESTS: dict[type, _Operator] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_CHOICES: dict[str, _Operator] = {"min": min, "max": max}
_YES_OR_NO = (*_TESTS.values(), operator.and_, operator.or_)
_TYPOGRAPHY = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "×": "*", "−": "-", "–": "-"})
_FORMS = "Use whole numbers, names, + - * /, = != < <= > >=, and, or, not, min() and max()."


@dataclass(frozen=True)
class _Step:
    apply: _Operator
    left: "Formula"
    right: "Formula"


@dataclass(frozen=True)
class _Chain:
    """Such as `0 < hits < 9`, with a test between each part and the next.

    As two steps that shared `hits`, it would double the work with each chain put inside another.
    """

    tests: tuple[_Operator, ...]
    parts: tuple["Formula", ...]


# A number, a name, a step that joins two formulas, or a chain. No part is in two places, so the
# work is in proportion to the text.
Formula = int | str | _Step | _Chain


def read(written: str | int, names: Collection[str]) -> Formula:
    """A formula that uses only these names."""
    text = " ".join(str(written).lower().translate(_TYPOGRAPHY).split())
    if len(text) > _LONGEST:
        raise Refusal(f"a formula may be {_LONGEST} characters long at most.")
    try:
        # A # would hide the rest from the parser, which would also warn of such forms as 1or 2.
        with warnings.catch_warnings(action="error"):
            tree = ast.parse(
                re.sub(r"(?<![<>=!])=(?!=)", "==", text.replace("#", "?")), mode="eval"
            )
    except (SyntaxError, ValueError, MemoryError):
        raise Refusal(f"I cannot read '{excerpt(text, 60)}'. {_FORMS}") from None
    return _built(tree.body, names)


def _built(node: ast.expr, names: Collection[str]) -> Formula:
    def part(child: ast.expr) -> Formula:
        return _built(child, names)

    match node:
        case ast.Constant(value=int(number)):
            return int(number)
        case ast.Name(id=name) if name in names:
            return name
        case ast.Name(id=name):
            raise Refusal(
                f"there is no '{name}' here.{suggestion(name, names)} It can use {listed(names)}."
            )
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            return _Step(
                operator.sub if isinstance(sign, ast.USub) else operator.add, 0, part(operand)
            )
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return _Step(operator.eq, part(operand), 0)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _SUMS:
            by = part(right)
            if isinstance(op, ast.Div) and not (isinstance(by, int) and by):
                raise Refusal("/ must be followed by a plain number from 1 up.")
            return _Step(_SUMS[type(op)], part(left), by)
        case ast.BoolOp(op=op, values=values):
            sides = list(map(part, values))
            if any(isinstance(side, int) for side in sides):
                raise Refusal(
                    "each side of 'and' and 'or' must be a whole condition, as in: "
                    "face = 5 or face = 6"
                )
            join = operator.and_ if isinstance(op, ast.And) else operator.or_
            return _joined(join, list(map(condition, sides)))
        case ast.Compare(left=left, ops=ops, comparators=rest) if set(map(type, ops)) <= set(
            _TESTS
        ):
            tests, parts = tuple(_TESTS[type(op)] for op in ops), tuple(map(part, (left, *rest)))
            return _Chain(tests, parts) if len(tests) > 1 else _Step(tests[0], *parts)
        case ast.Call(func=ast.Name(id=name), args=[_, _, *_] as values, keywords=[]) if (
            name in _CHOICES
        ):
            return _joined(_CHOICES[name], list(map(part, values)))
    raise Refusal(f"'{excerpt(ast.unparse(node), 60)}' is not allowed. {_FORMS}")


def _joined(apply: _Operator, parts: list[Formula]) -> Formula:
    return reduce(lambda left, right: _Step(apply, left, right), parts)


def condition(formula: Formula) -> Formula:
    """The same as 1 or 0: any number but 0 is true."""
    return formula if _is_condition(formula) else _Step(operator.ne, formula, 0)


def _is_condition(formula: Formula) -> bool:
    return (
        formula.apply in _YES_OR_NO if isinstance(formula, _Step) else isinstance(formula, _Chain)
    )


def value(formula: Formula, values: Values) -> Value:
    if isinstance(formula, _Step):
        return _applied(formula.apply, value(formula.left, values), value(formula.right, values))
    if isinstance(formula, _Chain):
        parts = [value(part, values) for part in formula.parts]
        return reduce(
            partial(_applied, operator.and_), map(_applied, formula.tests, parts, parts[1:])
        )
    return values[formula] if isinstance(formula, str) else formula


def _applied(apply: _Operator, left: Value, right: Value) -> Value:
    if isinstance(left, list):
        return list(map(apply, left, right if isinstance(right, list) else repeat(right)))
    return list(map(apply, repeat(left), right)) if isinstance(right, list) else apply(left, right)


def column(formula: Formula, values: Values, length: int) -> list[int]:
    found = value(formula, values)
    return found if isinstance(found, list) else [found] * length


def number(formula: Formula, values: Mapping[str, int]) -> int:
    found = value(formula, values)
    assert not isinstance(found, list)
    return int(found)


def steps(formula: Formula) -> int:
    """How much work it is."""
    if isinstance(formula, _Chain):
        return 2 * len(formula.tests) - 1 + sum(map(steps, formula.parts))
    return 1 + steps(formula.left) + steps(formula.right) if isinstance(formula, _Step) else 0


def effort(formula: Formula, length: int = 1) -> int:
    """What a budget is charged to work it out for a column of this length."""
    return (steps(formula) + 1) * (4 + length // 3)


def names_in(formula: Formula) -> set[str]:
    if isinstance(formula, _Chain):
        return set().union(*map(names_in, formula.parts))
    if isinstance(formula, _Step):
        return names_in(formula.left) | names_in(formula.right)
    return {formula} if isinstance(formula, str) else set()


def only_adds(formula: Formula, name: str) -> bool:
    """Whether it is something else, plus this name."""
    if not (isinstance(formula, _Step) and formula.apply is operator.add):
        return False
    return formula.right == name and name not in names_in(formula.left)


def amounts_in(formula: Formula) -> set[str]:
    """The names whose size matters. Of any other, the formula only asks whether it is 0."""
    if not isinstance(formula, _Step):
        return names_in(formula)
    is_test = formula.apply in (operator.eq, operator.ne, operator.gt) and formula.right == 0
    if is_test and isinstance(formula.left, str):
        return set()
    return amounts_in(formula.left) | amounts_in(formula.right)


def largest(formula: Formula, sizes: Mapping[str, int]) -> int:
    """How far from 0 it could be, if each name is at most this far."""
    if isinstance(formula, int | str):
        return sizes[formula] if isinstance(formula, str) else abs(formula)
    if isinstance(formula, _Chain) or formula.apply in _YES_OR_NO:
        return 1
    left, right = largest(formula.left, sizes), largest(formula.right, sizes)
    if formula.apply in (operator.mul, operator.floordiv):
        return left * right if formula.apply is operator.mul else left // right + 1
    return max(left, right) if formula.apply in _CHOICES.values() else left + right
