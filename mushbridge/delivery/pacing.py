"""How fast things may go: the bot's batches, and each player's requests.

Both are held to an `Allowance`. `Pace` spends the game's quota of commands, and `Throttle` gives
each player a share of the dice, so that no one of them can use up that quota, the daemon's time or
its disk. `Turns` keeps one player's work from standing in another's way.
"""

from bisect import insort
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from mushbridge.config import Limits
from mushbridge.delivery.events import Cost
from mushbridge.game import batch
from mushbridge.protocol.messages import Quota

T = TypeVar("T")

# About as many results as a stock game's command holds.
FULL_BATCH = 50
HEARTBEAT_SECONDS = 5.0
UNHURRIED_SECONDS = 2.0

# Logging in uses a few commands, and the game's clock is not ours.
_SPARE_COMMANDS = 5
_SAFE_RATE = 0.98
# Shares of the burst: above the first nothing waits, and the second is kept for full batches.
_PLENTY, _RESERVE = 0.7, 0.2
# Answers to code that calls in a loop wait a moment for company. Those that have it may use the
# burst until players' results are held back by a sixth of a second.
_GATHER_SECONDS, _HALF_BATCH, _BULK_SCARCITY = 0.03, FULL_BATCH // 2, 0.4
# Between these scarcities the wait of unhurried parcels grows to its longest. So it settles at
# whatever the quota can pay for, and while anyone else's wait is still too short to notice.
_SLOWING_FROM, _SLOWEST_AT = 0.1, 0.3

# An answer costs one more request for each this many bytes.
BYTES_A_REQUEST = 500
# One that uses up a batch's function calls costs this many more. That is enough to stop its asker
# from making requests faster than they can be shown.
_REQUESTS_A_BATCH = 2
# How many batches one player may call for at once, and each second, for each request allowed. Were
# it one a second, a single player could keep a stock game's quota from ever refilling.
_BATCH_BURST, _BATCH_RATE = 1.5, 0.6
# That burst is for a flurry. One who goes on for longer keeps only a share of it, or a few such
# players would have emptied the game's quota between them before any was slowed.
_FLURRY_SECONDS, _LASTING_SHARE = 5, 1 / 8
# The same for seconds of the daemon's time, and for bytes of the ledger. On stock limits that is
# 5 s and then a tenth of a core, and 20 MB and then 43 MB a day.
_TIME_BURST, _TIME_RATE = 0.25, 0.1
_DISK_BURST, _DISK_RATE = 1_000_000, 500


@dataclass
class Allowance:
    """A burst that refills at a steady rate."""

    burst: float
    per_second: float
    _used: float = 0
    _counted_at: float = 0

    def left(self, now: float) -> float:
        self._used = max(self._used - max(now - self._counted_at, 0) * self.per_second, 0)
        self._counted_at = now
        return self.burst - self._used

    def spend(self, now: float) -> bool:
        """Use one, if there is one."""
        if allowed := self.left(now) >= 1:
            self._used += 1
        return allowed

    def charge(self, amount: float, now: float) -> None:
        """Use this many whether or not they are there. The debt is at most one more burst."""
        self.left(now)
        self._used = min(self._used + amount, 2 * self.burst)


class Pace:
    """Keeps the bot inside the game's quota, so that no command ever waits in the game.

    While the burst lasts, every result goes at once. As it runs down, batches are spaced further
    apart and so grow, until there is one a second.
    """

    def __init__(self, quota: Quota, now: float) -> None:
        self._allowance = Allowance(1, 1)
        self._sent_at = now
        self.set_quota(quota, now)

    def set_quota(self, quota: Quota, now: float) -> None:
        """What has been used stays used."""
        self._allowance.left(now)
        self._allowance.burst = max(quota.burst - _SPARE_COMMANDS, 1)
        self._allowance.per_second = quota.per_second * _SAFE_RATE

    def sent(self, now: float) -> None:
        self._allowance.spend(now)
        self._sent_at = now

    def delay(self, now: float, hurried: int, waiting: int) -> float:
        """Seconds until a batch should go, given how many parcels wait. With none: a heartbeat."""
        allowance = self._allowance
        left = allowance.left(now)
        # From 0 while there is plenty of the burst, to 1 when only the reserve is left.
        scarcity = min(max((_PLENTY - left / allowance.burst) / (_PLENTY - _RESERVE), 0), 1)
        if not waiting:
            gap = HEARTBEAT_SECONDS
        elif hurried:
            gap = 0 if hurried >= FULL_BATCH else scarcity**2 / allowance.per_second
        elif waiting >= _HALF_BATCH:
            gap = 0 if scarcity < _BULK_SCARCITY else 1 / allowance.per_second + _GATHER_SECONDS
        else:
            share = (scarcity - _SLOWING_FROM) / (_SLOWEST_AT - _SLOWING_FROM)
            gap = max(min(share, 1) * UNHURRIED_SECONDS, _GATHER_SECONDS)
        return max(self._sent_at + gap - now, (1 - left) / allowance.per_second, 0)


@dataclass
class _Account:
    allowance: Allowance
    batches: Allowance
    time: Allowance
    disk: Allowance
    told_at: float = float("-inf")
    # When it last had all its batches.
    busy_since: float = 0

    def is_idle(self, now: float) -> bool:
        allowances = (self.allowance, self.batches, self.time, self.disk)
        return all(each.left(now) == each.burst for each in allowances)


class Throttle:
    """Each player's share of the dice. The object counts only requests; this counts their cost."""

    def __init__(self, limits: Limits) -> None:
        self._rate = limits.burst, limits.per_second
        # The same limits, as the object is told them.
        self.pace = batch.pace(*self._rate)
        self._accounts: dict[str, _Account] = {}

    def admit(self, player: str, now: float) -> bool:
        return self._account(player).allowance.spend(now)

    def charge(self, player: str, answer_bytes: int, now: float) -> None:
        """For a reply, or for one trip to the game on the way to it."""
        account = self._account(player)
        account.allowance.charge(answer_bytes // BYTES_A_REQUEST, now)
        if account.batches.left(now) == account.batches.burst:
            account.busy_since = now
        account.batches.charge(1, now)

    def charge_calls(self, player: str, now: float) -> None:
        self._account(player).allowance.charge(_REQUESTS_A_BATCH, now)

    def charge_work(self, player: str, cost: Cost, now: float) -> None:
        account = self._account(player)
        account.time.charge(cost.seconds, now)
        account.disk.charge(cost.stored, now)

    def overdrawn(self, player: str, now: float) -> str:
        """What a player has used more than their share of, if anything."""
        account = self._account(player)
        shares = {"time": account.time, "room in the ledger": account.disk}
        return next((name for name, share in shares.items() if share.left(now) < 0), "")

    def is_heavy(self, player: str, now: float) -> bool:
        account = self._account(player)
        is_low = account.allowance.left(now) < account.allowance.burst / 2
        used = 1 - account.batches.left(now) / account.batches.burst
        return is_low or used > (
            _LASTING_SHARE if now > account.busy_since + _FLURRY_SECONDS else 1
        )

    def should_tell(self, player: str, now: float) -> bool:
        """One notice a second covers all of a player's refused requests."""
        account = self._account(player)
        if due := now - account.told_at >= 1:
            account.told_at = now
        return due

    def forget_idle(self, now: float) -> None:
        self._accounts = {
            player: account
            for player, account in self._accounts.items()
            if not account.is_idle(now)
        }

    def _account(self, player: str) -> _Account:
        if player not in self._accounts:
            burst, rate = self._rate
            self._accounts[player] = _Account(
                Allowance(burst, rate),
                batches=Allowance(burst * _BATCH_BURST, rate * _BATCH_RATE),
                time=Allowance(burst * _TIME_BURST, rate * _TIME_RATE),
                disk=Allowance(burst * _DISK_BURST, rate * _DISK_RATE),
            )
        return self._accounts[player]


class Turns(Generic[T]):
    """A thread is given one job at a time from each player, so another waits for one at most.

    A player's own jobs go in the order that they came, except that those that `is_begun` go first.
    """

    def __init__(self, is_begun: Callable[[T], bool]) -> None:
        self._is_begun = is_begun
        # For each player who has a job under way, those that wait for it.
        self._waiting: dict[str, list[T]] = {}

    def join(self, player: str, job: T) -> T | None:
        """The job, if it can start now."""
        if player in self._waiting:
            insort(self._waiting[player], job, key=lambda each: not self._is_begun(each))
            return None
        self._waiting[player] = []
        return job

    def after(self, player: str) -> T | None:
        """The player's job has ended. Gives their next, which must start or end in its turn."""
        if waiting := self._waiting.get(player):
            return waiting.pop(0)
        self._waiting.pop(player, None)
        return None
