"""What cooling has cost and saved in one session."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from tailrecall.base.settings import Cooling


@dataclass
class Tally:
    """A session's running totals. Every field but `swaps` and `requests` counts tokens."""

    swaps: int = 0
    requests: int = 0
    released: int = 0
    # Cached tokens that were recomputed because a swap changed text before them.
    recomputed: int = 0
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


class Pause(NamedTuple):
    """A long gap before a request, after which the provider's cache may have expired."""

    length: timedelta
    spared: int  # by how many tokens that request was shorter than it would have been
    recomputed: int  # the tokens that swaps since the previous request caused to be recomputed


def net_saving(tally: Tally, pauses: Iterable[Pause], prices: Cooling) -> float:
    """Return the money that cooling has saved in a session, after the cache misses that it caused.

    After a pause in which the provider's cache expired, every token would have been a miss anyway.
    So a swap at that point costs nothing, and each token that it removed saves a full miss.
    """
    expired = sum(p.spared + p.recomputed for p in pauses if prices.has_expired(p.length))
    missed = tally.recomputed + tally.read_back + tally.injected - expired
    return round(saving(tally.not_sent - tally.carried, missed, prices), 6)


def saving(not_sent: float, missed: float, prices: Cooling) -> float:
    """Return the money saved, which is negative for a loss. Prices are per million tokens.

    Each `not_sent` token saves the price of a cache hit. Each `missed` token costs the difference
    between the price of a cache miss and that of a hit.
    """
    surcharge = prices.miss_price - prices.cached_price
    return (not_sent * prices.cached_price - missed * surcharge) / 1e6
