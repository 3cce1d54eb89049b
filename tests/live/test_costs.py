"""The daemon's counts of softcode function calls, against the server's own counter."""

import pytest
from pytest_twisted import ensureDeferred

from mushbridge.basics.recorded import Span
from mushbridge.game import batch, wire
from mushbridge.game.tablecopy import TableCopy
from mushbridge.protocol.messages import (
    EVERYONE,
    STAFF,
    Ack,
    Find,
    HookCall,
    HookFields,
    Message,
    Notice,
    Reply,
)
from tests.live.harness import BRIDGE
from tests.support import RELEASE_1


async def calls(game, attribute, *arguments):
    """How many functions one of the object's attributes calls, with ticket 1.1 pending."""
    who = await game.wizard.think(f"[u({BRIDGE}/ID,%#)]")
    note = f"1.1/{'!CALLS:1000#1' if '^ok`' in arguments[-1] else who}/0/0"
    typed = [f"&ARGUMENT{n} me={argument}" for n, argument in enumerate(arguments)]
    await game.wizard.run([f"&NOTES.1 {BRIDGE}={note}", f"&CALLS.SENT {BRIDGE}=1000#1", *typed])
    given = ",".join(f"v(ARGUMENT{n})" for n in range(len(arguments)))
    return await game.calls(f"u({BRIDGE}/{attribute},{given})")


@pytest.mark.parametrize("softcode", ["today's", "release 1's"])
@ensureDeferred
async def test_no_item_calls_more_functions_than_the_daemon_allows_for(stock, softcode):
    if softcode == "today's":
        await stock.install()
    else:
        await stock.paste((RELEASE_1 / f"{stock.dialect.key}.mush").read_text())
    players = await stock.crowd(10)
    ids = (await stock.wizard.think(f"[iter(lwho(),u({BRIDGE}/ID,itext(0)))]")).split()
    here, away = await players[0].think("%l"), await stock.elsewhere()
    ack = Ack("", 0, 0, "", len(ids), wire.LEAST_FUNCTION_LIMIT, done=0)
    overhead = ack.function_limit - batch.calls_allowed(ack)

    # Every piece holds a character that the object must decode, which is the costly case.
    def text(colours):
        return (Span("a|b"), Span("c|d", "red")) * colours + (Span("e|f"),)

    replies = [
        Reply(Message(text(0), ids[:1])),
        Reply(Message(text(1), ids[:1], here), hook=("x",) * 7),
        Reply(Message(text(50), ids[:2], here)),
        Reply(Message(text(2), ids[:11])),
        Reply(Message(text(2), ids[:2], away)),
        Reply(Message(text(1), (STAFF,)), Message(text(0), ids[:2])),
    ]
    if softcode == "today's":
        shown, styled = Message(text(1), ids[:1], here), HookFields(None, "(x)", ("a|b",) * 8)
        replies.append(Reply(shown, answer=("ok", "a|b")))
        replies.append(Reply(shown, hook=("a|b",) * 7, more=styled))
        replies.append(Reply(shown, closing=Message(text(20), ids[:1])))
        replies += [Reply(shown, charges=how) for how in ("ok", "refund")]
    names = [player.name for player in players] * 4
    items = [batch.show("1.1", reply, "<Dice>", stock.dialect) for reply in replies]
    items += [batch.find("1.1", str(n), Find(tuple(names[:n])), stock.dialect) for n in (1, 40)]
    if softcode == "today's":
        clear, first, live = TableCopy({1: "2/1000"}, "1 1 1").pieces()
        items += [batch.hook_call("1.1", "q1", HookCall("STAT", ids[0], ("luck",)), stock.dialect)]
        looks = Find(()), Find((names[0],), sheet=True)
        items += [batch.find("1.1", "1", each, stock.dialect) for each in looks]
        audiences = {"a": (EVERYONE,), "b": (STAFF,), "c": tuple(ids[:11])}
        notices = (Notice(name, people, "a|b") for name, people in audiences.items())
        items += [batch.notice(notice, "<Dice>", stock.dialect) for notice in notices]
        items += [batch.pace(20, 1), *(batch.copy(p, stock.dialect) for p in (first, live, clear))]
        await stock.wizard.run([f"@dolist lnum(1,50)=&TABLE.1.## {await stock.rows()}=2/1000"])
        await stock.wizard.run([f"@dolist lnum(51,100)=&TABLE.1.## {await stock.rows()}=2/1000"])
    # With reality levels, each listener is looked at. The daemon cannot count that.
    has_levels = not (await stock.wizard.think("[listrlevels()]")).startswith("#-1")
    listening = 30 * len(ids) * has_levels
    header = "x^0^0^same^0^99999"
    empty = await calls(stock, "BATCH", header, "x^1.1")
    # A batch with an item that is put off is acknowledged in a later command.
    before_ack = empty - await calls(stock, "ACK", header, "0") - 25
    assert empty <= overhead - 6 * len(ids)
    for item in items:
        await stock.enter_as_wizard()
        put_off = item.queued and softcode == "today's"
        called = await calls(stock, "BATCH", header, item.text) - (before_ack if put_off else empty)
        # Finding who is in a room that the roller has left is paid for once a batch.
        shared = overhead - empty if f"^{away}^" in item.text else 0
        assert 0 < called <= item.calls + shared + listening, item
