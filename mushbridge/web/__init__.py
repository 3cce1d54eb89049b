"""The odds site. It runs in its own process and only ever reads.

A page turns a `Query` into a `Report`. HTML, CSV and SVG are three views of that one report, so
they cannot disagree. Only `server` knows of Twisted, and only `plotting` of Matplotlib.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from mushbridge.errors import Refusal


@contextmanager
def needing_extra() -> Iterator[None]:
    """Wraps an import of the site, whose libraries are optional."""
    try:
        yield
    except ModuleNotFoundError as missing:
        raise Refusal(
            f"This needs the web extra ({missing.name} is not installed). "
            "From the project's folder, run: pip install '.[web]'"
        ) from None
