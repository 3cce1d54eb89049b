"""A place in a roll's text, and the words that every part of the grammar knows."""

import re

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt
from mushbridge.grammar.foreign import foreign
from mushbridge.grammar.text import tidy

_ENDS_WORD = r"(?![^\W\d])"
VERSUS = rf"(?:vs\.?|versus|against|v\.?(?= ))(?:(?<=\.)|{_ENDS_WORD})"
AT = rf"(?:@|(?:at|difficulty|diff\.?|dc|target)(?:(?<=\.)|{_ENDS_WORD}))"


def pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# Punctuation that carries no meaning. A mark just before a digit might be a decimal point.
_STRAY = pattern(r"""(?:[\s;:?!"“”'‘’…]|[.,](?!\d))*""")
FILLER = pattern(r"(?:dice|die|d|pool|skill|roll|of|please)\b")
SIGN = pattern(r"[+-]|(?:plus|minus)\b")
SEPARATOR = pattern(f"{VERSUS}|{AT}")


class Cursor:
    """Reading goes on from `place`, which is never on stray punctuation."""

    def __init__(self, text: str) -> None:
        self.text, self.place = tidy(text), 0
        self.move_to(0)

    @property
    def rest(self) -> str:
        return self.text[self.place :]

    def take(self, wanted: re.Pattern[str]) -> re.Match[str] | None:
        if found := wanted.match(self.text, self.place):
            self.move_to(found.end())
        return found

    def move_to(self, place: int) -> None:
        stray = _STRAY.match(self.text, place)
        self.place = stray.end() if stray else place

    def foreign(self) -> Refusal | None:
        return foreign(self.text, self.place)

    def leftover(self) -> Refusal:
        """The refusal for text here that nothing can read."""
        return self.foreign() or Refusal(
            f"I cannot read '{excerpt(self.rest)}'. Join numbers and stats with + or -, "
            "and put # before a reason."
        )
