"""`+roll/rules`, and the news of them that a player gets with a roll. `desk` does the work."""

import re
from functools import partial

from mushbridge.basics.errors import Forbidden, Refusal, suggestion
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.commands import desk
from mushbridge.commands.context import Context, Lengthy, command
from mushbridge.grammar.typed import Typed
from mushbridge.protocol.messages import EVERYONE, Reply
from mushbridge.rulebook.history import Author
from mushbridge.rulebook.rules import Rules

VERBS = ("propose", "show", "adopt", "drop", "undo")
WORKING = "Working that out. It takes a few seconds."
CHANGED = "The dice rules have changed:"

_CHANGES_SHOWN = 4


@command(
    {
        "fair": [("/rules", "the rules now, and how they have changed")],
        "staff": [
            ("/rules propose ...", "works out a change, such as: botch @8 x 0.75"),
            ("/rules show 3", "what a proposal would do; alone, those that wait"),
            ("/rules adopt 3", "puts it live; drop 3 withdraws it"),
            ("/rules undo # why", "takes the last change back"),
        ],
    }
)
def rules(context: Context, typed: Typed) -> Reply | Lengthy:
    verb, _, rest = " ".join(typed.body.split()).partition(" ")
    verb, live = verb.lower(), context.live
    if not verb:
        return context.say(desk.overview(live, context.request.staff, _CHANGES_SHOWN))
    if not context.request.staff:
        raise Forbidden(f"Only staff can change the rules. To read them: {_verbs(context)}")
    if verb not in VERBS:
        hint = suggestion(verb, VERBS)
        raise Refusal(f"'{excerpt(verb)}' is not {listed(VERBS, 'or')}.{hint}")
    if verb == "show" and not rest:
        return context.say(desk.those_waiting(live))
    if verb in ("propose", "undo"):
        changes, why = desk.split_why(rest)
        at_desk = desk_for(context, why)
        if verb == "propose":
            work = partial(at_desk.propose, changes, typed.ruleset or "")
            return context.say_later(work, WORKING)
        if not (named := re.fullmatch(r"(?i)(?:(?:change )?([0-9]{1,9}))?", changes)):
            raise Refusal("Undo takes only the number of the last change, and a # reason.")
        return context.say_later(partial(at_desk.undo, int(named[1]) if named[1] else None))
    if not (named := re.fullmatch(r"(?i)(?:proposal )?#?([0-9]{1,9})(?: ?#.*)?", rest)):
        raise Refusal(f"Give the proposal's number. To list them: {_verbs(context)} show")
    number, at_desk = int(named[1]), desk_for(context, "")
    proposal = live.history.proposals.get(number)
    is_stale = proposal and proposal.typed and proposal.based_on != live.number
    action = {"show": at_desk.show, "adopt": at_desk.adopt, "drop": at_desk.drop}[verb]
    return context.say_later(
        partial(action, number), WORKING if is_stale and verb != "drop" else ""
    )


def _verbs(context: Context) -> str:
    return f"{context.game.command}/rules"


def desk_for(context: Context, why: str) -> desk.Desk:
    player, records = context.player, context.records
    by = Author(f"{player.name} ({player.dbref}) in the game", context.now, why, player.id)
    ledger = records.database.execute("PRAGMA database_list").fetchone()[2]
    approvals = context.game.approvals
    return desk.Desk(context.rules, by, approvals, _verbs(context), records.game, ledger)


def announcement(live: Rules, command: str, missed: int = 0) -> str | None:
    """The one line that tells players of the latest change, if it is one that they could meet.

    `missed` is how many before that they have not heard of.
    """
    step = live.history.steps[-1] if live.number else None
    if not step or not step.changes:
        return None
    what = f"change {step.undoes} is undone." if step.undoes else " ".join(step.changes)
    why = f" Why: {excerpt(step.by.note, 100).rstrip('.')}." if step.by.note else ""
    more = f" for {count(missed, 'earlier change')} too." if missed > 0 else ""
    example = f" For example, {step.effects[0]}." if step.effects else ""
    return f"{CHANGED} {excerpt(what, 160)}{why}{example} See {command}/rules{more}"


def for_staff(live: Rules, approvals: int, command: str) -> list[str]:
    """What needs a staffer just now: files that are broken, and proposals that wait for them."""
    broken = [
        f"The {name} ruleset has a fault, so "
        f"{'its last sound rules are in use' if name in live.loaded else 'it cannot be rolled'}. "
        f"Tell your admin: {excerpt(fault, 300)}"
        for name, fault in live.faults.items()
    ]
    return broken + [
        f"{desk.title(number, each)}. "
        + (f"{listed(by.name for by in each.agreed)} agreed. " if each.agreed else "")
        + f"It waits for approval. See {command}/rules show {number}"
        for number, each in live.history.proposals.items()
        if approvals > 1 and each.based_on == live.number
    ]


def news(context: Context) -> list[str]:
    """What the asker was not there to be told. It is then noted that they have been."""
    live, records, dbref = context.live, context.records, context.player.dbref
    lines: list[str] = []
    # Until those who are connected have been told, it is not known who was away.
    if live.number and records.last_told(EVERYONE) == live.number != records.last_told(dbref):
        missed = live.number - records.last_told(dbref) - 1
        lines += filter(None, [announcement(live, context.game.command, missed)])
        records.mark_told([dbref], live.number)
    if context.request.staff:
        for line in for_staff(live, context.game.approvals, context.game.command):
            if (dbref, line) not in context.rules.told:
                context.rules.told.add((dbref, line))
                lines.append(line)
    return lines
