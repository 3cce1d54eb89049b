"""`+roll/help`, for this game's ruleset; and `/plain`. Each page fits a screen of 24 by 78."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import get_args

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.recorded import Attempt
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands.context import Command, Context, HelpLine, Topic, command
from mushbridge.config import Game
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import MOST_DICE
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply
from mushbridge.rulebook.ruleset import Ruleset

_TOPICS = [topic for topic in get_args(Topic) if topic not in ("front", "gm")]
PLAYERS_TOPICS = (*(topic for topic in _TOPICS if topic != "staff"), "rulesets")
_FOR_GMS = "Staff, and whoever this game counts as a GM, can also use:"


def samples(ruleset: Ruleset) -> dict[str, str]:
    """A roll that works under this ruleset, and two bare pools or skills."""
    sizes, difficulties = ruleset.sizes, ruleset.system.difficulties()
    size, other = (min(max(n, sizes[0]), sizes[-1]) for n in (6, 4))
    if ruleset.system.size_word == "modifier":
        size, other = (min(max(n, sizes[0]), sizes[-1]) for n in (2, 1))
    if difficulties is None:
        target = " vs 5"
    else:
        target = f"@{ruleset.definition.default_difficulty}" if len(difficulties) > 1 else ""
    if ruleset.system.takes_dice:
        ours, theirs = (ruleset.system.size_words(Attempt(n)) for n in (size, other))
        return {
            "r": ours if ruleset.definition.default_difficulty else f"{ours} vs 15",
            "n": ours,
            "m": theirs,
        }
    return {"r": f"{size}{target}", "n": str(size), "m": str(other)}


class Help:
    """The pages that some commands' own lines of help add up to."""

    def __init__(self, commands: Sequence[Command]) -> None:
        self._pages: dict[str, list[HelpLine]] = {}
        for topic in get_args(Topic):
            lines = [line for command in commands for line in command.help.get(topic, ())]
            self._pages[topic] = sorted(lines, key=lambda line: isinstance(line, str))
        self._pages["scene"] += [_FOR_GMS, *self._pages.pop("gm")]
        self._front = self._pages.pop("front")

    def show(self, context: Context, typed: Typed) -> Reply:
        """`+roll/help`."""
        topic = typed.body.lower().lstrip("/")
        said = self.page(topic, context.game, context.rulesets, typed.ruleset)
        hooks = sorted(hook for hook in context.request.hooks if re.fullmatch(r"TO\.[A-Z]+", hook))
        if topic == "private" and hooks:
            places = listed((f"={hook[3:].lower()}" for hook in hooks), "or")
            also = f"A roll here can also end in {places}, then which one."
            said += "\n" + textwrap.fill(also, 78)
        is_for_staff = any(line[0].startswith(f"/{topic} ") for line in self._pages["staff"])
        if (
            context.request.staff
            and is_for_staff
            and self._page_with(topic) != self._pages["staff"]
        ):
            said += f"\nStaff can do more with it: {context.game.command}/help staff"
        return context.say(said)

    def page(
        self, topic: str, game: Game, rulesets: Mapping[str, Ruleset], chosen: str | None = None
    ) -> str:
        """One page, or with no topic the first. `chosen` is a ruleset other than the game's own."""
        ruleset = rulesets[topic if topic in rulesets else chosen or game.ruleset]
        topics = [*_TOPICS, "rulesets"]
        if not topic or topic in rulesets:
            more = f"More: {game.command}/help {listed(topics, 'or')}."
            entries = [*_about(ruleset), *self._front, more]
        elif topic == "rulesets":
            entries = [
                f"This game rolls {game.ruleset}. It allows {listed(rulesets)}.",
                ("/NAME ROLL", "rolls under another ruleset"),
                ("/help NAME", "explains it"),
            ]
        elif not (entries := self._pages.get(topic) or self._page_with(topic)):
            raise Refusal(
                f"There is no help on '{excerpt(topic)}'.{suggestion(topic, topics)} "
                f"The topics are {listed(topics)}."
            )
        typed = game.command + (f"/{ruleset.name}" if ruleset.name != game.ruleset else "")
        also = f" (or just {game.also})" if game.also and not topic else ""
        title = f"Help on {topic or game.command}{also}:"
        return "\n".join([title, *_laid_out(entries, typed, ruleset)])

    def _page_with(self, switch: str) -> list[HelpLine]:
        for page in (*self._pages.values(), self._front):
            if any(line[0].startswith(f"/{switch}") for line in page):
                return page
        return []


@command({"front": [("/plain", "replies that suit a screen reader")]}, example="/plain on")
def plain(context: Context, typed: Typed) -> Reply:
    if (word := typed.body.lower()) not in ("", "on", "off"):
        raise Refusal("This takes on or off.")
    context.records.set_plain(context.player.id, word != "off")
    if word == "off":
        return context.say("Plain replies are off.")
    said = f"Plain replies are on. To turn them off: {context.game.command}/plain off"
    return replace(context, plainly=True).say(said)


def _laid_out(entries: Sequence[HelpLine], typed: str, ruleset: Ruleset) -> Iterator[str]:
    examples = {e: typed + e[0].format(**samples(ruleset)) for e in entries if isinstance(e, tuple)}
    width = min(max([26, *map(len, examples.values())]), 28)
    for entry in entries:
        if isinstance(entry, str):
            yield from textwrap.wrap(entry, 78, max_lines=6)
        else:
            yield f"  {examples[entry]:<{width}}  {entry[1]}"


def _about(ruleset: Ruleset) -> list[HelpLine]:
    definition, system = ruleset.definition, ruleset.system
    usual = definition.default_difficulty
    facts = f"{system.size_word.capitalize()}s run from {ruleset.sizes[0]} to {ruleset.sizes[-1]}."
    if system.needs_successes:
        facts += f" After @, give the successes needed: {usual} unless you say."
    elif len(difficulties := system.difficulties() or range(0)) > 1:
        facts += f" Difficulty is 1 to {difficulties[-1]}, and {usual} unless you say."
    ladder = system.by_score(definition.categories)
    if system.pool and not system.needs_successes and len(ladder) > 1:
        floors = [c.word if c.at_least is None else f"{c.word} from {c.at_least}" for c in ladder]
        facts += f" By successes: {', '.join(floors[:-1])}, then {floors[-1]}."
    if system.tags:
        facts += f" A roll may also be marked {listed(system.tags, 'or')}."
    switches = system.switches if isinstance(system, Custom) else {}
    examples = [(f"/{s.typed(name)} {{r}}", s.help or s.says) for name, s in switches.items()]
    if isinstance(system, Custom) and system.rerolls_some:
        most = f"up to {system.most_rerolled}" if system.most_rerolled < MOST_DICE else "the"
        examples.append(("/reroll", f"then rolls {most} failed dice again"))
    return [f"{ruleset.name}: {definition.description}", facts, *examples]
