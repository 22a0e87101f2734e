"""Cut passages into excerpts of a few sentences, and remember what each says.

Cutting and analysing are most of a recall's work, and seldom depend on the query. They are
therefore done once for each passage, and kept as numbers, so that ranking reads almost no text.
"""

import re
import threading
from array import array
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from tailrecall.search.narrowing import matching_lines
from tailrecall.search.outcomes.narration import idle_terms, without_last_heading, without_narration
from tailrecall.search.repetition import trimmed
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import Array, View
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.text import Span, sentences, terms

FIELDS = ("start", "end", "chars", "terms", "leads_on", "explains", "heading")

_REMEMBERED_PASSAGES = 150_000  # about 60 MB
_SHORT_MESSAGE = 400
_MOST_OF_THE_QUERY = 0.6
_EXPLAINING = frozenset(
    terms(
        "cause reason problem instead since avoid prevent otherwise rather fix bug 因为 原因 避免"
    )
) - frozenset("因为原避免")
_HEADING = re.compile(r"^(?:#|\*\*)", re.MULTILINE)


class Cuts(NamedTuple):
    """One passage's excerpts, as 32-bit numbers."""

    rows: bytes  # the `FIELDS` of each
    terms: bytes  # the terms of each in turn
    left_out: tuple[str, ...] = ()  # terms of what was tidied away, unless it is asked about
    enough: float = 0.0  # the share of a query that those must exceed

    def asked(self, rarity: dict[str, float]) -> tuple[str, ...]:
        return tuple(filter(rarity.__contains__, self.left_out))


class Cutter:
    """Shared by all readers of one view."""

    def __init__(self, templates: set[int]) -> None:
        self.names: list[str] = []  # the terms, by number
        self._templates = templates
        self._numbers: dict[str, int] = {}
        self._known: dict[int, Cuts] = {}
        self._variants: dict[tuple[int, tuple[str, ...]], Cuts | None] = {}  # with those terms kept
        self._numbering = threading.Lock()

    @classmethod
    def of(cls, view: View) -> "Cutter":
        cutter: Cutter | None = view.memos.get(cls)
        if (
            cutter is None
            or cutter._templates != view.catalog.templates
            or max(len(cutter._known) + len(cutter._variants), len(cutter.names) // 2)
            > _REMEMBERED_PASSAGES
        ):
            cutter = view.memos[cls] = cls(view.catalog.templates)
        return cutter

    def number(self, term: str) -> int:
        """-1 for a term that no excerpt so far has."""
        return self._numbers.get(term, -1)

    def unseen(self, passages: Array) -> Array:
        return passages[[each not in self._known for each in passages.tolist()]]

    def cuts(
        self, view: View, ledger: Ledger, passages: Array, rarity: dict[str, float]
    ) -> list[Cuts]:
        """`rarity` has the query's terms."""
        found = [self._recalled(each, rarity) for each in passages.tolist()]
        anew = [n for n, each in enumerate(found) if each is None]
        table, some = view.catalog.passages, passages[anew]
        columns = [table[name][some].tolist() for name in ("event", "start", "end", "prose")]
        entries = ledger.by_seq(sorted(set(columns[0])))
        for n, passage, seq, start, end, is_prose in zip(
            anew, some.tolist(), *columns, strict=True
        ):
            event = entries[seq].event
            if not is_prose:
                found[n] = self._measured(event, [matching_lines(event.text, (start, end), rarity)])
                continue
            if passage not in self._known:
                self._known[passage] = self._cut(event, (start, end), {})
            found[n] = self._recalled(passage, rarity) or self._cut(event, (start, end), rarity)
            if not (usual := self._known[passage]).enough and (asked := usual.asked(rarity)):
                self._variants[passage, asked] = found[n]
        return list(filter(None, found))

    def _recalled(self, passage: int, rarity: dict[str, float]) -> Cuts | None:
        usual = self._known.get(passage)
        if not (usual and usual.left_out and (asked := usual.asked(rarity))):
            return usual
        if sum(map(rarity.__getitem__, asked)) <= usual.enough * sum(rarity.values()):
            return usual
        return self._variants.get((passage, asked))

    def _cut(self, event: Event, passage: Span, rarity: dict[str, float]) -> Cuts:
        if event.is_note:
            return self._measured(event, [passage])
        text, runs = event.text, sentences(event.text, passage)
        spans = [_tidied(event, run, self._templates, rarity) for run in runs]
        dropped = (
            _around(text, *pair) for pair in zip(runs, spans, strict=True) if pair[0] != pair[1]
        )
        is_reply = event.role == "assistant"
        left_out = set((idle_terms if is_reply else terms)("\n".join(dropped)))
        kept = tuple(self.names[number] for number in self._numbered(left_out))
        return self._measured(event, spans)._replace(
            left_out=kept, enough=0.0 if is_reply else _MOST_OF_THE_QUERY
        )

    def _measured(self, event: Event, spans: list[Span]) -> Cuts:
        rows, numbers = array("i"), array("i")
        endings = ("?", "？", ":", "：") if len(event.text) < _SHORT_MESSAGE else ("?", "？")
        for start, end in spans:
            if text := event.text[start:end].strip():
                said = set(terms(text)) - STOPWORDS
                explains = "because" in text or not _EXPLAINING.isdisjoint(said)
                manner = text.endswith(endings), explains, bool(_HEADING.search(text))
                rows.extend((start, end, len(text), len(said), *manner))
                numbers.extend(self._numbered(said))
        return Cuts(rows.tobytes(), numbers.tobytes())

    def _numbered(self, said: set[str]) -> Iterator[int]:
        with self._numbering:
            for term in said.difference(self._numbers):
                self.names.append(term)
                self._numbers[term] = len(self.names) - 1
        return map(self._numbers.__getitem__, sorted(said))


def cut_ahead(view: View, ledger: Ledger, most: int) -> bool:
    """Cut up to `most` of the newest passages of prose. False once there are none left to cut."""
    cutter, is_prose = Cutter.of(view), view.catalog.passages["prose"]
    done = view.memos.get(cut_ahead, (None, 0))
    start = done[1] if done[0] is cutter else 0
    waiting = (start + np.flatnonzero(is_prose[start:]))[-_REMEMBERED_PASSAGES // 2 :][:most]
    cutter.cuts(view, ledger, cutter.unseen(waiting), {})
    view.memos[cut_ahead] = cutter, int(waiting[-1]) + 1 if len(waiting) else len(is_prose)
    return len(waiting) == most


def _tidied(event: Event, span: Span, templates: Container[int], rarity: dict[str, float]) -> Span:
    if event.role == "tool" or event.tool:
        return span
    if event.role == "assistant":
        return without_narration(event.text, without_last_heading(event.text, span), rarity)
    own = trimmed(event.text, span, templates)
    # A person's standing instruction looks like a template, and can still be asked about.
    cut_off = set(terms(_around(event.text, span, own)))
    share = sum(value for term, value in rarity.items() if term in cut_off)
    is_asked_for = share > _MOST_OF_THE_QUERY * sum(rarity.values())
    return without_last_heading(event.text, span if is_asked_for else own)


def _around(text: str, whole: Span, part: Span) -> str:
    return f"{text[whole[0] : part[0]]}\n{text[part[1] : whole[1]]}"
