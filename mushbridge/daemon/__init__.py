"""The Twisted edge: connections, threads and timers. What to do is decided in `delivery`.

A `Service` has a `Link` for each game, which keeps a `Session` logged in. When Ann types `+roll 6`:

    telnet.py         cuts the game's bytes into lines, and passes on the one with the object's tag
    bridge.py         reads it, and feeds it to the game's `Delivery`, which asks for an answer
    ledger_thread.py  runs the command, and commits the roll with its reply
    bridge.py         feeds that to `Delivery`, and sends the batch that comes out
"""
