"""Read the best passages of a ranking from the ledger, and make candidates of them."""

from dataclasses import dataclass

import numpy as np

from tailrecall.search.candidate import EVIDENCE, Candidate, Quote, Section
from tailrecall.search.dedup import first_copies
from tailrecall.search.narrowing import matching_lines
from tailrecall.search.packer import BYTES_PER_TOKEN, LABEL_TOKENS
from tailrecall.search.query_terms import Terms
from tailrecall.search.ranking import Ranking
from tailrecall.search.repetition import trimmed
from tailrecall.search.scope import Scope
from tailrecall.state.history import History
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import Array
from tailrecall_indexers.text import RULES, Cue, Span, terms, without_last_heading

_MOST_OF_THE_REQUEST = 0.6


@dataclass(frozen=True)
class Selection:
    history: History
    scope: Scope
    ranking: Ranking
    terms: Terms

    def events(self, count: int) -> list[Candidate]:
        """The best passage of each of the best different events, with the copies among them."""
        catalog, rows = self.history.catalog, self._by(self.ranking.scores)
        events = catalog.passages["event"][self.ranking.passages[rows]]
        firsts = first_copies(events)
        contents = catalog.events["content"][events[firsts]]
        return self._candidates(_up_to(rows[firsts], contents, count), tidy=False)

    def passages(self, count: int) -> list[Candidate]:
        """The best different passages for their length, the likeliest first."""
        table, ranking = self.history.catalog.passages, self.ranking
        chars = table["end"][ranking.passages] - table["start"][ranking.passages]
        values = ranking.scores - np.log(LABEL_TOKENS + chars / BYTES_PER_TOKEN)
        # Narration matches a question well, since it announces the search for the answer.
        narrates = table["cues"][ranking.passages] & Cue.NARRATES.value > 0
        rows = self._by(values)
        rows = rows if narrates.all() else rows[~narrates[rows]]
        rows = _up_to(rows, table["content"][ranking.passages[rows]], count)
        return self._candidates(rows[np.argsort(-ranking.scores[rows], kind="stable")], tidy=True)

    def _by(self, values: Array) -> Array:
        """Return the ranking's rows sorted by `values`, highest first. Ties go to the newer one."""
        return np.lexsort((-self.ranking.passages, -values))

    def _candidates(self, rows: Array, *, tidy: bool) -> list[Candidate]:
        history, ranking, table = self.history, self.ranking, self.history.catalog.passages
        passages = ranking.passages[rows]
        columns = [table[name][passages].tolist() for name in ("event", "start", "end", "content")]
        entries = history.space.ledger.by_seq(sorted(set(columns[0])))
        overruled, notes = history.state.overruled(history.time), history.state.all_notes
        copies, found = self.scope.copies(table["event"][passages]), []
        columns += [copies, ranking.scores[rows].tolist(), ranking.parts(rows)]
        for seq, start, end, key, seen, score, parts in zip(*columns, strict=True):
            entry = entries[seq]
            span = self._tidied(entry.event, (start, end)) if tidy else (start, end)
            if not entry.event.text[span[0] : span[1]].strip():
                continue
            marks = seen, bool(history.quarantined[seq]), overruled.get(entry.ref)
            heading = RULES if (note := notes.get(entry.ref)) and note.is_rule else EVIDENCE
            section = Section(heading, [Quote(entry, [span], *marks)], topics=(key,))
            found.append(Candidate([section], score, parts, ranking.relevance))
        return found

    def _tidied(self, event: Event, span: Span) -> Span:
        """A long result is cut to its matching lines, and a prompt loses a host's template."""
        if event.role == "tool":
            is_whole = span == (0, len(event.text))
            return span if is_whole else matching_lines(event.text, span, self.terms.weights)
        if event.tool or event.is_note:
            return span
        if event.role == "user" and (templates := self.history.catalog.templates):
            own, idf = trimmed(event.text, span, templates), self.terms.idf
            if own == span:
                return without_last_heading(event.text, span)
            # A person's standing instruction looks like a template, and can still be asked about.
            cut_off = set(terms(f"{event.text[span[0] : own[0]]} {event.text[own[1] : span[1]]}"))
            asked = sum(idf[term] for term in self.terms.own if term in cut_off)
            if asked <= _MOST_OF_THE_REQUEST * sum(idf[term] for term in self.terms.own):
                span = own
        return without_last_heading(event.text, span)


def _up_to(rows: Array, contents: Array, count: int) -> Array:
    """Return the longest prefix of `rows` that has at most `count` distinct content hashes."""
    firsts = first_copies(contents)
    return rows[: firsts[count]] if len(firsts) > count else rows
