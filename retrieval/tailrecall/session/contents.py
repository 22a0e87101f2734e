"""What a step's pack is made of, and how the ledger records it so that it can be given again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tailrecall.base.results import Dropped, Pack
from tailrecall.base.timing import Stopwatch
from tailrecall.base.tokens import TokenCounter
from tailrecall.notes.card import INDEX, VOID, Card
from tailrecall.search import packer
from tailrecall.search.candidate import Candidate
from tailrecall.search.searcher import Findings
from tailrecall.search.sections import Quote, Section, fitting, hits_of, restored, text_of_sections
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Entry, changes
from tailrecall_indexers.text import cut


@dataclass
class Contents:
    """The state card comes first, then the sections, then the excerpts that a search found."""

    card: Card = field(default_factory=Card)
    sections: list[Section] = field(default_factory=list)
    chosen: list[Candidate] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)
    briefed: bool = False
    relevance: float | None = None
    silence: str = ""  # why there is nothing in it, should it stay so

    @classmethod
    def of(cls, step: changes.Stepped, entries: Mapping[str, Entry]) -> "Contents":
        """Those of an earlier step, as far as they quote the `entries`."""
        chosen = [
            Candidate(
                entries[ref],
                score,
                [],
                seen=seen,
                revised_by=step.revised.get(ref),
                stale=_stale_from(entries[ref].event, step.stale.get(ref, [])),
                quoted={span: span for span in spans},
            )
            for ref, spans, seen, score in step.items
            if ref in entries
        ]
        notes = {n: [entries[r] for r in refs if r in entries] for n, refs in step.card.items()}
        return cls(Card(notes), restored(step.sections, entries), chosen)

    @property
    def opening(self) -> str:
        return self.card.text + text_of_sections(self.sections)

    @property
    def passages(self) -> list[int]:
        """The content hashes of what is quoted, and the topics that have been spoken of."""
        keys = [passage_key(e.event, span) for e in self.card.quoted for span in cut(e.event.text)]
        quotes = [Quote(each.entry, list(each.quoted)) for each in self.chosen]
        quotes += [quote for each in self.sections if not each.listed for quote in each.quotes]
        # A passage of which a sentence was quoted has had its say.
        keys += [
            passage_key(entry.event, (start, end))
            for entry, spans in quotes
            for start, end in cut(entry.event.text)
            if any(start <= span[0] < end for span in spans)
        ]
        return keys + [topic for each in self.sections for topic in each.topics]

    def add(self, groups: Iterable[Sequence[Section]], budget: int, count: TokenCounter) -> bool:
        """Those that fit, and that the card does not have. True if any was added."""
        on_card = {each.ref for each in self.card.quoted}
        new = (g for g in groups if not any(q.entry.ref in on_card for s in g for q in s.quotes))
        self.sections += (added := fitting(new, budget, count, self.opening))
        return bool(added)

    def choose(self, findings: Findings, budget: int, count: TokenCounter) -> None:
        floor, weights = findings.floor(unasked=True), findings.terms.weights
        self.chosen, dropped = packer.choose(
            findings.found, weights, budget, count, floor, self.opening
        )
        self.dropped, self.left_out = findings.dropped + dropped, findings.left_out

    def pack(
        self, count: TokenCounter, watch: Stopwatch, after: str, occasion: str = ""
    ) -> tuple[Pack, changes.Stepped]:
        pack = packer.as_pack(self.chosen, count, self.opening, self.card.quoted)
        labelled = [*pack.items, *hits_of(each for each in self.sections if not each.listed)]
        record = changes.Stepped(
            tokens=pack.tokens,
            refs=[item.ref for item in labelled],
            items=[(e.entry.ref, list(e.quoted.values()), e.seen, e.score) for e in self.chosen],
            card=self.card.refs,
            listed=self.card.refs.get(INDEX, []),
            void=self.card.refs.get(VOID, []),
            passages=self.passages,
            briefed=self.briefed,
            after=after,
            revised={each.entry.ref: each.revised_by for each in self.chosen if each.revised_by},
            sections=[each.stored() for each in self.sections],
            stale={e.entry.ref: _stale_places(e) for e in self.chosen if e.stale},
            occasion=occasion,
            relevance=self.relevance,
            silence="" if pack.text else self.silence,
        )
        watch.lap("pack")
        items = [*pack.items, *hits_of(self.sections)]
        details = {"dropped": self.dropped, "timings": watch.laps, "left_out": self.left_out}
        return replace(pack, items=items, **details), record  # type: ignore[arg-type]


def _about(event: Event) -> str:
    return f"{event.target or ''}\n{event.text}"


def _stale_places(candidate: Candidate) -> list[tuple[int, int, str]]:
    """A file's name is text of the event's, so the record holds only where it stands."""
    text = _about(candidate.entry.event)
    return [(at := text.find(name), at + len(name), fate) for name, fate in candidate.stale.items()]


def _stale_from(event: Event, places: Iterable[tuple[int, int, str]]) -> dict[str, str]:
    return {_about(event)[start:end]: fate for start, end, fate in places}
