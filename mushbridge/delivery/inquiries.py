"""The questions that commands have put to the game, until each request has all its answers.

A batch may be sent twice, and is then answered twice. So each question has an id that no other
question of its request has had, and an answer counts only for the waiting question with its id.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

from mushbridge.delivery.outbox import Parcel
from mushbridge.protocol.messages import (
    CommandRequest,
    Find,
    Found,
    GameAnswer,
    HookCall,
    HookSaid,
    LookedUp,
    Question,
    Said,
)


def question_ids(questions: Iterable[Question]) -> dict[Question, str]:
    """Ids for all of one request's questions, given from the oldest on.

    A look-up of names takes the first free number that `batch.find` can send. Whatever order some
    questions come in, they take the same numbers between them, so a later one never gets theirs.

    >>> list(question_ids([Find(("Bob",)), Find(("Carol",)), Find(())]).values())
    ['1', '2', 'here']
    """
    ids: dict[Question, str] = {}
    for question in questions:
        if isinstance(question, HookCall):
            ids[question] = f"q{len(ids) + 1}"
        elif question.names:
            numbers = map(str, count(len(question.names)))
            ids[question] = next(number for number in numbers if number not in ids.values())
        else:
            ids[question] = "here"
    return ids


@dataclass
class _Inquiry:
    """A request with the answers that have come, and by its id each question that has none yet."""

    request: CommandRequest
    waiting: dict[str, Question]


class Inquiries:
    def __init__(self) -> None:
        self._open: dict[str, _Inquiry] = {}

    def open(self, request: CommandRequest, questions: Iterable[Question]) -> dict[str, Question]:
        """Start to wait for some answers. Gives the questions by their ids."""
        earlier = [asked for asked, _ in request.answers]
        ids = question_ids([*earlier, *questions])
        waiting = {ids[asked]: asked for asked in ids if asked not in earlier}
        self._open[request.ticket] = _Inquiry(request, waiting)
        return dict(waiting)

    def awaits(self, parcel: Parcel) -> bool:
        inquiry = self._open.get(parcel.ticket)
        return inquiry is not None and parcel.question in inquiry.waiting

    def hear(self, line: LookedUp | Said) -> CommandRequest | None:
        """Take in an answer. Gives its request, if that now has all that it was waiting for."""
        inquiry = self._open.get(line.ticket)
        if not inquiry or not (asked := inquiry.waiting.pop(line.question, None)):
            return None
        inquiry.request = inquiry.request.knowing(asked, _understood(line, asked))
        return None if inquiry.waiting else self._open.pop(line.ticket).request

    def give_up(self, ticket: str) -> CommandRequest:
        """The request as it stands. Its hooks count as asked, since one may have charged."""
        inquiry = self._open.pop(ticket)
        request = inquiry.request
        for asked in inquiry.waiting.values():
            if isinstance(asked, HookCall):
                request = request.knowing(asked, HookSaid("failed"))
        return request


def _understood(line: LookedUp | Said, asked: Question) -> GameAnswer:
    if isinstance(line, Said):
        # This is also how the object says that the SHEET hook failed in a look-up.
        return line.answer
    assert isinstance(asked, Find)
    names = asked.names or [player.name for player in line.players if player]
    # Any players beyond the names are for the dashes that made up the id.
    players = dict(zip(names, line.players, strict=False))
    return Found(players, line.sheet, away=line.away, near=line.near, things=line.things)
