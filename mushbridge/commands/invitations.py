"""What challenges and asks share: each waits for a player's consent, expires, and can be declined.

Between two players only the latest is open. One who sends three in a row that come to nothing must
wait until the last has expired, so that nobody can be pestered. That spares staff, and a GM in the
same room, who could roll for the player anyway.
"""

from collections.abc import Collection, Sequence
from typing import assert_never

from msgspec.structs import replace

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Player, Text, join, plain
from mushbridge.basics.words import count, listed
from mushbridge.commands import gm
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Circumstances, check_earlier, place_now
from mushbridge.config import Game
from mushbridge.kinds import wording
from mushbridge.ledger.invitations import AskedRoll, ChallengerSide, Invitation, State
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import Message
from mushbridge.rulebook.ruleset import Ruleset

_MOST_UNANSWERED = 3
# So that an ask cannot be swapped for a costly one just as its answer is being typed.
_READING_SECONDS = 3


def is_pestering(context: Context, player: Player) -> bool:
    latest = context.records.invitations.between(context.player, player)[-_MOST_UNANSWERED:]
    if context.request.staff or len(latest) < _MOST_UNANSWERED:
        return False
    if not is_live(context, latest[-1]) or any(e.state in ("agreed", "rolled") for e in latest):
        return False
    return not (context.is_near(player) and gm.is_gm(context))


def leave_be(context: Context, players: Sequence[Player]) -> str:
    """Why these players cannot be invited just now."""
    return (
        f"{listed(player.name for player in players)} did not roll the last {_MOST_UNANSWERED} "
        f"times that you asked. You can ask again {time_to_answer(context)} after the last."
    )


def time_to_answer(context: Context) -> str:
    seconds = context.game.limits.challenge_seconds
    return count(seconds // 60, "minute") if seconds >= 60 else count(seconds, "second")


def send(
    context: Context,
    players: Sequence[Player],
    circumstances: Circumstances,
    what: ChallengerSide | AskedRoll,
) -> Message | None:
    """Keep an invitation for each. Returns the summary of any earlier ask that this has ended."""
    if pestered := [player for player in players if is_pestering(context, player)]:
        raise Forbidden(leave_be(context, pestered))
    check_earlier(context, circumstances, [context.player, *players])
    kept, replaced = context.records.invitations, []
    kept.forget_expired(context.now)
    for player in players:
        last = kept.between(context.player, player)[-1:]
        replaced += [each for each in last if each.state == "open"]
        swapped = any(e.state in ("open", "withdrawn") and e.expires > context.now for e in last)
        invitation = Invitation(
            asker=context.player,
            invited=player,
            ruleset=circumstances.ruleset.name,
            audience=circumstances.audience,
            named=circumstances.named,
            room=circumstances.room,
            reason=circumstances.reason,
            expires=context.now + context.game.limits.challenge_seconds,
            place=circumstances.place,
            destination=circumstances.destination,
            side=what if isinstance(what, ChallengerSide) else None,
            asked=what if isinstance(what, AskedRoll) else None,
            sending=context.request.nonce,
            not_before=context.now + _READING_SECONDS if swapped else 0,
        )
        kept.keep(invitation)
    # The summary of an ask that expired long ago would only puzzle.
    close(context, [each for each in replaced if not is_live(context, each)], "withdrawn")
    return close(context, [each for each in replaced if is_live(context, each)], "withdrawn")


def close(context: Context, invitations: Sequence[Invitation], state: State) -> Message | None:
    """End some of one player's invitations. Returns the summary of each ask that is now over."""
    kept = context.records.invitations
    for invitation in invitations:
        kept.keep(replace(invitation, state=state))
    asks = {each.sending: each for each in invitations if each.asked}
    summaries = []
    for sent in map(kept.sent_with, asks.values()):
        states = {each.state for each in sent}
        # One player's result is its own summary, and so is a team's.
        is_wanted = (
            "agreed" not in states and state != "withdrawn" if sent[0].is_for_team else sent[1:]
        )
        if is_wanted and "open" not in states and states != {"withdrawn"}:
            summaries.append(summary(context.game, context.now, sent))
    return Message(join(summaries, "\n"), (invitations[0].asker.id,)) if summaries else None


def is_live(context: Context, invitation: Invitation) -> bool:
    """A helper who has agreed is bound for as long again, while the leader may still go ahead."""
    grace = context.game.limits.challenge_seconds if invitation.state == "agreed" else 0
    return invitation.expires + grace > context.now


def other(context: Context, invitation: Invitation) -> Player:
    """The player in it who is not the one typing."""
    return invitation.invited if invitation.asker.id == context.player.id else invitation.asker


def pick(context: Context, invitations: Sequence[Invitation], form: str) -> list[Invitation]:
    """The live ones among these, which must all be from one command. `form` says which."""
    live = [each for each in invitations if is_live(context, each)]
    if len({other(context, each).id for each in live}) == 1:
        # Beside a team that they have agreed to, a name cannot tell one from another.
        return live[-1:]
    if len({(each.asker.id, each.sending) for each in live}) > 1:
        what = "rolls waiting" if any(each.asked for each in live) else "challenges"
        raise Refusal(
            f"You have {what} with {listed(other(context, each).name for each in live[:20])}. "
            f"Say which: {context.game.command}{form}"
        )
    if live:
        return live
    if invitations and invitations[-1].asked:
        raise Forbidden("The time for that roll has expired. It must be asked for again.")
    cause = "That challenge has expired."
    if not invitations:
        cause = "You have no such challenge, and no roll is asked of you."
    raise Refusal(f"{cause} To make a challenge: {context.game.command} POOL vs NAME")


def circumstances_of(
    context: Context, invitation: Invitation, ruleset: Ruleset, why: str
) -> Circumstances:
    """The roll is shown where the invitation was sent from. `why` is the answer's own reason."""
    return Circumstances(
        ruleset=ruleset,
        audience=invitation.audience,
        named=invitation.named,
        room=invitation.room,
        place=place_now(context, invitation.room, invitation.place),
        reason=why,
        first_reason=invitation.reason,
        destination=invitation.destination,
    )


def what_was_asked(invitation: Invitation, game: Game) -> str:
    """The roll as it was typed, with each switch that the audience's label does not show."""
    assert invitation.asked
    switches = invitation.asked.switches
    if invitation.ruleset != game.ruleset:
        switches = (invitation.ruleset, *switches)
    return f"{''.join(f'/{each}' for each in switches)} {invitation.asked.text}".strip()


def summary(
    game: Game, now: int, sent: Sequence[Invitation], unshown: Collection[int] = ()
) -> Text:
    """A row for each player who was asked. It gives no result of a roll that is `unshown`."""
    first = sent[0]
    label = wording.audience_label(first.audience, first.named, first.destination)
    reason = f" - {first.reason}" if first.reason else ":"
    title = "Help with" if first.is_for_team else "Answers to"
    pieces: list[str | Text] = [f"{label}{title} {what_was_asked(first, game)}{reason}"]
    for each in sent:
        pieces += [f"\n  {each.invited.name}: ", _what_became_of(each, now, unshown)]
    if first.is_for_team and not any(each.is_settled for each in sent):
        pieces.append(f"\n  To roll now, with any who will help: {game.command}/team go")
    return join(pieces)


def _what_became_of(ask: Invitation, now: int, unshown: Collection[int]) -> str | Text:
    match ask.state:
        case "open":
            return "has not answered yet" if ask.expires > now else "did not answer in time"
        case "agreed":
            return "will help"
        case "rolled":
            return "is rolling" if ask.roll in unshown else ask.result or "helped"
        case "declined":
            return "declined"
        case "withdrawn":
            return "did not answer"
        case _:
            assert_never(ask.state)


def expired(records: Records, game: Game, now: int) -> list[tuple[Invitation, str]]:
    """One invitation of each sending that has just expired, with what its asker is to be told.

    A challenge has only the one player in it, and so needs no summary.
    """
    kept, unshown = records.invitations, records.viewer().unshown
    sendings = {(each.asker.id, each.sending): each for each in kept.expired(now)}
    return [
        (
            each,
            f"Time is up. {plain(summary(game, now, kept.sent_with(each), unshown))}"
            if each.asked
            else "",
        )
        for each in sendings.values()
    ]
