"""The first pass over a request: its switches, its reason, and tidying what phones paste.

In `/staff/v20 dex+2@7 # a leap`, the switch is `staff`, the ruleset is `v20` and the reason is
`a leap`. What is left, `dex+2@7`, is for `parser`.

A switch may be shortened, and a short form never changes its meaning. So a name is looked for
first among the oldest switches and the game's own rulesets, then among those of release 2, and only
then among the newest. A ruleset's whole name comes before all of that: /v5 is never /v5house.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.recorded import Audience
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.system import AUTO, TWICE
from mushbridge.rulebook.ruleset import Ruleset

Switches = dict[str, int | None]

AUDIENCES: dict[str, Audience] = {
    "private": "private",
    "staff": "staff",
    "blind": "blind",
    "room": "room",
}
# Switches that need a number, each with an example.
COUNTED = {"repeat": "/repeat=3", "extended": "/extended=5", "target": "/target=10"}
# Switches of the World of Darkness rulesets. They are known even where none of those is on offer.
OPTIONS = ("wp", "spec", "9", "8", "noagain", "rote")
ROLL_SWITCHES = (*AUDIENCES, *COUNTED, *OPTIONS, *TWICE, AUTO)
# Other spellings of a switch.
ALIASES = {
    "willpower": "wp",
    "specialty": "spec",
    "speciality": "spec",
    "no-again": "noagain",
    "no10again": "noagain",
    "no-10-again": "noagain",
    "again": "again",
    "advantage": "adv",
    "disadvantage": "dis",
    "initiative": "init",
    "accept": "answer",
}

# What each release had. Nothing may be added to these: any other name is among the newest.
FIRST_SWITCHES = frozenset(
    """
    help odds answer decline save saved forget sheet prove verify log luck seeds for status tables
    private staff blind repeat extended target wp spec 9 8 noagain rote
    """.split()
)
_FIRST_RULESETS = frozenset(
    """
    newdice tinymux storyteller dice-over-diff v20 cofd zodiac zodiac-sharp second-highest
    silhouette d20 roll-under
    """.split()
)
_SECOND_SWITCHES = frozenset("room adv dis ask init reroll edge double hunger".split())
_SECOND_RULESETS = frozenset("fs3 shadowrun exalted v5 fate pbta percentile".split())

_SWITCH = re.compile(r"\s*/([^\s/=#]*)(?:\s*=\s*(\d{1,6})(?!\w))?")
_N_AGAIN = re.compile(r"([0-9]{1,2})[-_]?(?:a|again)")
# The switch that leaves a standing modifier off one roll, as in /nowounds.
WITHOUT = re.compile(r"no[-_]?([^\W\d_][\w-]{1,39})")
_OTHER_GAMES_PRIVATE = ("gm", "hidden", "hide", "quiet", "secret", "self", "silent", "whisper")


@dataclass(frozen=True)
class Typed:
    """A request after its switches: those, the ruleset named among them, and the rest."""

    switches: Switches
    ruleset: str | None
    body: str


@dataclass(frozen=True)
class _Meaning:
    name: str
    is_ruleset: bool = False


def read_switches(text: str, known: Collection[str], rulesets: Mapping[str, Ruleset]) -> Typed:
    switches: Switches = {}
    ruleset = None
    while switch := _SWITCH.match(text):
        text = text[switch.end() :]
        typed, value = tidy(switch[1]).lower(), None if switch[2] is None else int(switch[2])
        chosen = rulesets[ruleset or next(iter(rulesets))]
        own = chosen.system.option_names()
        if typed in own and (ruleset or _was_released(typed, chosen)):
            meaning = _Meaning(typed)
        elif value is None and (again := _N_AGAIN.fullmatch(typed)):
            meaning, value = _Meaning("again"), int(again[1])
        else:
            meaning = _meaning(typed, known, rulesets)
        name = meaning.name
        if meaning == _Meaning("again") and "again" not in own:
            name, value = _again(value), None
        if not meaning.is_ruleset:
            if switches.setdefault(name, value) != value:
                raise Refusal(f"/{name} is given twice.")
        elif value is not None:
            raise Refusal(f"/{name} takes no number.")
        elif ruleset not in (None, name):
            raise Refusal(f"Choose one ruleset: {ruleset} or {name}.")
        else:
            ruleset = name
    if switches and re.match(r"=[^\W\d]", text):
        raise Refusal(f"After /{list(switches)[-1]}=, give a plain number.")
    return Typed(switches, ruleset, text.strip())


def spelled_out(switches: Switches) -> tuple[str, ...]:
    """Each switch in full, without its slash: `wp`, `repeat=3`."""
    return tuple(name if n is None else f"{name}={n}" for name, n in switches.items())


def _again(face: int | None) -> str:
    if face not in (8, 9):
        raise Refusal("Use /9again, /8again or /noagain. 10-again needs no switch.")
    return str(face)


def is_switch_word(word: str, rulesets: Mapping[str, Ruleset]) -> bool:
    """Whether this is the whole name of a roll's switch, or of a ruleset."""
    options = (name for each in rulesets.values() for name in each.system.option_names())
    known = (*ROLL_SWITCHES, *ALIASES, *rulesets, *options)
    is_command = ALIASES.get(word) in ("init", "answer", "again")
    return (word in known and not is_command and not word.isdecimal()) or bool(
        _N_AGAIN.fullmatch(word)
    )


def _was_released(option: str, ruleset: Ruleset) -> bool:
    """Whether release 1 or 2 could have had this switch of this ruleset."""
    is_own = ruleset.definition.system == "custom" and not ruleset.definition.is_newest_kind
    return is_own or option in FIRST_SWITCHES or option in _SECOND_SWITCHES


def _by_release(
    known: Collection[str], rulesets: Mapping[str, Ruleset]
) -> list[dict[str, _Meaning]]:
    """The names of release 1 with the game's own rulesets, those of release 2, and the newest."""
    first, later, newest = names = [dict[str, _Meaning]() for _ in range(3)]
    for name in known:
        among = first if name in FIRST_SWITCHES else later if name in _SECOND_SWITCHES else newest
        among[name] = _Meaning(name)
    later |= {alias: _Meaning(name) for alias, name in ALIASES.items()}
    for name, ruleset in rulesets.items():
        is_first = name in _FIRST_RULESETS or not ruleset.shipped
        among = first if is_first else later if name in _SECOND_RULESETS else newest
        among.setdefault(name, _Meaning(name, is_ruleset=True))
    for ruleset in rulesets.values():
        for name in ruleset.system.option_names():
            (later if _was_released(name, ruleset) else newest).setdefault(name, _Meaning(name))
    return names


def _meaning(typed: str, known: Collection[str], rulesets: Mapping[str, Ruleset]) -> _Meaning:
    first, later, newest = _by_release(known, rulesets)
    if typed in first:
        return first[typed]
    matches = _starting(typed, first)
    if typed in rulesets:
        # Before this ruleset shipped, its name may have been short for one of the game's own.
        own = rulesets.get(matches[0].name) if len(matches) == 1 and typed in newest else None
        if not own or own.definition.is_newest_kind:
            return _Meaning(typed, is_ruleset=True)
    if len(matches) == 1 and len(typed) > 1:
        return matches[0]
    if typed in later:
        return later[typed]
    matches = matches or _starting(typed, later)
    if typed in newest and len(matches) != 1:
        return newest[typed]
    matches = matches or _starting(typed, newest)
    if len(matches) > 1 or (matches and len(typed) == 1):
        raise Refusal(f"/{typed} could be {listed((f'/{m.name}' for m in matches), 'or')}.")
    if not matches and WITHOUT.fullmatch(typed):
        return _Meaning(typed)
    if not matches:
        hint = suggestion(f"/{typed}", (f"/{name}" for name in [*first, *later, *newest]))
        if typed in _OTHER_GAMES_PRIVATE:
            hint = " To hide a roll from the room, use /private, /staff or /blind."
        raise Refusal(f"There is no switch or ruleset /{excerpt(typed)}.{hint}")
    return matches[0]


def _starting(typed: str, meanings: Mapping[str, _Meaning]) -> list[_Meaning]:
    return list(
        dict.fromkeys(m for name, m in meanings.items() if typed and name.startswith(typed))
    )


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
