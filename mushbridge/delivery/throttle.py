"""Each player's share of the dice. The object turns a flood away; this also counts bytes."""

from dataclasses import dataclass

from mushbridge.allowance import Allowance
from mushbridge.config import Limits
from mushbridge.game import batch

# An answer costs one more request for each this many bytes.
BYTES_A_REQUEST = 500


@dataclass
class _Account:
    allowance: Allowance
    told_at: float = float("-inf")


class Throttle:
    def __init__(self, limits: Limits) -> None:
        self._rate = limits.burst, limits.per_second
        # The same limits, as the object is told them.
        self.pace = batch.pace(*self._rate)
        self._accounts: dict[str, _Account] = {}

    def admit(self, player: str, now: float) -> bool:
        return self._account(player).allowance.spend(now)

    def charge(self, player: str, answer_bytes: int, now: float) -> None:
        self._account(player).allowance.charge(answer_bytes // BYTES_A_REQUEST, now)

    def is_heavy(self, player: str, now: float) -> bool:
        allowance = self._account(player).allowance
        return allowance.left(now) < allowance.burst / 2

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
            if account.allowance.left(now) < account.allowance.burst
        }

    def _account(self, player: str) -> _Account:
        if player not in self._accounts:
            self._accounts[player] = _Account(Allowance(*self._rate))
        return self._accounts[player]
