"""The phrases that every kind of roll is worded with."""

from collections.abc import Sequence
from typing import assert_never

from msgspec.structs import replace

from mushbridge.basics import words
from mushbridge.basics.recorded import (
    MOST_COUNTED,
    Attempt,
    Audience,
    Destination,
    Player,
    Result,
    Roll,
    Span,
    Sum,
    Term,
    Text,
    Throw,
    join,
    written_out,
)
from mushbridge.dice.system import TWICE, System
from mushbridge.rulebook.ruleset import Ruleset

_FACES_SHOWN = 40


def working(ruleset: Ruleset, attempt: Attempt, terms: Sum) -> str:
    """The arithmetic and what it came to: 'Art 3 + 2 = 5 dice'."""
    left_off = [term.stat for term in terms if term.left_off and term.stat]
    terms = tuple(term for term in terms if not term.left_off)
    said = added_up(terms)
    system = ruleset.system_for(attempt)
    if not attempt.handfuls:
        added = system.switches_add(attempt)
        said += f" {'+' if added > 0 else '-'} {abs(added)}" if added else ""
        has_stats = any(term.stat or term.inner or term.from_roll for term in terms)
        is_as_typed = not (has_stats or added) and (len(terms) == 1 or system.takes_dice)
        size = system.size_words(attempt)
        said = size if is_as_typed else f"{said} = {size}"
    options = [_option(system, option) for option in attempt.options]
    options += [f"{attempt.again} rolled again"] if attempt.again else []
    said += f" with {words.listed(options)}" if options else ""
    return f"{said} without {words.listed(left_off, 'or')}" if left_off else said


def _option(system: System, option: str) -> str:
    name, _, number = option.partition("=")
    if name in system.option_names():
        return system.option_words(option)
    return TWICE.get(name) or words.count(int(number), "automatic success", "automatic successes")


def in_short(ruleset: Ruleset, attempt: Attempt) -> str:
    """What a sum came to, without its terms: '5 dice with willpower'."""
    if attempt.handfuls:
        return written_out(attempt.handfuls, attempt.size)
    return working(ruleset, attempt, (Term(attempt.size),))


def added_up(terms: Sum) -> str:
    """'Wits 2 + Occult (untrained) -3'."""
    each = (
        f"({term.stat})" if term.switch else f"{'-' if term.minus else '+'} {_term(term)}"
        for term in terms
    )
    return " ".join(each).removeprefix("+ ")


def _term(term: Term) -> str:
    inner = added_up(term.inner)
    if term.scale:
        bare = len(term.inner) == 1 and " " not in inner
        by = f"({added_up(term.by)})" if term.by else term.scale[1]
        return f"{inner if bare else f'({inner})'}{term.scale[0]}{by}"
    if term.handful and term.stat:
        return f"{term.stat} {term.handful}"
    if term.handful:
        return f"({inner}){str(term.handful).lstrip('0123456789')}" if inner else str(term.handful)
    if term.from_roll:
        return f"{term.value} from roll {term.from_roll}"
    stat = f"{term.stat} (untrained)" if term.untrained else term.stat
    return f"{stat} {term.value}".strip()


def conditions(ruleset: Ruleset, attempt: Attempt, named: bool) -> str:
    """The difficulty or target, and the ruleset if it is `named`: ' at difficulty 6 (v20)'."""
    said = ""
    if ruleset.counts_successes(attempt):
        if ruleset.system.needs_successes:
            said = f", needing {attempt.difficulty}"
        elif len(ruleset.system.difficulties() or ()) > 1:
            said = f" at difficulty {attempt.difficulty}"
    elif attempt.difficulty is not None:
        low = " or less" if ruleset.better(attempt) < 0 else ""
        said = f" against {attempt.difficulty}{low}"
    return f"{said} ({ruleset.name})" if named else said


def contest(
    ruleset: Ruleset, sides: tuple[str, str], attempts: tuple[Attempt, Attempt], terms: str
) -> str:
    """Two sides' rolls. `terms` are the first's `conditions`, which end the whole if shared."""
    if attempts[0].difficulty == attempts[1].difficulty:
        return f"{sides[0]} vs {sides[1]}{terms}"
    return f"{sides[0]}{terms} vs {sides[1]}{conditions(ruleset, attempts[1], named=False)}"


def is_count(ruleset: Ruleset, attempt: Attempt) -> bool:
    """Whether its score is a number of successes."""
    counted = attempt.handfuls and all(handful.passing for handful in attempt.handfuls)
    return bool(counted) or ruleset.counts_successes(attempt)


def score(ruleset: Ruleset, attempt: Attempt, amount: int) -> str:
    return (
        words.count(amount, "success", "successes") if is_count(ruleset, attempt) else str(amount)
    )


def category(ruleset: Ruleset, throw: Throw) -> Text:
    """A throw's category, and then its tags, in their colours."""
    colours = {each.word: each.colour for each in ruleset.verdicts(throw.attempt).categories}
    spans = [Span(throw.category, colours.get(throw.category, "none"))] if throw.category else []
    spans += [Span(tag, ruleset.system.tags.get(tag, "none")) for tag in throw.result.tags]
    return join([(span,) for span in spans], ", ")


def verdict(ruleset: Ruleset, throw: Throw, amount: int) -> Text:
    """'3 successes, SUCCESS'."""
    scored, word = score(ruleset, throw.attempt, amount), category(ruleset, throw)
    if rung := ruleset.system_for(throw.attempt).score_word(amount):
        scored += f" ({rung})"
    return join([scored, word] if word else [scored], ", ")


def dice(result: Result, share: int = 1, whole: bool = False) -> str:
    """The d1000 and the faces. Unless `whole`, they are cut to this throw's share of the line."""
    if result.other:
        kept, other = (
            dice(replace(each, other=None), 2 * share, whole) for each in (result, result.other)
        )
        return f"kept {kept}, not {other}"
    most = len(result.faces) if whole else max(_FACES_SHOWN * min(share, 2) // share, 4)
    starts = {at: f"{name or 'and'} " for at, name in result.groups if at or name}
    faces = " ".join(f"{starts.get(at, '')}{face}" for at, face in enumerate(result.faces[:most]))
    if len(result.faces) > most:
        faces += f" and {len(result.faces) - most} more"
    d1000 = f"d1000 {result.d1000}" if result.d1000 else ""
    return " then ".join(filter(None, (d1000, faces)))


def credit(roll: Roll) -> str:
    """What sets a roll apart from a player's own first try, as '(rolled by Wiz)'; or nothing."""
    facts = [f"rolled by {roll.by.name}"] if roll.by else []
    if roll.outcome and roll.outcome.follows:
        asker = roll.outcome.asker
        whose = "" if asker.id == roll.player.id else f"{asker.name}'s "
        facts.append(f"{whose}reroll of {roll.outcome.follows}")
    elif roll.asked_by:
        facts.append(f"asked by {roll.asked_by.name}")
    return f"({', '.join(facts)})" if facts else ""


def audience_label(
    audience: Audience, named: Sequence[Player] = (), to: Destination | None = None
) -> str:
    """What starts a line that is not for the room, with its space: '(to Bob) '."""
    # The line is made before it is handed over, so it cannot say that it reached a destination.
    way, names = ("for", [str(to)]) if to else ("to", [player.name for player in named])
    match audience:
        case "room":
            return ""
        case "named":
            return f"({way} {words.listed(names)}) "
        case "staff":
            return f"({way} {words.listed([*names, 'staff'])}) "
        case "private" | "blind":
            return f"({audience}) "
        case "code":
            return "(not shown) "
        case _:
            assert_never(audience)


def in_brief(roll: Roll, reader_room: str) -> str:
    """The same as `whereabouts`, in a few words."""
    if not roll.public:
        return "Made for code" if roll.audience == "code" else "Made in private"
    where = "here" if reader_room == roll.room else "elsewhere"
    if not roll.place or roll.place.others is None:
        return f"Made {where}"
    if not (others := roll.place.others):
        return f"Made {where}, alone"
    many = f"{others}+ others" if others >= MOST_COUNTED else words.count(others, "other")
    return f"Made {where} with {many}"


def whereabouts(roll: Roll, reader_room: str | None = None, may_know: bool = False) -> str:
    """Where a roll was made and who was there, so that one made alone cannot pass for a scene's.

    Anyone is told whether it was in `reader_room`, but its dbref only if they `may_know`.
    """
    if roll.audience == "code":
        return "Nobody was shown it. Its result went only to the code that asked for it."
    if not roll.public:
        readers = [words.count(len(roll.readers), "player")] if roll.readers else []
        staff = ["staff"] if roll.sent_to_staff else []
        meant = f", and was meant for {roll.destination}" if roll.destination else ""
        return f"No room saw it. It was sent only to {words.listed(readers + staff)}{meant}."
    place, here = roll.place, reader_room == roll.room
    where = "inside an object" if place and place.in_object else "in a room"
    if here:
        where = "here"
    elif may_know:
        where += f" ({roll.room})"
    if reader_room and not here:
        where += " other than where you are"
    if not place or not roll.outcome:
        return f"Made {where}. Who was there was not recorded."
    asker = (roll.player if roll.outcome.called else roll.outcome.asker).name
    if place.others is None:
        return f"Made {where}. {asker} answered from elsewhere, so who saw it is not known."
    others = words.count(place.others, "player") if place.others else "nobody"
    if place.others >= MOST_COUNTED:
        others = f"{MOST_COUNTED} or more players"
    return f"Made {where}, with {others} there besides {asker}."
