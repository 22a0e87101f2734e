"""The one search path: query → candidates → ranking → dedup → pack."""

from collections.abc import Collection, Container
from dataclasses import dataclass, field, replace

from tailrecall import sources
from tailrecall.dedup import Found, deduplicate
from tailrecall.notes import syncing, visibility
from tailrecall.packing import packer
from tailrecall.ranking.query import Query, Terms, checked
from tailrecall.ranking.ranker import Ranked, rank
from tailrecall.ranking.scope import Filters, Scope, check_filters
from tailrecall.results import Dropped, Hits, Pack
from tailrecall.settings import MAX_BUDGET
from tailrecall.timing import Stopwatch
from tailrecall.workspace import Workspace
from tailrecall_indexers.errors import InputError
from tailrecall_indexers.index.view import View
from tailrecall_indexers.times import now, parse_end

MAX_HITS = 1000
_TOKENS_PER_CANDIDATE = 25


@dataclass(frozen=True)
class Asker:
    """What a step's model can see already, and how many events must be indexed for the rest."""

    events: Collection[int]
    passages: Container[int]
    indexed: int


@dataclass
class Findings:
    found: list[Found] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    left_out: dict[str, str] = field(default_factory=dict)


def search(space: Workspace, text: str, k: int, filters: Filters, *, deep: bool) -> Hits:
    check_number("k", k, MAX_HITS)
    findings = _asked(space, text, k + k // 2 + 5, filters, Stopwatch(), deep=deep)
    hits = Hits(each.hit() for each in findings.found[:k])
    hits.left_out = findings.left_out
    return hits


def recall(
    space: Workspace, text: str, budget: int | None, filters: Filters, *, deep: bool
) -> Pack:
    budget, watch = budget_or_default(space, budget), Stopwatch()
    findings = _asked(space, text, candidates_for(budget), filters, watch, deep=deep)
    quotes, dropped = packer.choose(
        findings.found, findings.terms.weights, budget, space.count_tokens, packer.FLOOR
    )
    pack = packer.as_pack(quotes, findings.dropped + dropped, space.count_tokens, watch.laps)
    watch.lap("pack")
    return replace(pack, left_out=findings.left_out)


def find(
    space: Workspace,
    query: Query,
    count: int,
    filters: Filters,
    watch: Stopwatch,
    asker: Asker | None = None,
) -> Findings:
    asking = sources.ask(space, query, count, filters)
    register = space.register()
    view = space.follower.current(asker.indexed if asker else None)
    watch.lap("index")
    if query.text and view.vectors and space.settings.ranker not in ("words", "newest"):
        query = replace(query, vector=space.store.query_vector(query.text, query.embedded_tokens))
    watch.lap("embed")

    def ranking(view: View) -> tuple[list[Ranked], Terms]:
        own = [*query.own, *space.own_sessions(), filters.get("session") or ""]
        hidden = visibility.withheld(register, view.catalog, query.now or now(), own)
        if asker:
            hidden |= visibility.quarantined(register, view.catalog, space.ledger)
            hidden[[seq for seq in asker.events if seq < len(hidden)]] = True
        scope = Scope.of(view.catalog, filters, hidden, asker.passages if asker else None)
        return rank(view, scope, query, space.settings, count)

    ranked, terms = space.follower.read(ranking, view)
    watch.lap("rank")
    found, dropped = deduplicate(ranked, space.ledger.by_seq([each.seq for each in ranked]))
    watch.lap("dedup")
    if asking is None:
        return Findings(found, dropped, terms)
    found = asking.fuse(found, dropped, asker.passages if asker else None)
    watch.lap("sources")
    return Findings(found, dropped, terms, asking.left_out)


def _asked(
    space: Workspace, text: str, count: int, filters: Filters, watch: Stopwatch, *, deep: bool
) -> Findings:
    check_filters(filters)
    syncing.fresh(space)
    as_of = filters.get("as_of")
    query = Query(checked(text), now=parse_end(as_of) if as_of else None)
    if not deep:
        return find(space, query, count, filters, watch)
    from tailrecall.ranking.deep import RERANKED, rerank

    findings = find(space, query, max(count, RERANKED), filters, watch)
    findings.found = rerank(findings.found, query.text, space.settings.reranker)
    watch.lap("rerank")
    return findings


def budget_or_default(space: Workspace, budget: int | None) -> int:
    return space.settings.budget if budget is None else check_number("budget", budget, MAX_BUDGET)


def candidates_for(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_CANDIDATE, 10), MAX_HITS)


def check_number(name: str, value: object, most: int) -> int:
    if type(value) is not int or not 0 <= value <= most:
        raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {value!r:.40}")
    return value
