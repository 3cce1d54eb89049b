"""The +roll commands: a request in, a reply out. Whatever they keep goes through the context.

`dispatch.py` picks the command by its switch, and `drawing.py` makes whatever roll it asks for. The
console runs them with no game:

>>> from mushbridge.commands.console import Console
>>> from mushbridge.config import Game
>>> from mushbridge.ledger.database import open_in_memory
>>> from mushbridge.ledger.records import Records
>>> from mushbridge.rulebook.library import Library
>>> from mushbridge.rulebook.live import LiveRules
>>> rules, records = LiveRules(Library()), Records(open_in_memory(), "main")
>>> console = Console(Game(), rules, records, stats="Wits:2", now=0)
>>> console.run("+roll/prove wits", now=0).message
Message(text=(Span(text='Ann proves Wits 2.', colour='none'),), people=('#1:console',), room='#0')
"""
