"""What cooling would have done to recorded sessions, beside no cooling and plain truncation."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from tailrecall import count_tokens
from tailrecall_eval.progress import progress
from tailrecall_eval.replay.needs import needs
from tailrecall_eval.replay.player import play
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.statistics import Json

LONG_SESSION = 40  # operations
UNCOOLED = "no cooling"
_TRUNCATED_CHARS = 200
# Each unmet need per 100 operations costs this share of the peak size.
_COST_OF_AN_UNMET_NEED = 0.02


@dataclass
class Conversation:
    """One session's requests, under a cache that hits on the unchanged prefix."""

    recording: Recording
    replaced: dict[int, str] = field(default_factory=dict)  # what stands in for an event
    # Keyed by the position of the event that the pack follows.
    packs: dict[int, str] = field(default_factory=dict)
    peak: int = 0
    hits: int = 0
    misses: int = 0
    swaps: int = 0
    unmet: float = 0.0
    _last: list[tuple[str, int]] = field(default_factory=list)
    _sizes: dict[str, int] = field(default_factory=dict)

    def request(self, end: int, upcoming: range) -> None:
        events = self.recording.events
        texts = (
            text
            for n in range(end)
            for text in (self.replaced.get(n, events[n].text), self.packs.get(n))
            if text
        )
        parts = [(text, self._size(text)) for text in texts]
        pairs = enumerate(zip(parts, self._last, strict=False))
        same = next((n for n, (new, old) in pairs if new != old), len(self._last))
        self.swaps += same < len(self._last)
        self.hits += sum(size for _, size in parts[:same])
        self.misses += sum(size for _, size in parts[same:])
        self.peak = max(self.peak, sum(size for _, size in parts))
        self._last = parts
        shown = "\n".join([*self.packs.values(), *self.replaced.values()])
        self.unmet += sum(1 - n.met_by(shown) for n in needs(events, self.replaced, end, upcoming))

    def _size(self, text: str) -> int:
        if text not in self._sizes:
            self._sizes[text] = count_tokens(text)
        return self._sizes[text]


def _requests(recording: Recording) -> Iterator[tuple[range, range]]:
    return pairwise(recording.batches())


def _truncated(recording: Recording, keep: int | None) -> Conversation:
    """Play the session, truncating all but the last `keep` tool results at every request.

    If `keep` is None, nothing is truncated.
    """
    conversation, events = Conversation(recording), recording.events
    for batch, upcoming in _requests(recording):
        results = [n for n in range(batch.stop) if events[n].role == "tool"]
        for n in [] if keep is None else results[: max(len(results) - keep, 0)]:
            if len(events[n].text) > _TRUNCATED_CHARS:
                conversation.replaced[n] = events[n].text[:_TRUNCATED_CHARS]
        conversation.request(batch.stop, upcoming)
    return conversation


def _cooled(recording: Recording, settings: Mapping[str, Any]) -> Conversation:
    """Play the session as the plugin would.

    It cools whenever a batch is due, and injects packs only once something has been cooled.
    """
    conversation, requests = Conversation(recording), {b.stop: u for b, u in _requests(recording)}
    positions = {event.id: n for n, event in enumerate(recording.events)}
    for beat in play([replace(recording, compactions=())], settings, by_batch=True, quietly=True):
        if beat.kind == "batch":
            if receipts := beat.memory.cool(recording.session):
                conversation.replaced |= {
                    positions[receipt.event_id]: receipt.text for receipt in receipts
                }
                beat.memory.embed()
            if conversation.replaced and beat.pack.text:
                conversation.packs[beat.position] = beat.pack.text
            conversation.request(beat.position + 1, requests[beat.position + 1])
    return conversation


def compare(recordings: list[Recording], settings: Mapping[str, Any], sizes: Sequence[int]) -> Json:
    """Replay the sessions with no cooling, with truncation, and with cooling at each batch size.

    Returns each policy's figures, for all sessions and for the long ones. Each session is played
    in a store of its own, so that nothing can be recalled from other sessions.
    """
    rules = settings["cooling"]
    played: dict[str, list[Conversation]] = {}
    with progress("cooling", len(recordings), "sessions") as bar:
        for recording in recordings:
            for name, keep in ((UNCOOLED, None), ("truncation", rules["keep"])):
                played.setdefault(name, []).append(_truncated(recording, keep))
            for size in sizes:
                chosen = {**settings, "cooling": {**rules, "batch": size}}
                played.setdefault(f"batch {size}", []).append(_cooled(recording, chosen))
            bar.update()
    groups = {"all sessions": 0, f"{LONG_SESSION} or more operations": LONG_SESSION}
    found = {}
    for group, least in groups.items():
        chosen = {name: [c for c in some if _calls(c) >= least] for name, some in played.items()}
        if chosen.get(UNCOOLED):
            found[group] = _summary(chosen, rules)
    return found


def _calls(conversation: Conversation) -> int:
    return sum(event.is_call for event in conversation.recording.events)


def _summary(played: dict[str, list[Conversation]], rules: Mapping[str, Any]) -> Json:
    def peak(some: list[Conversation]) -> float:
        return sum(conversation.peak for conversation in some) / len(some)

    def billed(some: list[Conversation]) -> float:
        spent = (
            c.misses * max(rules["input_price"], rules["write_price"])
            + c.hits * rules["cached_price"]
            for c in some
        )
        return float(sum(spent)) / 1e6

    plain = played[UNCOOLED]
    return {
        name: {
            "sessions": len(some),
            "peak": round(peak(some)),
            "peak_ratio": round(peak(some) / (peak(plain) or 1), 4),
            "billed": round(billed(some), 4),
            "billed_ratio": round(billed(some) / (billed(plain) or 1), 4),
            "swaps": round(sum(conversation.swaps for conversation in some) / len(some), 2),
            "unmet": round(100 * sum(c.unmet for c in some) / (sum(map(_calls, some)) or 1), 2),
        }
        for name, some in played.items()
    }


def best_batch(summary: Json, sizes: Sequence[int]) -> int | None:
    """Return the batch size with the largest gain, or None if no size gains anything.

    The gain is the fall in the peak size, less a penalty for unmet needs. A size that costs more
    money than no cooling is not considered.
    """
    policies = {size: summary["all sessions"][f"batch {size}"] for size in sizes}
    gains = {
        size: 1 - policy["peak_ratio"] - _COST_OF_AN_UNMET_NEED * policy["unmet"]
        for size, policy in policies.items()
        if policy["billed_ratio"] <= 1
    }
    return max((size for size in gains if gains[size] > 0), key=gains.__getitem__, default=None)
