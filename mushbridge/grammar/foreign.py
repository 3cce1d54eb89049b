"""Why some text cannot be read, where it is a form that another dice roller knows."""

import re

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt

_DICE = r"d ?(?:\d+|%|f)\S*?"
_HERE = "\0"
# Both are also how other rollers ask for several rolls.
_TIMES, _COUNT_FIRST = r"\0x ?\d|\0x ?d\d", r"^\d+ \0\d*d\d"
REPEAT = "To roll several times, use /repeat=3."
# Each is looked for in the whole text, with _HERE where the reading stopped. The first fit wins.
_CAUSES = [
    (r"\0\[\[", "Leave out the [[ and ]], and give just the roll."),
    (r"d ?\0[(\[{]", "A die's sides must be a plain number, as in 2d8; or dF for Fate dice."),
    (r"\0\{", "Dice cannot be grouped in braces. To roll twice and keep the better, use /adv."),
    (r"\0\[", "Parts of a roll cannot be labelled. Put one reason last, after a #."),
    (r", ?\0.*\)", "A list in brackets is not rolled here. Join its parts with +, or use /adv."),
    (
        r"\0(?:floor|ceil|round|abs|min|max|sqrt) ?\(",
        "There are no functions. / rounds down by itself.",
    ),
    (r"\d ?\0%(?! ?\d)", "Give a percentage as a plain number."),
    (r"\0/[a-z]", "A switch goes first, before the roll."),
    (r"\0(?:\*\*|\^|%|//)|[*/]\0[*/]", "Only +, -, * and / can join the parts of a roll."),
    (r"\0(?:adv|advantage|dis|disadvantage)\b", "Put /adv or /dis first, before the roll."),
    (
        rf"{_DICE}! *\0[<>≤≥\d]|{_DICE}!\0p",
        "Dice explode as 3d10! or 3d10!>=9, with no space. There is no other way.",
    ),
    (rf"{_DICE} ?\0(?:x|xo|i?e)[<>=]*\d*\b(?<!x\d)", "To explode dice, write 3d10! or 3d10!>=9."),
    (
        rf"{_DICE} ?\0(?:k[hl]?|d[hl])(?![a-z\d<>])",
        "Say how many to keep or drop, as in 2d20kh1 or 4d6dl1.",
    ),
    (
        rf"{_DICE}\0(?:d\d|p[hl]?[<>\d]|[kd][hl]?[<>=])|{_DICE} \0d\d+$",
        "To drop dice, write 4d6dl1 or 4d6dh1; to keep some, 4d6kh3. To add dice, use +.",
    ),
    (
        rf"{_DICE} ?\0(?:r|ro|rr|ra|ir)(?![a-z])",
        "One face can be rolled again: 2d6r1 for as long as it comes, or 2d6ro1 once.",
    ),
    (
        rf"{_DICE} ?\0(?:c[sf]|[dsm][fs]|t|f)[<>=\d]",
        "To count dice, write 8d6>=5; or 8d6>=5f1, where 1s cancel. There are no critical ranges.",
    ),
    (rf"{_DICE} ?\0(?:mi|ma|min|max)\d", "A die cannot be given a least or greatest value."),
    (
        rf"{_DICE} ?\0(?:s[ad]?|mt?|uo?|ul)\d*\b",
        "Dice are shown in the order rolled. They cannot be sorted, matched or made unique.",
    ),
    (r"df\0\.\d", "There is one kind of Fate die: dF."),
    (
        r"\0[<≤]",
        "That goes straight after dice, to count them: 8d6<=2. For a total at or under a target, "
        "use a ruleset where low rolls win, as in /roll-under 3d6+1 vs 12.",
    ),
    (
        r"\0[>≥]",
        "That goes straight after dice, to count them: 8d6>=5. For a total at or over a target, "
        "use vs, in a ruleset where high rolls win.",
    ),
    (_TIMES, "To multiply, use *. To explode dice, use !."),
    (_COUNT_FIRST, "To add a number, use +."),
    (r"[,;] ?\0\d*d\d", "That is more than one roll. Join dice with +, or roll each by itself."),
    (r"\0[.,/]\d", "Use whole numbers, and @ before a difficulty."),
]
_FORMS = [
    (re.compile(form.replace(r"\0", _HERE), re.IGNORECASE), why, form in (_TIMES, _COUNT_FIRST))
    for form, why in _CAUSES
]


class Unread(Refusal):
    """Reading stopped. `rest` is the text from there on."""

    def __init__(self, why: str, in_game: str = "", rest: str = "") -> None:
        super().__init__(
            f"I cannot read '{excerpt(rest)}'. {why}" if rest else why, in_game=in_game
        )
        self.rest = rest


def foreign(text: str, place: int) -> Refusal | None:
    """The refusal, if what cannot be read at this place is such a form."""
    marked = f"{text[:place][-60:]}{_HERE}{text[place:]}"
    for form, why, may_repeat in _FORMS:
        if form.search(marked):
            return Unread(why, REPEAT if may_repeat else "", text[place:])
    return None
