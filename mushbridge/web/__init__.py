"""The odds site. It runs in its own process and only ever reads.

A page turns a `Query` into a `Report`. HTML, CSV and SVG are three views of that one report, so
they cannot disagree. Only `server` knows of Twisted, and only `plotting` of Matplotlib.

>>> from pathlib import Path
>>> from mushbridge.config import Config
>>> from mushbridge.web.site import Site
>>> from mushbridge.web.source import Source
>>> site = Site(Source.of(Config.read(Path("mushbridge.toml"), ""), game=None))
>>> site.respond("odds.csv", "roll=1d4").body.splitlines()[1]
'1,25,100'
"""
