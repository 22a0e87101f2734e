"""Rank what the turns of a history came to, for one query."""

from tailrecall.base.settings import Settings
from tailrecall.search.candidate import Candidate
from tailrecall.search.dates import periods
from tailrecall.search.gate import bearing
from tailrecall.search.outcomes.bearing import names_a_stranger, signs
from tailrecall.search.outcomes.choosing import candidates
from tailrecall.search.outcomes.excerpts import Excerpts, excerpts
from tailrecall.search.outcomes.shortlist import Shortlist, shortlist
from tailrecall.search.query import Query, Terms
from tailrecall.search.scope import Scope
from tailrecall.search.scoring import score
from tailrecall_indexers.core import from_micros
from tailrecall_indexers.index import Catalog, View
from tailrecall_indexers.ledger import Ledger

_OPERATIONS_SHARE = 0.25
_FEW_OPERATIONS = 50  # with fewer, all that matches fits a pack, and there is nothing to choose


def is_work(catalog: Catalog) -> bool:
    """Whether the history is one of agents at work. In talk, a message is evidence as a whole."""
    return catalog.operations >= max(_FEW_OPERATIONS, _OPERATIONS_SHARE * len(catalog.events))


def rank_outcomes(
    view: View,
    ledger: Ledger,
    scope: Scope,
    query: Query,
    terms: Terms,
    settings: Settings,
    count: int,
) -> list[Candidate]:
    """The caller holds the view's lock."""
    listed, table = measure_outcomes(view, ledger, scope, query, terms, settings)
    if not table:
        return []
    scores = score(table.signals, settings.outcomes)
    measured = signs(view, listed, table, scores)
    shared = measured | {"relevance": bearing(measured, settings.bearing)}
    shared["stranger"] = float(names_a_stranger(query.text, listed, table))
    return candidates(ledger, scope, table, scores, count, shared)


def measure_outcomes(
    view: View, ledger: Ledger, scope: Scope, query: Query, terms: Terms, settings: Settings
) -> tuple[Shortlist, Excerpts | None]:
    newest = from_micros(view.catalog.newest)
    listed = shortlist(view, scope, query, terms, periods(query.text, query.now or newest))
    found = excerpts(view, ledger, listed, settings.outcomes) if len(listed.passages) else None
    return listed, found
