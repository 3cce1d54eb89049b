"""Asking players for a roll. Each rolls it from their own sheet, when they answer."""

from dataclasses import replace

from msgspec import structs

from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.basics.recorded import Player, Roll, Span, join, plain
from mushbridge.basics.words import listed
from mushbridge.commands import cast, gm, hooks, invitations, speech
from mushbridge.commands.context import Context, command
from mushbridge.commands.drawing import (
    Circumstances,
    Roller,
    as_spoken,
    check_reason,
    circumstances_of,
    make_roll,
)
from mushbridge.commands.roll import carry_out, own
from mushbridge.grammar import names
from mushbridge.grammar.orders import Challenge, Opposed, Order, Side
from mushbridge.grammar.typed import AUDIENCES, Typed, spelled_out, split_reason, tidy
from mushbridge.kinds import wording
from mushbridge.kinds.kind import kind_of
from mushbridge.ledger.chain import SEES_ALL
from mushbridge.ledger.invitations import AskedRoll, ChallengerSide, Invitation
from mushbridge.protocol.messages import Message, Reply

# How many asks a bare /ask reports on.
_MOST_SHOWN = 4


@command(
    {
        "scene": [
            ("/ask Ann, Bob={r}", "asks each to roll; here asks the room"),
            ("/answer", "makes the roll that you were asked for"),
            ("/answer +1", "the same, with one more"),
            ("/decline", "declines; or ends what you asked for"),
            ("/ask", "the answers so far"),
        ],
        "gm": [("/ask/blind here={r}", "only you see the results")],
    },
    example="/ask Ann, Bob={r}",
    rolls=True,
)
def ask(context: Context, typed: Typed) -> Reply:
    context.needs_new_softcode("/ask")
    if not typed.body:
        return _answers_so_far(context)
    who, roll = cast.split(typed.body)
    if not who or not roll:
        raise Malformed("Name the players, or write here; then = and the roll.")
    order = gm.reader(context).outline(replace(typed, body=roll))
    if order.character or gm.kept_npc(context, roll.partition("/")[0]):
        raise Refusal("Each player makes their own roll. An NPC's needs no /ask.")
    if isinstance(order, Challenge):
        raise Refusal("An asked roll cannot be a challenge. Against an NPC, write vs Guard/4.")
    players, left_out = invitees(context, who, blind=order.audience == "blind")
    switches = {name: value for name, value in typed.switches.items() if name not in AUDIENCES}
    text = tidy(split_reason(roll, context.game.limits.reason)[0])
    circumstances = circumstances_of(context, order)
    asked = AskedRoll(spelled_out(switches), text, opposing=_npc(context, order, circumstances))
    return invite(context, players, circumstances, asked, left_out + _likely_slips(context, order))


def _npc(context: Context, order: Order, circumstances: Circumstances) -> ChallengerSide | None:
    """The side that opposes the roll, if any. Its sheet and words are the asker's, as of now."""
    if not isinstance(order, Opposed):
        return None
    if order.opposing.stats and not gm.kept_npc(context, order.opponent):
        raise Refusal(
            "An asked roll can be against only the sheets of NPCs that you keep with /npc. For any "
            "other, give a number, as in Guard/4."
        )
    npc = gm.roller(context, order.opponent, order.opposing)
    _, (npc,) = as_spoken(context, replace(circumstances, reason=""), [npc], told=[])
    return structs.replace(npc.side.kept(), npc=npc.name)


def invite(
    context: Context,
    players: list[Player],
    circumstances: Circumstances,
    asked: AskedRoll,
    notes: list[str],
) -> Reply:
    """Send an ask, and tell everyone in it. `notes` are for the asker alone."""
    circumstances, _ = as_spoken(context, circumstances, [], told=[])
    hooks.check_destination(context, circumstances.destination, context.player)
    ended = invitations.send(context, players, circumstances, asked)
    absence = context.absence(players, "has not seen this" if len(players) == 1 else "missed this")
    notes = [plain(absence.text), *notes] if absence else notes
    said = _invitation(context, players)
    return Reply(
        Message((Span(said),), (context.player.id, *(player.id for player in players))),
        Message((Span("\n  ".join(notes)),), (context.player.id,)) if notes else None,
        closing=ended,
    )


def invitees(context: Context, who: str, blind: bool) -> tuple[list[Player], list[str]]:
    """Those to ask, and why any others are left out."""
    if speech.is_gagged(context):
        raise Forbidden(f"You cannot ask for a roll, since {speech.GAGGED}.")
    if blind:
        gm.require(context, "ask for a blind roll")
    pieces = names.by_commas(who)
    named = [piece for piece in pieces if piece.lower() not in (cast.HERE, "me")]
    words = {piece.lower() for piece in pieces if piece not in named}
    players = context.recipients((", ".join(named) if words else who) or None)
    if "me" in words or any(player.id == context.player.id for player in players):
        raise Refusal("You cannot ask yourself. Make your own roll as usual.")
    here = cast.everyone_here(context) if words else []
    players = list(dict.fromkeys(here + players))
    cast.check_size(len(players))
    for player in players if blind else ():
        gm.check_near(context, player)
    pestered = [player for player in players if invitations.is_pestering(context, player)]
    deaf = speech.not_listening(context, players, in_earshot=here)
    why = [invitations.leave_be(context, pestered)] if pestered else []
    why += [f"{speech.takes_no_pages(deaf)}, and cannot be asked."] if deaf else []
    if not (asked := [player for player in players if player not in (*pestered, *deaf)]):
        raise Forbidden(" ".join(why))
    return asked, why


def _likely_slips(context: Context, order: Order) -> list[str]:
    """The asker's own sheet is all that there is to check the names against."""
    own = context.sheet()
    unknown = [] if own.cut else [s for s in order.side.stats if not own.starting(s)]
    hints = ((stat, own.nearest(stat)) for stat in unknown if not own.exact(stat))
    return [
        f"Your sheet has no {stat}.{hint} To change it, ask again." for stat, hint in hints if hint
    ]


def _invitation(context: Context, players: list[Player]) -> str:
    sent = context.records.invitations.last_ask(context.player)
    assert sent
    asker, command = context.player.name, context.game.command
    label = wording.audience_label(sent.audience, sent.named, sent.destination)
    asked, reason = invitations.what_was_asked(sent, context.game), sent.reason
    assert sent.asked
    if sent.asked.most > 1:
        asked += f", up to {sent.asked.most} times"
    said = [
        f"{label}{asker} asks {listed(player.name for player in players)} to "
        + (f"help with {asked}" if sent.is_for_team else f"roll {asked}")
        + (f" - {reason}" if reason else ""),
        f"Type {command}/answer, {command}/answer +1 or {command}/decline "
        f"within {invitations.time_to_answer(context)}.",
    ]
    if sent.audience == "blind":
        said.append(f"Only {asker} will be shown the result.")
    elif sent.audience == "room" and not all(map(context.is_near, players)):
        said.append(f"The result will be shown in {asker}'s room.")
    return "\n  ".join(said)


def check_unchanged(context: Context, invitation: Invitation) -> None:
    if context.now < invitation.not_before:
        asker = invitation.asker.name
        raise Forbidden(f"{asker} has just changed what is asked. Read it, then answer again.")


def roll_as_asked(context: Context, invitation: Invitation, typed: Typed) -> Reply:
    """`typed` is what the player adds to the roll, which may be nothing."""
    asker = invitation.asker
    check_unchanged(context, invitation)
    reader, npc = context.reader(), invitation.asked and invitation.asked.opposing
    try:
        asked = reader.typed(invitations.what_was_asked(invitation, context.game))
        order = reader.read_adding(asked, typed, opposing=Side.of(npc) if npc else None)
    except Forbidden:
        raise
    except Refusal as refusal:
        raise Refusal(f"{refusal} To pass: {context.game.command}/decline") from None
    check_reason(context, order.reason, f"{asker.name} has set who sees this roll. Reword it.")
    side = structs.replace(order.side, switches=(*order.side.switches, *_how(invitation)))
    circumstances = invitations.circumstances_of(context, invitation, order.ruleset, order.reason)
    circumstances = replace(circumstances, asked_by=asker, gm=asker)
    roller = replace(own(context, order), side=side)
    if npc and isinstance(order, Opposed):
        rollers = [roller, Roller(npc.npc, None, order.opposing, npc=True)]
        reply = make_roll(context, circumstances, order.kind, rollers)
    else:
        reply = carry_out(context, order, roller, circumstances)
    rolled = _with_result(context, invitation, reply.roll)
    return structs.replace(reply, closing=invitations.close(context, [rolled], "rolled"))


def _how(invitation: Invitation) -> tuple[str, ...]:
    """What BEFORE is told besides the switches that change the dice."""
    hidden = invitation.audience in ("private", "staff", "blind")
    return (invitation.audience, "ask") if hidden else ("ask",)


def note_reroll(context: Context, first: Roll, number: int) -> None:
    """Put a reroll in the place of the roll that answered an ask."""
    kept = context.records.invitations
    for each in kept.between(first.asked_by, first.player) if first.asked_by else ():
        if each.roll == first.id:
            kept.keep(_with_result(context, each, number))


def _with_result(context: Context, ask: Invitation, number: int) -> Invitation:
    """An ask with its row of the summary: '2 successes, SUCCESS (3 dice, roll 12)'."""
    roll = context.records.roll(number, SEES_ALL)
    assert roll
    made = kind_of(roll, context.rulesets[roll.ruleset])
    came_to = made.ending() or join(map(made.verdict, range(len(roll.throws))), "; ")
    rolled = wording.in_short(made.ruleset, roll.throws[0].attempt)
    again = f", reroll of {made.outcome.follows}" if made.outcome.follows else ""
    result = join([came_to, f" ({rolled}, roll {number}{again})"])
    return structs.replace(ask, roll=number, result=result)


def _answers_so_far(context: Context) -> Reply:
    kept = context.records.invitations
    if not (last := kept.last_ask(context.player)):
        raise Malformed("You have asked nobody for a roll.")
    waiting = [e for e in kept.open_from(context.player) if invitations.is_live(context, e)]
    asks = {each.sending: each for each in (*waiting, last) if each.asked}
    unshown, latest = context.viewer.unshown, list(asks.values())[-_MOST_SHOWN:]
    sendings = map(kept.sent_with, latest)
    summaries = [invitations.summary(context.game, context.now, each, unshown) for each in sendings]
    return context.say(join(summaries, "\n"))
