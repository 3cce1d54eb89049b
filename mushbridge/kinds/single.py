"""`+roll 6@6`: one throw."""

from collections.abc import Sequence

from mushbridge.basics.recorded import Outcome, Text, Throw
from mushbridge.basics.words import fields_in
from mushbridge.config import LINE, Game
from mushbridge.kinds.kind import Kind, Thrower

# The game shows an offline roll before it has a number: see KEPT.LINE in offline.mush.
_OFFLINE_LINE = LINE.replace("roll {id}", "offline")


class SingleRoll(Kind):
    def draw(self, throw: Thrower) -> list[Throw]:
        return [throw(0)]

    def judge(self, asked: Outcome, throws: Sequence[Throw]) -> Outcome:
        return asked

    def asked(self, conditions: str) -> str:
        return self.working(0) + conditions

    def result(self) -> Text:
        return self.verdict(0)

    def template(self, game: Game) -> str:
        if self.roll.offline:
            return _OFFLINE_LINE
        attempt, terms = self.roll.throws[0].attempt, self.outcome.terms[0]
        unusual = attempt.handfuls or attempt.options or any(term.left_off for term in terms)
        # With only its pool and difficulty shown, such a roll would pass for an ordinary one.
        if (unusual or self.ruleset.name != game.ruleset) and "roll" not in fields_in(game.line):
            return LINE
        return game.line
