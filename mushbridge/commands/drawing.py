"""Drawing a roll, recording it, and addressing its line to its audience."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mushbridge.commands.context import Context
from mushbridge.dice.attempt import Die
from mushbridge.messages import STAFF, Message, Reply, plain
from mushbridge.render import wording
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.sealed import Attempt, Audience, Player, Roll, Span, Text, Throw
from mushbridge.words import listed


@dataclass(frozen=True)
class Occasion:
    """Who rolls, for whom and why. `by` is the staffer who rolls on someone's behalf."""

    ruleset: Ruleset
    rollers: tuple[Player, ...]
    audience: Audience
    named: tuple[Player, ...]
    room: str
    reason: str
    by: Player | None = None

    def throw(self, name: str, player: Player | None, attempt: Attempt, die: Die) -> Throw:
        result = self.ruleset.roll(attempt, die)
        category = self.ruleset.category(attempt, result.score)
        word = category.word if category else None
        return Throw(player.id if player else None, name, attempt, result, word)


def audience_label(audience: Audience, named: Sequence[Player]) -> str:
    names = [player.name for player in named]
    if audience in ("named", "staff"):
        return f"(to {listed([*names, 'staff'] if audience == 'staff' else names)}) "
    return "" if audience == "room" else f"({audience}) "


def make_roll(
    context: Context,
    occasion: Occasion,
    throwing: Callable[[Die], list[Throw]],
    telling: Callable[[list[Throw], int], Text],
) -> Reply:
    """The one place where dice are drawn. `telling` words the throws, given the roll's number."""
    ruleset, audience = occasion.ruleset, occasion.audience
    draw = context.records.draw(context.request.nonce, public=audience == "room")
    throws = throwing(draw.die)
    reason = f" - {occasion.reason}" if occasion.reason else ""
    label = audience_label(audience, occasion.named)
    present = [player.id for player in (occasion.by, *occasion.rollers) if player]
    readers = () if audience == "blind" else (*present, *(p.id for p in occasion.named))
    roll = Roll(
        id=draw.number,
        game=context.records.game,
        time=context.now,
        nonce=context.request.nonce,
        commitment=draw.commitment,
        ruleset=ruleset.name,
        rules=ruleset.digest,
        table=ruleset.table.digest if ruleset.table else None,
        player=occasion.rollers[0],
        by=occasion.by,
        audience=audience,
        readers=tuple(dict.fromkeys(readers)),
        room=occasion.room if audience == "room" else "",
        throws=tuple(throws),
        reason=occasion.reason,
        line=wording.join([label, telling(throws, draw.number), reason]),
    )
    context.records.record(roll, ruleset)
    people = (*roll.readers, STAFF) if audience in ("staff", "blind") else roll.readers
    aside = None
    if audience == "blind":
        told = f"Roll {roll.id} was made blind: only staff can see its result."
        unseeing = tuple(
            who for who in present if who != context.player.id or not context.request.staff
        )
        aside = Message((Span(told),), unseeing) if unseeing else None
    hook = _hook(roll) if roll.public and context.request.hooked else ()
    return Reply(Message(roll.line, people, roll.room), aside, roll.id, hook)


def _hook(roll: Roll) -> tuple[str, ...]:
    return (
        str(roll.id),
        roll.player.dbref,
        roll.player.name,
        " ".join(str(throw.result.score) for throw in roll.throws),
        "|".join(throw.category for throw in roll.throws if throw.category),
        roll.reason,
        plain(roll.line),
    )
