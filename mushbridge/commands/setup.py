"""`/setup`: what is wired into the game, and the lines that would wire in a character's sheet."""

import re
from collections.abc import Iterator

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.words import count, listed
from mushbridge.commands import reading
from mushbridge.commands.context import Context, command, together
from mushbridge.commands.wiring import Finding, Wiring
from mushbridge.grammar import names, survey
from mushbridge.grammar.listing import whole_number
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.hooks import COST, DECLARATIONS
from mushbridge.protocol.messages import Reply, SheetText

# As many attributes as one of the object's lines is sure to hold.
_PAGE, _MOST_PAGES = 50, 12
_STYLES = ("USE.PREFIX", "USE.HEADER", "USE.FOOTER")


@command(
    {
        "staff": [
            ("/setup", "what is wired into the game, and any mistakes"),
            ("/setup Ann", "how her stats are kept, and the line to paste"),
        ]
    },
    staff=True,
)
def setup(context: Context, typed: Typed) -> Reply:
    if not context.request.is_current:
        raise Forbidden("For /setup, an admin must first run mushbridge install on the game.")
    if not typed.body:
        wiring = Wiring(context.ask, context.rulesets, context.player.id)
        lines = [*_wired(wiring), f"To try it on a character: {context.game.command}/setup NAME"]
        return context.say("\n".join(lines))
    name = context.player.name if typed.body.lower() == "me" else typed.body
    player = context.find(name)
    wiring = Wiring(context.ask, context.rulesets, player.id, player.name)
    steps = (_layouts, _more_to_declare, _as_it_stands)
    parts = together(lambda step: list(step(context, wiring, player.name)), steps)
    return context.say("\n".join(line for part in parts for line in part))


def _wired(wiring: Wiring) -> Iterator[str]:
    findings = wiring.findings()
    faults = sum(finding.is_sure for finding in findings)
    state = f", with {count(faults, 'mistake')}" if faults else ""
    yield f"This is wired up{state}:" if wiring.declared or wiring.hooks else "Nothing is wired up."
    for name, words in wiring.declared.items():
        about = [finding for finding in findings if finding.declaration == name]
        if about or name in DECLARATIONS or name.startswith(COST):
            yield f"  {wiring.line(name, words)}"
            yield from (f"    {_worded(each)}" for each in about)
    if wiring.hooks:
        yield f"  Hooks: {listed(wiring.hooks)}. mushbridge doctor tries those."
    for finding in findings:
        if finding.declaration not in wiring.declared:
            yield f"    {finding.declaration}: {finding.text}"
    if unwired := list(_unwired(wiring)):
        yield from ("This is not, but would be by a line like these:", *unwired)


def _unwired(wiring: Wiring) -> Iterator[str]:
    has_cost = any(name.startswith(COST) for name in wiring.declared)
    has_style = any(name in wiring.declared for name in _STYLES)
    for name, (what, hook, example) in DECLARATIONS.items():
        is_covered = has_cost if name.startswith(COST) else has_style and name in _STYLES
        is_covered |= wiring.is_gmccg and hook in ("SHEET", "MODIFIER")
        is_possible = name != "USE.CHANNELS" or wiring.game["channels"]
        if is_possible and not (name in wiring.declared or is_covered or hook in wiring.hooks):
            words = wiring.systems.get("jobs", example) if name == "USE.JOBS" else example
            yield f"  {what}: {wiring.line(name, words)}"


def _worded(finding: Finding) -> str:
    return f"{'MISTAKE' if finding.is_sure else 'Note'}: {finding.text}"


def _attributes(wiring: Wiring) -> tuple[dict[str, str], int]:
    """The start of each of the character's attributes, and how many more there are."""

    def page(number: int) -> list[str]:
        return wiring.ask("SURVEY", str(number * _PAGE + 1), str(_PAGE)).split("|")

    total = int(first) if (first := page(0)[0]).isdecimal() else 0
    pages = together(page, range(min(-(-total // _PAGE), _MOST_PAGES)))
    entries = (entry.partition(":") for each in pages for entry in each[1:])
    found = {name.upper(): value.strip() for name, _, value in entries if value.strip()}
    return found, max(total - _PAGE * _MOST_PAGES, 0)


def _layouts(context: Context, wiring: Wiring, name: str) -> Iterator[str]:
    attributes, unseen = _attributes(wiring)
    fitting = list(survey.layouts(attributes, wiring.systems.get("dictionary", "")))
    sheets = together(lambda layout: wiring.ask("PREVIEW", layout.words), fitting)
    if not fitting:
        yield f"The dice recognise no stats on {name}."
        yield "Try a character with a finished sheet, or see docs/sheets.md."
    for place, (layout, sheet) in enumerate(zip(fitting, sheets, strict=True)):
        yield f"{'Or they are' if place else f'The stats of {name} are'} kept {layout.kind}:"
        yield f"  {wiring.line('USE.STATS', layout.words)}"
        yield from reading.preview(SheetText(sheet))
    if unseen:
        yield f"The last {count(unseen, 'attribute')} of {name} went unread."
    if fitting and wiring.overruled_by("USE.STATS"):
        yield f"The SHEET hook wins over that, until you clear it: {wiring.line('SHEET', '')}"


def _more_to_declare(context: Context, wiring: Wiring, name: str) -> Iterator[str]:
    attributes, _ = _attributes(wiring)
    switches = context.reader().ruleset(None).system.option_names()
    numbers = {n: value for n, value in attributes.items() if whole_number(value) is not None}
    # Under a prefix, Willpower is the lasting rating and not the points that are spent.
    pools = {n: value for n, value in numbers.items() if re.fullmatch(r"\w+", n)}
    guesses = {
        "USE.SPECIALTIES": survey.place_of(attributes, "SPECIALT|SPECIALIT|SPECS?(?![A-Z])"),
        "USE.WOUNDS": survey.place_of(numbers, "WOUND|DAMAGE"),
        f"{COST}WP": survey.place_of(pools, "WILLPOWER|WP") if "wp" in switches else "",
        "USE.JOBS": wiring.systems.get("jobs", ""),
    }
    endings = {"USE.SPECIALTIES": " /spec" if "spec" in switches else ""}
    lines = [
        f"  {wiring.line(each, place + endings.get(each, ''))}"
        for each, place in guesses.items()
        if place and each not in wiring.declared and not wiring.overruled_by(each)
    ]
    yield from ["You may also want:", *lines] if lines else []


def _as_it_stands(context: Context, wiring: Wiring, name: str) -> Iterator[str]:
    sheet = context.look_up(names.spellings(f'"{name}"')[:1], sheet=True).sheet
    for finding in wiring.findings():
        yield f"{finding.declaration}. {_worded(finding)}"
    try:
        yield from (f"Note: {doubt}" for doubt in reading.doubts(sheet))
        stats = count(reading.rollable(sheet), "stat")
    except Refusal as refusal:
        stats = f"nothing. {refusal}".removesuffix(".").removesuffix(". Tell staff")
    gm = f" {name} is a GM." if wiring.game["is_gm"] and not wiring.overruled_by("USE.GMS") else ""
    yield f"Nothing was changed. As things stand, the dice read {stats}.{gm}"
