"""What the fork server does once, so that the commands forked from it need not."""

import gc
import pkgutil
from importlib import import_module

import mushbridge
from mushbridge.rulebook.library import Library
from mushbridge.rulebook.live import LiveRules
from tests.live import processes  # noqa: F401

# These would run the command, or import large libraries that few commands need.
_LEFT_OUT = ("mushbridge.__main__", "mushbridge.web", "mushbridge.design")

for module in pkgutil.walk_packages(mushbridge.__path__, "mushbridge."):
    if not module.name.startswith(_LEFT_OUT):
        import_module(module.name)

# What this reads and proves is remembered, and was half the work of an install or a start.
LiveRules(Library())
# Each child runs the main script's imports again.
import_module("pytest")
# Otherwise each child's first collection would touch, and so copy, all of this memory.
gc.freeze()
