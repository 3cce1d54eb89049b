"""How long to wait before trying to connect again. No I/O."""

from random import Random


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
