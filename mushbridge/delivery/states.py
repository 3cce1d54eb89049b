"""The states of one game's delivery, and what moves it between them.

Theory of operation
-------------------
The game gives each request a ticket, and keeps a note of it until it has shown the reply. It shows
a reply only while that note is there. So sending a reply again is always safe, and that is how
every fault is mended: a reply stays in the outbox until the game acknowledges the batch that held
it. One batch is in flight at a time, and an empty one serves as a heartbeat.

A request that never arrived gets no reply. For those, each batch names a time before which
everything is *settled*: answered, or never to be drawn. The game tells the player of any older note
that nothing was rolled. So the settled time never passes an open ticket, and a request from before
it is never drawn.

Nothing is drawn until the game has said which roll numbers it has seen and that it heeds no other
daemon, and the ledger has caught up with that. Requests that come sooner are held.

Two clocks are used: the game's, as its acknowledgements give it, and a steady one that is passed
in. The time of day is never used, so setting it changes nothing here.
"""

from enum import Enum, auto


class State(Enum):
    # There is no connection. Replies that are made meanwhile wait, and are marked late.
    DOWN = auto()
    # Logged in, and sending empty batches to learn how the game stands.
    GREETING = auto()
    # The game heeds another daemon. The empty batches go on, in case that one has died.
    STANDBY = auto()
    # The ledger is making a fresh seed, skipping numbers, and listing its unshown replies.
    RESUMING = auto()
    # Rolls are drawn and shown.
    SERVING = auto()
    # The game tells players that the dice are offline, while what was already asked is answered.
    LEAVING = auto()
    # Nothing more will be sent.
    GONE = auto()


class Cause(Enum):
    CONNECTED = auto()
    DISCONNECTED = auto()
    # An acknowledgement names this daemon or none; or it names another.
    HEEDED = auto()
    PASSED_OVER = auto()
    # The game is alive, but the object let a batch go unacknowledged.
    IGNORED = auto()
    LEDGER_READY = auto()
    LEDGER_FAILED = auto()
    TOLD_TO_LEAVE = auto()
    # The game knows that we are leaving, and no ticket is open.
    DRAINED = auto()


# A cause that a state does not list leaves it as it is.
TRANSITIONS: dict[State, dict[Cause, State]] = {
    State.DOWN: {
        Cause.CONNECTED: State.GREETING,
        Cause.TOLD_TO_LEAVE: State.GONE,
    },
    State.GREETING: {
        Cause.HEEDED: State.RESUMING,
        Cause.PASSED_OVER: State.STANDBY,
        Cause.DISCONNECTED: State.DOWN,
        Cause.TOLD_TO_LEAVE: State.GONE,
    },
    State.STANDBY: {
        Cause.HEEDED: State.RESUMING,
        Cause.DISCONNECTED: State.DOWN,
        Cause.TOLD_TO_LEAVE: State.GONE,
    },
    State.RESUMING: {
        Cause.LEDGER_READY: State.SERVING,
        Cause.LEDGER_FAILED: State.GREETING,
        Cause.PASSED_OVER: State.STANDBY,
        Cause.DISCONNECTED: State.DOWN,
        Cause.TOLD_TO_LEAVE: State.GONE,
    },
    State.SERVING: {
        Cause.PASSED_OVER: State.STANDBY,
        Cause.DISCONNECTED: State.DOWN,
        Cause.TOLD_TO_LEAVE: State.LEAVING,
    },
    State.LEAVING: {
        Cause.DRAINED: State.GONE,
        Cause.IGNORED: State.GONE,
        Cause.PASSED_OVER: State.GONE,
        Cause.DISCONNECTED: State.GONE,
    },
    State.GONE: {},
}

# What a batch says to "are the dice online?". In any other state it says "same", and is empty.
ONLINE = {State.SERVING: "yes", State.LEAVING: "no"}
