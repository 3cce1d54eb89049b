"""`/answer` and `/decline`: finding which challenge or ask a player means, and dealing with it."""

import re
from dataclasses import replace

from msgspec import structs

from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.basics.recorded import Span
from mushbridge.basics.words import listed
from mushbridge.commands import asks, cast, challenges, gm, invitations, speech, team
from mushbridge.commands.context import Context, command
from mushbridge.grammar.sums import SIGN, VERSUS
from mushbridge.grammar.typed import Typed, split_reason, tidy, unquoted
from mushbridge.ledger.invitations import Invitation
from mushbridge.protocol.messages import Message, Reply


@command(
    {
        "opposed": [
            ("/answer {m}", "Bob accepts, and both sides roll"),
            ("/answer {m} vs Ann", "the same, with several challenges open"),
        ],
    },
    example="/answer {m}",
    rolls=True,
)
def answer_invitation(context: Context, typed: Typed) -> Reply:
    """A challenge is answered with a pool, and an ask with nothing or with a signed modifier."""
    waiting = [e for e in context.records.invitations.open_to(context.player) if e.state == "open"]
    text, reason = split_reason(typed.body, context.game.limits.reason)
    text = tidy(text)
    for each in waiting:
        if each.asked and (added := _before_name(text, each)) is not None:
            (meant,) = invitations.pick(context, [each], "")
            return _as_asked(context, meant, replace(typed, body=f"{added} # {reason}"))
    (meant,) = _meant(context, waiting, typed, text)
    if meant.asked:
        return _as_asked(context, meant, typed)
    return challenges.accept(context, meant, typed)


def _as_asked(context: Context, invitation: Invitation, typed: Typed) -> Reply:
    answer = team.join_in if invitation.is_for_team else asks.roll_as_asked
    return answer(context, invitation, typed)


def _before_name(text: str, ask: Invitation) -> str | None:
    """The `+1` of `+1 to Gail`, or None if the text is no answer to an ask of this player's."""
    # The name alone will do, unless it is one such as "to Gail".
    lead = rf"(?:(?:^| )(?:to |{VERSUS} ?)|^(?!to |{VERSUS}))"
    named = re.search(rf"(?i){lead}\"?{re.escape(ask.asker.name)}[\".]?$", text)
    before = text[: named.start()] if named else ""
    return before if named and (ask.is_for_team or _is_addition(before)) else None


def _meant(
    context: Context, waiting: list[Invitation], typed: Typed, text: str
) -> list[Invitation]:
    asked = [each for each in waiting if each.asked]
    challenged = [each for each in waiting if each.side]
    is_asked = any(invitations.is_live(context, each) for each in asked)
    is_challenged = any(invitations.is_live(context, each) for each in challenged)
    if not text and is_challenged and not is_asked:
        raise Malformed("To answer a challenge, give your pool.")
    if not text and not waiting:
        raise Forbidden("No roll is asked of you just now.")
    if not text or (_is_addition(text) and not is_challenged):
        return invitations.pick(context, asked or waiting, "/answer to NAME")
    teams = [each for each in asked if each.is_for_team and invitations.is_live(context, each)]
    if teams and not is_challenged:
        return invitations.pick(context, teams, "/answer POOL to NAME")
    if is_asked and not is_challenged:
        raise Refusal(
            "The roll is the one that was asked for. To add to it, start with + or -: "
            f"{context.game.command}/answer +1"
        )
    _, parsed, _ = gm.reader(context).expanded(typed)
    if parsed.opponent and not parsed.opposing:
        challenger = context.find(parsed.opponent)
        waiting = [each for each in challenged if each.asker.id == challenger.id]
    elif not _is_addition(text):
        waiting = challenged + teams
    return invitations.pick(context, waiting, "/answer POOL vs NAME")


def _is_addition(text: str) -> bool:
    return not text or bool(SIGN.match(text))


@command({"opposed": [("/decline", "declines a challenge, or withdraws yours")]})
def decline(context: Context, typed: Typed) -> Reply:
    """The invited player declines, or whoever asked withdraws."""
    kept = context.records.invitations
    received, sent = kept.open_to(context.player), kept.open_from(context.player)
    name, _, reason = typed.body.partition("#")
    _, reason = split_reason(f"#{reason}", context.game.limits.reason)
    if unquoted(name):
        named = context.find(name)
        received = [each for each in received if each.asker.id == named.id]
        sent = [each for each in sent if each.invited.id == named.id]
    declining = any(invitations.is_live(context, each) for each in received)
    live = [each for each in sent if invitations.is_live(context, each)]
    if not declining and sent and all(each.asked for each in live or sent[-1:]):
        # A GM ends all that they are waiting for; or once the time is up, the last of it.
        meant = live or [each for each in sent if each.sending == sent[-1].sending]
    else:
        meant = invitations.pick(
            context, received if declining else received + sent, "/decline NAME"
        )
    if not declining and not unquoted(name):
        # With no name, a leader calls off the whole team.
        meant = [structs.replace(each, is_settled=each.is_for_team) for each in meant]
    ended = invitations.close(context, meant, "declined" if declining else "withdrawn")
    said = f"{context.player.name} {_declines(meant[0]) if declining else _withdraws(meant)}"
    others = [invitations.other(context, each) for each in meant]
    if reason and speech.may_say(context, "your reason", "", others):
        said = f"{said.removesuffix('.')} - {reason}"
    waited_on = (each.invited.id for each in meant if invitations.is_live(context, each))
    told = (meant[0].asker.id, *waited_on)[: cast.MOST_CHARACTERS + 1]
    message = Message((Span(said),), told)
    if meant[0].is_for_team and (rolled := team.go_if_ready(context, meant[0])):
        return structs.replace(rolled, closing=message)
    return Reply(message, closing=ended)


def _declines(invitation: Invitation) -> str:
    if invitation.is_for_team:
        return f"declines to help {invitation.asker.name}."
    if invitation.asked:
        return f"declines to roll for {invitation.asker.name}."
    return f"declines {invitation.asker.name}'s challenge. Nothing was rolled."


def _withdraws(sent: list[Invitation]) -> str:
    names = listed(each.invited.name for each in sent) if len(sent) <= 10 else "anyone"
    if sent[0].asked:
        return f"no longer asks {names} to {'help' if sent[0].is_for_team else 'roll'}."
    return f"withdraws the challenge to {names}. Nothing was rolled."
