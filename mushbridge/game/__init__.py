r"""Everything about game servers: what differs, the wire format, and installing softcode.

A `Dialect` is all that one server does in its own way. `wire` reads the object's lines, and `batch`
writes the bot's so that the server evaluates nothing in them:

>>> from mushbridge.basics.recorded import Player
>>> from mushbridge.game import batch, servers
>>> from mushbridge.protocol.messages import Reply
>>> dialect = servers.detect("MUX 2.12.0.10")
>>> print(batch.show("7.1", Reply.to(Player("#5:a", "Ann"), "100% [a|b]"), "<Dice>", dialect).text)
s^7.1^^#5:a^<Dice> 100\% \[a~pb\]

`softcode` makes the object's attributes, `plan` lists the steps of a set-up, and `install` takes
them.
"""
