"""The address and the file name under which a chart or a table is saved."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import sha256

from mushbridge.web.charts import Chart
from mushbridge.web.query import Query, address
from mushbridge.web.report import DataTable, Report

# Each kind of file, and the parameter that picks one of a page's several.
PICKED_BY = {"svg": "chart", "csv": "table"}

_LONGEST_NAME = 100
_SIGNS = str.maketrans({"@": " at ", "+": " plus "})


@dataclass(frozen=True)
class Download:
    address: str
    name: str


def download(page: str, query: Query, report: Report, part: Chart | DataTable) -> Download:
    if isinstance(part, Chart):
        kind, place = "svg", report.charts.index(part)
    else:
        kind, place = "csv", report.tables.index(part)
    asked = [(name, value) for name, value in query.pairs if name not in PICKED_BY.values()]
    titled = re.split(r"[ ()]", part.title)
    # A title such as "Every result" does not say of what.
    said = [page, part.title, *(value for _, value in asked if value not in titled)]
    link = address(f"{page}.{kind}", [*asked, (PICKED_BY[kind], place + 1)])
    return Download(link, f"{_plain_name(' '.join(said))}.{kind}")


def _plain_name(text: str) -> str:
    """Only letters, digits and hyphens, which are safe in a header and on any disk."""
    spelled = unicodedata.normalize("NFKD", text.translate(_SIGNS).casefold())
    letters = "".join(letter for letter in spelled if not unicodedata.combining(letter))
    name = "-".join(re.findall(r"[a-z0-9]+", letters))
    if len(name) <= _LONGEST_NAME and letters.isascii():
        return name
    # What was left out may be all that sets this file apart from the last.
    return f"{name[:_LONGEST_NAME]}-{sha256(text.encode(errors='replace')).hexdigest()[:6]}"
