"""What delivery is told, and what it asks to have done. The object's own lines are events too."""

from dataclasses import dataclass

from mushbridge.commands.context import SlowWork
from mushbridge.config import Game
from mushbridge.game.dialect import Dialect
from mushbridge.game.tablecopy import TableCopy
from mushbridge.protocol.messages import Line, Notice, Questions, Reply, Request

# A reply that was recorded and never acknowledged, after its ticket and the game's time.
Unshown = tuple[str, int, Reply]


@dataclass(frozen=True)
class Connected:
    """The bot has logged in. `mark` is unguessable, and starts the name of each batch."""

    dialect: Dialect
    mark: str


class Disconnected:
    """The connection has ended."""


class Tick:
    """Time has passed. Send one when `Delivery.wake_at` comes."""


class Ponged:
    """The game answered a `Ping`."""


class Leave:
    """The daemon is stopping, or no longer serves this game."""


@dataclass(frozen=True)
class Reconfigured:
    game: Game


@dataclass(frozen=True)
class TableChanged:
    """The game should now hold this copy."""

    copy: TableCopy


@dataclass(frozen=True)
class Resumed:
    """The outcome of a `Resume`. `unshown` is None if the ledger could not be written."""

    highest: int
    unshown: list[Unshown] | None


@dataclass(frozen=True)
class Cost:
    """The processor time that some work took, and the bytes by which it made the ledger grow."""

    seconds: float = 0
    stored: int = 0


@dataclass(frozen=True)
class Answered:
    """The outcome of an `Answer`. `content` is None if that request was drawn once already."""

    request: Request
    content: Reply | Questions | SlowWork | None
    cost: Cost = Cost()


@dataclass(frozen=True)
class WorkedOut:
    """The outcome of a `WorkOut`."""

    request: Request
    content: Reply
    cost: Cost = Cost()


Event = (
    Line
    | Notice
    | Connected
    | Disconnected
    | Tick
    | Ponged
    | Leave
    | Reconfigured
    | TableChanged
    | Resumed
    | Answered
    | WorkedOut
)


@dataclass(frozen=True)
class Send:
    line: str


class Ping:
    """Ask the game anything that does not involve the bridge object."""


@dataclass(frozen=True)
class HangUp:
    """With `for_good`, do not connect again until the admin says so."""

    why: str
    for_good: bool = False


@dataclass(frozen=True)
class Resume:
    """Have the ledger number its rolls above `highest`, and list its unshown replies."""

    highest: int


@dataclass(frozen=True)
class Answer:
    """Carry a request out, unless the steady clock has passed `fresh_until` by then."""

    request: Request
    fresh_until: float


@dataclass(frozen=True)
class WorkOut:
    """Do a request's slow work, on the thread that rolls never wait for."""

    request: Request
    work: SlowWork


@dataclass(frozen=True)
class MarkShown:
    """These tickets' replies need not be kept any longer."""

    tickets: list[str]


@dataclass(frozen=True)
class Announced:
    """The notice of this name is done with. `told` has the dbrefs known to have seen it."""

    name: str
    told: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Log:
    """A fault that has a `subject` stands until something else is logged with that subject."""

    text: str
    fault: bool = False
    subject: str = ""


Action = Send | Ping | HangUp | Resume | Answer | WorkOut | MarkShown | Announced | Log
