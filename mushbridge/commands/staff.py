"""Staff's view of the service, and their care of its tables."""

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt, listed, when
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.grammar.typed import Typed, split_reason
from mushbridge.protocol.messages import Reply
from mushbridge.rulebook.checks import check_report
from mushbridge.rulebook.journal import NOTE_CHARACTERS, Author
from mushbridge.rulebook.ruleset import Ruleset

_HISTORY_SHOWN = 12


@command({"staff": [("/status", "how the service is doing, with any faults")]}, staff=True)
def status(context: Context, typed: Typed) -> Reply:
    (seed,) = context.records.seeds(public=True, most=1)
    lines = [
        *context.status,
        f"Last roll: {context.records.head()[0]}. Seed in use since {when(seed.since)}.",
        f"Ruleset: {_described(context.reader().ruleset(None))}.",
    ]
    return context.say("\n  ".join([f"The dice are running for {context.records.game}.", *lines]))


@command(
    {
        "staff": [
            ("/tables", "the live tables"),
            ("/tables check", "tests the table for fairness"),
            ("/tables history", "who changed the table, when and why"),
            ("/tables rebuild", "builds it from the ruleset file and puts it live"),
            ("/tables rollback", "goes back to the table before"),
        ],
    },
    example="/tables check",
    staff=True,
)
def tables(context: Context, typed: Typed) -> Reply | SlowWork:
    asked, note = split_reason(typed.body, NOTE_CHARACTERS)
    action, _, named = " ".join(asked.lower().split()).partition(" ")
    by = Author(f"{context.player.name} ({context.player.dbref}) in the game", context.now, note)
    name = named or typed.ruleset or context.game.ruleset
    if not action:
        live = [_described(ruleset) for ruleset in context.rulesets.values() if ruleset.table]
        return context.say("\n  ".join(["Live tables:", *(live or ["none"])]))
    if action == "rebuild":
        return lambda: context.say(f"Rebuilt and live. {context.rules.rebuild(name, by)}")
    if action == "rollback":
        return lambda: context.say(f"Rolled back. {context.rules.roll_back(name, by)}")
    if action == "history":
        return lambda: context.say(
            "\n  ".join(context.rules.table_store(name).history(_HISTORY_SHOWN))
        )
    if action != "check":
        raise Refusal(f"'{excerpt(action)}' is not check, history, rebuild or rollback.")
    if name not in context.rulesets:
        raise Refusal(f"This game's rulesets are {listed(context.rulesets)}.")
    return lambda: context.say("\n  ".join(_checked(context.rulesets[name])))


def _checked(ruleset: Ruleset) -> list[str]:
    report = check_report(ruleset)
    advice = [f"{report.advice} (at the shell)"] if report.advice else []
    return [f"Checks on {ruleset.name}:", *report.lines, *advice]


def _described(ruleset: Ruleset) -> str:
    if not (table := ruleset.table):
        return ruleset.name
    waived = f", waived: {listed(table.waived)}" if table.waived else ""
    return f"{ruleset.name}, table {table.digest[:12]}, pools 1 to {table.pools}{waived}"
