"""Show every excerpt that a recall weighs, so that its weights can be fitted."""

import numpy as np

from tailrecall.memory import Memory
from tailrecall.search.outcomes.ranker import measure_outcomes
from tailrecall.search.query import Query, choose_terms
from tailrecall.search.scope import Scope


def measured_excerpts(memory: Memory, text: str) -> list[tuple[str, dict[str, float]]]:
    """For a scratch store, in which nothing is hidden and nobody else is reading."""
    searcher = memory._parts.searcher
    view = searcher.index.current()
    query = searcher.embedded(view, Query(text))
    scope = Scope.of(view.catalog, {}, np.zeros(len(view.catalog.events), bool))
    terms = choose_terms(query, view.lexical, view.catalog.speakers)
    _, table = measure_outcomes(view, searcher.space.ledger, scope, query, terms, memory.settings)
    if table is None:
        return []
    return [
        (each.text, {name: float(values[row]) for name, values in table.signals.items()})
        for row, each in enumerate(table.found)
    ]
