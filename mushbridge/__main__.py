"""`python -m mushbridge`."""

from mushbridge.cli import main

main(prog_name="mushbridge")
