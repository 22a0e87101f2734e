"""The one pipeline: request, visibility, sources, features, scorer, candidates.

A search, a recall, a step, a call and a session's start differ only in their trigger, and in the
budget and the price at which their candidates are then packed.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from tailrecall.base.checks import check_number
from tailrecall.base.results import Dropped, Hits
from tailrecall.base.settings import MAX_BUDGET, Settings
from tailrecall.base.timing import Stopwatch
from tailrecall.base.tokens import TokenCounter
from tailrecall.search.baselines import baseline
from tailrecall.search.candidate import Candidate
from tailrecall.search.dedup import deduplicate
from tailrecall.search.deep import RERANKED, rerank
from tailrecall.search.pool import DEPTH
from tailrecall.search.query_terms import Terms, choose_terms
from tailrecall.search.ranking import Ranking, rank
from tailrecall.search.remote import Remote, Sources
from tailrecall.search.repetition import without_templates
from tailrecall.search.request import Request, checked
from tailrecall.search.scope import Filters, Scope, check_filters
from tailrecall.search.scorer import load_scorer
from tailrecall.search.selection import Selection
from tailrecall.search.threads import begun
from tailrecall.state.history import History
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import parse_end
from tailrecall_indexers.index import Array, Indexes, IndexManager, VectorStore

Observer = Callable[[History, Request, Ranking], None]

MAX_HITS = 1000
_TOKENS_PER_CANDIDATE = 28
_WEAK = 0.6  # the share of the threshold below which a recall says that its matches are weak


@dataclass
class Findings:
    found: list[Candidate] = field(default_factory=list)  # the likeliest first
    dropped: list[Dropped] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    has_unknown_name: bool = False

    @property
    def relevance(self) -> float:
        """The probability that some store has something for the request."""
        return max((candidate.relevance or 0.0 for candidate in self.found), default=0.0)

    def price(self, of_a_token: float) -> float:
        """Return the price of a token, scaled down if the candidates' probabilities sum to under 1.

        Once the caller has decided to give a pack, at least one candidate is assumed to be useful.
        Lowering the price has the same effect as scaling the probabilities up to sum to 1.
        """
        return of_a_token * min(sum(candidate.probability for candidate in self.found), 1.0)

    def are_weak(self, threshold: float) -> bool:
        return self.has_unknown_name or self.relevance < threshold * _WEAK


@dataclass(frozen=True)
class Searcher:
    space: Workspace
    index: IndexManager
    vectors: VectorStore
    sources: Sources
    settings: Settings
    count_tokens: TokenCounter
    observer: Observer | None = None  # it is shown each ranking, to fit the scorer by

    def search(self, text: str, k: int, filters: Filters, *, deep: bool) -> Hits:
        wanted = max(check_number("k", k, MAX_HITS) * 3 // 2 + 5, RERANKED if deep else 0)
        request, remote = self.question(text, wanted, filters, Stopwatch())

        def hits_in(indexes: Indexes) -> Hits:
            history = History.of(self.space, indexes, self.own(filters), request.now)
            scope = Scope.of(history.catalog, filters, history.visible | history.quarantined)
            found = self.find(history, scope, request, wanted, remote, by_event=True).found
            found = rerank(found, request.text, self.settings.reranker) if deep else found
            unasked = history.injectable.visible & ~history.refused_plans
            return Hits(
                replace(candidate.hit(), only_if_asked=seq >= 0 and not unasked[seq])
                for candidate in found[:k]
                for seq in [candidate.quote.entry.seq]  # negative for another service's hit
            )

        hits = self.index.read(hits_in)
        hits.left_out = remote.left_out
        return hits

    def question(
        self, text: str, count: int, filters: Filters, watch: Stopwatch
    ) -> tuple[Request, Remote]:
        check_filters(filters)
        now = parse_end(as_of) if (as_of := filters.get("as_of")) else None
        wants_output = bool(filters.get("tool") or filters.get("role") == "tool")
        request = Request("question", checked(text), now=now, wants_output=wants_output)
        return self.prepared(request, count, filters, watch)

    def prepared(
        self,
        request: Request,
        count: int,
        filters: Filters,
        watch: Stopwatch,
        indexed: int | None = None,
    ) -> tuple[Request, Remote]:
        """Begin to embed the request, and fetch other services' hits. Neither needs a lock."""
        # Nothing of an isolated session is sent to another service.
        private = self.space.state().isolated & {*request.own, self.space.caller.agent_in}
        asks_others = self.sources.configured and request.text and not private
        remote = self.sources.begin(request.text, count, filters) if asks_others else Remote
        indexes = self.index.current(indexed)
        watch.lap("index")
        request = replace(request, text=without_templates(request.text, indexes.catalog.templates))
        on_words = (
            self.settings.ranker in ("words", "newest") or self.settings.scorer.without == "meaning"
        )
        if request.text and indexes.vectors and not on_words:
            request = replace(request, vector=self._begin_embedding(request, watch))
        watch.lap("embed")
        found = remote()
        if asks_others:
            watch.lap("sources")
        return request, found

    def find(
        self,
        history: History,
        scope: Scope,
        request: Request,
        count: int,
        remote: Remote | None = None,
        *,
        by_event: bool = False,
    ) -> Findings:
        """The best `count` passages, or with `by_event` the best passage of so many events."""
        findings, depth = Findings(), max(DEPTH, count)
        if scope.count and (request.text or request.trigger == "start"):
            findings.terms = choose_terms(request, history.indexes)
            while True:
                ranking = self._rank(history, scope, request, findings.terms, depth)
                selection = Selection(history, scope, ranking, findings.terms)
                before, findings.has_unknown_name = len(findings.found), ranking.has_unknown_name
                findings.found = selection.events(count) if by_event else selection.passages(count)
                # A few long events can fill a channel, so a short list proves nothing by itself.
                if not (by_event and before < len(findings.found) < min(count, scope.count)):
                    break
                depth *= 4
        found = sorted([*findings.found, *(remote.found if remote else ())], key=lambda c: -c.score)
        findings.found, findings.dropped = deduplicate(found)
        return findings

    def budget(self, given: int | None) -> int:
        return self.settings.budget if given is None else check_number("budget", given, MAX_BUDGET)

    def own(self, filters: Filters) -> list[str]:
        """A person can look into an isolated session by naming it."""
        is_person, session = self.space.caller.agent_in is None, filters.get("session")
        return [session] if is_person and session else []

    def _begin_embedding(self, request: Request, watch: Stopwatch) -> Callable[[], Array]:
        """The model runs on another core while this thread searches by words."""
        embed = partial(self.vectors.embedder().query, request.typed, request.embedded_tokens)
        vector = begun(embed, daemon=False)  # the runtime must not be torn down under it

        def wait() -> Array:
            watch.lap("rank")
            result = vector.result()
            watch.lap("embed")
            return result

        return wait

    def _rank(
        self, history: History, scope: Scope, request: Request, terms: Terms, depth: int
    ) -> Ranking:
        settings = self.settings
        if settings.ranker != "context" and request.trigger not in ("start", "call"):
            return Ranking(
                *baseline(settings.ranker, history.indexes, scope, request, terms, depth)
            )
        scorer = load_scorer(settings.scorer.weights, settings.scorer.without)
        ranking = rank(history, scope, request, terms, scorer, depth)
        if self.observer:
            self.observer(history, request, ranking)
        return ranking


def candidates_for(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_CANDIDATE, 12), MAX_HITS)
