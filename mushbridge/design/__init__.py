"""Making tables to order: fitting the formula to goals, and repairing any table.

Only `curves` and `nearest` use SciPy, which is optional. They propose; whether a goal is met or a
table is sound is always decided on the rounded table, by exact arithmetic.
"""
