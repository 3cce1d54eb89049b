"""Looking back: one roll, recent rolls, luck, stats and the seeds. Each obeys the audiences."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import islice

from mushbridge.basics.errors import Forbidden, Refusal
from mushbridge.basics.recorded import Player, Roll, Span, Text, join
from mushbridge.basics.words import count, excerpt, left_out, when
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.dice.distribution import ONE_QUERY, Budget
from mushbridge.grammar.stats import read_stats
from mushbridge.grammar.typed import Typed
from mushbridge.kinds import wording
from mushbridge.kinds.kind import KINDS, Kind
from mushbridge.ledger.chain import Chain, Viewer
from mushbridge.ledger.check import NOT_PROVED, Evidence
from mushbridge.ledger.database import second_reader
from mushbridge.ledger.fairness import assess
from mushbridge.ledger.stats import gather
from mushbridge.protocol.messages import Reply

_LOGGED = 10
_SEARCHED = 500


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
        "fair": [("/verify 1041", "the real record of a roll: @emit can fake a line")],
    },
    example="/verify 1041",
)
def verify(context: Context, typed: Typed) -> SlowWork:
    if not (typed_number := re.fullmatch(r"(?i)\(?(?:roll )?#? ?([0-9]{1,15})[).]?", typed.body)):
        raise Refusal("Give the number from the end of a result line.")
    number = int(typed_number[1])

    def look(chain: Chain, viewer: Viewer) -> str | Text:
        # One answer for both, so that it tells nothing about a private roll.
        if not (evidence := Evidence.gather(chain, number, viewer)):
            return f"There is no roll {number} that you can see."
        return _verified(context, evidence)

    return _looking_back(context, look)


def _verified(context: Context, evidence: Evidence) -> Text:
    roll, finding = evidence.roll, evidence.check()
    if not roll:
        return (Span(str(finding), "red"),)
    table = f", table {roll.table[:12]}" if roll.table else ""
    may_know = context.request.staff or context.player.id in roll.readers
    seed = "" if roll.offline else f"Seed commitment {roll.commitment[:16]}, nonce {roll.nonce}, "
    caller = ""
    if roll.caller:
        dbref = f" ({roll.caller.dbref})" if context.request.staff else ""
        caller = f", for the code on {roll.caller.name}{dbref}"
    return join(
        [
            f"Roll {roll.id}, recorded {when(roll.time)} under {roll.ruleset}{table}{caller}:\n  ",
            roll.line,
            f"\n  {wording.whereabouts(roll, context.request.room, may_know)}\n  ",
            (Span(str(finding), "red" if finding.fault else "none"),),
            f"\n  {seed}{'link' if seed else 'Link'} {evidence.entry.link[:16]}\n  {NOT_PROVED}",
        ]
    )


@command(
    {
        "fair": [("/log", "your latest rolls; add a name for someone else's")],
        "staff": [("/log Ann", "her latest rolls, private ones too")],
    },
    example="/log",
)
def log(context: Context, typed: Typed) -> SlowWork:
    player = context.find(typed.body) if typed.body else context.player

    def look(chain: Chain, viewer: Viewer) -> str:
        recent = list(islice(chain.rolled_by(player.id, _SEARCHED, viewer), _LOGGED))
        lines = [
            f"  {roll.id} {when(roll.time)[5:16]} {excerpt(_logged(roll, player), 240)}"
            for roll in reversed(recent)
        ]
        title = f"{player.name}'s latest rolls (times are UTC):"
        if not recent:
            title = f"{player.name} has no recent rolls that you can see."
        # A damaged roll may have been private.
        if chain.damaged and (viewer.staff or player.id == viewer.player):
            lines.append(left_out(chain.damaged))
        return "\n".join([title, *lines])

    return _looking_back(context, look)


def _logged(roll: Roll, player: Player) -> str:
    kind = KINDS[roll.outcome.kind] if roll.outcome else Kind
    return kind.logged(roll, player)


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
        return "\n".join([title, *found.lines(), damage]).rstrip()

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
        return "\n".join(found.lines())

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
        current, *retired = context.records.seeds(public, most=3)
        lines += [f"{'Public' if public else 'Other'} rolls since {when(current.since)}:"]
        lines += [f"  SHA-256 {current.commitment}"]
        for seed in retired if public or context.request.staff else ():
            lines += [f"  Revealed, from {when(seed.since)}:"]
            lines += [f"    SHA-256 {seed.commitment}", f"    seed    {seed.secret.hex()}"]
    last, link = context.records.head()
    return context.say("\n".join([*lines, f"After roll {last}, the record's link is {link[:16]}."]))
