"""Recording a roll that the game drew and showed while the daemon was away."""

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Roll, Term, Throw
from mushbridge.commands.context import Context
from mushbridge.grammar.text import clean_reason
from mushbridge.ledger.check import rules_for
from mushbridge.protocol.messages import Message, OfflineRoll, Reply
from mushbridge.render import fields, lines
from mushbridge.rulebook.ruleset import Ruleset


def record(context: Context, drawn: OfflineRoll) -> Reply:
    """Players have seen it, so it is recorded as it was shown and never refused."""
    request, player, ruleset = context.request, context.player, _rules(context, drawn)
    # A server may have re-encoded the word on its way here.
    known = ruleset.verdicts(drawn.attempt).category(drawn.result) if ruleset else None
    word = known.word if known else drawn.category
    roll = Roll(
        id=context.records.head()[0] + 1,
        game=context.records.game,
        time=min(max(drawn.time, 0), context.now),
        nonce=request.nonce,
        commitment="",
        ruleset=drawn.ruleset,
        rules=ruleset.digest if ruleset else "",
        table=ruleset.table.digest if ruleset and ruleset.table else drawn.table,
        player=player,
        by=None,
        audience="room",
        readers=(player.id,),
        room=request.room,
        place=request.place,
        throws=(Throw(player.id, player.name, drawn.attempt, drawn.result, word),),
        outcome=Outcome(kind="single", asker=player, terms=((Term(drawn.attempt.size),),)),
        reason=clean_reason(request.text or ""),
        line=(),
        offline=True,
    )
    roll = replace(roll, line=lines.offline_line(roll, ruleset))
    context.records.record(roll, ruleset)
    hook = fields.hook_fields(roll) if "AFTER" in request.hooks else ()
    return Reply(Message((), (), roll.room), hook=hook, answer=("ok",))


def _rules(context: Context, drawn: OfflineRoll) -> Ruleset | None:
    """The rules that the game's copy was made from, if they are known and give this result."""
    ruleset = context.rulesets.get(drawn.ruleset)
    if not (ruleset and ruleset.digest.startswith(drawn.rules)):
        kept = context.records.snapshots(drawn.rules)
        ruleset = next((rules_for(digest, kept) for digest in kept), None)
    return ruleset if ruleset and ruleset.gives(drawn.attempt, drawn.result) else None
