"""The questions that commands have put to the game, until each request has all its answers."""

from dataclasses import dataclass

from mushbridge.delivery.outbox import Parcel
from mushbridge.game import wire
from mushbridge.protocol.messages import (
    CommandRequest,
    Find,
    Found,
    GameAnswer,
    HookCall,
    HookSaid,
    Question,
)


@dataclass
class _Inquiry:
    """A request with the answers that have come, and the parcels that have none yet."""

    request: CommandRequest
    waiting: dict[Question, Parcel]


class Inquiries:
    """`looked_up` and `hook_said` return a request once its last answer has come."""

    def __init__(self) -> None:
        self._open: dict[str, _Inquiry] = {}

    def open(self, request: CommandRequest, parcels: dict[Question, Parcel]) -> None:
        self._open[request.ticket] = _Inquiry(request, parcels)

    def awaits(self, parcel: Parcel) -> bool:
        return parcel in self._waiting(parcel.ticket).values()

    def looked_up(self, people: wire.People) -> CommandRequest | None:
        """An answer with no mark is to the first question that it fits: they come in order."""
        for asked in self._waiting(people.ticket):
            if not isinstance(asked, Find) or people.mark not in (None, asked.mark):
                continue
            names = asked.names or [player.name for player in people.players if player]
            if len(names) == len(people.players):
                players = dict(zip(names, people.players, strict=True))
                found = Found(players, people.sheet, people.away, people.near, people.things)
                return self._take_answer(people.ticket, asked, found)
        return None

    def hook_said(self, said: wire.Said) -> CommandRequest | None:
        """This is also how the object says that the SHEET hook failed in a look-up."""
        for asked in self._waiting(said.ticket):
            if asked.mark == said.mark:
                return self._take_answer(said.ticket, asked, said.answer)
        return None

    def give_up(self, ticket: str) -> CommandRequest:
        """The request as it stands. Its hooks count as asked, since one may have charged."""
        inquiry = self._open.pop(ticket)
        request = inquiry.request
        for asked in inquiry.waiting:
            if isinstance(asked, HookCall):
                request = request.knowing(asked, HookSaid("failed"))
        return request

    def _waiting(self, ticket: str) -> dict[Question, Parcel]:
        return self._open[ticket].waiting if ticket in self._open else {}

    def _take_answer(
        self, ticket: str, asked: Question, answer: GameAnswer
    ) -> CommandRequest | None:
        inquiry = self._open[ticket]
        del inquiry.waiting[asked]
        inquiry.request = inquiry.request.knowing(asked, answer)
        return None if inquiry.waiting else self._open.pop(ticket).request
