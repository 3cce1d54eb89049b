"""Checking the whole path of a roll, without disturbing a running daemon.

Doctor logs in as the bot on a connection of its own, which has its own quota. Its batches settle
nothing and leave the game's idea of "online" alone, and its probe draws no dice.
"""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from mushbridge.basics.errors import Refusal
from mushbridge.basics.words import count, excerpt
from mushbridge.config import Config, Credentials, Game
from mushbridge.daemon.session import LoginRefused, Session, Unreachable, connect
from mushbridge.doctor.check import Check
from mushbridge.game import batch, wire
from mushbridge.game.dialect import Need
from mushbridge.game.plan import FUNCTION_LIMIT, Plan
from mushbridge.game.tablecopy import TableCopy
from mushbridge.ledger import lock
from mushbridge.protocol.messages import Ack, Health, Line, Reply, TypedRequest, Unreadable

_ANSWER_SECONDS = 5
_RELOAD = "Run mushbridge reload, then read the daemon's log."
_AWKWARD = r"100% [add(1,2)] {a};b \ %r"


def _failed(need: Need) -> Check:
    return Check(need.subject, need.fault, need.mend)


async def check_game(reactor: Any, config: Config, name: str) -> AsyncIterator[Check]:
    game = config.games[name]
    reinstall = f"mushbridge install {game} --wizard NAME --game {name}"
    try:
        credentials = config.credentials(name)
        session = await connect(reactor, game, game.bot, credentials.password)
    except Refusal as refusal:
        mend = "Check that the game is up and lets this host in, and the settings named above."
        yield Check("login", str(refusal), reinstall if isinstance(refusal, LoginRefused) else mend)
        return
    yield Check("login", f"{game.bot} logged in to {session.version}.")
    try:
        visit = _Visit(session, game, credentials, reinstall, _table(config, name))
        running, ours = bool(lock.daemon(config.ledger)), lock.identity(config.ledger, name)
        async for check in visit.checks(running, ours):
            yield check
    except Unreachable as fault:
        yield Check("link", str(fault), "Try again; if it repeats, look at the game's own log.")
    finally:
        session.close()


def _table(config: Config, name: str) -> TableCopy | None:
    """What the game should hold, unless the files have a fault, which is reported with them."""
    with suppress(Refusal):
        return TableCopy.live(config, name)
    return None


class _Visit:
    def __init__(
        self,
        session: Session,
        game: Game,
        credentials: Credentials,
        reinstall: str,
        table: TableCopy | None,
    ) -> None:
        self._session, self._game, self._reinstall = session, game, reinstall
        self._secret = credentials.secret
        self._plan = Plan(
            session.dialect, game.bot, "", "", game.command, game.prefix, table, game.also
        )

    async def checks(self, running: bool, ours: str) -> AsyncIterator[Check]:
        session, name = self._session, secrets.token_hex(6)
        if lacking := await self._lacking(self._plan.needs()):
            for check in lacking:
                yield check
            return
        heard: list[Line | None] = []
        session.listener = lambda line: heard.append(self._read(line))
        session.send(batch.line(name, [batch.HEALTH]))
        try:
            last = self._read(await session.expect(lambda line: name in line, _ANSWER_SECONDS))
        except Unreachable:
            yield await self._why_silent()
            return
        report = next((line for line in heard if isinstance(line, Health)), None)
        if isinstance(last, Ack) and last.function_limit < wire.LEAST_FUNCTION_LIMIT:
            yield _failed(FUNCTION_LIMIT)
            return
        if isinstance(last, Unreadable):
            yield Check("softcode", wire.mismatch(last), self._reinstall)
            return
        same = report is not None and report.code == self._plan.code_digest()
        yield self._judge(
            "softcode", same, "It is this release's.", "It was edited, or is another release's."
        )
        for check in self._health(report) if report else ():
            yield check
        if same and report and isinstance(last, Ack) and self._plan.table:
            yield await self._table_copy(self._plan.table, last.table, report.rows, running)
        serving = last.daemon if isinstance(last, Ack) else wire.NO_DAEMON
        if serving not in (ours, wire.NO_DAEMON):
            found = "The game is served by a daemon on another ledger, or under another name."
            yield Check("daemon", found, "Stop that daemon, or run doctor with its config.")
        elif running and serving != ours:
            yield Check("daemon", "It is running, but not serving this game.", _RELOAD)
        else:
            yield await self._round_trip(running)

    def _health(self, report: Health) -> Iterator[Check]:
        yield self._judge(
            "flags",
            report.can_reach,
            "The object can read sheets and reach rooms.",
            "The object lacks a flag or power that it needs.",
        )
        yield self._judge(
            "queue",
            report.can_queue,
            f"Its money and queue limit are set; {count(report.notes, 'request')} pending.",
            "A crowd could halt the object: its money or queue limit is not set.",
        )
        if report.kept:
            waiting = count(report.kept, "offline roll")
            yield Check("offline rolls", f"The game holds {waiting} for the daemon to record.")
        if not report.private:
            yield Check(
                "privacy",
                "Players could read the secret or private rolls: the object is VISUAL, or they "
                "can get into the master room or the bot's room, or something else is in that.",
                self._reinstall,
            )
        if report.bot_is_staff:
            yield Check(
                "staff lock",
                "Even the bot passes it, so any player may be able to read private rolls.",
                f"Give the object a lock that only staff pass. If it has none: {self._reinstall}",
            )
        if not report.can_call_back:
            found = "The object cannot run callbacks, so CALL refuses. Its wizard may have retired."
            yield Check("callbacks", found, self._reinstall)
        if not report.can_act:
            yield _failed(self._plan.side_effects())

    async def _table_copy(
        self, table: TableCopy, mark: str | None, rows: str | None, running: bool
    ) -> Check:
        subject = "table copy"
        if mark != table.mark:
            found = f"The game's copy is {mark or 'missing'}, but the files give {table.mark}."
            return Check(
                subject, found, _RELOAD if running else "Start the daemon, which sends it."
            )
        if rows != table.checksum:
            return Check(subject, "The game's copy of the table was edited.", self._reinstall)
        if not table.pools:
            return Check(subject, f"There is none: {table.why_none}.")
        # The bot is a mortal, so this is what any code in the game would get.
        asked = f"[u([v(MUSHBRIDGE.OBJECT)]/SUCCESSES,{min(table.pools)},6,1)]"
        answer = await self._session.think(asked, _ANSWER_SECONDS)
        return self._judge(
            subject,
            answer.removeprefix("-").isdecimal(),
            f"The game's copy and the files both give {mark}, from table {table.source}.",
            f"The game's own code cannot use SUCCESSES: it gives '{excerpt(answer)}'.",
        )

    async def _lacking(self, needs: list[Need]) -> list[Check]:
        asked = "|".join(f"[{need.check}]" for need in needs)
        answers = (await self._session.think(asked, _ANSWER_SECONDS)).split("|")
        return [_failed(need) for need, got in zip(needs, answers, strict=False) if got == "0"]

    def _read(self, line: str) -> Line | None:
        return wire.read(line, self._secret, self._session.dialect)

    def _judge(self, subject: str, well: bool, good: str, bad: str) -> Check:
        return Check(subject, good) if well else Check(subject, bad, self._reinstall)

    async def _why_silent(self) -> Check:
        bridge = "[v(MUSHBRIDGE.OBJECT)]"
        facts = await self._session.think(f"{bridge}|[hasflag({bridge},halt)]", _ANSWER_SECONDS)
        dbref, _, halted = facts.partition("|")
        if halted == "1":
            return Check("object", f"{dbref} is set HALT.", f"As a wizard: @set {dbref}=!halt")
        for check in await self._lacking([self._plan.side_effects()]):
            return check
        fault = f"{dbref or 'It'} does not answer: it is gone, halted, or out of the master room."
        room = f"To set the game's master room, {self._session.dialect.master_room_help}."
        return Check("object", fault, f"{self._reinstall} ({room})")

    async def _round_trip(self, daemon: bool) -> Check:
        session, token = self._session, secrets.token_hex(6)
        typed = f"{wire.PROBE} {token} {_AWKWARD}"
        session.send(self._game.command + typed)
        try:
            request = self._read(await session.expect(lambda line: token in line, _ANSWER_SECONDS))
        except Unreachable:
            request = None
        if not isinstance(request, TypedRequest):
            return Check(
                "round trip", f"{self._game.command} does not reach the object.", self._reinstall
            )
        if not daemon:
            item = batch.show(
                request.ticket, Reply.to(request.player, request.text or ""), "", session.dialect
            )
            session.send(batch.line(secrets.token_hex(6), [item]))
        try:
            shown = await session.expect(lambda line: token in line, 2 * _ANSWER_SECONDS)
        except Unreachable:
            return Check("round trip", "The request got no answer.", _RELOAD)
        if not shown.endswith(typed):
            bridge = await session.think("[v(MUSHBRIDGE.OBJECT)]", _ANSWER_SECONDS)
            advice = session.dialect.server_config(self._plan.commands, bridge)
            mend = f"{self._reinstall}\n{advice}".strip()
            return Check(
                "round trip", "The game evaluates what players type before we see it.", mend
            )
        through = "the running daemon" if daemon else "the object (no daemon is running)"
        return Check("round trip", f"Awkward text came back unchanged through {through}.")
