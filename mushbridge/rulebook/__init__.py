"""Rulesets and d1000 tables: load, build, check, compare and put live.

A `Library` finds a ruleset's file and its table. The `Ruleset` then rolls, and names the result:

>>> from mushbridge.basics.recorded import Attempt
>>> from mushbridge.rulebook.library import Library
>>> newdice = Library().load("newdice")
>>> attempt = newdice.settle(Attempt(5, difficulty=7))
>>> result = newdice.roll(attempt, die=lambda sides: 870)
>>> result.score, newdice.verdicts(attempt).category(result).word
(0, 'FAILURE')

`checks.py` says whether a table is fair. A game's rules change in steps, which `history.py` stores.
`rules.py`, `steps.py` and `edits.py` work a step out, and only `live.py` takes one.
"""
