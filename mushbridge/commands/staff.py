"""Staff's view of the service, and their care of its tables."""

from mushbridge.commands.context import Context, SlowWork
from mushbridge.errors import Refusal
from mushbridge.grammar.switches import Typed
from mushbridge.messages import Reply
from mushbridge.rulebook.checks import check
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.words import excerpt, listed, when


def status(context: Context, typed: Typed) -> Reply:
    (seed,) = context.records.seeds(public=True, most=1)
    lines = [
        *context.status,
        f"Last roll: {context.records.head()[0]}. Seed in use since {when(seed.since)}.",
        f"Ruleset: {_described(context.reader().ruleset(None))}.",
    ]
    return context.say("\n  ".join([f"The dice are running for {context.records.game}.", *lines]))


def tables(context: Context, typed: Typed) -> Reply | SlowWork:
    action, _, named = " ".join(typed.body.lower().split()).partition(" ")
    name = named or typed.ruleset or context.game.ruleset
    if not action:
        live = [_described(ruleset) for ruleset in context.rulesets.values() if ruleset.table]
        return context.say("\n  ".join(["Live tables:", *(live or ["none"])]))
    if action == "rebuild":
        return lambda: context.say(f"Rebuilt and live. {context.rules.rebuild(name)}")
    if action == "rollback":
        return lambda: context.say(f"Rolled back. {context.rules.roll_back(name)}")
    if action != "check":
        raise Refusal(f"'{excerpt(action)}' is not check, rebuild or rollback.")
    if name not in context.rulesets:
        raise Refusal(f"This game's rulesets are {listed(context.rulesets)}.")
    ruleset = context.rulesets[name]
    return lambda: context.say("\n  ".join([f"Checks on {name}:", *map(str, check(ruleset))]))


def _described(ruleset: Ruleset) -> str:
    if not (table := ruleset.table):
        return ruleset.name
    waived = f", waived: {listed(table.waived)}" if table.waived else ""
    return f"{ruleset.name}, table {table.digest[:12]}, pools 1 to {table.pools}{waived}"
