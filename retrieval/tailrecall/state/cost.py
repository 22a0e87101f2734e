"""What cooling has cost and saved in one session."""

from dataclasses import dataclass

from tailrecall.base.settings import Cooling


@dataclass
class Tally:
    """All but `swaps` and `requests` are tokens."""

    swaps: int = 0
    requests: int = 0
    released: int = 0
    recomputed: int = 0  # cached until a swap came before them
    read_back: int = 0
    injected: int = 0
    not_sent: int = 0  # released tokens, once for each request since
    carried: int = 0  # tokens injected or read back, once for each request that held them

    def request(self, released: int, injected: int) -> None:
        self.requests += 1
        self.not_sent += released
        self.carried += injected

    def swap(self, recomputed: int) -> None:
        self.swaps += 1
        self.recomputed += recomputed

    def net_saving(self, prices: Cooling) -> float:
        missed = self.recomputed + self.read_back + self.injected
        return round(saving(self.not_sent - self.carried, missed, prices), 6)


def saving(not_sent: float, missed: float, prices: Cooling) -> float:
    """Tokens that would have been cache hits, against hits that became misses."""
    surcharge = prices.input_price - prices.cached_price
    return (not_sent * prices.cached_price - missed * surcharge) / 1e6
