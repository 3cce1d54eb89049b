"""Turning a request into an order, checked against its ruleset before any die is drawn.

This is where the parsed text meets what it depends on: the switches, saved rolls, standing
modifiers, and the ruleset.
"""

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.basics.recorded import Attempt, Audience, Sum, Term
from mushbridge.basics.words import excerpt
from mushbridge.config import Limits
from mushbridge.dice.system import AUTO, TWICE
from mushbridge.grammar.foreign import REPEAT
from mushbridge.grammar.modifiers import modified
from mushbridge.grammar.orders import Challenge, Opposed, Order, Side, check_matched
from mushbridge.grammar.own_dice import (
    attempt_of,
    check_plain_dice,
    is_contest_of_pools,
    pooled,
    with_sides,
    with_trait_dice,
)
from mushbridge.grammar.parser import Parsed, Sheets, begins_with_stat, parse, parse_for
from mushbridge.grammar.sheet import Sheet, any_roll
from mushbridge.grammar.sheet_switches import with_sheet
from mushbridge.grammar.sums import Leftover, handfuls_of, stats_of
from mushbridge.grammar.typed import (
    AUDIENCES,
    COUNTED,
    OPTIONS,
    ROLL_SWITCHES,
    WITHOUT,
    Switches,
    Typed,
    is_switch_word,
    read_switches,
    spelled_out,
    split_reason,
    tidy,
)
from mushbridge.kinds.wording import added_up
from mushbridge.rulebook.ruleset import Ruleset

SAVED_NAME = re.compile(r"[^\W\d_]\w{0,19}(?!\w)")
_AGAIN_APART = re.compile(r"(?i)\b([89]) again\b|\bagain ([89])\b")
_LATER_LAST = re.compile(r"(?i)[-+*(/] *last\b")
# How chat bots ask for three rolls: 3#1d20.
_CHAT_REPEAT = re.compile(r"(?i)\d+#\d*d\d")
# What may be a switch that was typed after the roll, as in `7@3 with hunger 2`.
_LATE_SWITCH = re.compile(r"(?i),? ?(?:(?:with|using|and) )?(\w[\w-]*)(?:[ =]+(\d+)\b(?!-?a))?")


@dataclass(frozen=True)
class OrderReader:
    """Reads orders for one player. `rulesets` has the default first.

    `audience` is who sees a roll that does not say. Only with `others` can a roll be an NPC's
    alone, or use anyone else's stats.
    """

    rulesets: Mapping[str, Ruleset]
    limits: Limits
    sheet: Sheet
    saved: Callable[[], Mapping[str, str]] = dict
    audience: Audience = "room"
    others: Sheets | None = None

    def ruleset(self, name: str | None) -> Ruleset:
        if name is not None and name not in self.rulesets:
            raise Forbidden(f"This game no longer has the {name} ruleset.")
        return self.rulesets[name or next(iter(self.rulesets))]

    def typed(self, text: str) -> Typed:
        return read_switches(text, ROLL_SWITCHES, self.rulesets)

    def read(self, typed: Typed, difficulty: int | None = None) -> Order:
        """`difficulty` is used where the player gives none."""
        _check_numbers(typed.switches)
        return self._order(*self.expanded(typed), difficulty)

    def read_for(self, character: str, typed: Typed, difficulty: int | None) -> Order:
        """The pool that follows a name in a list, as in `Ann, Wolf/4`."""
        assert self.others
        _check_numbers(typed.switches)
        text = with_sides(self.ruleset(typed.ruleset), typed.body)
        return self._order(typed, parse_for(character, text, self.others), "", difficulty)

    def read_adding(
        self,
        asked: Typed,
        typed: Typed,
        difficulty: int | None = None,
        opposing: Side | None = None,
    ) -> Order:
        """A roll that someone else asked for, with whatever its roller has added.

        An `opposing` side was worked out by whoever asked, so its text is only read past.
        """
        text, reason = split_reason(typed.body, self.limits.reason)
        ruleset = self.ruleset(asked.ruleset)
        with self._minding_switches(typed, text):
            added = _additions(
                with_sides(ruleset, text), self.sheet, "It is the roll that was asked for"
            )
        changed = typed.switches.keys() & {*AUDIENCES, *COUNTED, *asked.switches}
        if changed or typed.ruleset or added != Parsed(added.terms, adds_dice=added.adds_dice):
            raise Refusal("Whoever asked set the terms and the audience. You can only add to it.")
        merged = Typed(asked.switches | typed.switches, asked.ruleset, asked.body)
        others = (lambda name: _made_up(3)) if opposing else None
        base = parse(with_sides(ruleset, asked.body), self.sheet, others)
        is_own = not attempt_of(ruleset, pooled(ruleset, base.terms, base.difficulty)).handfuls
        if (
            is_own
            and attempt_of(ruleset, base.terms + added.terms).handfuls
            and (dice := handfuls_of(added.terms))
        ):
            raise Refusal(
                f"This roll takes only numbers and stats. Roll the {dice[0]} by itself first, and "
                "then answer with what it shows, as in /answer +3."
            )
        return self._order(merged, added.over(base), reason, difficulty, opposing)

    def outline(self, typed: Typed) -> Order:
        """A roll whose sheet is not to hand, with made-up stats. All but its sums is right."""
        ruleset, refusals = self.ruleset(typed.ruleset), []
        # Only a real sheet can say whether there is such a modifier to leave off.
        known = {k: v for k, v in typed.switches.items() if not _options({k: v}, ruleset)[1]}
        typed = dataclasses.replace(typed, switches=known)
        # No one value suits every ruleset's limits.
        for value in (3, 12, 1):
            try:
                return dataclasses.replace(self, sheet=_made_up(value), saved=dict).read(typed)
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _order(
        self,
        typed: Typed,
        parsed: Parsed,
        reason: str,
        difficulty: int | None,
        opposing: Side | None = None,
    ) -> Order:
        switches, ruleset = typed.switches, self.ruleset(typed.ruleset)
        if parsed.difficulty is not None:
            difficulty = parsed.difficulty
        if difficulty is None and parsed.opponent and is_contest_of_pools(ruleset, parsed.terms):
            difficulty = ruleset.definition.default_difficulty
        side = self._side(ruleset, parsed.character, parsed.terms, difficulty, switches)
        check_plain_dice(ruleset, side, parsed, by_switch=typed.ruleset is not None)
        audience = _audience(switches, parsed.names, self.audience)
        throws, target = self._throws(switches, parsed, ruleset), switches.get("target")
        basics = (ruleset, side, reason, audience, parsed.names, parsed.character, throws, target)
        if parsed.opponent and parsed.opposing:
            theirs = difficulty if parsed.their_difficulty is None else parsed.their_difficulty
            answering = dict.fromkeys(ruleset.system.opposite(side.attempt))
            if opposing:
                attempt = ruleset.settle(replace(opposing.attempt, difficulty=theirs))
                opposing = replace(opposing, attempt=attempt)
            else:
                opposing = self._side(ruleset, parsed.opponent, parsed.opposing, theirs, answering)
            check_matched(side, opposing)
            return Opposed(kinds.OPPOSED, *basics, parsed.opponent, opposing)
        if parsed.opponent:
            return Challenge(kinds.OPPOSED, *basics, parsed.opponent)
        if "extended" in switches:
            return Order(kinds.EXTENDED, *basics)
        return Order(kinds.REPEATED if throws > 1 else kinds.SINGLE, *basics)

    def expanded(self, typed: Typed) -> tuple[Typed, Parsed, str]:
        """The switches, roll and reason, with any saved roll written out."""
        text, reason = split_reason(typed.body, self.limits.reason)
        if not text.strip():
            raise Malformed("Say what to roll. Text in quotes or after a # is only the reason.")
        if _CHAT_REPEAT.match(typed.body):
            raise Refusal("Here a # starts the reason.", in_game=REPEAT)
        is_ours = _LATER_LAST.search(text) and "last" in self.saved()
        if is_ours and not self.sheet.could_mean("last"):
            raise Refusal(
                "You have a saved roll called last, which can only come first. For an earlier "
                "roll, give its number, as in result 1041."
            )
        if not (found := self.saved_as(text)):
            with self._minding_switches(typed, text):
                text = with_sides(self.ruleset(typed.ruleset), text)
                return typed, parse(text, self.sheet, self.others), reason
        name, saved = found[0], self.typed(found[1])
        saved_text, saved_reason = split_reason(saved.body, self.limits.reason)
        ruleset, switches = self.ruleset(typed.ruleset or saved.ruleset), saved.switches
        base = parse(with_sides(ruleset, saved_text), self.sheet, self.others)
        sheet = self.others(base.character) if self.others and base.character else self.sheet
        with self._minding_switches(typed, text):
            added = with_sides(ruleset, text[len(name) :])
            more = _additions(added, sheet, f"{name} is a saved roll", self.others)
        if more.names or typed.switches.keys() & AUDIENCES:
            # The typed audience replaces the saved one whole: a mix could reach someone unmeant.
            base = dataclasses.replace(base, names=None)
            switches = {name: value for name, value in switches.items() if name not in AUDIENCES}
        merged = Typed(switches | typed.switches, typed.ruleset or saved.ruleset, typed.body)
        return merged, more.over(base), reason or saved_reason

    def saved_as(self, text: str) -> tuple[str, str] | None:
        """The name of the saved roll that some text starts with, and that roll. A stat wins."""
        name = SAVED_NAME.match(text)
        kept = name and self.saved().get(name[0].casefold())
        return (name[0], kept) if name and kept and not begins_with_stat(text, self.sheet) else None

    @contextmanager
    def _minding_switches(self, typed: Typed, text: str) -> Iterator[None]:
        """A switch that follows the roll must not be taken for a reason, which would lose it."""
        try:
            yield
        except Leftover as leftover:
            raise self._about_switches(typed, text, leftover) from None

    def _about_switches(self, typed: Typed, text: str, leftover: Leftover) -> Refusal:
        rest, late = _AGAIN_APART.sub(r"\1\2again", leftover.rest), []
        while (found := _LATE_SWITCH.match(rest)) and is_switch_word(
            found[1].lower(), self.rulesets
        ):
            late.append("=".join(filter(None, found.groups())).lower())
            rest = rest[found.end() :]
        if not late:
            return leftover
        is_stat = not self.sheet.cut and self.sheet.exact(late[0])
        if is_stat or not re.fullmatch(r"(?i) ?(?:[@=].*|vs .*)?", rest):
            other = "For the stat, put + before it." if is_stat else "Put # before a reason."
            return Refusal(
                f"I cannot read '{excerpt(leftover.rest)}'. If /{late[0]} is meant as a switch, "
                f"put it before the roll. {other}"
            )
        given = (typed.ruleset, *spelled_out(typed.switches), *late)
        switches = "".join(f"/{name}" for name in given if name)
        roll = tidy(text).removesuffix(leftover.rest).rstrip(" ,") + rest
        reason = split_reason(typed.body, self.limits.reason)[1]
        said = f"A switch goes before the roll: {switches} {roll}{reason and ' # '}{reason}"
        try:
            meant = self.typed(switches)
            ruleset = self.ruleset(meant.ruleset)
            ruleset.settle(Attempt(ruleset.sizes[0], None, _options(meant.switches, ruleset)[0]))
        except Refusal as refusal:
            return Refusal(f"{refusal} {said}")
        return Refusal(said)

    def _sheet_of(self, character: str | None, terms: Sum) -> Sheet | None:
        """Whose sheet goes with these terms. An NPC who rolls plain numbers has none."""
        if character is None:
            return self.sheet
        return self.others(character) if self.others and stats_of(terms) else None

    def _side(
        self,
        ruleset: Ruleset,
        character: str | None,
        typed: Sum,
        difficulty: int | None,
        switches: Switches,
    ) -> Side:
        """What someone's terms come to, with all that their sheet adds."""
        # Plain dice take none of the ruleset's switches, so with one of those, 9d6 is its pool.
        is_own = not switches.keys().isdisjoint({*ruleset.system.option_names(), AUTO} - {*TWICE})
        usual = ruleset.definition.default_difficulty if is_own else None
        terms = pooled(ruleset, typed, usual if difficulty is None else difficulty)
        terms = with_trait_dice(ruleset, terms)
        if sheet := self._sheet_of(character, typed):
            is_plain_dice = bool(attempt_of(ruleset, terms).handfuls)
            if not is_plain_dice:
                switches = with_sheet(switches, ruleset, sheet, terms)
            modifiers, without = sheet.text.modifiers, _options(switches, ruleset)[1]
            if modifiers or (without and not character):
                terms = modified(terms, modifiers, without, is_plain_dice)
        options, _ = _options(switches, ruleset)
        attempt = replace(attempt_of(ruleset, terms), difficulty=difficulty, options=options)
        if stats_of(terms) and not attempt.handfuls and attempt.size < ruleset.sizes[0]:
            counted = added_up(tuple(term for term in terms if not term.left_off))
            raise Refusal(
                f"{counted} comes to {attempt.size}, but the {ruleset.name} ruleset needs "
                f"{ruleset.sizes[0]} or more."
            )
        attempt = ruleset.settle(attempt, self.limits.dice)
        return Side(attempt, terms, spelled_out(switches), stats_of(typed))

    def _throws(self, switches: Switches, parsed: Parsed, ruleset: Ruleset) -> int:
        if "repeat" in switches and "extended" in switches:
            raise Refusal("Choose /repeat or /extended, not both.")
        if "target" in switches and "extended" not in switches:
            raise Refusal("/target goes with /extended, as in /extended=5/target=10.")
        if "extended" in switches and ruleset.definition.wins == "low":
            raise Refusal(f"Low rolls win under {ruleset.name}, so they cannot be added up.")
        throws = switches.get("repeat") or switches.get("extended")
        if throws and parsed.opponent:
            raise Refusal("An opposed roll cannot be repeated or extended.")
        if throws and throws > self.limits.repeats:
            raise Refusal(f"That is {throws} rolls at once; the limit is {self.limits.repeats}.")
        return throws or 1


def _made_up(value: int) -> Sheet:
    """A sheet on which every stat has this value."""
    return Sheet(ask=partial("{1}:{0}".format, value), earlier=any_roll)


def check_length(text: str, limits: Limits) -> None:
    if len(text) > limits.characters:
        raise Refusal(f"That is {len(text):,} characters long; the limit is {limits.characters}.")


def _check_numbers(switches: Switches) -> None:
    for name, value in switches.items():
        if name in COUNTED and not value:
            raise Refusal(f"/{name} needs a number from 1 up, as in {COUNTED[name]}.")
        if name in AUDIENCES and value is not None:
            raise Refusal(f"/{name} takes no number.")


def _additions(text: str, sheet: Sheet, what: str, others: Sheets | None = None) -> Parsed:
    """What follows a roll that is given elsewhere. A zero holds its place while they are read."""
    more = parse(f"0 {text}", sheet, others)
    if more.terms[0] != Term(0):
        raise Refusal(f"{what}, which can be added to but not multiplied.")
    return dataclasses.replace(more, terms=more.terms[1:])


def _options(switches: Switches, ruleset: Ruleset) -> tuple[tuple[str, ...], list[str]]:
    """The switches that change the dice, and what followed each /no that leaves a modifier off."""
    options: Switches = {}
    without = []
    for name, value in switches.items():
        is_option = name in OPTIONS or name in ruleset.system.option_names() or value is not None
        if not is_option and (modifier := WITHOUT.fullmatch(name)):
            without.append(modifier[1])
        elif name not in AUDIENCES and name not in COUNTED:
            options[name] = value
    return spelled_out(options), without


def _audience(switches: Switches, names: str | None, usual: Audience) -> Audience:
    chosen = [audience for name, audience in AUDIENCES.items() if name in switches]
    if len(chosen) > 1:
        raise Refusal("Choose one of /room, /private, /staff and /blind.")
    if names and chosen == ["blind"]:
        raise Refusal("A blind roll goes to staff only, so it takes no names.")
    if names and chosen == ["room"]:
        raise Refusal("Choose /room or a list of names, not both.")
    if names and chosen != ["staff"]:
        return "named"
    return chosen[0] if chosen else usual
