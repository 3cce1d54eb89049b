"""Telling a game what nobody has just asked about.

That is a change of rules, a proposal that waits, a broken file, or an ask whose time is up.
"""

import math
import time
from functools import partial

from msgspec.structs import replace
from twisted.logger import Logger

from mushbridge.basics.errors import Refusal
from mushbridge.commands import invitations
from mushbridge.commands.rules import announcement, for_staff
from mushbridge.daemon import logs
from mushbridge.daemon.bridge import Bridge, start
from mushbridge.daemon.ledger_thread import LedgerFault
from mushbridge.ledger.invitations import Invitation
from mushbridge.ledger.records import Records
from mushbridge.protocol.messages import EVERYONE, STAFF
from mushbridge.rulebook.history import History
from mushbridge.rulebook.rules import Rules

_log = Logger()


def _mark_told(ask: Invitation, records: Records) -> None:
    records.invitations.mark_told(ask)


class Herald:
    """`look` is called at every beat. `step` is the latest that the whole game has taken up."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge, self._rules = bridge, bridge.settings.rules
        self._following = False
        self._heard = Rules(self._rules.now.library, History(steps=self._rules.now.history.steps))
        # A proposal that was waiting before a restart is no news.
        self._told_staff = set(self._for_staff(self._rules.now)[len(self._rules.now.faults) :])
        self.step = self._announced = 0
        # When expired asks were last looked for, and the first expiry that was then known of.
        self._looked, self._expiry, self._is_summing_up = 0, math.inf, False

    def look(self) -> None:
        if self._rules.is_behind() and not self._following:
            start(self._follow())
        if (now := self._rules.now) is not self._heard:
            self._log(self._heard, now)
            self._heard = now
            self._bridge.follow_table()
        if self._bridge.is_changing:
            return
        self.step = now.number
        if not self._bridge.serving:
            return
        # Nothing that was sent since the last look can expire sooner than this.
        unknown = self._looked + self._bridge.settings.game.limits.challenge_seconds
        if time.time() >= min(self._expiry, unknown) and not self._is_summing_up:
            start(self._sum_up())
        if now.number != self._announced:
            self._announced = now.number
            start(self._tell_players(now))
        lines = self._for_staff(now)
        for line in lines:
            if line not in self._told_staff:
                start(self._tell_staff(line))
        self._told_staff = set(lines)

    async def _follow(self) -> None:
        """Take up a step that was taken at the shell."""
        name, self._following = self._bridge.name, True
        try:
            await self._bridge.apart(self._rules.recorded)
            logs.mended("history", name)
        except Refusal as why:
            said = "{game}: its rules stay as they are. {why}"
            _log.error(said, game=name, why=why, subject="history")
        finally:
            self._following = False

    def _log(self, before: Rules, now: Rules) -> None:
        name = self._bridge.name
        for number, step in enumerate(now.history.steps[before.number :], before.number + 1):
            said = f"change {number}, {step.how}{step.by}. {' '.join(step.changes)}"
            _log.info("{game}: {said}", game=name, said=said)
        for ruleset in before.faults.keys() - now.faults.keys():
            logs.mended(f"ruleset {ruleset}", name)
        for ruleset, fault in now.faults.items() - before.faults.items():
            kept = "keeps its last sound rules" if ruleset in now.loaded else "cannot be rolled"
            said = f"{ruleset} {kept}. {fault}"
            _log.error("{game}: {said}", game=name, said=said, subject=f"ruleset {ruleset}")

    async def _tell_players(self, now: Rules) -> None:
        """The ledger knows whether they were told, so a crash neither loses it nor repeats it."""
        bridge = self._bridge
        if not (line := announcement(now, bridge.settings.game.command)):
            return
        try:
            if await bridge.in_ledger(lambda records: records.last_told(EVERYONE)) != now.number:
                told = await bridge.announce((EVERYONE,), line)
                await bridge.in_ledger(lambda r: r.mark_told([*told, EVERYONE], now.number))
        except LedgerFault:
            # The ledger thread has logged it. Players can still read the change in +roll/rules.
            return

    async def _sum_up(self) -> None:
        """Give each asker whose time is up their summary. A crash just then repeats one."""
        bridge, now = self._bridge, int(time.time())
        game = replace(bridge.settings.game, ruleset=self._rules.now.usual)

        def due(records: Records) -> tuple[list[tuple[Invitation, str]], int | None]:
            return invitations.expired(records, game, now), records.invitations.next_expiry(now)

        self._looked, self._expiry, self._is_summing_up = now, math.inf, True
        try:
            expired, expiry = await bridge.in_ledger(due)
            for ask, summary in expired:
                if summary:
                    await bridge.announce((ask.asker.id,), summary)
                await bridge.in_ledger(partial(_mark_told, ask))
            # They come some at a time, so there may be more.
            self._expiry = now if expired else expiry or math.inf
        except LedgerFault:
            # The ledger thread has logged it. They can still ask for the summary.
            return
        finally:
            self._is_summing_up = False

    async def _tell_staff(self, line: str) -> None:
        told = await self._bridge.announce((STAFF,), line)
        self._rules.told.update((dbref, line) for dbref in told)

    def _for_staff(self, now: Rules) -> list[str]:
        game = self._bridge.settings.game
        return for_staff(now, game.approvals, game.command)
