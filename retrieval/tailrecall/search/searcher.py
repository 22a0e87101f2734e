"""The one search path: query → channels → ranking → dedup → pack."""

from collections.abc import Callable, Collection, Container, Sequence
from dataclasses import dataclass, field, replace

from tailrecall.base.checks import check_number
from tailrecall.base.results import Dropped, Hits, Pack
from tailrecall.base.settings import MAX_BUDGET, Settings
from tailrecall.base.timing import Stopwatch
from tailrecall.base.tokens import TokenCounter
from tailrecall.search import packer
from tailrecall.search.candidate import Candidate
from tailrecall.search.dedup import deduplicate, deduplicate_excerpts
from tailrecall.search.deep import RERANKED, rerank
from tailrecall.search.gate import best_relevance
from tailrecall.search.outcomes.cutting import cut_ahead
from tailrecall.search.outcomes.ranker import is_work, rank_outcomes
from tailrecall.search.query import Query, Terms, checked, choose_terms
from tailrecall.search.ranker import Ranker
from tailrecall.search.repetition import is_routine, without_templates
from tailrecall.search.revisions import follow_revisions
from tailrecall.search.scope import Filters, Scope, check_filters
from tailrecall.search.sections import Section, hits_of, text_of_sections
from tailrecall.search.sources import Sources
from tailrecall.state import visibility
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import now, parse_end
from tailrecall_indexers.index import Array, Follower, VectorStore, View, passage_key

MAX_HITS = 1000
_TOKENS_PER_CANDIDATE = 25
_STEP_FLOOR = _OUTCOME_FLOOR = 5.0
_PLAIN = 0.6  # how commonplace a prompt can be at no cost
_VAGUE_SHARE = 0.6  # how much of its floor the vaguest prompt loses
# Shares of the threshold, below which a recall says that it is weak, and is also kept short.
_DOUBTFUL, _HOPELESS = 0.6, 0.2
_HOPELESS_TOKENS = 350


@dataclass(frozen=True)
class InView:
    """What a step's model can see already, and so is not to be given again."""

    events: Collection[int]
    passages: Container[int]  # by content hash
    indexed: int  # how many events the index must hold to search all the others


@dataclass
class Findings:
    found: list[Candidate] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    terms: Terms = field(default_factory=Terms)
    left_out: dict[str, str] = field(default_factory=dict)  # sources, with the cause
    are_outcomes: bool = False

    def floor(self, *, unasked: bool) -> float:
        """How far below the best score an excerpt is still worth its tokens."""
        if not (self.are_outcomes and self.found):
            return _STEP_FLOOR if unasked else packer.FLOOR
        if not unasked:
            return _OUTCOME_FLOOR
        # A long prompt, or a few common words, resemble much that has nothing to do with them.
        signs = self.found[0].signals
        vagueness = max(signs.get("verbosity", 0.0) ** 2, signs.get("commonplace", 0.0) - _PLAIN)
        return _OUTCOME_FLOOR * (1 - _VAGUE_SHARE * min(vagueness, 1.0))


@dataclass(frozen=True)
class Searcher:
    space: Workspace
    index: Follower
    vectors: VectorStore
    sources: Sources
    settings: Settings
    count_tokens: TokenCounter

    def search(self, text: str, k: int, filters: Filters, *, deep: bool) -> Hits:
        check_number("k", k, MAX_HITS)
        findings = self.ask(text, k + k // 2 + 5, filters, Stopwatch(), deep=deep)
        hits = Hits(each.hit() for each in findings.found[:k])
        hits.left_out = findings.left_out
        return hits

    def recall(
        self,
        text: str,
        budget: int,
        filters: Filters,
        *,
        deep: bool,
        mark: Callable[[list[Candidate]], None],
        lead: Sequence[Section] = (),
    ) -> Pack:
        """`mark` may add to what is said of the candidates before they are packed.

        `lead` is an answer that is known already. It goes first, and needs no weak match beside it.
        """
        watch, count = Stopwatch(), self.count_tokens
        findings = self.ask(text, candidates_for(budget), filters, watch, deep=deep, packed=True)
        mark(findings.found)
        relevance, threshold = best_relevance(findings.found), self.settings.threshold
        if findings.are_outcomes and relevance < threshold * _HOPELESS:
            budget = min(budget, _HOPELESS_TOKENS)
        is_strange = any(each.signals.get("stranger") for each in findings.found)
        weak = is_strange or relevance < threshold * _DOUBTFUL
        found = [] if lead and weak else findings.found
        opening = text_of_sections(lead) or packer.DOUBT * weak
        floor, weights = findings.floor(unasked=False), findings.terms.weights
        chosen, dropped = packer.choose(found, weights, budget, count, floor, opening)
        pack = packer.as_pack(chosen, count, opening) if chosen or lead else Pack()
        pack = replace(pack, items=hits_of(lead) + pack.items, weak=bool(chosen) and weak)
        watch.lap("pack")
        dropped = findings.dropped + dropped
        return replace(pack, dropped=dropped, timings=watch.laps, left_out=findings.left_out)

    def prepare(self) -> None:
        """A little at a time, so that new events need not wait long for the view."""
        ledger = self.space.ledger
        while self.index.read(lambda view: is_work(view.catalog) and cut_ahead(view, ledger, 200)):
            pass

    def budget(self, given: int | None) -> int:
        return self.settings.budget if given is None else check_number("budget", given, MAX_BUDGET)

    def find(
        self,
        query: Query,
        count: int,
        filters: Filters,
        watch: Stopwatch,
        in_view: InView | None = None,
    ) -> Findings:
        """With `in_view`, the search is a step's, which also leaves out what is quarantined."""
        # Nothing of an isolated session is sent to another service.
        private = self.space.register().isolated & {*query.own, self.space.caller.agent_in}
        asks_sources = self.sources.configured and query.text and not private
        pending = self.sources.begin(query.text, count, filters) if asks_sources else None
        view = self.index.current(in_view.indexed if in_view else None)
        watch.lap("index")
        if query.for_pack and not query.mid_task:
            query = self.index.read(lambda v: self._what_is_new(v, query, bool(in_view)), view)
            pending = pending if query.text else None
        query = self.embedded(view, query)
        watch.lap("embed")
        findings = self.index.read(lambda v: self._rank(v, query, count, filters, in_view), view)
        watch.lap("rank")
        findings.found, findings.dropped = deduplicate(findings.found)
        if query.for_pack and not query.mid_task:
            findings.found = follow_revisions(findings.found, findings.terms.rarity)
        watch.lap("dedup")
        if pending:
            fused, findings.left_out = self.sources.fuse(
                pending, findings.found, findings.are_outcomes
            )
            wanted = [each for each in fused if not in_view or _may_volunteer(each, in_view)]
            findings.found, dropped = deduplicate_excerpts(wanted)
            findings.dropped += dropped
            watch.lap("sources")
        return findings

    def embedded(self, view: View, query: Query) -> Query:
        if not (query.text and view.vectors) or self.settings.ranker in ("words", "newest"):
            return query
        return replace(
            query, vector=self.vectors.embedder().query(query.text, query.embedded_tokens)
        )

    def ask(
        self,
        text: str,
        count: int,
        filters: Filters,
        watch: Stopwatch,
        *,
        deep: bool,
        packed: bool = False,
    ) -> Findings:
        check_filters(filters)
        as_of = filters.get("as_of")
        query = Query(checked(text), now=parse_end(as_of) if as_of else None, for_pack=packed)
        findings = self.find(query, max(count, RERANKED) if deep else count, filters, watch)
        if deep:
            findings.found = rerank(findings.found, query.text, self.settings.reranker)
            watch.lap("rerank")
        return findings

    def _what_is_new(self, view: View, query: Query, unasked: bool) -> Query:
        """The query without what the history has many times over. Of routine, nothing is left."""
        text = without_templates(query.text, view.catalog.templates)
        if unasked:
            scope = Scope.of(view.catalog, {}, self._withheld(view, query, {}))
            text = "" if is_routine(view, self.space.ledger, scope, text) else text
        return replace(query, text=text)

    def _withheld(self, view: View, query: Query, filters: Filters) -> Array:
        register = self.space.register()
        asking = filter(None, [*query.own[:1], self.space.caller.agent_in])
        own = [name for session in asking for name in register.lineage.family(session)]
        own += [filters.get("session") or ""] * (self.space.caller.agent_in is None)
        return visibility.withheld(register, view.catalog, query.now or now(), own)

    def _rank(
        self, view: View, query: Query, count: int, filters: Filters, in_view: InView | None
    ) -> Findings:
        register, ledger, catalog = self.space.register(), self.space.ledger, view.catalog
        hidden = self._withheld(view, query, filters)
        quarantined = visibility.quarantined(register, catalog, ledger)
        overruled = register.overruled(query.now or now()) if query.for_pack else {}
        if in_view:
            hidden |= quarantined | visibility.permitted_once(catalog)
            unwanted = [*in_view.events, *(e.seq for e in ledger.by_ref(list(overruled)).values())]
            hidden[[seq for seq in unwanted if seq < len(hidden)]] = True
        scope = Scope.of(catalog, filters, hidden, in_view.passages if in_view else None)
        if not scope.count or not query.text:
            return Findings()
        terms, settings = choose_terms(query, view.lexical, catalog.speakers), self.settings
        # Mid-task, and where a tool is named, it is an output's own lines that are wanted.
        wants_output = query.mid_task or filters.get("tool") or filters.get("role") == "tool"
        outcomes = (
            query.for_pack
            and not wants_output
            and settings.ranker == "context"
            and is_work(catalog)
        )
        if outcomes:
            found = rank_outcomes(view, ledger, scope, query, terms, settings, count)
        else:
            found = Ranker(view, ledger, scope, query, terms, settings).best(count)
        for candidate in found:
            candidate.quarantined = bool(quarantined[candidate.entry.seq])
            candidate.revised_by = overruled.get(candidate.entry.ref)
        return Findings(found, terms=terms, are_outcomes=outcomes)


def candidates_for(budget: int) -> int:
    return min(max(budget // _TOKENS_PER_CANDIDATE, 10), MAX_HITS)


def _may_volunteer(candidate: Candidate, in_view: InView) -> bool:
    key = passage_key(candidate.entry.event, candidate.passages[0][0])
    return not (candidate.quarantined or key in in_view.passages)
