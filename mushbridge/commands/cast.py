"""Reading `Ann, Bob, Wolf/4=wits`: who is in a roll, and what each of them rolls."""

import re
from dataclasses import dataclass, replace

from mushbridge.commands import gm
from mushbridge.commands.context import Context, together
from mushbridge.commands.drawing import Roller
from mushbridge.errors import Refusal, about
from mushbridge.grammar import names
from mushbridge.grammar.orders import Order
from mushbridge.grammar.switches import Typed
from mushbridge.grammar.text import split_reason, tidy, unquoted
from mushbridge.sealed import Player
from mushbridge.words import excerpt

MOST_CHARACTERS = 20
HERE = "here"

# The first = that is not part of a count such as 8d6>=5, nor in the reason.
_NAMES_THEN_ROLL = re.compile(r"([^#]*?)(?<![<>])=(.*)", re.DOTALL)


@dataclass(frozen=True)
class _Entry:
    """A name in the list. With no `pool` of its own, it makes the roll that follows the =."""

    name: str
    pool: str = ""


@dataclass(frozen=True)
class Cast:
    """Each roller with their order. `shared` is the order that gives the audience and reason."""

    rollers: list[Roller]
    orders: list[Order]
    shared: Order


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
        raise Refusal(f"That is over {MOST_CHARACTERS} characters at once. Name them in groups.")


def read(context: Context, typed: Typed) -> Cast:
    text, roll = split(typed.body)
    reason = ""
    if not roll:
        text, reason = split_reason(text, context.game.limits.reason)
    entries = _entries(context, text, bool(roll))
    shared = replace(typed, body=roll)
    # Those with a pool of their own still take the difficulty from the shared roll.
    outline = context.reader().outline(shared) if roll and any(e.pool for e in entries) else None
    difficulty = outline.side.attempt.difficulty if outline else None

    def order_of(entry: _Entry) -> tuple[Roller, Order]:
        with about(excerpt(entry.name) if entries[1:] else ""):
            if not entry.pool:
                return _from_sheet(context, entry.name, shared, alone=not entries[1:])
            own = replace(typed, body=entry.pool)
            order = gm.reader(context).read_for(entry.name, own, difficulty)
            return gm.roller(context, entry.name, order.side), order

    rollers, orders = map(list, zip(*together(order_of, entries), strict=True))
    _check_different(rollers)
    sharing = [order for entry, order in zip(entries, orders, strict=True) if not entry.pool]
    if outline and any(order.side.attempt.difficulty != difficulty for order in sharing):
        raise Refusal("With an NPC's pool in the list, give the difficulty as a number.")
    return Cast(rollers, orders, (*sharing, outline or replace(orders[0], reason=reason))[0])


def _entries(context: Context, text: str, has_roll: bool) -> list[_Entry]:
    # A name may itself hold a comma.
    whole = "," in text and "/" not in text and context.look_up([unquoted(text)]).players
    pieces = [text] if whole and any(whole.values()) else names.by_commas(text)
    check_size(len(pieces))
    if not pieces or not (has_roll or all("/" in piece for piece in pieces)):
        raise Refusal("Name who rolls, then = and the roll.")
    if any(piece.lower() == HERE for piece in pieces):
        gm.require(context, "roll for others")
    named = {unquoted(piece.partition("/")[0]).casefold() for piece in pieces}
    each = together(lambda piece: _expanded(context, piece, named), pieces)
    entries = [entry for some in each for entry in some]
    check_size(len(entries))
    return entries


def _expanded(context: Context, piece: str, named: set[str]) -> list[_Entry]:
    """What stands between two commas. `here` leaves out any who are `named` by themselves."""
    name, slash, pool = piece.partition("/")
    if slash:
        if not pool.strip():
            raise Refusal(f"After '{excerpt(piece)}', give a pool, as in Guard/4.")
        return [_Entry(unquoted(tidy(name)), pool)]
    if piece.lower() == HERE:
        return [_Entry(p.name) for p in everyone_here(context) if p.name.casefold() not in named]
    if gm.character(context, piece) or " " not in piece:
        return [_Entry(piece)]
    return [_Entry(player.name) for player in context.recipients(piece)]


def _from_sheet(context: Context, name: str, typed: Typed, alone: bool) -> tuple[Roller, Order]:
    character = gm.required(context, name)
    # A saved roll is its owner's secret, and may name an audience of its own.
    uses_saved = alone and context.request.staff
    reader = replace(
        gm.reader(context),
        sheet=gm.sheet_of(context, name),
        saved=lambda: context.records.saved(character.player.id) if uses_saved else {},
    )
    order = reader.read(typed)
    if order.character:
        raise Refusal(f"Name {order.character} before the =, with the others who roll.")
    return character.rolling(order.side), order


def _check_different(rollers: list[Roller]) -> None:
    seen = set()
    for roller in rollers:
        if roller.name.casefold() in seen:
            hint = " Give each NPC its own name, as in Wolf1/4, Wolf2/4." * roller.npc
            raise Refusal(f"{roller.name} is named twice.{hint}")
        seen.add(roller.name.casefold())
