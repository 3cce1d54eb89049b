"""A burst that refills at a steady rate: a player's requests, or the bot's commands."""

from dataclasses import dataclass


@dataclass
class Allowance:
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
