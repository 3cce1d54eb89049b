"""What the game and the daemon say to each other. docs/protocol.md follows three rolls.

`messages` has a type for each thing that is said, `layouts` says where its fields stand on the
wire, and `hooks` lists the game's hooks:

>>> from mushbridge.protocol import hooks, layouts
>>> layouts.ASK_HOOK.fields
('kind', 'ticket', 'question', 'hook', 'player', 'arguments')
>>> hooks.Hook.OK.attribute("job"), hooks.Hook.OK.failure
('TO.JOB.OK', 'Nothing is rolled')
"""
