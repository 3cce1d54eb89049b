"""Help for this game's ruleset. Each page fits a screen of 24 lines by 78."""

import re
import textwrap
from collections.abc import Mapping

from mushbridge.basics.errors import Refusal, suggestion
from mushbridge.basics.words import excerpt, listed
from mushbridge.commands.context import Context
from mushbridge.config import Game
from mushbridge.dice.custom.system import Custom
from mushbridge.dice.system import EXPLOSION_DEPTH
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import Reply
from mushbridge.rulebook.ruleset import Ruleset

# A line is an example and what it does, or a note. {r} is a roll that works in this game.
_PAGES: dict[str, list[tuple[str, str] | str]] = {
    "stats": [
        (" dex + brawl - 1", "adds stats from your sheet"),
        (" melee/swords", "a stat with one of its specialties"),
        ("/nomods dex", "leaves modifiers off; /nowounds leaves one"),
        ("/sheet", "what the dice read from your sheet"),
        ("/prove dex", "shows the room one stat"),
        ("/prove dex=Bob", "shows only Bob"),
        "The start of a stat's name will do, if no other stat starts the same way.",
    ],
    "private": [
        (" {r}=Bob, Carol", "only you, Bob and Carol see it"),
        ("/private {r}", "only you"),
        ("/staff {r}", "you and staff"),
        ("/blind {r}", "staff only: not even you"),
        "Staff can look up any roll.",
    ],
    "opposed": [
        (" {n} vs Guard/{m}", "against an NPC"),
        (" {n} vs Bob", "challenges Bob; nothing is rolled yet"),
        ("/answer {m}", "Bob accepts, and both sides roll"),
        ("/answer {m} vs Ann", "the same, with several challenges open"),
        ("/decline", "declines a challenge, or withdraws yours"),
    ],
    "scene": [
        ("/ask Ann, Bob={r}", "asks each to roll; here asks the room"),
        ("/answer", "makes the roll that you were asked for"),
        ("/answer +1", "the same, with one more"),
        ("/decline", "declines; or ends what you asked for"),
        ("/ask", "the answers so far"),
        (" Wolf/{r}", "rolls for an NPC"),
        ("/init", "the room's last initiative order"),
        "Staff, and whoever this game counts as a GM, can also use:",
        ("/ask/blind here={r}", "only you see the results"),
        ("/for Ann, Bob=wits", "rolls from their sheets, labelled as yours"),
        ("/for Ann=str vs Bob/dex", "a contest between two sheets"),
        ("/init here, Wolf/{m}=dex", "rolls an initiative order"),
        (" Wolf/dex", "rolls from the sheet of a thing of yours"),
        "Initiative ties go to the larger pool or skill, and then by lot.",
    ],
    "repeat": [
        ("/reroll", "makes your last roll again, once"),
        ("/repeat=3 {r}", "three separate rolls"),
        ("/extended=5/target=10 {r}", "adds up to five rolls"),
        "An extended roll stops at its target, at its limit, or on a botch.",
    ],
    "saved": [
        ("/save punch={r}", "keeps a roll, with any reason"),
        ("/save/private spot={r}", "keeps its switches too"),
        (" punch+1", "rolls it, with one more"),
        ("/saved", "lists yours"),
        ("/forget punch", "drops one"),
    ],
    "dice": [
        (" 3d6+2", "plain dice work under every ruleset"),
        (" d% vs 50", "a d100, against a target"),
        (" 4d6kh3", "keeps the highest three; kl keeps the lowest"),
        (" 4d6dl1", "drops the lowest; dh drops the highest"),
        (" 8d6>=5", "counts dice; add f1 to lose one for each 1"),
        (" 2d6r1", "rolls 1s again; ro1 does so only once"),
        (" 4dF+2 vs 3", "Fate dice"),
        (" (2d6+6)*5", "multiplies; / divides, and rounds down"),
        (" (dex+brawl)d10kh3", "stats as the number of dice"),
        ("/adv {r}", "rolls twice, keeps the better; /dis the worse"),
        (" 3d10!>=9", "9s and 10s roll again, and are added"),
        (" 3d6!", f"a top face rolls again, up to {EXPLOSION_DEPTH} times"),
    ],
    "fair": [
        ("/verify 1041", "the real record of a roll: @emit can fake a line"),
        ("/log", "your latest rolls; add a name for someone else's"),
        ("/luck", "your results beside the exact odds"),
        ("/seeds", "what proves that the dice were not chosen"),
    ],
    "staff": [
        ("/status", "how the service is doing"),
        ("/tables", "the live tables"),
        ("/tables check", "tests the table for fairness"),
        ("/tables rebuild", "builds it from the ruleset file and puts it live"),
        ("/tables rollback", "goes back to the table before"),
        ("/seeds rotate", "reveals the seed and starts a new one"),
    ],
}
PLAYERS_TOPICS = (*(topic for topic in _PAGES if topic != "staff"), "rulesets")
_FRONT: list[tuple[str, str] | str] = [
    (" {r}", "rolls to the room"),
    (" {r} # a leap", "with a reason"),
    (" dex + brawl", "from your sheet"),
    (" {r}=Bob", "only you and Bob see it"),
    (" {n} vs Guard/{m}", "an opposed roll"),
    (" 3d6+2", "plain dice"),
    ("/odds {r}", "your exact chances"),
    ("/verify 1041", "the real record of a roll"),
]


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
    return {"r": f"{size}{target}", "n": str(size), "m": str(other)}


def help_(context: Context, typed: Typed) -> Reply:
    topic = typed.body.lower().lstrip("/")
    said = page(topic, context.game, context.rulesets, typed.ruleset)
    hooks = sorted(hook for hook in context.request.hooks if re.fullmatch(r"TO\.[A-Z]+", hook))
    if topic == "private" and hooks:
        places = listed((f"={hook[3:].lower()}" for hook in hooks), "or")
        said += "\n" + textwrap.fill(f"A roll here can also end in {places}, then which one.", 78)
    return context.say(said)


def page(topic: str, game: Game, rulesets: Mapping[str, Ruleset], chosen: str | None = None) -> str:
    """One page, or with no topic the first. `chosen` is a ruleset other than the game's own."""
    ruleset = rulesets[topic if topic in rulesets else chosen or game.ruleset]
    topics = [*_PAGES, "rulesets"]
    if not topic or topic in rulesets:
        entries = [*_about(ruleset), *_FRONT, f"More: {game.command}/help {listed(topics, 'or')}."]
    elif topic == "rulesets":
        entries = [
            f"This game rolls {game.ruleset}. It allows {listed(rulesets)}.",
            ("/NAME ROLL", "rolls under another ruleset"),
            ("/help NAME", "explains it"),
        ]
    elif found := _PAGES.get(topic) or _page_with(topic):
        entries = found
    else:
        raise Refusal(
            f"There is no help on '{excerpt(topic)}'.{suggestion(topic, topics)} "
            f"The topics are {listed(topics)}."
        )
    command = game.command + (f"/{ruleset.name}" if ruleset.name != game.ruleset else "")
    also = f" (or just {game.also})" if game.also and not topic else ""
    lines = [f"Help on {topic or game.command}{also}:"]
    examples = {
        e: command + e[0].format(**samples(ruleset)) for e in entries if isinstance(e, tuple)
    }
    width = min(max(map(len, [" " * 26, *examples.values()])), 28)
    for entry in entries:
        if isinstance(entry, str):
            lines += textwrap.wrap(entry, 78, max_lines=6)
        else:
            lines.append(f"  {examples[entry]:<{width}}  {entry[1]}")
    return "\n".join(lines)


def _page_with(switch: str) -> list[tuple[str, str] | str] | None:
    pages = [*_PAGES.values(), _FRONT]
    return next((p for p in pages if any(line[0].startswith(f"/{switch}") for line in p)), None)


def _about(ruleset: Ruleset) -> list[tuple[str, str] | str]:
    definition, system, usual = (
        ruleset.definition,
        ruleset.system,
        ruleset.definition.default_difficulty,
    )
    facts = f"{system.size_word.title()}s run from {ruleset.sizes[0]} to {ruleset.sizes[-1]}."
    if system.needs_successes:
        facts += f" After @, give the successes needed: {usual} unless you say."
    elif len(difficulties := system.difficulties() or range(0)) > 1:
        facts += f" Difficulty is 1 to {difficulties[-1]}, and {usual} unless you say."
    if (
        system.pool
        and not system.needs_successes
        and (ladder := system.by_score(definition.categories))[1:]
    ):
        floors = [c.word if c.at_least is None else f"{c.word} from {c.at_least}" for c in ladder]
        facts += f" By successes: {', '.join(floors[:-1])}, then {floors[-1]}."
    if system.tags:
        facts += f" A roll may also be marked {listed(system.tags, 'or')}."
    switches = system.switches if isinstance(system, Custom) else {}
    return [
        f"{ruleset.name}: {definition.description}",
        facts,
        *(
            (
                f"/{s.typed(name)} {{r}}",
                s.help or s.says,
            )
            for name, s in switches.items()
        ),
    ]
