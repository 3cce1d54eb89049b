"""Checking a game: its settings, our objects, the table's copy, and the whole path of a roll."""

import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from mushbridge.basics.errors import Refusal
from mushbridge.basics.recorded import Player
from mushbridge.basics.words import count, excerpt, listed
from mushbridge.config import Config
from mushbridge.daemon.session import LoginRefused
from mushbridge.doctor.files import last_roller
from mushbridge.doctor.trials import try_call_and_hooks, try_sheet
from mushbridge.doctor.visit import Check, Visit, reinstall, visiting
from mushbridge.game import batch, wire
from mushbridge.game.plan import FUNCTION_LIMIT, SECRECY, Plan
from mushbridge.game.steps import Need
from mushbridge.game.tablecopy import TableCopy
from mushbridge.ledger import lock
from mushbridge.protocol.messages import Ack, Health, Reply, TypedRequest, Unreadable

_RELOAD = "Run mushbridge reload, then read the daemon's log."
_AWKWARD = r"100% [add(1,2)] {a};b \ %r"
_BRIDGE = "[v(MUSHBRIDGE.OBJECT)]"


def _failed(need: Need) -> Check:
    return Check(need.subject, need.fault, need.mend)


async def check_game(reactor: Any, config: Config, name: str) -> AsyncIterator[Check]:
    logged_in = False
    try:
        async with visiting(reactor, config, name) as visit:
            logged_in = True
            yield Check("login", f"{visit.game.bot} logged in to {visit.session.version}.")
            async for check in _Examination(visit).checks():
                yield check
    except LoginRefused as refusal:
        yield Check("login", str(refusal), reinstall(config, name))
    except Refusal as refusal:
        mend = "Check that the game is up and lets this host in, and the settings named above."
        yield Check("link" if logged_in else "login", str(refusal), mend)


class _Examination:
    def __init__(self, visit: Visit) -> None:
        self._visit, game = visit, visit.game
        self._running = bool(lock.daemon(visit.config.ledger))
        table = None
        # Any fault in the files has been reported with them.
        with suppress(Refusal):
            table = TableCopy.live(visit.config, visit.name)
        dialect = visit.session.dialect
        self._plan = Plan(dialect, game.bot, "", "", game.command, game.prefix, table, game.also)

    async def checks(self) -> AsyncIterator[Check]:
        visit = self._visit
        for check in (settings := await self._settings(self._plan.needs())):
            yield check
        if any(check.mend for check in settings):
            return
        ack = await visit.send(batch.HEALTH)
        if isinstance(ack, Unreadable):
            yield Check("softcode", wire.mismatch(ack), visit.reinstall)
            return
        if not isinstance(ack, Ack):
            yield await self._why_silent()
            return
        if ack.function_limit < wire.LEAST_FUNCTION_LIMIT:
            yield _failed(FUNCTION_LIMIT)
            return
        report = await visit.hear(Health, lambda health: True, seconds=0)
        is_current = report is not None and report.code == self._plan.code_digest()
        yield visit.judge(
            "softcode",
            is_current,
            "It is this release's.",
            "It was edited, or is another release's, so most of the dice cannot be tried.",
        )
        for check in self._health(report) if report else ():
            yield check
        if report and is_current:
            yield await self._control(report)
            yield await self._table_copy(ack.table, report.rows)
        ours = lock.identity(visit.config.ledger, visit.name)
        if ack.daemon not in (ours, wire.NO_DAEMON):
            found = "The game is served by a daemon on another ledger, or under another name."
            yield Check("daemon", found, "Stop that daemon, or run doctor with its config.")
        elif self._running and ack.daemon != ours:
            yield Check("daemon", "It is running, but not serving this game.", _RELOAD)
        else:
            async for check in self._path_of_a_roll(report if is_current else None):
                yield check
        if visit.game.offline_rolls:
            yield Check("an offline roll", "It would be recorded.", tried=False)

    async def _path_of_a_roll(self, report: Health | None) -> AsyncIterator[Check]:
        """With no `report` of today's softcode, only the round trip can be tried."""
        visit, sheet = self._visit, None
        if report:
            yield (sheet := await try_sheet(visit, last_roller(visit.config.ledger, visit.name)))
        trip, bot = await self._round_trip()
        if trip.mend and sheet and sheet.mend:
            # Every request reads a sheet, so that is the likely cause.
            yield Check("the rest of a roll", "The sheet must be mended first.", tried=False)
            return
        yield trip
        if report and bot and not trip.mend:
            async for check in try_call_and_hooks(visit, bot, report.hooks):
                yield check

    async def _settings(self, needs: list[Need]) -> list[Check]:
        answers = await self._visit.think("|".join(f"[{need.check}]" for need in needs))
        said = dict(zip(needs, answers.split("|"), strict=False))
        checks = [_failed(need) for need in needs if said.get(need) == "0"]
        if hidden := [need.subject for need in needs if said.get(need) not in ("0", "1")]:
            why = f"Only a wizard can read {listed(hidden)}. Install checks that."
            checks.append(Check("some settings", why, tried=False))
        return checks

    def _health(self, report: Health) -> Iterator[Check]:
        visit = self._visit
        yield visit.judge(
            "flags",
            report.can_reach,
            "The object can read sheets and reach rooms.",
            "The object lacks a flag or power that it needs.",
        )
        yield visit.judge(
            "queue",
            report.can_queue,
            f"Its money and queue limit are set; {count(report.notes, 'request')} pending.",
            "A crowd could halt the object: its money or queue limit is not set.",
        )
        if report.kept:
            waiting = count(report.kept, "offline roll")
            yield Check("offline rolls", f"The game holds {waiting} for the daemon to record.")
        if not report.in_every_level:
            found = "The object is not in every one, so some players' rolls cannot reach it."
            yield Check("reality levels", found, visit.reinstall)
        if not report.private:
            yield Check(
                "privacy",
                "Players could read private rolls: they can get into the master room, or something "
                "else is in the bot's room.",
                visit.reinstall,
            )
        if report.bot_is_staff:
            yield Check(
                "staff lock",
                "Even the bot passes it, so any player may be able to read private rolls.",
                f"Give the object a lock that only staff pass. If it has none: {visit.reinstall}",
            )
        if not report.can_call_back:
            found = "The object cannot run callbacks, so CALL refuses. Its wizard may have retired."
            yield Check("relay", found, visit.reinstall)
        if not report.can_act:
            yield _failed(self._plan.side_effects())

    async def _control(self, report: Health) -> Check:
        visit = self._visit
        if report.strays:
            found = "; ".join(f"the {whose} has {listed(what)}" for whose, what in report.strays)
            said = f"A player may be able to read, control or stop the dice's objects: {found}."
            return Check("control", said, visit.reinstall)
        # The bot is a mortal, so it can read only what any player could.
        if visit.secret in await visit.think(f"[get({_BRIDGE}/SECRET)]"):
            return _failed(SECRECY)
        return Check("control", "No zone, parent, lock or flag lets a player at the objects.")

    async def _table_copy(self, mark: str | None, rows: str | None) -> Check:
        subject, table, visit = "table copy", self._plan.table, self._visit
        if not table:
            return Check(f"the {subject}", "The game's ruleset cannot be read.", tried=False)
        if mark != table.mark:
            found = f"The game's copy is {mark or 'missing'}, but the files give {table.mark}."
            mend = _RELOAD if self._running else "Start the daemon, which sends it."
            return Check(subject, found, mend)
        if rows != table.checksum:
            return Check(subject, "The game's copy of the table was edited.", visit.reinstall)
        if not table.pools:
            return Check(subject, f"There is none: {table.why_none}.")
        # A d1000 of 1 gives the best score, which starts the row. The bot asks as any code would.
        pool = min(table.pools)
        best = int(table.pools[pool].split("/")[0]) - 1
        answer = await visit.think(f"[u({_BRIDGE}/SUCCESSES,{pool},1,1)]")
        return visit.judge(
            subject,
            answer == str(best),
            f"The game's copy and the files both give {mark}, from table {table.source}.",
            f"The game's own code cannot use SUCCESSES: it gives '{excerpt(answer)}'.",
        )

    async def _why_silent(self) -> Check:
        facts = await self._visit.think(f"{_BRIDGE}|[hasflag({_BRIDGE},halt)]")
        dbref, _, halted = facts.partition("|")
        if halted == "1":
            return Check("object", f"{dbref} is set HALT.", f"As a wizard: @set {dbref}=!halt")
        if await self._visit.think(f"[{self._plan.side_effects().check}]") == "0":
            return _failed(self._plan.side_effects())
        fault = f"{dbref or 'It'} does not answer: it is gone, halted, or out of the master room."
        room = f"To set the game's master room, {self._plan.dialect.master_room_help}."
        return Check("object", fault, f"{self._visit.reinstall} ({room})")

    async def _round_trip(self) -> tuple[Check, Player | None]:
        """How it went, and the bot as the object knows it."""
        visit, token = self._visit, secrets.token_hex(6)
        typed, command = f"{wire.PROBE} {token} {_AWKWARD}", visit.game.command
        visit.session.send(command + typed)
        request = await visit.hear(TypedRequest, lambda each: token in (each.text or ""))
        if not request:
            found = f"{command} does not reach the object."
            return Check("round trip", found, visit.reinstall), None
        return await self._way_back(request, token, typed), request.player

    async def _way_back(self, request: TypedRequest, token: str, typed: str) -> Check:
        visit = self._visit
        if not self._running:
            echo = Reply.to(request.player, request.text or "")
            await visit.send(batch.show(request.ticket, echo, "", self._plan.dialect))
        shown = await visit.until(lambda line: token in line and not visit.read(line))
        if not shown:
            return Check("round trip", "The request got no answer.", _RELOAD)
        if not shown.endswith(typed):
            bridge = await visit.think(_BRIDGE)
            advice = self._plan.dialect.server_config(self._plan.commands, bridge)
            found = "The game evaluates what players type before we see it."
            return Check("round trip", found, f"{visit.reinstall}\n{advice}".strip())
        through = "the running daemon" if self._running else "the object (no daemon is running)"
        return Check("round trip", f"Awkward text came back unchanged through {through}.")
