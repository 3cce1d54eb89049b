"""Looking back: one roll, recent rolls, luck, stats and the seeds. Each obeys the audiences."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import (
    NPC_MARK,
    Player,
    Roll,
    Span,
    Text,
    Throw,
    join,
    plain,
    written_out,
)
from mushbridge.basics.words import count, excerpt, left_out, when
from mushbridge.commands import gm, screen
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.grammar import names
from mushbridge.grammar.stats import read_stats
from mushbridge.grammar.typed import Typed, unquoted
from mushbridge.kinds import wording
from mushbridge.kinds.kind import KINDS, Kind
from mushbridge.ledger.audit import commitments, removal
from mushbridge.ledger.chain import Chain, Viewer
from mushbridge.ledger.check import CANNOT_SHOW, Evidence, Finding, follows
from mushbridge.ledger.database import second_reader
from mushbridge.ledger.fairness import assess
from mushbridge.ledger.stats import gather
from mushbridge.protocol.messages import Reply

_LOGGED = 10
_SEARCHED = 500
_VERIFY_LINES = 4


def _looking_back(context: Context, look: Callable[[Chain, Viewer], str | Text]) -> SlowWork:
    """Read the ledger later and on a connection of its own, so that no roll waits for it."""
    reader = second_reader(context.records.database)

    def work() -> Reply:
        with reader as ledger:
            chain = Chain(ledger, context.records.game)
            return context.say(look(chain, chain.viewer(context.player.id, context.request.staff)))

    return work


@command(
    {
        "front": [("/verify 1041", "the real record of a roll")],
        "fair": [
            ("/verify 1041", "the real record of a roll: @emit can fake a line"),
            ("/verify last", "the same for your last roll"),
        ],
    },
    example="/verify 1041",
)
def verify(context: Context, typed: Typed) -> SlowWork:
    return _about_a_roll(context, typed.body, _in_brief)


@command(
    {"fair": [("/verify/proof 1041", "with its hashes, and all that is known")]}, "/proof 1041"
)
def proof(context: Context, typed: Typed) -> SlowWork:
    return _about_a_roll(context, typed.body, _in_full)


def _about_a_roll(
    context: Context, typed: str, worded: Callable[[Context, Evidence, Finding], Text]
) -> SlowWork:
    digits = re.fullmatch(r"(?i)last|\(?(?:roll )?#? ?([0-9]{1,15})[).]?", typed)
    if not digits:
        raise Refusal("Give the number from the end of a result line, or the word last.")

    def look(chain: Chain, viewer: Viewer) -> str | Text:
        if digits[1]:
            number = int(digits[1])
        elif last := next(chain.rolled_by(context.player.id, _SEARCHED, viewer), None):
            number = last.id
        else:
            return "You have no recent rolls that you can see."
        # One answer for both, so that it tells nothing about a private roll.
        if not (evidence := Evidence.gather(chain, number, viewer)):
            if removed := removal(chain, number):
                return (Span(removed, "red"),)
            return f"There is no roll {number} that you can see."
        finding = evidence.check()
        if not evidence.roll:
            return (Span(str(finding), "red"),)
        if finding.is_suspect:
            return join([(Span(str(finding), "red"),), "\n  It reads: ", evidence.roll.line])
        return worded(context, evidence, finding)

    return _looking_back(context, look)


def _in_brief(context: Context, evidence: Evidence, finding: Finding) -> Text:
    """Four lines at most, unless the roll's own line takes more than three."""
    roll = evidence.roll
    assert roll
    where = wording.in_brief(roll, context.request.room)
    said = join([f"{finding.verdict}. {where}, {when(roll.time)[:16]} UTC:\n  ", roll.line])
    lines = plain(screen.fitted(said, context.game.prefix)).count("\n") + 1
    return join([said, f"\n  {finding.reason}"]) if lines < _VERIFY_LINES else said


def _in_full(context: Context, evidence: Evidence, finding: Finding) -> Text:
    roll = evidence.roll
    assert roll
    table = f", table {roll.table[:12]}" if roll.table else ""
    may_know = context.request.staff or context.player.id in roll.readers
    seed = "" if roll.offline else f"Seed commitment {roll.commitment[:16]}, nonce {roll.nonce}, "
    caller = ""
    if roll.caller:
        dbref = f" ({roll.caller.dbref})" if context.request.staff else ""
        caller = f", for the code on {roll.caller.name}{dbref}"
    parts: list[str | Text] = [
        str(finding),
        roll.line,
        f"Recorded {when(roll.time)} under {roll.ruleset}{table}{caller}.",
        wording.whereabouts(roll, context.request.room, may_know),
        f"{seed}{'link' if seed else 'Link'} {evidence.entry.link[:16]}",
        CANNOT_SHOW,
    ]
    return join(parts, "\n  ")


@command(
    {
        "fair": [("/log", "your latest rolls; add a name for anyone else's")],
        "staff": [("/log Ann", "her latest rolls, private ones too")],
    },
    example="/log",
)
def log(context: Context, typed: Typed) -> SlowWork:
    """The name is a player's, or else that of a thing or an NPC."""
    who: Player | None = context.player
    if not gm.is_self(context, typed.body or "me"):
        who = names.player(typed.body, context.look_up(names.spellings(typed.body)).players)
    if not who and gm.is_gm(context) and (character := gm.character(context, typed.body)):
        who = character.player
    name = who.name if who else excerpt(unquoted(typed.body))

    def look(chain: Chain, viewer: Viewer) -> str:
        npc = f"{name}{NPC_MARK}".casefold()
        whose = who.id if who else chain.throws(viewer).called(npc) or context.player.id
        rolls = chain.rolled_by(whose, _SEARCHED, viewer)
        if who:
            thrown = ((r, [t for t in r.throws if t.player == whose] or r.throws) for r in rolls)
        else:
            thrown = ((r, [t for t in r.throws if t.name.casefold() == npc]) for r in rolls)
        recent = list(islice((each for each in thrown if each[1]), _LOGGED))
        if not (recent or who):
            raise names.nobody(typed.body)
        lines = [_logged(context, chain, name, *each) for each in reversed(recent)]
        title = f"{name}'s latest rolls, in UTC. For all of one: {context.game.command}/verify N"
        if not recent:
            title = f"{name} has no recent rolls that you can see."
        # A damaged roll may have been private.
        if chain.damaged and (viewer.staff or whose == viewer.player):
            lines.append(left_out(chain.damaged))
        return "\n".join([title, *lines])

    return _looking_back(context, look)


def _logged(context: Context, chain: Chain, name: str, roll: Roll, own: Sequence[Throw]) -> str:
    """A line of `name`'s log. What was rolled is never cut, so that no roll passes for another."""
    start, entry = f"  {roll.id} {when(roll.time)[5:16]}", chain.entry(roll.id)
    if not (entry and follows(entry, chain.link_before(entry))):
        return f"{start} NOT VERIFIED. Tell staff."
    attempt, kind = own[0].attempt, KINDS[roll.outcome.kind] if roll.outcome else Kind
    switches = [roll.ruleset] if roll.ruleset != context.game.ruleset else []
    switches += [*attempt.options, *(["reroll"] if roll.outcome and roll.outcome.follows else [])]
    rolled = written_out(attempt.handfuls, attempt.size).replace(" ", "").removeprefix("+")
    rolled += "" if attempt.difficulty is None else f"@{attempt.difficulty}"
    words = [
        start,
        "" if roll.public else "(not shown)" if roll.audience == "code" else "(private)",
        own[0].name if {throw.name for throw in own} == {own[0].name} - {name} else "",
        "".join(f"/{each}" for each in switches),
        f"{rolled}: {kind.logged(roll, own)}",
        f"(by {roll.by.name})" if roll.by else "",
        f"- {roll.reason}" if roll.reason else "",
    ]
    line = " ".join(filter(None, words))
    most = max(screen.COLUMNS, line.index(": ") + 20)
    return line if context.plainly else excerpt(line, most)


@command(
    {
        "fair": [("/luck", "your results beside the exact odds")],
        "staff": [("/luck Ann", "her results beside the exact odds")],
    },
    example="/luck",
)
def luck(context: Context, typed: Typed) -> SlowWork:
    if typed.body and not context.request.staff:
        raise Forbidden(
            "Only staff can see someone else's luck. For a player's public rolls, use "
            f"{context.game.command}/stats and their name."
        )
    player = _named(context, typed.body)
    is_own = player.id == context.player.id

    def look(chain: Chain, viewer: Viewer) -> str:
        rolls = chain.rolled_by(player.id, _SEARCHED, viewer)
        counted = (roll for roll in rolls if not (is_own and roll.audience == "blind"))
        budget = Budget(4 * ONE_QUERY)
        found = assess(counted, chain.snapshots(), lambda t: t.player == player.id, budget)
        damage = left_out(chain.damaged + found.damaged)
        if not (found.throws or found.skipped or damage):
            who = "You have" if is_own else f"{player.name} has"
            return f"{who} no rolls yet, so there are too few to tell."
        whose = "Your" if is_own else f"{player.name}'s"
        title = f"{whose} last {count(found.throws, 'roll')}, beside the exact odds:"
        *rows, verdict = found.lines()
        said = [verdict, title, *rows] if context.plainly else [title, *rows, verdict]
        return "\n".join([*said, damage]).rstrip()

    return _looking_back(context, look)


@command(
    {
        "fair": [
            ("/stats", "how often each result came up in this game"),
            "After /stats, give a player, @8 or 5@8, or 30 days; or all three.",
        ],
    },
    example="/stats 30 days",
)
def stats(context: Context, typed: Typed) -> SlowWork:
    asked, ruleset = read_stats(typed.body), context.reader().ruleset(typed.ruleset)
    asked.check(ruleset)
    player_id = None
    if asked.player:
        player = _named(context, asked.player)
        asked, player_id = replace(asked, player=player.name), player.id

    def look(chain: Chain, viewer: Viewer) -> str:
        changed = context.live.library.last_change(ruleset.name)
        found = gather(chain, viewer, ruleset, asked, changed, context.now, player_id)
        return "\n".join(found.in_words() if context.plainly else found.lines())

    return _looking_back(context, look)


def _named(context: Context, name: str) -> Player:
    return context.player if name.lower() in ("", "me") else context.find(name)


@command(
    {
        "fair": [("/seeds", "what proves that the dice were not chosen")],
        "staff": [("/seeds rotate", "reveals the seed and starts a new one")],
    },
    example="/seeds",
)
def seeds(context: Context, typed: Typed) -> Reply:
    if typed.body.lower() not in ("", "rotate"):
        raise Refusal("This takes nothing, or from staff the word rotate.")
    if typed.body:
        if not context.request.staff:
            raise Refusal("Only staff can rotate the seeds.")
        context.records.rotate(context.now)
    lines = ["The dice come from a secret seed. Its SHA-256 is shown first, and the seed later."]
    for public in (True, False):
        known = commitments(context.records, public, 3 if public or context.request.staff else 1)
        for place, each in enumerate(known):
            which = (
                "  Revealed, from" if place else f"{'Public' if public else 'Other'} rolls since"
            )
            lines += [f"{which} {when(each.since)}:", f"    SHA-256 {each.sha256}"]
            lines += [f"    seed    {each.seed.hex()}"] if each.seed else []
            lines += [f"    {each.fault}"] if each.fault else []
    last, link = context.records.head()
    return context.say("\n".join([*lines, f"After roll {last}, the record's link is {link[:16]}."]))
