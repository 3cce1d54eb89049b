"""A roll and its parts, as the ledger records them in JSON.

Their fields are a stored format. Never rename or remove one, or change what it means: give a new
field a default, so that every earlier record still reads. tests/test_releases.py checks that.
"""

from collections.abc import Iterable
from typing import Annotated, Literal, NewType

from msgspec import Meta, Struct

Audience = Literal["room", "named", "private", "staff", "blind", "code"]
# Only `kinds.register` makes one.
KindName = NewType("KindName", str)
Stop = Literal["botch", "target", "limit"]

# The most onlookers that the game counts.
MOST_COUNTED = 10
# How the nonce of a call's roll starts, and that of an offline one.
CALL_NONCE, OFFLINE_NONCE = "call.", "offline."
# What follows the name of an NPC, in a throw.
NPC_MARK = " (NPC)"


class Player(Struct, frozen=True):
    """`id` is a dbref with a mark of when it was created, so a recycled dbref is a stranger."""

    id: str
    name: str

    @property
    def dbref(self) -> str:
        return self.id.partition(":")[0]


class Span(Struct, frozen=True, array_like=True):
    text: str
    colour: str = "none"


Text = tuple[Span, ...]


def plain(text: Text) -> str:
    return "".join(span.text for span in text)


def join(pieces: Iterable[str | Text], between: str = "") -> Text:
    """Strings and coloured text as one text, with each uncoloured stretch as one span."""
    spans: list[Span] = []
    uncoloured = ""
    for place, piece in enumerate(pieces):
        uncoloured += between if place else ""
        for span in (Span(piece),) if isinstance(piece, str) else piece:
            if span.colour == "none":
                uncoloured += span.text
            elif span.text:
                spans += [Span(uncoloured), span] if uncoloured else [span]
                uncoloured = ""
    return (*spans, Span(uncoloured)) if uncoloured else tuple(spans)


# To multiply or divide by a number: ("*", 5) or ("/", 2).
Scale = tuple[Literal["*", "/"], int]


class Handful(Struct, frozen=True, omit_defaults=True):
    """One term of plain notation, such as `4d6kh3`. A negative `keep` keeps the lowest.

    Dice explode on their top face, or from `explode_from` up. A `reroll` face is replaced, `once`
    or for as long as it comes. With `passing`, as (">=", 5), the dice are counted and not added,
    less one for each face that `fails`.

    A bracket such as `(2d6+6)*5` has no dice itself: it is `inner` plus `added`, by its `scale`.
    """

    count: int
    sides: int
    keep: int | None = None
    explode: bool = False
    subtract: bool = False
    fate: bool = False
    explode_from: int | None = None
    reroll: int | None = None
    once: bool = False
    passing: tuple[str, int] | None = None
    fails: int | None = None
    inner: tuple["Handful", ...] = ()
    added: int = 0
    scale: Scale | None = None

    def __str__(self) -> str:
        if self.scale:
            return f"({written_out(self.inner, self.added)}){self.scale[0]}{self.scale[1]}"
        said = f"{self.count}d{'F' if self.fate else self.sides}"
        if self.reroll is not None:
            said += f"ro{self.reroll}" if self.once else f"r{self.reroll}"
        if self.explode_from is not None:
            said += f"!>={self.explode_from}"
        elif self.explode:
            # Before a count, a bare ! would make that read as the faces that explode.
            said += f"!>={self.sides}" if self.passing else "!"
        if self.passing:
            said += f"{self.passing[0]}{self.passing[1]}"
            return said if self.fails is None else f"{said}f{self.fails}"
        if self.keep is not None:
            said += f"kl{-self.keep}" if self.keep < 0 else f"kh{self.keep}"
        return said


def written_out(handfuls: tuple[Handful, ...], added: int) -> str:
    """Such as `3d6-1d4+2`."""
    dice = "".join(f"{'-' if each.subtract else '+'}{each}" for each in handfuls)
    return dice.removeprefix("+") + (f"{added:+}" if added else "")


class Attempt(Struct, frozen=True, omit_defaults=True):
    """A roll, as understood.

    `size` is the pool or the skill. With `handfuls` the roll is plain notation, and `size` is the
    number added to the dice. `difficulty` is a pool's difficulty or a score's target.

    Where a system takes dice, as in `d8+1` or `4D+2`, `size` is their sides or their number, and
    `plus` is what is added. `rival` is the score to beat, if the rules ask how a contest went.
    When some dice are rolled again, those that were shown `earlier` stand, and `again` are added.
    """

    size: int
    difficulty: int | None = None
    options: tuple[str, ...] = ()
    handfuls: tuple[Handful, ...] = ()
    plus: int = 0
    rival: int | None = None
    earlier: tuple[int, ...] = ()
    again: int = 0


class Result(Struct, frozen=True, omit_defaults=True):
    """A score, and every die that led to it in the order drawn: the d1000 first, then faces.

    A custom system's rules may add `tags`, and a `category` that the score alone would not give. If
    any of its `groups` of dice has a name, each is here, after the place of its first face.
    Under /adv or /dis this is the throw that was kept, `other` is the one that was not, and
    `second` says that the other was drawn first.
    """

    score: int
    faces: tuple[int, ...] = ()
    d1000: int | None = None
    tags: tuple[str, ...] = ()
    category: str | None = None
    groups: tuple[tuple[int, str], ...] = ()
    other: "Result | None" = None
    second: bool = False


class Term(Struct, frozen=True, omit_defaults=True):
    """A number, a stat with its value, or a handful of dice.

    An `untrained` stat has the game's penalty as its value. A standing modifier that the roller
    `left_off` is recorded, but not added. `inner` is a sum that was multiplied or divided by
    `scale`; or with no scale, the sum that gave a handful's number of dice. `by` is the sum that
    gave the scale, if that named a stat. A specialty may turn on a `switch`, and then adds nothing.
    A number that is what an earlier roll came to has that roll's number in `from_roll`.
    """

    value: int = 0
    stat: str = ""
    handful: Handful | None = None
    minus: bool = False
    untrained: bool = False
    left_off: bool = False
    inner: tuple["Term", ...] = ()
    scale: Scale | None = None
    by: tuple["Term", ...] = ()
    switch: str = ""
    from_roll: int = 0

    @property
    def rolls(self) -> tuple[int, ...]:
        """The earlier rolls that it uses, in any brackets too."""
        inner = (number for term in self.inner + self.by for number in term.rolls)
        return (self.from_roll,) if self.from_roll else tuple(inner)

    @property
    def switches(self) -> tuple[str, ...]:
        """Those that it turns on, in any brackets too."""
        inner = (name for term in self.inner for name in term.switches)
        return (self.switch,) if self.switch else tuple(inner)

    @property
    def stats(self) -> tuple[str, ...]:
        """The stats that it names, in any brackets too."""
        if self.stat:
            return (self.stat,)
        return tuple(stat for term in self.inner + self.by for stat in term.stats)


Sum = tuple[Term, ...]


def total(terms: Sum) -> int:
    return sum(-term.value if term.minus else term.value for term in terms if not term.left_off)


class Throw(Struct, frozen=True):
    """One attempt and what came up. `player` is None for an NPC with no sheet, as in `Guard/4`."""

    player: str | None
    name: str
    attempt: Attempt
    result: Result
    category: str | None


class Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What was asked for, and what the throws came to.

    `terms` has the sum that each side rolled, and `most` is how many throws each could make.
    In a contest or an extended roll, `counted` is what each throw counted for. `winner` is a
    throw's place, or None for a tie. `margin` is None where one of the `tags` decided instead.
    `called` is set where the `asker` is an object whose code used CALL.

    Initiative has an `order`: the throws' places, first to act first. Its `lots` are drawn after
    the throws, one for each, and the lower wins a tie that nothing else breaks.
    `asked_by` is who used /ask, and `follows` is the roll that this one rolls again.
    """

    kind: KindName
    asker: Player
    terms: tuple[Sum, ...]
    most: int = 1
    target: int | None = None
    counted: tuple[int, ...] = ()
    total: int | None = None
    stopped: Stop | None = None
    winner: int | None = None
    margin: int | None = None
    tags: tuple[str, ...] = ()
    called: bool = False
    lots: tuple[int, ...] = ()
    order: tuple[int, ...] = ()
    asked_by: Player | None = None
    follows: int | None = None

    def as_asked(self) -> "Outcome":
        """What was asked for and drawn, without what the roll's kind made of it."""
        return Outcome(
            kind=self.kind,
            asker=self.asker,
            terms=self.terms,
            most=self.most,
            target=self.target,
            called=self.called,
            lots=self.lots,
            asked_by=self.asked_by,
            follows=self.follows,
        )


class Place(Struct, frozen=True):
    """Where a roll was made: in a room or inside an object, and before how many besides its asker.

    `others` is None for a challenge that was answered from somewhere else.
    """

    in_object: bool
    others: int | None


class Destination(Struct, frozen=True):
    """One of the game's TO hooks, and what followed its name: `job` and `5`."""

    name: str
    detail: str

    def __str__(self) -> str:
        return f"{self.name} {self.detail}".strip()


class Roll(Struct, frozen=True, kw_only=True):
    """Every kind but the single roll is one roll of several throws, in the order drawn.

    `player` is whose roll it is. For an NPC's or a group's, that is whoever rolled it.
    `readers` may see it besides staff; anyone may see a roll to the room. One with a `destination`
    was also handed to that hook.
    `line` is how it was shown. A record of version 1 has no `named`, `place` or `outcome`.
    An `offline` roll was drawn by the game, so it has no `commitment`. Nor has it `rules`, if the
    ledger never saw those that the game held.
    """

    id: int
    game: str
    time: Annotated[int, Meta(ge=0, lt=10**11)]
    nonce: str
    commitment: str
    ruleset: str
    rules: str
    table: str | None
    player: Player
    by: Player | None
    audience: Audience
    readers: tuple[str, ...]
    room: str
    throws: Annotated[tuple[Throw, ...], Meta(min_length=1)]
    reason: str
    line: Text
    named: tuple[Player, ...] = ()
    place: Place | None = None
    outcome: Outcome | None = None
    offline: bool = False
    destination: Destination | None = None

    @property
    def public(self) -> bool:
        return self.audience == "room"

    @property
    def caller(self) -> Player | None:
        """The object whose code asked for it, if one did."""
        return self.outcome.asker if self.outcome and self.outcome.called else None

    @property
    def asked_by(self) -> Player | None:
        """Who asked the player to make it, if anyone did."""
        return self.outcome.asked_by if self.outcome else None

    def keeper(self, place: int) -> Player:
        """Who rolled for the NPC whose throw this is."""
        if place and self.outcome:
            return self.outcome.asked_by or self.outcome.asker
        return self.player

    @property
    def builds_on(self) -> list[int]:
        """The earlier rolls that it rolls again, or takes a number from."""
        terms = [term for side in self.outcome.terms for term in side] if self.outcome else []
        follows = [self.outcome.follows] if self.outcome and self.outcome.follows else []
        return sorted({*follows, *(number for term in terms for number in term.rolls)})

    @property
    def sent_to_staff(self) -> bool:
        """A blind roll that a GM asked for is sent to that GM alone."""
        return self.audience == "staff" or (self.audience == "blind" and not self.asked_by)
