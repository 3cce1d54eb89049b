"""Staff's view of the service, and their care of its tables."""

from functools import partial

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import excerpt, listed, when
from mushbridge.commands.context import Context, SlowWork, command
from mushbridge.commands.desk import Desk, described
from mushbridge.commands.rules import desk_for
from mushbridge.grammar.typed import Typed, split_reason
from mushbridge.protocol.messages import Reply
from mushbridge.rulebook.checks import check_report
from mushbridge.rulebook.history import NOTE_CHARACTERS
from mushbridge.rulebook.ruleset import Ruleset
from mushbridge.rulebook.steps import Tables

_HISTORY_SHOWN = 12


@command({"staff": [("/status", "how the service is doing, with any faults")]}, staff=True)
def status(context: Context, typed: Typed) -> Reply:
    (seed,) = context.records.seeds(public=True, most=1)
    lines = [
        *context.status,
        f"Last roll: {context.records.head()[0]}. Seed in use since {when(seed.since)}.",
        f"Ruleset: {described(context.reader().ruleset(None))}.",
    ]
    return context.say("\n  ".join([f"The dice are running for {context.records.game}.", *lines]))


@command(
    {"staff": [("/tables check", "tests the live table for fairness")]},
    example="/tables check",
    staff=True,
)
def tables(context: Context, typed: Typed) -> Reply | SlowWork:
    asked, note = split_reason(typed.body, NOTE_CHARACTERS)
    action, _, named = " ".join(asked.lower().split()).partition(" ")
    name = named or typed.ruleset or context.game.ruleset
    if not action:
        live = [described(ruleset) for ruleset in context.rulesets.values() if ruleset.table]
        return context.say("\n  ".join(["Live tables:", *(live or ["none"])]))
    if action not in ("check", "history", "rebuild", "rollback"):
        raise Refusal(f"'{excerpt(action)}' is not check, history, rebuild or rollback.")
    is_all_offered = context.live.history.live.offered is None
    if name not in context.rulesets and (action == "check" or not is_all_offered):
        raise Refusal(f"This game's rulesets are {listed(context.rulesets)}.")
    if action == "check":
        return lambda: context.say("\n  ".join(_checked(context.live.sound(name))))
    if action == "history":
        return lambda: context.say("\n  ".join(Tables(context.live, name).history(_HISTORY_SHOWN)))
    return context.say_later(partial(_change_table, desk_for(context, note), name, action))


def _change_table(desk: Desk, name: str, action: str) -> str:
    store = Tables(desk.rules.recorded(), name)
    proposal = store.build(desk.by) if action == "rebuild" else store.roll_back(desk.by)
    said, later = desk.submit(proposal), desk.rules.now
    if any(each.step.after == proposal.step.after for each in later.history.proposals.values()):
        return said
    return f"{'Rebuilt and live' if action == 'rebuild' else 'Rolled back'}. {store.outcome(later)}"


def _checked(ruleset: Ruleset) -> list[str]:
    report = check_report(ruleset)
    advice = [f"{report.advice} (at the shell)"] if report.advice else []
    return [f"Checks on {ruleset.name}:", *report.lines, *advice]
