"""The one error that is meant for people."""

from collections.abc import Iterable
from difflib import get_close_matches


class Refusal(Exception):
    """Something that cannot be done as asked. The message names the cause and is safe to show."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, to end a refusal with; or nothing."""
    spelled = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), spelled, n=1, cutoff=0.7)
    return f" Did you mean {spelled[close[0]]}?" if close else ""
