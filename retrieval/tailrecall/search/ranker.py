"""Rank the events in scope for a query."""

import numpy as np

from tailrecall.base.settings import Settings
from tailrecall.search.baselines import baseline
from tailrecall.search.candidate import Candidate
from tailrecall.search.dates import periods
from tailrecall.search.dedup import first_copies
from tailrecall.search.gate import relevance
from tailrecall.search.matching import DEPTH, gather, maxima
from tailrecall.search.query import Query, Terms
from tailrecall.search.scope import Scope
from tailrecall.search.scoring import score, score_passages
from tailrecall.search.signals import dated, measure
from tailrecall_indexers.core import from_micros
from tailrecall_indexers.index import Array, View, name_key
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.text import Trait

_PASSAGES_PER_EVENT = 6


class Ranker:
    """Ranks for one query. The caller holds the view's lock."""

    def __init__(
        self,
        view: View,
        ledger: Ledger,
        scope: Scope,
        query: Query,
        terms: Terms,
        settings: Settings,
    ) -> None:
        self._view, self._ledger, self._scope = view, ledger, scope
        self._query, self._terms, self._settings = query, terms, settings

    def best(self, count: int) -> list[Candidate]:
        """The best `count` different events, with the exact duplicates that rank among them."""
        rank = self._in_context if self._settings.ranker == "context" else self._by_baseline
        ranked = rank(depth := max(DEPTH, count // 3), count)
        # A few long events can fill a channel, so a short list does not prove that no more match.
        while len(ranked) < min(count, self._scope.count):
            deeper = rank(depth := depth * 4, count)
            if len(deeper) <= len(ranked):
                break
            ranked = deeper
        return ranked

    def _by_baseline(self, depth: int, count: int) -> list[Candidate]:
        search = self._view, self._scope, self._query, self._terms
        passages, scores = baseline(self._settings.ranker, *search, depth * 2)
        return self._candidates(passages, scores, {}, count)

    def _in_context(self, depth: int, count: int) -> list[Candidate]:
        view, scope, query, table = self._view, self._scope, self._query, self._view.catalog.events
        # Counting from the newest event, not the clock, keeps a pack a function of store and query.
        named = periods(query.text, query.now or from_micros(view.catalog.newest))
        focuses = [scope.among(dated(table["time"], named) > 0.5)] if named else []
        if query.own:
            own = np.isin(table["session"], list(map(name_key, query.own)))
            focuses += [
                scope.among(own & (table["traits"] & Trait.FILE.value > 0)),
                scope.among(own),
            ]
        found = gather(view, scope, focuses, query, self._terms, depth)
        signals = measure(view.catalog, found, query, self._terms, named)
        weights = self._settings.weights
        scores = score_passages(found, score(signals, weights), weights)
        signals["closeness"] = found.closeness
        signals["relevance"] = relevance(signals["coverage"], found.closeness, self._settings.gate)
        return self._candidates(found.passages, scores, signals, count)

    def _candidates(
        self, passages: Array, scores: Array, signals: dict[str, Array], count: int
    ) -> list[Candidate]:
        """`signals` has a row for each of the passages' events, in the ledger's order."""
        scope, catalog = self._scope, self._view.catalog
        events, owners = np.unique(catalog.passages["event"][passages], return_inverse=True)
        event_scores = maxima(owners, scores, len(events), -np.inf).round(6)
        order = np.lexsort((passages, -scores.round(6), owners))
        order = order[scope.allows(passages[order])]
        bounds = np.searchsorted(owners[order], np.arange(len(events) + 1))
        rows = np.lexsort((-events, -event_scores))  # the newer of two equals first
        rows = rows[bounds[rows + 1] > bounds[rows]]
        contents = catalog.events["content"]
        if len(firsts := first_copies(contents[events[rows]])) > count:
            rows = rows[: firsts[count]]

        starts, ends = (
            catalog.passages[name][passages[order]].tolist() for name in ("start", "end")
        )
        quotable = list(zip(zip(starts, ends, strict=True), scores[order].tolist(), strict=True))
        entries = self._ledger.by_seq(events[rows].tolist())
        copies = scope.copies(events[rows])
        measured = {name: values.tolist() for name, values in signals.items()}
        return [
            Candidate(
                entries[int(events[row])],
                float(event_scores[row]),
                quotable[bounds[row] : bounds[row + 1]][:_PASSAGES_PER_EVENT],
                {name: values[row] for name, values in measured.items()},
                seen,
            )
            for row, seen in zip(rows.tolist(), copies, strict=True)
        ]
