"""Staff's view of the service, and their care of its tables."""

from mushbridge.commands.desk import Desk, Later
from mushbridge.commands.order import Typed
from mushbridge.errors import Refusal
from mushbridge.ledger.roll import when
from mushbridge.messages import Reply
from mushbridge.rulebook.checks import check
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.words import excerpt, listed


def status(desk: Desk, typed: Typed) -> Reply:
    (seed,) = desk.records.seeds(public=True, most=1)
    lines = [
        *desk.status,
        f"Last roll: {desk.records.head()[0]}. Seed in use since {when(seed.since)}.",
        f"Ruleset: {_described(desk.orders().ruleset(None))}.",
    ]
    return desk.say("\n  ".join([f"The dice are running for {desk.records.game}.", *lines]))


def tables(desk: Desk, typed: Typed) -> Reply | Later:
    action, _, named = " ".join(typed.body.lower().split()).partition(" ")
    name = named or typed.ruleset or desk.game.ruleset
    if not action:
        live = [_described(ruleset) for ruleset in desk.rulesets.values() if ruleset.table]
        return desk.say("\n  ".join(["Live tables:", *(live or ["none"])]))
    if action == "rebuild":
        return lambda: desk.say(f"Rebuilt and live. {desk.rules.rebuild(name)}")
    if action == "rollback":
        return lambda: desk.say(f"Rolled back. {desk.rules.roll_back(name)}")
    if action != "check":
        raise Refusal(f"'{excerpt(action)}' is not check, rebuild or rollback.")
    if name not in desk.rulesets:
        raise Refusal(f"This game's rulesets are {listed(desk.rulesets)}.")
    ruleset = desk.rulesets[name]
    return lambda: desk.say("\n  ".join([f"Checks on {name}:", *map(str, check(ruleset))]))


def _described(ruleset: Ruleset) -> str:
    if not (table := ruleset.table):
        return ruleset.name
    waived = f", waived: {listed(table.waived)}" if table.waived else ""
    return f"{ruleset.name}, table {table.digest[:12]}, pools 1 to {table.pools}{waived}"
