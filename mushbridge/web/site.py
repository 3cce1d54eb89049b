"""An address in, a response out. All of it is slow, and none of it touches the network."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from importlib.resources import files
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt
from mushbridge.web import plotting
from mushbridge.web.charts import Chart
from mushbridge.web.forms import Form, box
from mushbridge.web.page import Page
from mushbridge.web.pages import PAGES
from mushbridge.web.query import Mistake, Query, address
from mushbridge.web.report import DataTable, Hyperlink, Notice, Report
from mushbridge.web.source import Missing, Source, Unavailable

T = TypeVar("T")

_log = logging.getLogger(__name__)
_TROUBLES = {
    400: "That cannot be shown",
    404: "Not found",
    500: "Something went wrong",
    503: "Not available just now",
}


# Each kind of file, and the parameter that picks one of a page's several.
_PICKED_BY = {"svg": "chart", "csv": "table"}

_LONGEST_NAME = 100
_SIGNS = str.maketrans({"@": " at ", "+": " plus "})


@dataclass(frozen=True)
class Response:
    """`download` is the name to save it under."""

    body: str
    kind: str = "text/html"
    status: int = 200
    download: str = ""


class Site:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._pages = {name: p for name, p in PAGES.items() if source.ledger or not p.ledger}
        templates = Environment(
            loader=PackageLoader("mushbridge.web"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.globals.update(download=download, inline_svg=plotting.inline)
        templates.tests["link"] = lambda cell: isinstance(cell, Hyperlink)
        templates.tests["several"] = lambda cell: isinstance(cell, tuple)
        templates.tests["notice"] = lambda cell: isinstance(cell, Notice)
        self._template = templates.get_template("page.html")
        assets = files("mushbridge.web") / "static"
        self.style = Response(
            (assets / "site.css").read_text("utf-8") + plotting.DARK_CSS, "text/css"
        )
        self.icon = Response((assets / "icon.svg").read_text("utf-8"), "image/svg+xml")
        self.busy = self._trouble(503, Refusal("The site is busy. Try again in a moment."), "")

    def respond(self, path: str, parameters: str) -> Response:
        """`path` has no leading slash. This never raises."""
        page = query = None
        try:
            name, _, view = path.partition(".")
            page = self._page(name)
            query = Query(self._source, parameters)
            return self._view(page, view, query)
        except Unavailable as fault:
            _log.warning("%s", fault)
            return self._trouble(503, Refusal(fault.public), path, page, query)
        except Refusal as refusal:
            status = 404 if isinstance(refusal, Missing) else 400
            return self._trouble(status, refusal, path, page, query)
        except Exception:
            _log.exception("The page %r failed.", excerpt(f"{path}?{parameters}", 300))
            return self._trouble(500, Refusal("The fault is the site's, and is in its log."), path)

    def chart(self, name: str, parameters: str) -> str:
        """What the page's .svg address would give, or a refusal."""
        return self._view(self._page(name), "svg", Query(self._source, parameters)).body

    def _page(self, name: str) -> Page:
        name = name or "index"
        if name in self._pages:
            return self._pages[name]
        if name in PAGES:
            raise Missing("This game does not publish its rolls. The setting is publish_rolls.")
        raise Missing(f"There is no page '{excerpt(name)}'.{suggestion(name, self._pages)}")

    def _view(self, page: Page, view: str, query: Query) -> Response:
        if view not in ("", "csv", "svg", "toml" if page.ruleset_file else ""):
            raise Missing(f"This page has no '{excerpt(view)}' form. It has csv and svg.")
        query.allow((*page.parameters, *([_PICKED_BY[view]] if view in _PICKED_BY else [])))
        if view == "toml" and page.ruleset_file:
            name, text = page.ruleset_file(query)
            return Response(text, "application/toml", download=name)
        report = page.report(query)
        if view == "csv":
            table = _pick(query, "table", report.tables, report.main_table)
            name = download(page.name, query, report, table).name
            return Response(table.as_csv(), "text/csv", download=name)
        if view == "svg":
            chart = _pick(query, "chart", report.charts, report.main_chart())
            name = download(page.name, query, report, chart).name
            return Response(plotting.standalone(chart), "image/svg+xml", download=name)
        if "ruleset" in page.parameters and query.lacks_default():
            said = f"The game's own ruleset, {self._source.default}, cannot be read just now."
            report = replace(report, notices=[Notice(said, "bad"), *report.notices])
        return Response(self._html(report, "", page, query))

    def _trouble(
        self,
        status: int,
        refusal: Refusal,
        path: str,
        page: Page | None = None,
        query: Query | None = None,
    ) -> Response:
        links = [*refusal.offers] if isinstance(refusal, Mistake) else []
        links += [page.way_out] if page and page.way_out else []
        report = Report(_TROUBLES[status], links=links)
        return Response(self._html(report, path, page, query, refusal), status=status)

    def _form(self, make: Callable[[Query], Form], query: Query | None) -> Form | None:
        """A form as it was filled in; or afresh, if it depends on what is at fault."""
        for asked in (query, Query(self._source, "")):
            with suppress(Refusal):
                if asked:
                    return make(asked)
        return None

    def _html(
        self,
        report: Report,
        path: str,
        page: Page | None,
        query: Query | None,
        refusal: Refusal | None = None,
    ) -> str:
        made = (self._form(make, query) for make in (page.forms if page else ()))
        forms, cause, blamed = list(filter(None, made)), str(refusal or ""), None
        if isinstance(refusal, Mistake) and (blamed := box(forms, refusal)):
            cause = f"{blamed.label}: {refusal.fault}"
        return self._template.render(
            report=report,
            cause=cause,
            forms=forms,
            blamed=blamed,
            page=page,
            query=query,
            menu=[(each, _menu_link(each, query)) for each in self._pages.values() if each.menu],
            root="../" * path.count("/") or "./",
        )


def _menu_link(page: Page, query: Query | None) -> str:
    """The chosen rulesets go along, where the page can show them."""
    names = query.every("ruleset") if query and "ruleset" in page.parameters else []
    fitting = []
    with suppress(Refusal):
        known = (query.shelf.get(name.lower()) for name in names if query)
        fitting = [("ruleset", each.name) for each in known if each and page.suits(each)]
    return address("" if page.name == "index" else page.name, fitting[: page.most_rulesets])


def _pick(query: Query, word: str, parts: Sequence[T], usual: int) -> T:
    if not parts:
        raise Missing(f"This page has no {word} yet.")
    return parts[(query.number(word, range(1, len(parts) + 1)) or usual) - 1]


@dataclass(frozen=True)
class Download:
    """The address and the file name under which a chart or a table is saved."""

    address: str
    name: str


def download(page: str, query: Query, report: Report, part: Chart | DataTable) -> Download:
    if isinstance(part, Chart):
        kind, place = "svg", report.charts.index(part)
    else:
        kind, place = "csv", report.tables.index(part)
    asked = [(name, value) for name, value in query.pairs if name not in _PICKED_BY.values()]
    titled = re.split(r"[ ()]", part.title)
    # A title such as "Every result" does not say of what.
    said = [page, part.title, *(value for _, value in asked if value not in titled)]
    link = address(f"{page}.{kind}", [*asked, (_PICKED_BY[kind], place + 1)])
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
