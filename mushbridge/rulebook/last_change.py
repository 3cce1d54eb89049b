"""When a game's rules last changed."""

from mushbridge.rulebook import journal
from mushbridge.rulebook.library import Library


def last_change(library: Library) -> int:
    """In seconds since 1970, or 0 if they never have."""
    journals = library.tables.glob("*.journal") if library.tables else ()
    return max((line.time for path in journals for line in journal.read(path)[0]), default=0)
