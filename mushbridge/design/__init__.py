"""Making tables to order: fitting the formula to goals, and repairing any table.

Staff say what they want as goals. `fit` then looks for a formula that meets them all:

>>> from mushbridge.design.goals import Goal
>>> from mushbridge.rulebook.library import Library
>>> print(Goal.read("botch 5@7 = 2%", Library().load("newdice")))
botch 5@7 = 2%

Only `curves` and `nearest` use SciPy, which is optional. They propose; whether a goal is met or a
table is sound is always decided on the rounded table, by exact arithmetic.
"""
