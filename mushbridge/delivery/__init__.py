"""Getting each request answered once and each answer shown once. No I/O.

`states` gives the theory. `machine.Delivery` takes in `events` and gives back what to do:

>>> from mushbridge.config import Game
>>> from mushbridge.delivery import events, machine
>>> from mushbridge.game.servers import DIALECTS
>>> from mushbridge.protocol.messages import Ack
>>> delivery = machine.Delivery("daemon1", Game())
>>> delivery.handle(events.Connected(DIALECTS["tinymux"], mark="b"), now=0)
[Send(line='mushbridge-reply b001^0^0^same^daemon1^50|')]

The game acknowledges that empty batch and says that it has seen roll 40, so the ledger must go on
from there:

>>> ack = Ack("b001", 1_800_000_000, 40, "0", connected=1, function_limit=2500, done=0)
>>> delivery.handle(ack, now=0.01)
[Resume(highest=40)]

`requests` follows each request from there, `inquiries` its questions, and `notices` what the daemon
says unasked. `outbox` chooses what goes in a batch, and `pacing` says when.
"""
