"""Fill a budget with the passages that are worth the most per token."""

import math
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any

from tailrecall.base.results import Dropped, Hit, Pack
from tailrecall.base.tokens import TokenCounter
from tailrecall.search.candidate import Candidate
from tailrecall.search.dedup import Said
from tailrecall.search.narrowing import matching_lines, smaller
from tailrecall.search.rendering import block, excerpt, stale_line
from tailrecall_indexers.core import local_day
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Span, framed

# Scores are fitted as log-odds, so a passage's value is the exponential of its score.
FLOOR = 7.0  # how far below the best score a passage is still worth a place
DOUBT = "Only weak matches, so the history may not hold this:\n"
_LABEL_TOKENS = 18
_CHARS_PER_TOKEN = 3.5
_SMALLEST_EXCERPT = 24


def choose(
    found: list[Candidate],
    weights: Mapping[str, float],
    budget: int,
    count: TokenCounter,
    floor: float,
    opening: str = "",
) -> tuple[list[Candidate], list[Dropped]]:
    """The candidates that are quoted, best first, and why each other one is not."""
    reasons = {each.entry.ref: "scores far below the best match" for each in found}
    spent, said = dict.fromkeys(reasons, 0), Said()
    leaders: dict[object, Candidate] = {}  # by sitting, the one that pays for the whole label
    left = budget - count(framed(_opened(opening)))
    for place, (each, passage) in enumerate(_by_value(found, floor)):
        event, ref = each.entry.event, each.entry.ref
        reasons[ref] = "does not fit the budget"
        if place and left < _least_tokens(passage, event.role == "tool"):
            continue
        words = event.text[passage[0] : passage[1]]
        if (twin := said.by(each, words)) or not words.strip():
            reasons[ref] = f"already quoted from {(twin or each).entry.ref}"
            continue
        is_result = event.role == "tool" and len(each.passages) > 1
        span = matching_lines(event.text, passage, weights) if is_result else passage
        # Only the first choice is cut down to fit: scraps of the others would be noise.
        for cut in [span, *(() if place else smaller(event.text, span, weights))]:
            continues = leaders.get(_sitting(each), each) is not each
            tokens = count(_block(each, [*each.quoted.values(), cut], continues))
            if tokens - spent[ref] <= left:
                left, spent[ref] = left - (tokens - spent[ref]), tokens
                each.quoted[passage] = cut
                said.add(each, words)
                leaders.setdefault(_sitting(each), each)
                break
    chosen = [each for each in found if each.quoted]
    # A host's counter need not be additive, so the whole is counted too.
    while chosen and count(render(chosen, opening)) > budget:
        chosen.pop().quoted.clear()
    return chosen, [Dropped(e.entry.ref, reasons[e.entry.ref]) for e in found if not e.quoted]


def render(chosen: list[Candidate], opening: str = "") -> str:
    """Oldest first, so that a later statement follows the one it corrects."""
    ordered = sorted(chosen, key=lambda each: (each.entry.time, each.entry.seq))
    blocks = "".join(
        _block(each, each.quoted.values(), bool(place))
        for _, sitting in groupby(ordered, _sitting)
        for place, each in enumerate(sitting)
    )
    return framed(_opened(opening) + blocks if blocks else opening)


def _sitting(candidate: Candidate) -> tuple[str, str, str]:
    """Excerpts of one session and day share a label's opening."""
    event = candidate.entry.event
    return candidate.entry.ref.rpartition(":")[0], event.session, local_day(event.time)


def _block(each: Candidate, spans: Iterable[Span], continues: bool) -> str:
    spans, outdated = list(spans), bool(each.revised_by)
    said = block(each.entry, spans, each.seen, outdated=outdated, continues=continues)
    return said + stale_line(each.entry.event, spans, each.stale)


def _opened(opening: str) -> str:
    return opening if opening in ("", DOUBT) else f"{opening}From earlier:\n"


def as_pack(
    chosen: list[Candidate], count: TokenCounter, opening: str = "", notes: Iterable[Entry] = ()
) -> Pack:
    """`opening` is the state card, which quotes those `notes`."""
    text = render(chosen, opening) if chosen or opening else ""
    items = [Hit(entry.event, entry.event.text, 0.0, entry.ref) for entry in notes]
    items += [each.hit(excerpt(each.entry.event.text, each.quoted.values())) for each in chosen]
    return Pack(text, count(text) if text else 0, items)


def _by_value(found: list[Candidate], floor: float) -> list[tuple[Candidate, Span]]:
    """The best passage of all, then the others by estimated value per token."""
    worth = [
        (score - math.log(tokens_for(span[1] - span[0])), each, span)
        for each in found
        for span, score in each.passages
        if score >= found[0].score - floor or (each is found[0] and span == each.passages[0][0])
    ]
    ordered = worth[:1] + sorted(worth[1:], key=lambda item: -item[0])
    return [(each, span) for _, each, span in ordered]


def tokens_for(chars: Any) -> Any:
    """An estimate for an excerpt with its label, or for an array of them."""
    return _LABEL_TOKENS + chars / _CHARS_PER_TOKEN


def _least_tokens(passage: Span, may_be_cut: bool) -> float:
    """Spares counting the passages that cannot fit."""
    return max(_SMALLEST_EXCERPT * 0.6, (passage[1] - passage[0]) / (16 if may_be_cut else 7))
