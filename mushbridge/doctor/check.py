"""One line of doctor's report."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    """A check has failed if it has a `mend`."""

    subject: str
    finding: str
    mend: str = ""
