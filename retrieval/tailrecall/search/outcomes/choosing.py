"""Order the excerpts so that each adds to those before it, and make candidates of them."""

from collections.abc import Mapping

import numpy as np

from tailrecall.search.candidate import Candidate
from tailrecall.search.outcomes.excerpts import Excerpts
from tailrecall.search.packer import tokens_for
from tailrecall.search.scope import Scope
from tailrecall_indexers.index import Array
from tailrecall_indexers.ledger import Ledger

_REPEATING = 4.0  # what an excerpt loses for saying just what a better one says
_SAME_TURN = 0.1  # and for each better one from its turn


def candidates(
    ledger: Ledger,
    scope: Scope,
    table: Excerpts,
    scores: Array,
    count: int,
    shared: Mapping[str, float],
) -> list[Candidate]:
    """The events of the best `count` excerpts. Each also gets the `shared` signals."""
    rows, values = _varied(scope, table, scores, count)
    events, found = table.events[rows], dict[int, Candidate]()
    entries = ledger.by_seq(np.unique(events).tolist())
    measured = np.array([*table.signals.values()])[:, rows].T.tolist()
    spans = zip(table.starts[rows].tolist(), table.ends[rows].tolist(), strict=True)
    for row, seq, span, value, own, seen in zip(
        rows, events.tolist(), spans, values, measured, scope.copies(events), strict=True
    ):
        if seq not in found:
            signals = dict(zip(table.signals, own, strict=True))
            signals |= {"repeats": value - float(scores[row]), **shared}
            found[seq] = Candidate(entries[seq], value, [], signals, seen)
        found[seq].passages.append((span, value))
    return sorted(found.values(), key=lambda each: -each.score)


def _varied(
    scope: Scope, table: Excerpts, scores: Array, count: int
) -> tuple[list[int], list[float]]:
    """Maximal marginal relevance, by value per token."""
    turns, shared = scope.catalog.events["turn"][table.events], table.shared
    costs = np.log(tokens_for(table.ends - table.starts))
    parts = shared.rarities / shared.lengths.clip(min=1e-6)[shared.rows]
    by_term = np.zeros((shared.columns.max(initial=0) + 1, len(scores)), np.float32)
    by_term[shared.columns, shared.rows] = parts
    bounds = shared.rows.searchsorted(np.arange(len(scores) + 1)).tolist()
    left, likeness, parts = scores.copy(), np.zeros(len(scores)), parts.astype(np.float32)
    rows, worth = [], []
    for _ in range(min(count, len(scores))):
        values = (left - _REPEATING * likeness).round(4)
        row = len(values) - 1 - int((values - costs)[::-1].argmax())  # the newer of two equals
        rows.append(row)
        worth.append(float(values[row]))
        own = slice(bounds[row], bounds[row + 1])
        likeness = np.maximum(likeness, np.einsum("i,ij", parts[own], by_term[shared.columns[own]]))
        left -= _SAME_TURN * (turns == turns[row])
        left[row] = -np.inf
    return rows, worth
