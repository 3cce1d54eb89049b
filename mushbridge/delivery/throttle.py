"""Each player's share of the dice. The object turns a flood away; this also counts bytes."""

from dataclasses import dataclass

from mushbridge.config import Limits
from mushbridge.delivery.allowance import Allowance
from mushbridge.game import batch

# An answer costs one more request for each this many bytes.
BYTES_A_REQUEST = 500
# How many batches one player may call for at once, and each second, for each request allowed. Were
# it one a second, a single player could keep a stock game's quota from ever refilling.
_BATCH_BURST, _BATCH_RATE = 1.5, 0.4


@dataclass
class _Account:
    allowance: Allowance
    batches: Allowance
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
        """For a reply, or for one trip to the game on the way to it."""
        account = self._account(player)
        account.allowance.charge(answer_bytes // BYTES_A_REQUEST, now)
        account.batches.charge(1, now)

    def is_heavy(self, player: str, now: float) -> bool:
        account = self._account(player)
        is_low = account.allowance.left(now) < account.allowance.burst / 2
        return is_low or account.batches.left(now) < 0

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
            if any(each.left(now) < each.burst for each in (account.allowance, account.batches))
        }

    def _account(self, player: str) -> _Account:
        if player not in self._accounts:
            burst, rate = self._rate
            batches = Allowance(burst * _BATCH_BURST, rate * _BATCH_RATE)
            self._accounts[player] = _Account(Allowance(burst, rate), batches)
        return self._accounts[player]
