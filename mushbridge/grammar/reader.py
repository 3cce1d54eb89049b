"""Turning a request into an order, checked against its ruleset before any die is drawn.

This is where the parsed text meets what it depends on: the switches, saved rolls, standing
modifiers, and the ruleset, which decides whether `7d10 vs 8` is a pool or a total.
"""

import dataclasses
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace

from mushbridge import kinds
from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Attempt, Audience, Handful, Sum, Term
from mushbridge.config import Limits
from mushbridge.dice.notation import every_handful
from mushbridge.dice.system import OPTIONS
from mushbridge.dice.systems.totals import RollOver
from mushbridge.grammar.modifiers import modified
from mushbridge.grammar.orders import Challenge, Opposed, Order, Side, check_matched
from mushbridge.grammar.parser import Parsed, Sheets, begins_with_stat, parse, parse_for
from mushbridge.grammar.sheet import Sheet
from mushbridge.grammar.sums import handfuls_of, stats_of, total
from mushbridge.grammar.typed import (
    AUDIENCES,
    COUNTED,
    ROLL_SWITCHES,
    WITHOUT,
    Switches,
    Typed,
    read_switches,
    spelled_out,
    split_reason,
)
from mushbridge.rulebook.ruleset import Ruleset

SAVED_NAME = re.compile(r"[^\W\d_]\w{0,19}(?!\w)")
# How chat bots ask for three rolls: 3#1d20.
_CHAT_REPEAT = re.compile(r"(?i)\d+#\d*d\d")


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
        return self._order(typed, parse_for(character, typed.body, self.others), "", difficulty)

    def read_adding(self, asked: Typed, typed: Typed) -> Order:
        """A roll that someone else asked for, with whatever its roller has added."""
        text, reason = split_reason(typed.body, self.limits.reason)
        added = _additions(text, self.sheet, "It is the roll that was asked for")
        changed = typed.switches.keys() & {*AUDIENCES, *COUNTED, *asked.switches}
        if changed or typed.ruleset or added != Parsed(added.terms, adds_dice=added.adds_dice):
            raise Refusal("Whoever asked set the terms and the audience. You can only add to it.")
        merged = Typed(asked.switches | typed.switches, asked.ruleset, asked.body)
        return self._order(merged, added.over(parse(asked.body, self.sheet)), reason, None)

    def outline(self, typed: Typed) -> Order:
        """A roll whose sheet is not to hand, with made-up stats. All but its sums is right."""
        ruleset, refusals = self.ruleset(typed.ruleset), []
        # Only a real sheet can say whether there is such a modifier to leave off.
        known = {k: v for k, v in typed.switches.items() if not _options({k: v}, ruleset)[1]}
        typed = dataclasses.replace(typed, switches=known)
        # No one value suits every ruleset's limits.
        for value in (3, 12, 1):
            anyone = Sheet(ask=partial("{1}:{0}".format, value))
            try:
                return OrderReader(self.rulesets, self.limits, anyone).read(typed)
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[0]

    def _order(self, typed: Typed, parsed: Parsed, reason: str, difficulty: int | None) -> Order:
        switches, ruleset = typed.switches, self.ruleset(typed.ruleset)
        if parsed.difficulty is not None:
            difficulty = parsed.difficulty
        options, without = _options(switches, ruleset)
        modifiers = self._modifiers(parsed.character, parsed.terms)
        without = without if modifiers or not parsed.character else []
        terms = pooled(ruleset, parsed.terms, difficulty)
        if modifiers or without:
            terms = modified(terms, modifiers, without)
        side = self._side(ruleset, terms, difficulty, options)
        side = replace(side, switches=spelled_out(switches), stats=stats_of(parsed.terms))
        check_plain_dice(ruleset, side, parsed, by_switch=typed.ruleset is not None)
        audience = _audience(switches, parsed.names, self.audience)
        throws, target = self._throws(switches, parsed, ruleset), switches.get("target")
        basics = (ruleset, side, reason, audience, parsed.names, parsed.character, throws, target)
        if parsed.opponent and parsed.opposing:
            modifiers = self._modifiers(parsed.opponent, parsed.opposing)
            theirs = modified(pooled(ruleset, parsed.opposing, difficulty), modifiers, ())
            opposing = self._side(ruleset, theirs, difficulty, ())
            opposing = replace(opposing, stats=stats_of(parsed.opposing))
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
            raise Refusal("Say what to roll. Text in quotes or after a # is only the reason.")
        if _CHAT_REPEAT.match(typed.body):
            raise Refusal("Here a # starts the reason. To roll several times, use /repeat=3.")
        name = SAVED_NAME.match(text)
        kept = name and self.saved().get(name[0].casefold())
        if not name or not kept or begins_with_stat(text, self.sheet):
            return typed, parse(text, self.sheet, self.others), reason
        saved = self.typed(kept)
        saved_text, saved_reason = split_reason(saved.body, self.limits.reason)
        base, switches = parse(saved_text, self.sheet, self.others), saved.switches
        sheet = self.others(base.character) if self.others and base.character else self.sheet
        more = _additions(text[name.end() :], sheet, f"{name[0]} is a saved roll", self.others)
        if more.names or typed.switches.keys() & AUDIENCES:
            # The typed audience replaces the saved one whole: a mix could reach someone unmeant.
            base = dataclasses.replace(base, names=None)
            switches = {name: value for name, value in switches.items() if name not in AUDIENCES}
        merged = Typed(switches | typed.switches, typed.ruleset or saved.ruleset, typed.body)
        return merged, more.over(base), reason or saved_reason

    def _modifiers(self, character: str | None, terms: Sum) -> str:
        """Whoever's standing modifiers go with these terms. An NPC with no sheet has none."""
        if character is None:
            return self.sheet.text.modifiers
        return self.others(character).text.modifiers if self.others and stats_of(terms) else ""

    def _side(
        self, ruleset: Ruleset, terms: Sum, difficulty: int | None, options: tuple[str, ...]
    ) -> Side:
        attempt = Attempt(total(terms), difficulty, options, handfuls_of(terms))
        attempt = ruleset.settle(attempt, self.limits.dice)
        return Side(attempt, terms)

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


def check_plain_dice(ruleset: Ruleset, side: Side, parsed: Parsed, by_switch: bool) -> None:
    """Plain dice replace the ruleset's own, so refuse them where that may not have been meant."""
    system, handfuls = ruleset.system, side.attempt.handfuls
    if not handfuls:
        return
    if parsed.adds_dice:
        raise Refusal(
            "That adds dice without saying which. Write them out, as in 2d6+1d6; "
            "or for a pool, leave out the d10, as in 7+2@8."
        )
    if system.d10_pool and any(map(_is_pool_over_difficulty, side.terms)):
        raise Refusal(
            "That / could divide, or give a difficulty. For a pool, write 7@8. To divide the "
            "total, write (7d10+0)/2."
        )
    contested = side.attempt.difficulty is not None or parsed.opponent
    if isinstance(system, RollOver) and contested and not side.terms[0].handful:
        own = f"{system.count}d{system.sides}"
        if all(dice.sides != system.sides for dice in every_handful(handfuls)):
            raise Refusal(
                f"That could add to the {own} or replace it. Put all the dice first, as in "
                f"{own}+1d4+3 vs 15."
            )
    d10s = all(map(_could_be_pool, handfuls))
    if by_switch and system.d10_pool and d10s and side.attempt.difficulty is None:
        raise Refusal(
            "That could be a pool or a total. For a pool, leave out the d10. For a total, leave "
            f"out /{ruleset.name}."
        )


def pooled(ruleset: Ruleset, terms: Sum, difficulty: int | None) -> Sum:
    """`7d10 vs 8` is how other games write a pool of 7."""
    if not ruleset.system.d10_pool or difficulty is None or difficulty > 10:
        return terms
    handfuls = [term.handful for term in terms if term.handful]
    if not handfuls or not all(map(_could_be_pool, handfuls)):
        return terms
    if len(handfuls) == len(terms) and not any(dice.explode for dice in handfuls):
        return tuple(each for term in terms for each in _number_of_dice(term))
    # 2d10+3 vs 10 is a total. 7d10+2 vs 8, as a total, would be a success that nobody meant.
    if sum(dice.count for dice in handfuls) > 2:
        raise Refusal(
            "That could be a pool or a total. For a pool, leave out the d10, as in 7+2@8. "
            "For a total, leave out the difficulty."
        )
    return terms


def _could_be_pool(dice: Handful) -> bool:
    return (dice.sides, dice.keep, dice.passing, dice.reroll) == (10, None, None, None)


def _is_pool_over_difficulty(term: Term) -> bool:
    """As in 7d10/8."""
    dice = term.inner[0].handful if len(term.inner) == 1 else None
    divided = term.scale is not None and term.scale[0] == "/" and term.scale[1] <= 10
    return divided and dice is not None and dice.count > 1 and _could_be_pool(dice)


def _number_of_dice(term: Term) -> Sum:
    count = term.inner or (Term(term.handful.count if term.handful else 0),)
    return tuple(replace(each, minus=each.minus != term.minus) for each in count)
