"""The one error that is meant for people."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LONGEST_LINE = 1000
_MOST_LINES = 40


class Refusal(Exception):
    """Something that cannot be done as asked. The message names the cause and is safe to show.

    Advice that holds only `in_game`, where there are sheets and real rolls, is kept apart from the
    `cause`. So a page of odds can leave it out.
    """

    def __init__(self, *arguments: object, in_game: str = "") -> None:
        super().__init__(*arguments)
        self.in_game = in_game

    @property
    def cause(self) -> str:
        return abridged(super().__str__())

    def __str__(self) -> str:
        return f"{self.cause} {self.in_game}" if self.in_game else self.cause


class Forbidden(Refusal):
    """The game would not allow a roll. It was well typed, so no other reading of it is tried."""


class Malformed(Refusal):
    """Text that is not in the form of a roll at all. An example of one will help."""


def abridged(message: str) -> str:
    """A message with the middle cut out of any line that quotes a huge argument or value."""
    lines = [
        line if len(line) <= _LONGEST_LINE else f"{line[:200]} ... {line[-300:]}"
        for line in message.split("\n")
    ]
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:10], "...", *lines[-5:]])


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence offering the nearest known word, to end a refusal with; or nothing."""
    spelled = {name.casefold(): name for name in known}
    close = get_close_matches(word[:100].casefold(), spelled, n=1, cutoff=0.7)
    return f" Did you mean {spelled[close[0]]}?" if close else ""


@contextmanager
def about(name: str) -> Iterator[None]:
    """Says whom a refusal in this block is about, unless the name is empty."""
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)(f"For {name}: {refusal}" if name else str(refusal)) from None


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Wraps an import of code whose libraries are optional."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise Refusal(
            f"This needs the {extra} extra ({missing.name} is not installed). "
            f"From the project's folder, run: pip install '.[{extra}]'"
        ) from None
