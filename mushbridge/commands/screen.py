"""Laying a report out for its reader: within 78 columns, or plainly for a screen reader.

A reply of one line is left for the player's client to wrap, as any pose is.

>>> from mushbridge.basics.recorded import join, plain
>>> plain(spoken(join(["Help:\\n  +roll 6      rolls six dice   (usually)"])))
'Help:\\n+roll 6: rolls six dice, (usually)'
"""

import re
import textwrap

from mushbridge.basics.recorded import Span, Text, plain

COLUMNS = 78
# Staff paste such a line back into the game, so it must stay whole.
_PASTED = re.compile(r"&[A-Z.]+ #\d")


def fitted(text: Text, prefix: str) -> Text:
    """Long lines go on below, indented. The game puts its `prefix` before the first."""
    whole, start = plain(text), 0
    breaks: dict[int, str] = {}
    for line in whole.split("\n") if "\n" in whole else ():
        lead = f"{prefix} " if prefix and not start else ""
        indent = " " * (len(line) - len(line.lstrip()) + 2)
        pieces = textwrap.wrap(
            line,
            COLUMNS,
            initial_indent=lead,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
            expand_tabs=False,
        )
        end = 0
        for piece in pieces[:-1] if not _PASTED.search(line) else ():
            words = piece.removeprefix(lead if not end else "").strip(" ")
            end = line.index(words, end) + len(words)
            gap = len(line) - end - len(line[end:].lstrip(" "))
            breaks |= _replacing(start + end, gap, f"\n{indent}")
        start += len(line) + 1
    return _with_changes(text, breaks)


def spoken(text: Text) -> Text:
    """With no indents or columns: the first gap in a row is a colon, and the rest are commas."""
    whole = plain(text)
    changes: dict[int, str] = {}
    for line in re.finditer(".+", whole):
        marks = iter([": "])
        for gap in re.finditer("^ +|  +", line[0]):
            mark = next(marks, ", ") if gap.start() else ""
            changes |= _replacing(line.start() + gap.start(), len(gap[0]), mark)
    return _with_changes(text, changes)


def _replacing(at: int, length: int, by: str) -> dict[int, str]:
    return dict.fromkeys(range(at, at + length), "") | {at: by}


def _with_changes(text: Text, changes: dict[int, str]) -> Text:
    """The same colours, with something else in place of the character at some places."""
    spans, start = [], 0
    for span in text if changes else ():
        letters = (changes.get(at, letter) for at, letter in enumerate(span.text, start))
        spans.append(Span("".join(letters), span.colour))
        start += len(span.text)
    return tuple(spans) or text
