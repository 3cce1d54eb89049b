"""What every other package leans on: refusals, words, files, and the record of a roll.

A `Refusal` ends a command, in the game or at the shell, and its user is shown just its words:

>>> from mushbridge.basics.errors import Refusal, suggestion
>>> print(Refusal("There is no stat called dexx." + suggestion("dexx", ["Dex", "Wits"])))
There is no stat called dexx. Did you mean Dex?
"""
