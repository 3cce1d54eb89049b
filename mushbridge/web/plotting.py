"""Drawing a chart as SVG, at a size whose lettering is still readable on a phone.

Matplotlib draws it in the light colours, and a style sheet swaps in the dark ones. Its SVG is then
made fit for a page that forbids inline styles (`inline`), or for a file (`standalone`).
"""

import io
import re
import textwrap
import threading
import warnings
from functools import lru_cache
from itertools import pairwise
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from matplotlib import colormaps, style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from mushbridge.basics.words import percent
from mushbridge.web.charts import Bars, Chart, HeatMap, Lines, Ridges, Series

PAPER, INK, FAINT, GRID = "#ffffff", "#1d2330", "#566074", "#e2e5ec"

# These open with Okabe and Ito's hues, which the colour-blind can tell apart. No chart relies on
# them: each series also has its own marker, hatching or place.
_SERIES = {
    "#0072b2": "#56b4e9",
    "#d55e00": "#ff9248",
    "#008a65": "#35c9a0",
    "#b0559a": "#e69ccb",
    "#a67c00": "#f0d842",
    "#3b3f4a": "#d5d9e2",
    "#3a9bd0": "#a6dcf7",
    "#882255": "#f2708f",
    "#6f8a1e": "#b2cf5a",
    "#5b45c2": "#a898ff",
}
SERIES = tuple(_SERIES)
_GREY = "#a3abba"
CATEGORY_COLOURS = {
    "cyan": SERIES[0],
    "red": SERIES[1],
    "green": SERIES[2],
    "magenta": SERIES[3],
    "yellow": SERIES[4],
    "blue": SERIES[9],
    "white": SERIES[5],
    "none": _GREY,
}

_DARK = {PAPER: "#1b202b", INK: "#e9ecf2", FAINT: "#a7b0c2", GRID: "#323a4a", _GREY: "#5d677c"}

_DARK_RULES = "".join(
    f'  .chart [{paint}="{light}"] {{ {paint}: {dark}; }}\n'
    for light, dark in (_DARK | _SERIES).items()
    for paint in ("fill", "stroke")
)
DARK_CSS = "@media (prefers-color-scheme: dark) {\n" + _DARK_RULES + "}\n"

_WIDTH, _HEIGHT = 5.4, 3.9
_TITLE_LETTERS = 44
_LEGEND_LETTERS = 50
_MARKERS = "os^DvP<X>*"
_DASHES = ("-", "--", "-.", ":")
_HATCHES = ("", "///", "..", "\\\\\\", "xx", "--")
_MOST_MARKERS = 20
_MOST_NUMBERED_COLUMNS = 13
_FONTS = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
_FILE_PIXELS_PER_POINT = 1.5

_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "mushbridge",
    # A category may be called $5$, and is still only a word.
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 12,
    "figure.facecolor": PAPER,
    "figure.constrained_layout.w_pad": 0.12,
    "figure.constrained_layout.h_pad": 0.08,
    "axes.facecolor": "none",
    "axes.edgecolor": FAINT,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": FAINT,
    "ytick.color": FAINT,
    "grid.color": GRID,
    "hatch.linewidth": 0.8,
    "legend.frameon": False,
    "legend.columnspacing": 1.1,
    "legend.handletextpad": 0.5,
}

# Matplotlib's settings and fonts are shared by the whole process.
_DRAWING = threading.Lock()
# The text stays text, so the reader's own fonts supply whatever Matplotlib's lack.
warnings.filterwarnings("ignore", message="Glyph .* missing from")


@lru_cache(maxsize=64)
def draw(chart: Chart) -> str:
    """The chart as Matplotlib's own SVG."""
    with _DRAWING, style.context(["default", _STYLE]):
        figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
        axes = figure.subplots()
        title = textwrap.wrap(chart.title, _TITLE_LETTERS, max_lines=3, placeholder=" ...")
        figure.suptitle("\n".join(title), x=0.025, ha="left", size=13, weight="bold")
        _grow(figure, 0.22 * (len(title) - 1))
        axes.set(xlabel=chart.across, ylabel=chart.up)
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))
        match chart:
            case Lines():
                _legend(figure, _lines(axes, chart), chart.series, chart.legend)
                _grow(figure, 0.12 * (len(chart.series) - 4))
            case Bars():
                _legend(figure, _bars(axes, chart), chart.series)
            case Ridges():
                _ridges(figure, axes, chart)
            case HeatMap():
                _heat_map(figure, axes, chart)
        out = io.StringIO()
        # savefig would draw it all twice, the first time only to lay it out.
        FigureCanvasSVG(figure).print_svg(out)  # type: ignore[no-untyped-call]
    return out.getvalue()


def _grow(figure: Figure, inches: float) -> None:
    figure.set_figheight(figure.get_figheight() + max(inches, 0))


def _legend(
    figure: Figure, handles: list[Artist], series: tuple[Series, ...], title: str = ""
) -> None:
    if len(series) < 2:
        return
    # Any part of a label may be all that sets it apart, so a long one is wrapped and never cut.
    labels = [textwrap.fill(each.label, _LEGEND_LETTERS) for each in series]
    if sum(len(label) + 6 for label in labels) <= _LEGEND_LETTERS:
        columns = len(labels)
    else:
        columns = min(max(_LEGEND_LETTERS // (max(map(len, labels)) + 5), 1), 5)
    # Matplotlib fills a legend downwards, and people read it across.
    order = sorted(range(len(labels)), key=lambda place: place % columns)
    figure.legend(
        [handles[place] for place in order],
        [labels[place] for place in order],
        loc="outside lower center",
        ncols=columns,
        title=title or None,
    )
    lines = -(-len(labels) // columns) + sum(label.count("\n") for label in labels) + bool(title)
    _grow(figure, 0.25 * lines)


def _lines(axes: Axes, chart: Lines) -> list[Artist]:
    handles: list[Artist] = []
    for place, series in enumerate(chart.series):
        handles += axes.plot(
            [x for x, _ in series.points],
            [y for _, y in series.points],
            color=SERIES[place % len(SERIES)],
            linestyle=_DASHES[place % len(_DASHES)],
            linewidth=1.8,
            marker=_MARKERS[place % len(_MARKERS)],
            markersize=6,
            # Hollow, so that a line which runs under another can still be seen.
            markerfacecolor="none" if place else SERIES[0],
            markevery=max(-(-len(series.points) // _MOST_MARKERS), 1),
            clip_on=False,
        )
    heights = [y for series in chart.series for _, y in series.points]
    if min(heights, default=0) >= 0:
        axes.set_ylim(0, 1.05 * max(heights, default=0) or 1)
    axes.grid(axis="y")
    return handles


def _bars(axes: Axes, chart: Bars) -> list[Artist]:
    places = sorted({x for series in chart.series for x, _ in series.points})
    abreast = 1 if chart.apart else len(chart.series)
    width = 0.86 * min((b - a for a, b in pairwise(places)), default=1) / abreast
    handles: list[Artist] = []
    for place, series in enumerate(chart.series):
        aside = width * (place % abreast - (abreast - 1) / 2)
        bars = axes.bar(
            [x + aside for x, _ in series.points],
            [y for _, y in series.points],
            width,
            color=CATEGORY_COLOURS.get(series.colour, SERIES[place % len(SERIES)]),
            edgecolor=PAPER,
            linewidth=0,
            hatch=_HATCHES[place % len(_HATCHES)],
        )
        handles.append(bars[0])
    if chart.names:
        crowded = len(chart.names) * max(map(len, chart.names)) > 38
        slant: dict[str, Any] = {"rotation": 35, "ha": "right"} if crowded else {}
        axes.set_xticks(range(len(chart.names)), chart.names, **slant)
    elif len(places) < 3:
        axes.set_xticks(places)
    axes.grid(axis="y")
    return handles


def _ridges(figure: Figure, axes: Axes, chart: Ridges) -> None:
    peak = max(y for series in chart.series for _, y in series.points)
    places = [x for x, _ in chart.series[0].points]
    half = (places[1] - places[0]) / 2 if len(places) > 1 else 0.5
    edges = [places[0] - half, *(x + half for x in places)]
    for row, series in enumerate(chart.series):
        tops = [row + 0.92 * y / peak for _, y in series.points]
        axes.stairs(tops, edges, baseline=row, fill=True, color=SERIES[0])
    axes.set_yticks(range(len(chart.series)), [series.label for series in chart.series])
    axes.set_ylim(0, len(chart.series))
    axes.grid(axis="y")
    _grow(figure, 0.24 * (len(chart.series) - 10))


def _heat_map(figure: Figure, axes: Axes, chart: HeatMap) -> None:
    values = [[float(100 * chance) for chance in row] for row in chart.chances]
    top = max(map(max, values)) or 1
    # Cividis looks the same with or without red-green vision.
    mesh = axes.pcolormesh(values, cmap=colormaps["cividis"].resampled(20), vmin=0, vmax=top)
    mesh.set_edgecolor(PAPER)
    mesh.set_linewidth(0.5)
    numbered = len(chart.columns) <= _MOST_NUMBERED_COLUMNS
    for axis, labels, step in (
        (axes.xaxis, chart.columns, 2 - numbered),
        (axes.yaxis, chart.rows, 1),
    ):
        axis.set_ticks([at + 0.5 for at in range(0, len(labels), step)], map(str, labels[::step]))
    for y, row in enumerate(chart.chances if numbered else ()):
        for x, chance in enumerate(row):
            axes.text(
                x + 0.5,
                y + 0.5,
                percent(chance, 0).removesuffix("%"),
                # Not the palette's ink and paper: these must stay put in the dark.
                color="#010101" if values[y][x] >= top / 2 else "#fefefe",
                size=11,
                ha="center",
                va="center_baseline",
                in_layout=False,
            )
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(mesh, location="bottom", label=chart.scale, aspect=35, pad=0.02)
    _grow(figure, 0.25 * (len(chart.rows) - 7))


def inline(chart: Chart, name: str) -> str:
    """`name` keeps this chart's ids apart from those of the others on the page."""
    return tostring(_tidied(chart, name), encoding="unicode")


def standalone(chart: Chart) -> str:
    """It has its own background, so it reads on a page of any colour."""
    root = _tidied(chart, "chart")
    root.set("xmlns", "http://www.w3.org/2000/svg")
    for side, length in zip(("width", "height"), root.attrib["viewBox"].split()[2:], strict=True):
        root.set(side, f"{_FILE_PIXELS_PER_POINT * float(length):.0f}")
    SubElement(root, "style").text = DARK_CSS
    return tostring(root, encoding="unicode") + "\n"


def _tidied(chart: Chart, name: str) -> Element:
    drawn = fromstring(draw(chart))
    for element in drawn.iter():
        element.tag = _local(element.tag)
        element.attrib = _attributes(element, name)
    for parent in list(drawn.iter()):
        parent[:] = [child for child in parent if child.tag not in ("metadata", "style")]
    root = Element(
        "svg",
        {
            "class": "chart",
            "role": "img",
            "viewBox": drawn.attrib["viewBox"],
            "font-family": _FONTS,
            "stroke-linejoin": "round",
        },
    )
    SubElement(root, "title").text = chart.title
    SubElement(root, "desc").text = f"Across: {chart.across}. Up: {chart.up}."
    root.extend(drawn)
    return root


def _attributes(element: Element, name: str) -> dict[str, str]:
    found = {_local(key): " ".join(value.split()) for key, value in element.attrib.items()}
    found |= dict(re.findall(r"([\w-]+): ([^;]+)", found.pop("style", "")))
    found.pop("font-family", None)
    if "id" in found:
        found["id"] = f"{name}-{found['id']}"
    return {key: re.sub(r"^(url\(#|#(?=m))", rf"\1{name}-", value) for key, value in found.items()}


def _local(tag: str) -> str:
    return tag.rpartition("}")[2]
