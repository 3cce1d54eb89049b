"""The first pass over what a player typed: switches, the reason, and tidying what phones paste."""

import re
import unicodedata
from collections.abc import Collection

from mushbridge.errors import Refusal, suggestion
from mushbridge.words import excerpt, listed

Switches = dict[str, int | None]

_SWITCH = re.compile(r"\s*/([^\s/=#]*)(?:\s*=\s*(\d{1,6})(?!\w))?")
_OTHER_GAMES_PRIVATE = ("gm", "hidden", "hide", "quiet", "secret", "self", "silent", "whisper")
_QUOTES = "\"“”„«»‘’'"
_OPENING_QUOTE = re.compile(r"[\"“”„«]|(?<!\S)[‘']")
_NAME_FOLLOWS = re.compile(r"(?i)(=|,|\b(?:vs\.?|versus|against)|=.*(?:\band|&))\s*$")
# These would break the line, or reorder it so that the reason comes before the verdict.
_BREAKS = re.compile(r"[\0-\x1f\x7f-\x9f\u2028\u2029]")
_REORDERS = re.compile(r"[\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def read_switches(
    text: str, known: Collection[str], rulesets: Collection[str]
) -> tuple[Switches, str | None, str]:
    """The switches, the ruleset named among them, and the rest of the text."""
    switches: Switches = {}
    ruleset = None
    while switch := _SWITCH.match(text):
        text = text[switch.end() :]
        name = _switch_name(tidy(switch[1]).lower(), known, rulesets)
        if name in known:
            value = None if switch[2] is None else int(switch[2])
            if switches.setdefault(name, value) != value:
                raise Refusal(f"/{name} is given twice.")
        elif switch[2] is not None:
            raise Refusal(f"/{name} takes no number.")
        elif ruleset not in (None, name):
            raise Refusal(f"Choose one ruleset: {ruleset} or {name}.")
        else:
            ruleset = name
    return switches, ruleset, text.strip()


def _switch_name(typed: str, known: Collection[str], rulesets: Collection[str]) -> str:
    if typed in known or typed in rulesets:
        return typed
    names = list(dict.fromkeys([*known, *rulesets]))
    matches = [name for name in names if typed and name.startswith(typed)]
    if len(matches) > 1 or (matches and len(typed) == 1):
        raise Refusal(f"/{typed} could be {listed((f'/{name}' for name in matches), 'or')}.")
    if not matches:
        hint = suggestion(f"/{typed}", (f"/{name}" for name in names))
        if typed in _OTHER_GAMES_PRIVATE:
            hint = " To hide a roll from the room, use /private, /staff or /blind."
        raise Refusal(f"There is no switch or ruleset /{excerpt(typed)}.{hint}")
    return matches[0]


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
    reason = _REORDERS.sub("", _BREAKS.sub(" ", reason)).strip()
    if len(reason) > most:
        raise Refusal(f"The reason is {len(reason)} characters long; the limit is {most}.")
    return roll, reason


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
