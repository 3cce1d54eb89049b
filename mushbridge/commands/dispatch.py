"""Choosing the command that answers a request."""

import dataclasses
import re
from collections.abc import Callable
from typing import assert_never

from msgspec import structs

from mushbridge.basics.errors import Forbidden, Malformed, Refusal
from mushbridge.commands import (
    answers,
    asks,
    by_game,
    history,
    initiative,
    npcs,
    odds,
    reroll,
    roll,
    saved,
    scene,
    setup,
    staff,
    stats,
    team,
)
from mushbridge.commands.context import Command, Context, Lengthy, SlowWork, Unanswered
from mushbridge.commands.help import Help, plain, samples
from mushbridge.commands.rules import VERBS, news
from mushbridge.commands.rules import rules as rules_command
from mushbridge.commands.speech import owning_up
from mushbridge.config import Game
from mushbridge.grammar.typed import (
    ALIASES,
    AUDIENCES,
    ROLL_SWITCHES,
    Switches,
    Typed,
    read_switches,
)
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import (
    NOBODY,
    Call,
    ChargeQuery,
    CommandRequest,
    GameAnswer,
    OfflineRoll,
    Question,
    Questions,
    Reply,
    Request,
    TypedRequest,
)
from mushbridge.rulebook.live import LiveRules

COMMANDS = {
    "odds": odds.odds,
    "answer": answers.answer_invitation,
    "decline": answers.decline,
    "ask": asks.ask,
    "init": initiative.initiative,
    "npc": npcs.npc,
    "team": team.team,
    "reroll": reroll.reroll,
    "save": saved.save,
    "saved": saved.saved,
    "forget": saved.forget,
    "sheet": stats.sheet,
    "prove": stats.prove,
    "verify": history.verify,
    "proof": history.proof,
    "log": history.log,
    "history": history.log,
    "luck": history.luck,
    "stats": history.stats,
    "seeds": history.seeds,
    "plain": plain,
    "for": scene.roll_for,
    "setup": setup.setup,
    "status": staff.status,
    "tables": staff.tables,
    "rules": rules_command,
}
# The commands that are typed as two switches, in either order.
_PAIRS = {
    ("odds", "team"): team.odds,
    ("odds", "reroll"): reroll.odds,
    ("verify", "proof"): history.proof,
}
HELP = Help([roll.roll, *(each for name, each in COMMANDS.items() if name != "history")])
COMMANDS["help"] = Command(HELP.show, help={})
_SWITCHES = (*COMMANDS, *ROLL_SWITCHES, odds.PROPOSAL)
# By MUSH habit, /tables check is also typed /tables/check.
_ACTION_AS_SWITCH = re.compile(
    rf"(?i)^(/tables|/seeds|/rules)/(?=check|history|rebuild|rollback|rotate|(?:{'|'.join(VERBS)})\b)"
)
_MODIFIER_UNSPACED = re.compile(r"(?i)^(/answer)(?=[+-]\d)")
_VERB_AS_SWITCH = re.compile(r"(?i)^(/init|/team)/(?=next$|go$|(?:add|drop) )")


def reply_to(
    request: Request,
    game: Game,
    rules: LiveRules,
    records: Records,
    now: int,
    status: tuple[str, ...] = (),
) -> Reply | Questions | SlowWork:
    """Whatever was asked, this never raises a refusal: it becomes the reply."""
    live = rules.now
    # Staff may have chosen another usual ruleset than the config's.
    game = structs.replace(game, ruleset=live.usual)
    try:
        match request:
            case TypedRequest():
                plainly = records.wants_plain(request.player.id)
                return _command(Context(request, game, rules, live, records, now, status, plainly))
            case Call():
                return by_game.call(Context(request, game, rules, live, records, now, status))
            case OfflineRoll():
                return by_game.record_offline(request, game, rules, records, now)
            case ChargeQuery():
                drawn = records.has_drawn_for(request.paid_ticket)
                return Reply(NOBODY, answer=("ok" if drawn else "refund",))
            case _:
                assert_never(request)
    except Refusal as refusal:
        return request.turned_down(str(refusal))
    except Unanswered as unanswered:
        return unanswered.questions


def _command(context: Context) -> Reply | SlowWork:
    """What a player typed. A refusal comes with a form that works, where that helps."""
    command, ruleset = roll.roll, None
    switches: Switches = {}

    def refuse(refusal: Refusal) -> Reply:
        has_example = f": {context.game.command}" in str(refusal)
        # Whoever typed a roll that could be read needs no example of one.
        helps = (
            isinstance(refusal, Malformed) if command.rolls else not isinstance(refusal, Forbidden)
        )
        if not command.example or has_example or not helps:
            return context.say(str(refusal))
        example = command.example.format(**samples(context.reader().ruleset(ruleset)))
        # Whoever copies the example must not find a private roll made public.
        audience = next((name for name in switches if name in AUDIENCES), None)
        kept = "".join(f"/{name}" for name in (ruleset, audience) if name and command.rolls)
        return context.say(f"{refusal} Try: {context.game.command}{kept}{example}")

    try:
        text = _ACTION_AS_SWITCH.sub(r"\1 ", context.whole_text())
        text = _VERB_AS_SWITCH.sub(r"\1 ", _MODIFIER_UNSPACED.sub(r"\1 ", text))
        try:
            typed = read_switches(text, _SWITCHES, context.rulesets)
        except Refusal:
            context = _beyond_the_offer(context, text)
            typed = read_switches(text, _SWITCHES, context.rulesets)
        switches, ruleset, body = typed.switches, typed.ruleset, typed.body
        if ruleset == "rules" and body.lower().partition(" ")[0] in VERBS:
            # A game's own ruleset keeps that name, but must not lock staff out.
            switches, ruleset = switches | {"rules": None}, None
        # A game's own system may have had a switch before there was a command of that name.
        own = context.rulesets[ruleset or context.game.ruleset].system.option_names()
        names = [name for name in switches if name in COMMANDS and name not in own]
        if pair := next((pair for pair in _PAIRS if {*pair} <= {*names}), None):
            del switches[pair[0]]
            names.remove(pair[0])
        if len(names) > 1:
            raise Refusal(f"/{names[0]} and /{names[1]} cannot be used together.")
        if names:
            if COMMANDS[names[0]].staff and not context.request.staff:
                return context.say(f"Only staff can use /{names[0]}.")
            command = _PAIRS[pair] if pair else COMMANDS[names[0]]
            if (number := switches.pop(names[0])) is not None:
                body = f"{number} {body}".strip()
            if switches and not command.rolls:
                raise Refusal(f"/{names[0]} takes no /{next(iter(switches))}.")
        elif not switches and body.lower() in ("", "help"):
            command, body = COMMANDS["help"], ""
        if odds.PROPOSAL in switches and odds.PROPOSAL not in own and command is not odds.odds:
            raise Forbidden(f"A proposal cannot be rolled. {odds.HOW_TO_TRY}")
        with context.records.all_or_nothing():
            made = command.run(context, Typed(switches, ruleset, body))
            if isinstance(made, Reply) and made.roll:
                context.left_out.extend(news(context))
    except Refusal as refusal:
        return refuse(refusal)
    if isinstance(made, Reply):
        made = owning_up(context, made)
        is_alone = (made.message.room, made.message.people) == ("", (context.player.id,))
        return structs.replace(made, plain=True) if context.plainly and is_alone else made

    def later() -> Reply:
        try:
            return made()
        except Refusal as refusal:
            return context.say(str(refusal))

    return dataclasses.replace(made, work=later) if isinstance(made, Lengthy) else later


def _beyond_the_offer(context: Context, text: str) -> Context:
    """Only staff can name a ruleset that is not on offer, and only to study or change it."""
    live, switches = context.live, text.lower().strip().partition(" ")[0].split("/")[1:]
    for name in sorted({*switches} & (live.library.files().keys() - live.rulesets.keys())):
        is_study = "rules" in switches or ("odds" in switches and name in live.loaded)
        if not (context.request.staff and is_study):
            raise Forbidden(f"The {name} ruleset is not on offer in this game.")
        live = live.offering(name)
    return dataclasses.replace(context, live=live)


def converse(
    request: Request,
    game: Game,
    rules: LiveRules,
    records: Records,
    now: int,
    ask: Callable[[Question], GameAnswer],
) -> Reply:
    """Carry a request to its end, where `ask` can play the game's part on the spot."""
    while isinstance(made := reply_to(request, game, rules, records, now), tuple):
        assert isinstance(request, CommandRequest)
        for question in made:
            request = request.knowing(question, ask(question))
    return made if isinstance(made, Reply) else made()


def is_switch(name: str) -> bool:
    return name in _SWITCHES or name in ALIASES
