"""When to send the next batch."""

from mushbridge.delivery.allowance import Allowance
from mushbridge.protocol.messages import Quota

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
        scarcity = min(max((_PLENTY - left / allowance.burst) / (_PLENTY - _RESERVE), 0), 1)
        if not waiting:
            gap = HEARTBEAT_SECONDS
        elif hurried:
            gap = 0 if hurried >= FULL_BATCH else scarcity**2 / allowance.per_second
        elif waiting >= _HALF_BATCH:
            gap = 0 if scarcity < _BULK_SCARCITY else 1 / allowance.per_second + _GATHER_SECONDS
        else:
            gap = _GATHER_SECONDS if scarcity < _BULK_SCARCITY / 2 else UNHURRIED_SECONDS
        return max(self._sent_at + gap - now, (1 - left) / allowance.per_second, 0)
