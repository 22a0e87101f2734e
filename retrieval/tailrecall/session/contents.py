"""How the ledger records a step's pack, so that the same pack can be given again."""

from collections.abc import Iterable, Mapping, Sequence

from tailrecall.search.candidate import EVIDENCE, Candidate, Quote, Section, merged
from tailrecall.search.packer import Packer
from tailrecall.search.rendering import INDEX, VOID, in_order
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Entry, changes
from tailrecall_indexers.text import cut

_MOST_OF_A_PASSAGE = 0.6


def recorded(
    packer: Packer, after: str, occasion: str, *, briefed: bool = False
) -> changes.Stepped:
    sections = in_order(packer.sections)
    found = [
        quote for section in sections if section.heading == EVIDENCE for quote in section.quotes
    ]
    scores = {hit.ref: hit.score for hit in packer.pack().items}

    def refs(wanted: Iterable[Section]) -> list[str]:
        return [quote.entry.ref for section in wanted for quote in section.quotes]

    return changes.Stepped(
        tokens=packer.tokens,
        refs=refs(s for s in sections if not s.listed and s.heading not in (INDEX, VOID)),
        items=[(q.entry.ref, list(q.spans), q.seen, scores[q.entry.ref]) for q in found],
        card={},
        listed=refs(section for section in sections if section.heading == INDEX),
        void=refs(section for section in sections if section.heading == VOID),
        passages=told_by(packer.sections),
        briefed=briefed,
        after=after,
        sections=[_stored(section) for section in sections if section.heading != EVIDENCE],
        stale={q.entry.ref: _stale_places(q) for s in sections for q in s.quotes if q.stale},
        occasion=occasion,
        closing=packer.closing,
    )


def restored(step: changes.Stepped, entries: Mapping[str, Entry]) -> list[Candidate]:
    """Rebuild the candidates of a recorded step, leaving out quotes of events not in `entries`."""

    def quote(ref: str, spans: Sequence[tuple[int, int]] | None, seen: int = 1) -> Quote:
        event, places = entries[ref].event, step.stale.get(ref, [])
        stale = {_about(event)[start:end]: fate for start, end, fate in places}
        spans = spans or [(0, len(event.text))]
        return Quote(entries[ref], spans, seen, revised_by=step.revised.get(ref), stale=stale)

    sections = [
        Section(heading, [quote(ref, None) for ref in refs if ref in entries])
        for heading, refs in step.card.items()
    ]
    for stored in step.sections:
        quotes = [quote(ref, spans) for ref, spans in stored.quotes if ref in entries]
        sections.append(Section(stored.heading, quotes, stored.listed))
    evidence = [
        Candidate([Section(EVIDENCE, [quote(ref, spans, seen)])], score)
        for ref, spans, seen, score in step.items
        if ref in entries
    ]
    return [Candidate([section]) for section in sections if section.quotes] + evidence


def told_by(sections: Iterable[Section]) -> list[int]:
    """Return the keys that record what these sections tell a session, so that it is not repeated.

    The keys are each section's `topics`, and the content hash of each passage that is mostly
    quoted. Search results already carry their hash in `topics`, and listed sections add no hashes.
    """
    keys: list[int] = []
    for section in sections:
        keys += section.topics
        for quote in () if section.listed or section.heading == EVIDENCE else section.quotes:
            event, spans = quote.entry.event, merged(quote.spans)
            keys += [
                passage_key(event, (start, end))
                for start, end in cut(event)
                if sum(max(min(b, end) - max(a, start), 0) for a, b in spans)
                > _MOST_OF_A_PASSAGE * (end - start)
            ]
    return keys


def _stored(section: Section) -> changes.StoredSection:
    quotes = [(quote.entry.ref, list(quote.spans)) for quote in section.quotes]
    return changes.StoredSection(heading=section.heading, quotes=quotes, listed=section.listed)


def _about(event: Event) -> str:
    return f"{event.target or ''}\n{event.text}"


def _stale_places(quote: Quote) -> list[tuple[int, int, str]]:
    """Return (start, end, what happened to the file) for each stale file that the quote names.

    The offsets point into `_about(event)`. The step's record stores them instead of the file's
    name, because the name is part of the event's text and must go if the event is purged.
    """
    text = _about(quote.entry.event)
    return [(at := text.find(name), at + len(name), fate) for name, fate in quote.stale.items()]
