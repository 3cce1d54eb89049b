"""Rolls that no player typed to the daemon: one that code calls for, and one made offline."""

from dataclasses import replace

from msgspec import structs

from mushbridge import kinds
from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Outcome, Term
from mushbridge.commands import drawing, hooks
from mushbridge.commands.context import Context
from mushbridge.commands.drawing import Circumstances, Roller, circumstances_of
from mushbridge.commands.roll import carry_out, own
from mushbridge.config import Game
from mushbridge.grammar.orders import Challenge, Side
from mushbridge.grammar.reader import OrderReader
from mushbridge.grammar.typed import ROLL_SWITCHES, clean_reason, read_switches
from mushbridge.ledger.check import kept_rules
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import Message, OfflineRoll, Reply
from mushbridge.rulebook.definition import Definition
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset

# For wording an offline roll whose rules are not known: a pool of d10s, with no colours.
ANY_POOL = Definition.read({"system": "storyteller", "categories": [{"word": "unknown"}]})


def call(context: Context) -> Reply:
    """Nothing that the player has saved or could shorten may change what the code meant."""
    text, sheet = context.whole_text(), context.sheet(whole_names=True)
    reader = OrderReader(context.rulesets, context.game.limits, sheet, audience="code")
    typed = read_switches(text, (*ROLL_SWITCHES, "team"), context.rulesets)
    if (
        "team" in typed.switches
        and "team" not in reader.ruleset(typed.ruleset).system.option_names()
    ):
        raise Refusal("Code cannot answer for a team's helpers. Make a call for each of them.")
    order = reader.read(typed)
    if isinstance(order, Challenge):
        raise Refusal("Code cannot challenge a player. Make a call for each side.")
    circumstances = replace(circumstances_of(context, order), by=context.caller)
    return carry_out(context, order, own(context, order), circumstances)


def record_offline(
    drawn: OfflineRoll, game: Game, rules: LiveRules, records: Records, now: int
) -> Reply:
    """A single roll whose dice came from the game. Players have seen it, so it is never refused."""
    known = _rules_of(drawn, rules, records)
    ruleset = known or Ruleset(drawn.ruleset, ANY_POOL)
    side = Side(drawn.attempt, (Term(drawn.attempt.size),))
    roller = Roller(drawn.player.name, drawn.player, side)
    circumstances = Circumstances(
        ruleset, "room", (), drawn.room, drawn.place, clean_reason(drawn.reason)
    )
    asked = Outcome(kind=kinds.SINGLE, asker=drawn.player, terms=(side.terms,))
    time = min(max(drawn.drawn_at, 0), now)
    roll = drawing.undrawn(records, circumstances, asked, [roller], drawn.nonce, time)
    throw = ruleset.throw(roller.id, roller.name, drawn.attempt, drawn.result)
    if not known:
        # A server may have re-encoded its word on the way here, so that is a last resort.
        throw = structs.replace(throw, category=drawn.category)
        roll = structs.replace(roll, rules="", table=drawn.table)
    roll = structs.replace(roll, throws=(throw,), offline=True)
    made = drawing.record(records, game, roll, ruleset)
    fields = hooks.roll_fields(made) if Hook.AFTER in drawn.hooks else ()
    return Reply(Message((), (), roll.room), hook=fields, answer=("ok",))


def _rules_of(drawn: OfflineRoll, rules: LiveRules, records: Records) -> Ruleset | None:
    """The rules that the game's copy was made from, if they are known and give this result."""
    ruleset = rules.current.get(drawn.ruleset)
    if not (ruleset and ruleset.digest.startswith(drawn.rules)):
        ruleset = kept_rules(records, drawn.rules)
    return ruleset if ruleset and ruleset.gives(drawn.attempt, drawn.result) else None
