"""One request's parameters, read strictly, and the budget that its page may spend."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from urllib.parse import parse_qsl, urlencode

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt, listed
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.web.report import Hyperlink
from mushbridge.web.source import Source

MOST_RULESETS = 4
_MOST_CHARACTERS = 6000
_PAGE_BUDGET = 12 * ONE_QUERY
# Chat and social sites add these to links that people share.
_TRACKER = re.compile(r"utm_\w+|fbclid|gclid")

Pairs = Iterable[tuple[str, object]]


def address(page: str, pairs: Pairs = ()) -> str:
    """Relative, so that the site works under any prefix behind a proxy."""
    text = urlencode(list(pairs), safe="@/")
    return f"{page}?{text}" if text else page


class Mistake(Refusal):
    """A fault in one parameter. A page calls it by its label in the form, and marks its box.

    `value` picks the box where several share the name. `offers` lead to what may have been meant.
    """

    def __init__(
        self, parameter: str, fault: str, value: str | None = None, offers: Sequence[Hyperlink] = ()
    ) -> None:
        super().__init__(f"{parameter}: {fault}")
        self.parameter, self.fault, self.value, self.offers = parameter, fault, value, offers


class Query:
    """A blank parameter counts as left out, because that is how a form sends one.

    `blanks` names those, for a page whose boxes must not be empty.
    """

    def __init__(self, source: Source, text: str) -> None:
        if len(text) > _MOST_CHARACTERS:
            raise Refusal(f"The address is over the limit of {_MOST_CHARACTERS:,} characters.")
        self.source = source
        self.budget = Budget(_PAGE_BUDGET)
        given = [
            (name, value.strip())
            for name, value in parse_qsl(text, keep_blank_values=True)
            if not _TRACKER.fullmatch(name)
        ]
        self.pairs = [(name, value) for name, value in given if value]
        self.blanks = {name for name, value in given if not value} - dict(self.pairs).keys()

    @cached_property
    def shelf(self) -> dict[str, Ruleset]:
        return self.source.rulesets()

    def usual(self, fits: Callable[[Ruleset], bool] = lambda ruleset: True) -> str:
        """The ruleset to show if none is named: the game's own, unless it is unfit or broken."""
        own = self.source.default
        names = (own, "newdice", "zodiac", *self.shelf)
        return next((name for name in names if name in self.shelf and fits(self.shelf[name])), own)

    def lacks_default(self) -> bool:
        """Whether the address leaves the ruleset to the game, whose own cannot be read."""
        return not self.every("ruleset") and self.source.default not in self.shelf

    def allow(self, known: Collection[str]) -> None:
        for name, _ in self.pairs:
            if name not in known:
                raise Refusal(
                    f"This page has no parameter '{excerpt(name)}'.{suggestion(name, known)} "
                    f"It takes {listed(known)}."
                )

    def every(self, name: str) -> list[str]:
        return list(dict.fromkeys(value for key, value in self.pairs if key == name))

    def first(self, name: str, default: object = "") -> str:
        """As typed, right or wrong, for a form to show again."""
        return next(iter(self.every(name)), str(default))

    def several(self, name: str, most: int) -> list[str]:
        if len(values := self.every(name)) > most:
            raise Mistake(
                name,
                f"There are {len(values)}, and the limit here is {most}. "
                f"Leave out {len(values) - most}.",
            )
        return values

    def text(self, name: str) -> str | None:
        return next(iter(self.several(name, 1)), None)

    def number(self, name: str, allowed: range) -> int | None:
        if (text := self.text(name)) is None:
            return None
        if not re.fullmatch(r"-?[0-9]{1,18}", text) or int(text) not in allowed:
            raise Mistake(
                name,
                f"'{excerpt(text)}' is not a whole number from {allowed[0]:,} to {allowed[-1]:,}.",
            )
        return int(text)

    def day(self, name: str) -> int | None:
        """When the day begins in UTC, in seconds as the ledger counts them."""
        if (text := self.text(name)) is None:
            return None
        try:
            return int(datetime.strptime(text, "%Y-%m-%d").replace(tzinfo=UTC).timestamp())
        except ValueError:
            fault = f"'{excerpt(text)}' is not a day. Give the year, month and day: 2027-01-15."
            raise Mistake(name, fault) from None

    def rulesets(self, default: str, most: int = MOST_RULESETS) -> list[Ruleset]:
        names = dict.fromkeys(name.lower() for name in self.several("ruleset", most))
        return [self.shelf.get(name) or self._unshelved(name) for name in names or [default]]

    def _unshelved(self, name: str) -> Ruleset:
        if name not in (known := self.source.library.files()):
            raise Mistake(
                "ruleset",
                f"There is none called '{excerpt(name)}'.{suggestion(name, known)} "
                f"Choose {listed(known, 'or')}.",
            )
        return self.source.ruleset(name)
