"""Reading `Ann, Bob, Wolf/4=wits`: who is in a roll, and what each of them rolls."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mushbridge.basics.errors import Malformed, Refusal, about
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import excerpt
from mushbridge.commands import gm
from mushbridge.commands.context import Context, together
from mushbridge.commands.drawing import Roller
from mushbridge.grammar import names
from mushbridge.grammar.orders import Challenge, Opposed, Order
from mushbridge.grammar.sums import SIGN
from mushbridge.grammar.typed import Typed, split_reason, tidy, unquoted

MOST_CHARACTERS = 20
HERE = "here"

# The first = that is not part of a count such as 8d6>=5, nor in the reason.
_NAMES_THEN_ROLL = re.compile(r"([^#]*?)(?<![<>])=(.*)", re.DOTALL)


@dataclass(frozen=True)
class _Named:
    """A name in the list. With no `pool` of its own, it makes the roll that follows the =.

    A player who was found by `here` is looked up by `identity`, whatever they call themselves.
    """

    name: str
    pool: str = ""
    identity: str = ""


@dataclass(frozen=True)
class _Part:
    who: _Named
    roller: Roller
    order: Order


@dataclass(frozen=True)
class Cast:
    """Each roller with their order. `shared` is the order that gives the audience and reason.

    `left_out` says why some of those who are `here` cannot make the roll.
    """

    rollers: list[Roller]
    orders: list[Order]
    shared: Order
    left_out: list[str]


def split(body: str) -> tuple[str, str]:
    """The names, and the roll that follows them; or with no roll, the whole and nothing."""
    parts = _NAMES_THEN_ROLL.fullmatch(body)
    return (parts[1].strip(), parts[2].strip()) if parts else (body, "")


def everyone_here(context: Context) -> list[Player]:
    if not (company := context.company()):
        raise Refusal("There is no other player here.")
    check_size(len(company))
    return company


def check_size(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise Refusal(f"That is over {MOST_CHARACTERS} characters. Name only those who take part.")


def read(context: Context, typed: Typed) -> Cast:
    text, roll = split(typed.body)
    reason = ""
    if not roll:
        text, reason = split_reason(text, context.game.limits.reason)
    listed = _named_in(context, text, bool(roll))
    shared = replace(typed, body=roll)
    # Those with a pool of their own still take the difficulty from the shared roll.
    outline = gm.reader(context).outline(shared) if roll and any(e.pool for e in listed) else None
    difficulty = outline.side.attempt.difficulty if outline else None
    alone = len(listed) == 1

    def part_of(who: _Named) -> _Part | Refusal:
        try:
            with about("" if alone else excerpt(who.name)):
                if who.pool:
                    return _own_pool(context, who, replace(typed, body=who.pool), difficulty)
                return _from_sheet(context, who, shared, alone)
        except Refusal as refusal:
            # Anyone can stand in a room, with or without a sheet.
            if who.identity:
                return refusal
            raise

    tried = together(part_of, listed)
    refusals = [each for each in tried if isinstance(each, Refusal)]
    if refusals and len(refusals) == sum(bool(who.identity) for who in listed):
        # Nobody who is here can make the roll, so the fault is likely in the roll.
        raise refusals[0]
    parts = _once_each([each for each in tried if isinstance(each, _Part)])
    sharing = [part.order for part in parts if not part.who.pool]
    if outline and any(order.side.attempt.difficulty != difficulty for order in sharing):
        raise Refusal("With an NPC's pool in the list, give the difficulty as a number.")
    if not sharing and isinstance(outline, Opposed | Challenge):
        raise Refusal("Nobody would make the roll after the =. Put the vs after the NPC's pool.")
    shared_order = sharing[0] if sharing else outline or replace(parts[0].order, reason=reason)
    return Cast(
        rollers=[part.roller for part in parts],
        orders=[part.order for part in parts],
        shared=shared_order,
        left_out=[str(refusal) for refusal in refusals],
    )


def _named_in(context: Context, text: str, has_roll: bool) -> list[_Named]:
    pieces = names.in_list(text)
    check_size(len(pieces))
    if not pieces or not (has_roll or all("/" in piece for piece in pieces)):
        raise Malformed("Name who rolls, then = and the roll.")
    if any(piece.lower() == HERE for piece in pieces):
        gm.require(context, "roll for others")
    try:
        each = together(partial(_expanded, context), pieces)
    except Refusal:
        # One name may itself hold a comma, or the word "and".
        if len(pieces) > 1 and "/" not in text and gm.character(context, text):
            return [_Named(text)]
        raise
    listed = [who for some in each for who in some]
    check_size(len(listed))
    return listed


def _expanded(context: Context, piece: str) -> list[_Named]:
    """What stands between two commas."""
    name, slash, pool = piece.partition("/")
    if slash:
        if not pool.strip():
            raise Refusal(f"After '{excerpt(piece)}', give a pool, as in Guard/4.")
        return [_Named(unquoted(tidy(name)), pool)]
    if piece.lower() == HERE:
        return [_Named(player.name, identity=player.id) for player in everyone_here(context)]
    if " " in piece and not gm.character(context, piece):
        with suppress(Refusal):
            return [_Named(player.name) for player in context.recipients(piece)]
    gm.required(context, piece)
    return [_Named(piece)]


def _own_pool(context: Context, who: _Named, typed: Typed, difficulty: int | None) -> _Part:
    order = gm.reader(context).read_for(who.name, typed, difficulty)
    if SIGN.match(who.pool.strip()) and order.ruleset.system.pool:
        raise Refusal(f"To add to one character's roll, give all of it: {who.name}/wits+2.")
    return _Part(who, gm.roller(context, who.name, order.side), order)


def _from_sheet(context: Context, who: _Named, typed: Typed, alone: bool) -> _Part:
    character = gm.required(context, who.identity or who.name)
    # A saved roll is its owner's secret, and may name an audience of its own.
    owner = character.player if alone and context.request.staff else None
    reader = replace(
        gm.reader(context),
        sheet=gm.sheet_of(context, who.identity or who.name),
        saved=lambda: context.records.saved(owner.id) if owner else {},
    )
    order = reader.read(typed)
    if order.character:
        raise Refusal(f"Name {order.character} before the =, with the others who roll.")
    return _Part(who, character.rolling(order.side), order)


def _once_each(parts: list[_Part]) -> list[_Part]:
    """`here` gives way to the same player by name. Anyone else who is named twice is refused."""
    named = [part.roller.player for part in parts if not part.who.identity]
    kept = [part for part in parts if not (part.who.identity and part.roller.player in named)]
    seen = set()
    for roller in (part.roller for part in kept):
        if (key := roller.player or roller.name.casefold()) in seen:
            hint = " Give each NPC its own name, as in Wolf1/4, Wolf2/4." if roller.npc else ""
            raise Refusal(f"{roller.name} is named twice.{hint}")
        seen.add(key)
    return kept
