"""Reading what `/stats` is to count: a player, then a roll, then days. Each is optional.

>>> read_stats("Mary Jane 5@8 30 days")
Asked(player='Mary Jane', size=5, difficulty=8, days=30)
"""

import re

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.grammar.typed import tidy, unquoted
from mushbridge.ledger.stats import Asked

_NUMBER = r"[+-]?[0-9]{1,9}"
_AT = r"(?<![^\W\d])(?:vs\.?|at|(?:at\ )?diff(?:iculty)?)"
_ASKED = re.compile(
    rf"""(?ix)
    (?P<player>[^@]*?)
    (?:\ ?(?:(?<!\S)(?P<size>{_NUMBER})\ ?)? (?:@|{_AT})\ ?(?P<difficulty>{_NUMBER}))?
    (?:(?:^|,?\ )(?P<days>{_NUMBER})(?:\ ?(?:days?|d))?)?
    """
)


def read_stats(text: str) -> Asked:
    found = _ASKED.fullmatch(tidy(text))
    # No name starts with a number, so this is a part in the wrong place, or dice such as 3d6.
    if not found or re.match(r"[0-9]+(?: |d|$)", found["player"]):
        raise Refusal(
            f"'{excerpt(text)}' cannot be counted. Give any of these, in this order: a player, "
            "a roll such as @8 or 5@8, and a number of days."
        )
    numbers = found.group("size", "difficulty", "days")
    size, difficulty, days = (int(number) if number else None for number in numbers)
    return Asked(unquoted(found["player"]), size, difficulty, days)
