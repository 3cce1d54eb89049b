"""Reading a list of players' names, which may themselves hold spaces.

The whole is tried as one name, then split by commas, then by "and", then by spaces. A piece in
quotes is never split further. Nor is a player's name, unless it is a list of other players: anyone
could call themselves "Ann, Bob".
"""

import re
from collections.abc import Iterator, Mapping

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import excerpt
from mushbridge.grammar.typed import unquoted

MOST_RECIPIENTS = 10

_QUOTED = '["“„«][^"“”„«»]*["“”»]'
_PIECES = [
    re.compile(rf"(?i)(?:{_QUOTED}|(?!{joint}).)+|{joint}")
    for joint in (",", r"(?:^| )and |&", " ")
]
_JOINTS = ("", ",", "and", "&")
_NOT_NAMES = {
    "me": "To roll to yourself, use /private.",
    "here": "To roll to the room, give no names.",
    "staff": "To roll to staff, use /staff.",
}


def spellings(name: str) -> list[str]:
    """Phones curl apostrophes and add a full stop, but a name may really end in one."""
    return [unquoted(name), unquoted(name.rstrip(".!?;")).replace("’", "'")]


def player(name: str, known: Mapping[str, Player | None]) -> Player | None:
    return next(filter(None, map(known.get, spellings(name))), None)


def required(name: str, known: Mapping[str, Player | None]) -> Player:
    if found := player(name, known):
        return found
    raise nobody(name)


def by_commas(text: str) -> list[str]:
    return _split(text, 0)


def in_list(text: str) -> list[str]:
    """Each piece of `Ann, Bob and Carol`."""
    return [piece for part in by_commas(text) for piece in _split(part, 1)]


def candidates(text: str) -> list[str]:
    """Every name that the game must look up before `players` can read the text."""
    found = list(dict.fromkeys(_candidates(text, 0)))
    if len(found) > 4 * MOST_RECIPIENTS:
        raise _too_many()
    return found


def players(text: str, known: Mapping[str, Player | None]) -> list[Player]:
    found = list(dict.fromkeys(_players(text, known, 0)))
    if len(found) > MOST_RECIPIENTS:
        raise _too_many()
    return found


def nobody(name: str) -> Refusal:
    hint = _NOT_NAMES.get(unquoted(name).lower(), "Give a full name or an alias.")
    if re.match(r"(?i)(job|chan|channel) ", name):
        hint = "If this game should take rolls there, tell staff."
    return Refusal(f"There is no player called '{excerpt(unquoted(name))}'. {hint}")


def _split(text: str, level: int) -> list[str]:
    pieces = (piece.strip() for piece in _PIECES[level].findall(text))
    return [piece for piece in pieces if piece.lower() not in _JOINTS]


def _candidates(text: str, level: int) -> Iterator[str]:
    yield from spellings(text)
    if level < len(_PIECES):
        for piece in _split(text, level):
            yield from _candidates(piece, level + 1)


def _players(text: str, known: Mapping[str, Player | None], level: int) -> list[Player]:
    listed = [player(name, known) for name in in_list(text)]
    if len(listed) > 1 and all(listed):
        return list(filter(None, listed))
    if whole := player(text, known):
        return [whole]
    pieces = _split(text, level) if level < len(_PIECES) else []
    # Where no word of it is anyone's name, it was more likely meant as one name than several.
    if not pieces or (level == len(_PIECES) - 1 and not any(map(known.get, _candidates(text, 0)))):
        raise nobody(text)
    return [each for piece in pieces for each in _players(piece, known, level + 1)]


def _too_many() -> Refusal:
    return Refusal(f"Name {MOST_RECIPIENTS} players at most.")
