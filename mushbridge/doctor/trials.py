"""Trying a game's features for real: a sheet, its hooks, and a call with its callback.

Each goes the way that it would for a roll. But the request is the bot's own, so no player is shown
anything, and no roll is drawn from the ledger's seeds or recorded.
"""

import secrets
from collections.abc import AsyncIterator

from msgspec.structs import replace

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import count, excerpt
from mushbridge.commands.dispatch import reply_to
from mushbridge.commands.help import samples
from mushbridge.doctor import sheet
from mushbridge.doctor.visit import ANSWER_SECONDS, Check, Visit
from mushbridge.game import batch
from mushbridge.grammar.modifiers import read_modifiers
from mushbridge.grammar.sheet import Sheet
from mushbridge.ledger.database import open_in_memory
from mushbridge.ledger.records import Records
from mushbridge.protocol.hooks import SERVER_ERROR, Hook
from mushbridge.protocol.messages import NOBODY, HookCall, Reply, Said, TypedRequest
from mushbridge.rulebook.live import LiveRules

_MEND = "Have staff correct it. docs/hooks.md and docs/sheets.md have examples that work."


async def try_call_and_hooks(
    visit: Visit, bot: Player, hooks: tuple[str, ...]
) -> AsyncIterator[Check]:
    """`hooks` names those that are set, as the game keeps them."""
    # No real request has a ticket of epoch 0.
    ticket = f"0.{secrets.randbelow(10**6)}"
    yield await _call(visit, ticket)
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


async def try_sheet(visit: Visit, last_roller: str | None) -> Check:
    """This runs SHEET and MODIFIER. The bot's own sheet will do, if nobody has rolled yet."""
    try:
        found = await sheet.fetch(visit, last_roller) if last_roller else None
        if not (found := found or await sheet.fetch(visit, visit.game.bot)):
            return Check("sheet", "The object cannot look up a player by name.", visit.reinstall)
        name, text = found
        if error := SERVER_ERROR.search(whole := f"{text.stats}|{text.modifiers}"):
            raise Refusal(f"{name}'s holds '{excerpt(whole[error.start() :], 80)}'.")
        stats, _ = Sheet(text).layout.stats, read_modifiers(text.modifiers)
    except Refusal as refusal:
        return Check("sheet", f"SHEET or MODIFIER fails. {refusal}", _MEND)
    if not stats:
        why = f"{name}'s was read, but has none. To try another's: mushbridge doctor --sheet NAME"
        return Check("a sheet with stats", why, tried=False)
    return Check("sheet", f"{name}'s was read, and has {count(len(stats), 'stat')}.")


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


def _sample_call(hook: Hook, name: str, bot: Player) -> HookCall:
    if hook is Hook.OK:
        return HookCall(hook, bot.id, (name.split(".")[1], "1"))
    return HookCall(hook, bot.id, ("strength",) if hook is Hook.STAT else ())


async def _question(visit: Visit, ticket: str, name: str, call: HookCall) -> Check:
    await visit.send(batch.hook_call(ticket, name, call, visit.session.dialect))
    said = await _said(visit, ticket, name)
    if fault := said.answer.fault if said else "it did not finish":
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
    await visit.until(lambda line: line == ticket)
    if any("FORMAT hook failed" in line for line in visit.told) or ticket not in visit.told:
        return Check("FORMAT hook", "It failed on a plain roll.", _MEND)
    return Check("FORMAT hook", "It ran.")
