"""The odds site. It runs in its own process and only ever reads.

A page turns a `Query` into a `Report`. HTML, CSV and SVG are three views of that one report, so
they cannot disagree. Only `server` knows of Twisted, and only `plotting` of Matplotlib.
"""
