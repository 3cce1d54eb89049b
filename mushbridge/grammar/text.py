"""The first pass over what a player typed: the reason, and tidying what phones paste."""

import re
import unicodedata

from mushbridge.basics.errors import Refusal

_QUOTES = "\"“”„«»‘’'"
_OPENING_QUOTE = re.compile(r"[\"“”„«]|(?<!\S)[‘']")
_NAME_FOLLOWS = re.compile(r"(?i)(=|,|\b(?:vs\.?|versus|against)|=.*(?:\band|&))\s*$")
# These would break the line, or reorder it so that the reason comes before the verdict.
_BREAKS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")
_REORDERS = re.compile(r"[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def split_reason(text: str, most: int) -> tuple[str, str]:
    """The roll, and the reason that follows a # or stands last in quotes."""
    roll, _, reason = text.partition("#")
    whole = text.rstrip()
    for quote in _OPENING_QUOTE.finditer(roll):
        before = roll[: quote.start()]
        opens = sum(map(before.count, '"“”„«»')) % 2 == 0 and not _NAME_FOLLOWS.search(before)
        if opens and quote.end() < len(whole) and whole[-1] in _QUOTES:
            roll, reason = before, whole[quote.end() : -1]
            break
    reason = clean_reason(reason)
    if len(reason) > most:
        raise Refusal(f"The reason is {len(reason)} characters long; the limit is {most}.")
    return roll, reason


def clean_reason(reason: str) -> str:
    return _REORDERS.sub("", _BREAKS.sub(" ", reason)).strip()


def tidy(text: str) -> str:
    """Plain spaces, dashes and digits in place of typographic ones."""
    if text.isascii():
        return " ".join(text.split())
    letters = []
    for letter in text:
        kind = unicodedata.category(letter)
        if kind in ("No", "Nl") or letter in "⁄⁺⁻₊₋":
            raise Refusal(f"'{letter}' is not a plain digit. Use whole numbers.")
        if kind not in ("Cf", "Cs"):
            letters.append("-" if kind == "Pd" or letter == "−" else letter)
    return " ".join(unicodedata.normalize("NFKC", "".join(letters)).split())


def unquoted(name: str) -> str:
    return name.strip(f" {_QUOTES}")
