"""Matplotlib's SVG, made fit for a page that forbids inline styles or for a file of its own."""

import re
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from mushbridge.web.charts import Chart
from mushbridge.web.palette import DARK_CSS
from mushbridge.web.plotting import draw

_FONTS = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"
_FILE_PIXELS_PER_POINT = 1.5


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
