"""What a player asked others to roll, and how they have answered."""

from collections.abc import Collection, Sequence

from mushbridge.basics.recorded import Text
from mushbridge.config import Game
from mushbridge.ledger.invitations import Invitation
from mushbridge.render import wording
from mushbridge.render.lines import audience_label


def what_was_asked(invitation: Invitation, game: Game) -> str:
    """The roll as it was typed, with each switch that the audience's label does not show."""
    assert invitation.asked
    switches = (invitation.ruleset,) * (invitation.ruleset != game.ruleset)
    switches += invitation.asked.switches
    return f"{''.join(f'/{each}' for each in switches)} {invitation.asked.text}".strip()


def of_answers(
    sent: Sequence[Invitation], game: Game, now: int, unshown: Collection[int] = ()
) -> Text:
    """A row for each player who was asked. It gives no result of a roll that is `unshown`."""
    first = sent[0]
    label = audience_label(first.audience, first.named, first.destination)
    reason = f" - {first.reason}" if first.reason else ":"
    pieces: list[str | Text] = [f"{label}Answers to {what_was_asked(first, game)}{reason}"]
    for each in sent:
        said: dict[str, str | Text] = {
            "open": "has not answered yet" if each.expires > now else "did not answer in time",
            "rolled": "is rolling" if each.roll in unshown else each.result,
            "declined": "declined",
            "withdrawn": "did not answer",
        }
        pieces += [f"\n  {each.invited.name}: ", said[each.state]]
    return wording.join(pieces)
