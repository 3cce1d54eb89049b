"""The charts' colours. Charts are drawn in the light ones, and a style sheet swaps in the dark."""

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

DARK_CSS = "@media (prefers-color-scheme: dark) {\n" + "".join(
    f'  .chart [{paint}="{light}"] {{ {paint}: {dark}; }}\n'
    for light, dark in (_DARK | _SERIES).items()
    for paint in ("fill", "stroke")
) + "}\n"  # fmt: skip
