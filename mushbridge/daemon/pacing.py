"""When to send the next batch, and when to try connecting again. No I/O."""

from random import Random

from mushbridge.allowance import Allowance

# About as many results as a stock game's command holds.
FULL_BATCH = 50
HEARTBEAT_SECONDS = 5.0
UNHURRIED_SECONDS = 2.0

# Logging in uses a few commands, and the game's clock is not ours.
_SPARE_COMMANDS = 5
_SAFE_RATE = 0.98
# Shares of the burst: above the first nothing waits, and the second is kept for full batches.
_PLENTY, _RESERVE = 0.7, 0.2


class Pace:
    """Keeps the bot inside the game's quota, so that no command ever waits in the game.

    While the burst lasts, every result goes at once. As it runs down, batches are spaced further
    apart and so grow, until there is one a second.
    """

    def __init__(self, burst: int, per_second: float, now: float) -> None:
        self._allowance = Allowance(max(burst - _SPARE_COMMANDS, 1), per_second * _SAFE_RATE)
        self._sent_at = now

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
        elif not scarcity or hurried >= FULL_BATCH:
            gap = 0.0
        else:
            gap = scarcity**2 / allowance.per_second if hurried else UNHURRIED_SECONDS
        return max(self._sent_at + gap - now, (1 - left) / allowance.per_second, 0)


class Backoff:
    """Waits between tries. Failures are counted here, since a TCP connect is no sign of health."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._failures = 0
        self._refusals = 0

    def reset(self) -> None:
        self._failures = self._refusals = 0

    def after_failure(self) -> float:
        self._failures += 1
        return self._jittered(min(0.5 * 1.6 ** min(self._failures - 1, 20), 30))

    def after_refusal(self, benefit_of_doubt: int = 0) -> float:
        """A game that is restarting can look like one that refuses us, for a try or two."""
        self._refusals += 1
        if self._refusals <= benefit_of_doubt:
            return self.after_failure()
        return self._jittered(min(60 * 2 ** min(self._refusals - benefit_of_doubt - 1, 10), 900))

    def _jittered(self, seconds: float) -> float:
        return seconds * self._random.uniform(0.75, 1.25)
