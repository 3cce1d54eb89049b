"""Trying a game's features for real: a sheet, its declarations and hooks, and a call.

Each goes the way that it would for a roll. But the request is the bot's own, so no player is shown
anything, and no roll is drawn from the ledger's seeds or recorded.
"""

import secrets
from collections.abc import AsyncIterator
from functools import cache

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.commands import reading
from mushbridge.commands.context import Unanswered
from mushbridge.commands.dispatch import reply_to
from mushbridge.commands.help import samples
from mushbridge.commands.wiring import Wiring
from mushbridge.doctor.visit import ANSWER_SECONDS, Check, Visit
from mushbridge.game import batch
from mushbridge.grammar.sheet import Sheet
from mushbridge.ledger.database import open_in_memory
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import SERVER_ERROR, Hook
from mushbridge.protocol.layouts import NO_TICKET
from mushbridge.protocol.messages import (
    NOBODY,
    GameAnswer,
    HookCall,
    HookSaid,
    LookedUp,
    Reply,
    Said,
    SheetText,
    TypedRequest,
)
from mushbridge.rulebook.live import LiveRules

_MEND = "Have staff correct it. docs/sheets.md, docs/hooks.md and docs/coders.md have examples."


async def try_call_and_hooks(
    visit: Visit, bot: Player, hooks: tuple[str, ...]
) -> AsyncIterator[Check]:
    """`hooks` names those that are set, as the game keeps them."""
    # No real request has a ticket of epoch 0.
    ticket = f"0.{secrets.randbelow(10**6)}"
    yield await _call(visit, ticket)
    for check in await _declarations(visit, ticket, bot):
        yield check
    for name in hooks:
        hook = Hook.kept_as(name)
        if hook and hook.has_effects:
            yield Check(f"the {name} hook", "Running it would change the game.", tried=False)
        elif hook in (Hook.STAT, Hook.GM, Hook.CALLERS, Hook.OK):
            yield await _question(visit, ticket, name, _sample_call(hook, name, bot))
    # A reply ends the trial, so FORMAT comes last.
    if Hook.FORMAT in hooks:
        yield await _format(visit, ticket, bot)
    else:
        await visit.send(batch.show(ticket, Reply(NOBODY), "", visit.session.dialect))


async def fetch_sheet(visit: Visit, player: str) -> tuple[str, SheetText] | None:
    """A player's full name and their sheet, as a roll would bring it. None if there is none."""
    if not await visit.send(batch.sheet(player[:60], visit.secret, visit.session.dialect)):
        raise Refusal("The bridge object does not answer.")
    found = await visit.hear(LookedUp, lambda line: line.ticket == NO_TICKET, seconds=0)
    if not found:
        raise Refusal(
            "The game sent no sheet. SHEET or MODIFIER may have run out of function calls, or the "
            "softcode may be out of date."
        )
    return (found.players[0].name, found.sheet) if found.players[0] else None


async def try_sheet(visit: Visit, last_roller: str | None) -> Check:
    """This runs SHEET and MODIFIER. The bot's own sheet will do, if nobody has rolled yet."""
    try:
        found = await fetch_sheet(visit, last_roller) if last_roller else None
        if not (found := found or await fetch_sheet(visit, visit.game.bot)):
            return Check("sheet", "The object cannot look up a player by name.", visit.reinstall)
        name, text = found
        if error := SERVER_ERROR.search(whole := f"{text.stats}|{text.modifiers}"):
            raise Refusal(f"{name}'s holds '{excerpt(whole[error.start() :], 80)}'.")
        stats, doubts = Sheet(text).layout.stats, reading.doubts(text)
    except Refusal as refusal:
        return Check("sheet", f"The sheet or its modifiers cannot be read. {refusal}", _MEND)
    if not stats:
        why = f"{name}'s was read, but has none. To try another's: mushbridge doctor --sheet NAME"
        return Check("a sheet with stats", why, tried=False)
    said = " ".join([f"{name}'s was read, and has {count(len(stats), 'stat')}.", *doubts])
    return Check("sheet", said, tried=not doubts)


async def _call(visit: Visit, ticket: str) -> Check:
    await visit.send(batch.trial(ticket))
    taken = await _said(visit, ticket, "call")
    if not taken or taken.answer.text != "1":
        why = f"CALL refuses: {taken.answer.text}." if taken else "The object does not answer."
        return Check("callbacks", why, visit.reinstall)
    return visit.judge(
        "callbacks",
        bool(await _said(visit, ticket, "callback", 2 * ANSWER_SECONDS)),
        "A call was made, and its callback ran.",
        "A call was made, but its callback never ran.",
    )


async def _said(
    visit: Visit, ticket: str, question: str, seconds: float = ANSWER_SECONDS
) -> Said | None:
    return await visit.hear(Said, lambda s: (s.ticket, s.question) == (ticket, question), seconds)


async def _declarations(visit: Visit, ticket: str, bot: Player) -> list[Check]:
    """The checks of `+roll/setup`, with its questions put to the game one at a time."""
    answers: dict[HookCall, HookSaid] = {}

    def ask(question: HookCall) -> GameAnswer:
        if question not in answers:
            raise Unanswered(question)
        return answers[question]

    rules = cache(lambda: LiveRules(visit.config.library(visit.name)).now)
    while True:
        try:
            findings = (wiring := Wiring(ask, rules().rulesets, bot.id)).findings()
            break
        except Refusal as refusal:
            return [Check("the declarations", str(refusal), tried=False)]
        except Unanswered as unanswered:
            for question in unanswered.questions:
                assert isinstance(question, HookCall)
                answers[question] = await _answer(visit, ticket, f"q{len(answers)}", question)
    mend = f"Have staff correct it. {visit.game.command}/setup shows the same in the game."
    checks = [Check(f.declaration, f.text, mend if f.is_sure else "", f.is_sure) for f in findings]
    if wiring.declared and not checks:
        return [Check("declarations", f"No mistake was found in {listed(wiring.declared)}.")]
    return checks


async def _answer(visit: Visit, ticket: str, name: str, call: HookCall) -> HookSaid:
    await visit.send(batch.hook_call(ticket, name, call, visit.session.dialect))
    said = await _said(visit, ticket, name)
    return said.answer if said else HookSaid("failed")


def _sample_call(hook: Hook, name: str, bot: Player) -> HookCall:
    if hook is Hook.OK:
        return HookCall(hook, bot.id, (name.split(".")[1], "1"))
    return HookCall(hook, bot.id, ("strength",) if hook is Hook.STAT else ())


async def _question(visit: Visit, ticket: str, name: str, call: HookCall) -> Check:
    if fault := (await _answer(visit, ticket, name, call)).fault:
        return Check(f"{name} hook", f"It failed: {fault}.", _MEND)
    return Check(f"{name} hook", "It ran.")


async def _format(visit: Visit, ticket: str, bot: Player) -> Check:
    """The roll is made on a ledger in memory, and shown to the bot alone."""
    game, records = visit.game, Records(open_in_memory(), visit.name)
    records.rotate(0)
    try:
        rules = LiveRules(visit.config.library(visit.name))
        usual = rules.now.sound(rules.now.usual)
    except Refusal:
        await visit.send(batch.show(ticket, Reply(NOBODY), "", visit.session.dialect))
        return Check("the FORMAT hook", "The game's ruleset cannot be read.", tried=False)
    text = f"/private {samples(usual)['r']}"
    hooks = frozenset([Hook.FORMAT])
    request = TypedRequest(
        ticket=ticket, nonce=ticket, time=0, player=bot, room="", text=text, hooks=hooks
    )
    reply = reply_to(request, game, rules, records, now=0)
    assert isinstance(reply, Reply)
    # This is shown after FORMAT has finished or failed.
    last = Reply.to(bot, ticket).message
    item = batch.show(ticket, replace(reply, closing=last), "", visit.session.dialect)
    await visit.send(item)
    finished = await visit.until(lambda line: line.endswith(ticket))
    if not finished or any("FORMAT hook failed" in line for line in visit.told):
        return Check("FORMAT hook", "It failed on a plain roll.", _MEND)
    return Check("FORMAT hook", "It ran.")
