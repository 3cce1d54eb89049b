"""Reading one handful of dice, such as `4d6dl1` or `8d10!>=10>=8f1`."""

import re

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Handful
from mushbridge.basics.words import excerpt

_DICE = re.compile(r"(?i)(\d*) ?d ?(\d+|%)(?!\d)")
_FATE = re.compile(r"(?i)(\d*) ?df(?=(?:k[hl]?|d[hl]|ro?)\d|\b)")
_SUFFIX = re.compile(
    r"(?i) ?(?:"
    r"(?P<explode>!+(?:(?P<beyond>>=?|≥) ?(?P<face>\d+)|(?![\d%!])(?! *[<>≤≥])))"
    r"|(?P<keep>k(?P<kept_end>[hl]?) ?(?P<kept>\d+)|d(?P<dropped_end>[hl]) ?(?P<dropped>\d+))"
    r"|(?P<reroll>r(?P<once>o?)(?P<replaced>\d+))"
    r"|(?P<count>(?P<relation>[<>]=?|[≤≥]) ?(?P<than>\d+)(?: ?f(?P<fails>\d+))?)"
    r")(?![\d%])"
)
_PLAIN_SIGNS = {"≥": ">=", "≤": "<="}


def read_handful(text: str, place: int, count: int | None = None) -> tuple[Handful, int] | None:
    """The dice that start here, and where they end. `count` is from a bracket before them."""
    if not (head := _DICE.match(text, place) or _FATE.match(text, place)):
        return None
    count = number(head[1] or "1") if count is None else count
    if head.re is _FATE:
        handful = Handful(count, 3, fate=True)
    else:
        handful = Handful(count, 100 if head[2] == "%" else number(head[2]))
    place, given = head.end(), set[str | None]()
    while suffix := _SUFFIX.match(text, place):
        if suffix.lastgroup in given - {"explode"}:
            raise Refusal(
                f"Dice take only one '{suffix.lastgroup}'; '{suffix[0].strip()}' is a second."
            )
        given.add(suffix.lastgroup)
        handful, place = _with(handful, suffix), suffix.end()
    if given >= {"keep", "count"}:
        raise Refusal("Dice can be kept, as in 4d6kh3, or counted, as in 4d6>=5, but not both.")
    if "count" in given and "!!" in text[head.end() : place]:
        raise Refusal("Each throw of an exploding die is counted by itself, so write ! and not !!.")
    if handful.fate and given - {"keep"}:
        raise Refusal("Fate dice are only added up. For a target, write 4dF+2 vs 3.")
    return handful, place


def _with(handful: Handful, suffix: re.Match[str]) -> Handful:
    if suffix["explode"]:
        if not suffix["face"]:
            return replace(handful, explode=True)
        return replace(
            handful, explode=True, explode_from=number(suffix["face"]) + (suffix["beyond"] == ">")
        )
    if suffix["kept"]:
        return replace(
            handful, keep=number(suffix["kept"]) * (-1 if suffix["kept_end"].lower() == "l" else 1)
        )
    if suffix["dropped"]:
        if not 0 < (left := handful.count - number(suffix["dropped"])) <= handful.count:
            raise Refusal(f"'{suffix[0].strip()}' would drop all of {handful}.")
        return replace(handful, keep=left if suffix["dropped_end"].lower() == "l" else -left)
    if suffix["reroll"]:
        return replace(handful, reroll=number(suffix["replaced"]), once=bool(suffix["once"]))
    relation = _PLAIN_SIGNS.get(suffix["relation"], suffix["relation"])
    fails = number(suffix["fails"]) if suffix["fails"] else None
    return replace(handful, passing=(relation, number(suffix["than"])), fails=fails)


def number(digits: str) -> int:
    if len(digits) > 9:
        raise Refusal(f"{excerpt(digits, 16)} is too large a number.")
    return int(digits)
