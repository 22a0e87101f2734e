"""Show all that a recall or a step weighs, so that the weights can be fitted."""

import numpy as np

from tailrecall.memory import Memory
from tailrecall.search.outcomes.ranker import measure_outcomes
from tailrecall.search.query import Query, abridged, choose_terms
from tailrecall.search.scope import Scope
from tailrecall.work.likely_files import Task, measured
from tailrecall.work.views import Views
from tailrecall_indexers.index import Array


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
    entries = searcher.space.ledger.by_seq(table.events.tolist())
    return [
        (
            entries[seq].event.text[table.starts[row] : table.ends[row]].strip(),
            {name: float(values[row]) for name, values in table.signals.items()},
        )
        for row, seq in enumerate(table.events.tolist())
    ]


def measured_files(memory: Memory, session: str, prompt: str) -> tuple[list[str], dict[str, Array]]:
    """The project's files, and the signals by which a step would name them."""

    def measure(views: Views) -> tuple[list[str], dict[str, Array]]:
        view, text = views.history.view, abridged(prompt)
        terms = choose_terms(Query(text), view.lexical, view.catalog.speakers)
        return views.log.paths, measured(views.history, views.log, Task(prompt, terms, session))

    return memory._parts.work.read(measure)
