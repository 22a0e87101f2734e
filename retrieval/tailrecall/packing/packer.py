"""Fill a budget with the passages that are worth the most per token."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from tailrecall.dedup import Found, fingerprint
from tailrecall.notes.card import Card
from tailrecall.packing.narrowing import matching_lines, smaller
from tailrecall.packing.rendering import block, excerpt
from tailrecall.packing.tokens import TokenCounter
from tailrecall.results import Dropped, Hit, Pack
from tailrecall_indexers.frame import framed
from tailrecall_indexers.passages import Span

# Scores are fitted as log-odds, so a passage's value is the exponential of its score.
FLOOR = 7.0  # how far below the best score a passage is still worth a place
_LABEL_TOKENS = 18
_CHARS_PER_TOKEN = 3.5
_SMALLEST_EXCERPT = 24


@dataclass
class Quote:
    found: Found
    spans: list[Span] = field(default_factory=list)  # as quoted
    passages: list[Span] = field(default_factory=list)  # that the spans were cut from
    tokens: int = 0


def choose(
    found: list[Found],
    weights: Mapping[str, float],
    budget: int,
    count: TokenCounter,
    floor: float,
    opening: str = "",
) -> tuple[list[Quote], list[Dropped]]:
    """The quotes, best first, and why each other event has none."""
    quotes = {each.entry.seq: Quote(each) for each in found}
    reasons = dict.fromkeys(quotes, "scores far below the best match")
    said: dict[str, Found] = {}
    left = budget - count(framed(_opened(opening)))
    for place, (each, passage) in enumerate(_by_value(found, floor)):
        quote, event = quotes[each.entry.seq], each.entry.event
        reasons[each.entry.seq] = "does not fit the budget"
        if place and left < _least_tokens(passage, event.role == "tool"):
            continue
        words = fingerprint(event.text[passage[0] : passage[1]], prose=False)
        if (twin := said.get(f"{event.speaker} {words}")) or not words:
            reasons[each.entry.seq] = f"already quoted from {(twin or each).entry.ref}"
            continue
        is_result = event.role == "tool" and len(each.passages) > 1
        span = matching_lines(event.text, passage, weights) if is_result else passage
        # Only the first choice is cut down to fit: scraps of the others would be noise.
        for cut in [span, *(() if place else smaller(event.text, span, weights))]:
            tokens = count(block(each.entry, [*quote.spans, cut], each.seen))
            if tokens - quote.tokens <= left:
                left, quote.tokens = left - (tokens - quote.tokens), tokens
                quote.spans.append(cut)
                quote.passages.append(passage)
                said[f"{event.speaker} {words}"] = each
                break
    chosen = [quote for quote in quotes.values() if quote.spans]
    # A host's counter need not be additive, so the whole is counted too.
    while chosen and count(render(chosen, opening)) > budget:
        chosen.pop().spans.clear()
    dropped = [Dropped(q.found.entry.ref, reasons[seq]) for seq, q in quotes.items() if not q.spans]
    return chosen, dropped


def render(quotes: list[Quote], opening: str = "") -> str:
    """Oldest first, so that a later statement follows the one it corrects."""
    ordered = sorted(quotes, key=lambda quote: (quote.found.entry.time, quote.found.entry.seq))
    blocks = "".join(block(q.found.entry, q.spans, q.found.seen) for q in ordered)
    return framed(_opened(opening) + blocks if blocks else opening)


def _opened(opening: str) -> str:
    return opening and f"{opening}From earlier:\n"


def as_pack(
    quotes: list[Quote],
    dropped: list[Dropped],
    count: TokenCounter,
    timings: Mapping[str, float],
    card: Card | None = None,
) -> Pack:
    card = card or Card()
    text = render(quotes, card.text) if quotes or card.text else ""
    items = [Hit(entry.event, entry.event.text, 0.0, entry.ref) for entry in card.quoted]
    items += [q.found.hit(excerpt(q.found.entry.event.text, q.spans)) for q in quotes]
    return Pack(text, count(text) if text else 0, items, dropped, timings)


def _by_value(found: list[Found], floor: float) -> list[tuple[Found, Span]]:
    """The best passage of all, then the others by estimated value per token."""
    worth = [
        (score - math.log(_LABEL_TOKENS + (span[1] - span[0]) / _CHARS_PER_TOKEN), each, span)
        for each in found
        for span, score in each.passages
        if score >= found[0].score - floor or (each is found[0] and span == each.passages[0][0])
    ]
    ordered = worth[:1] + sorted(worth[1:], key=lambda item: -item[0])
    return [(each, span) for _, each, span in ordered]


def _least_tokens(passage: Span, may_be_cut: bool) -> float:
    """Spares counting the passages that cannot fit."""
    return max(_SMALLEST_EXCERPT * 0.6, (passage[1] - passage[0]) / (16 if may_be_cut else 7))
