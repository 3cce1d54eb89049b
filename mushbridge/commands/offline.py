"""Recording a roll that the game drew and showed while the daemon was away."""

from msgspec.structs import replace

from mushbridge.basics.recorded import Outcome, Roll, Term, Throw
from mushbridge.grammar.typed import clean_reason
from mushbridge.ledger.check import rules_for
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import Hook
from mushbridge.protocol.messages import Message, OfflineRoll, Reply
from mushbridge.render import fields, lines
from mushbridge.rulebook.live import LiveRules
from mushbridge.rulebook.ruleset import Ruleset


def record(drawn: OfflineRoll, rules: LiveRules, records: Records, now: int) -> Reply:
    """Players have seen it, so it is recorded as it was shown and never refused."""
    player, ruleset = drawn.player, _rules(drawn, rules, records)
    # A server may have re-encoded the word on its way here.
    known = ruleset.verdicts(drawn.attempt).category(drawn.result) if ruleset else None
    word = known.word if known else drawn.category
    roll = Roll(
        id=records.head()[0] + 1,
        game=records.game,
        time=min(max(drawn.drawn_at, 0), now),
        nonce=drawn.nonce,
        commitment="",
        ruleset=drawn.ruleset,
        rules=ruleset.digest if ruleset else "",
        table=ruleset.table.digest if ruleset and ruleset.table else drawn.table,
        player=player,
        by=None,
        audience="room",
        readers=(player.id,),
        room=drawn.room,
        place=drawn.place,
        throws=(Throw(player.id, player.name, drawn.attempt, drawn.result, word),),
        outcome=Outcome(kind="single", asker=player, terms=((Term(drawn.attempt.size),),)),
        reason=clean_reason(drawn.reason),
        line=(),
        offline=True,
    )
    roll = replace(roll, line=lines.offline_line(roll, ruleset))
    records.record(roll, ruleset)
    hook = fields.hook_fields(roll) if Hook.AFTER in drawn.hooks else ()
    return Reply(Message((), (), roll.room), hook=hook, answer=("ok",))


def _rules(drawn: OfflineRoll, rules: LiveRules, records: Records) -> Ruleset | None:
    """The rules that the game's copy was made from, if they are known and give this result."""
    ruleset = rules.current.get(drawn.ruleset)
    if not (ruleset and ruleset.digest.startswith(drawn.rules)):
        kept = records.snapshots(drawn.rules)
        ruleset = next((rules_for(digest, kept) for digest in kept), None)
    return ruleset if ruleset and ruleset.gives(drawn.attempt, drawn.result) else None
