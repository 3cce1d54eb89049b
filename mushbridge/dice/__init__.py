"""Rule systems, plain notation and exact distributions. Randomness is always passed in.

A `System` rolls an attempt with whatever die it is handed, and gives the exact odds of the same:

>>> from mushbridge.basics.recorded import Attempt, Handful
>>> from mushbridge.dice.distribution import Budget
>>> from mushbridge.dice.notation import Notation
>>> two_d6_plus_1 = Attempt(1, handfuls=(Handful(2, 6),))
>>> Notation().roll(two_d6_plus_1, die=lambda sides: 4).score
9
>>> Notation().odds(two_d6_plus_1, Budget()).chances()[8]
Fraction(1, 6)

`systems/` has those that are written in Python, and `custom/` the one that a file describes.
"""
