"""Cut the best passages into a few sentences each, and measure what those say."""

import re
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailrecall.base.weights import Outcomes
from tailrecall.search.narrowing import matching_lines
from tailrecall.search.outcomes.narration import without_last_heading, without_narration
from tailrecall.search.outcomes.shortlist import Shortlist
from tailrecall.search.query import idf
from tailrecall.search.repetition import trimmed
from tailrecall.search.scoring import score
from tailrecall.search.stopwords import STOPWORDS
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import Array, View
from tailrecall_indexers.ledger import Entry, Ledger
from tailrecall_indexers.text import Span, sentences, terms

_PASSAGES = 160
_DEPTH_CHARS = 300
_TYPICAL_CHARS = 200
_SHORT_MESSAGE = 400
_ECHO_SHARPNESS = 0.5
_MOST_OF_THE_QUERY = 0.6
_AN_HOUR = 3600e6
_EXPLAINING = frozenset(
    terms(
        "cause reason problem instead since avoid prevent otherwise rather fix bug 因为 原因 避免"
    )
) - frozenset("因为原避免")
_HEADING = re.compile(r"^(?:#|\*\*)", re.MULTILINE)


@dataclass(frozen=True)
class Excerpt:
    entry: Entry
    span: Span
    row: int  # its passage's, in the shortlist

    @cached_property
    def text(self) -> str:
        return self.entry.event.text[self.span[0] : self.span[1]].strip()

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text)) - STOPWORDS


@dataclass(frozen=True)
class Excerpts:
    """`rarities` has a row for each excerpt and a column for each term that any two share."""

    found: list[Excerpt]
    signals: dict[str, Array]
    rarities: Array
    lengths: Array  # of each excerpt's vector of rarities, with the terms that it alone has


def excerpts(view: View, ledger: Ledger, listed: Shortlist, weights: Outcomes) -> Excerpts:
    matches = score(listed.signals, weights)
    promise = matches + weights.depth * _depth(view.catalog.passages["start"][listed.passages])
    found = _cut(view, ledger, listed, np.sort(np.argsort(-promise, kind="stable")[:_PASSAGES]))
    rows = np.array([each.row for each in found], int)
    signals = {name: values[rows] for name, values in listed.signals.items()} | _wording(found)

    most = max((_share(each.terms, listed.rarity) for each in found), default=0) or 1
    unsaid = [_share(each.terms & listed.unsaid, listed.rarity) for each in found]
    signals["only_here"] = np.array(unsaid) / most

    rarities, lengths, shared = _term_table(view, found)
    standing = np.exp(_ECHO_SHARPNESS * (matches[rows] - matches.max()))
    is_new = np.array([term not in listed.rarity for term in shared], bool)
    signals["echoed"] = _echoes(found, rarities[:, is_new], standing)
    times = view.catalog.events["time"][[each.entry.seq for each in found]]
    is_later = times[None] > times[:, None] + _AN_HOUR
    signals["overtaken"] = is_later @ standing / (standing.sum() or 1)
    return Excerpts(found, signals, rarities, lengths)


def _cut(view: View, ledger: Ledger, listed: Shortlist, rows: Array) -> list[Excerpt]:
    columns = (
        view.catalog.passages[name][listed.passages[rows]] for name in ("event", "start", "end")
    )
    seqs, starts, ends = (column.tolist() for column in columns)
    entries, found = ledger.by_seq(sorted(set(seqs))), list[Excerpt]()
    for row, seq, start, end in zip(rows.tolist(), seqs, starts, ends, strict=True):
        event = entries[seq].event
        if listed.signals["raw"][row]:
            spans = [matching_lines(event.text, (start, end), listed.rarity)]
        elif event.is_note:
            spans = [(start, end)]
        else:
            runs = sentences(event.text, (start, end))
            spans = [_tidied(event, run, view.catalog.templates, listed.rarity) for run in runs]
        found += filter(
            lambda each: each.text, (Excerpt(entries[seq], span, row) for span in spans)
        )
    return found


def _tidied(event: Event, span: Span, templates: Container[int], rarity: dict[str, float]) -> Span:
    if event.role == "tool" or event.tool:
        return span
    if event.role == "assistant":
        return without_narration(event.text, without_last_heading(event.text, span), rarity)
    own = trimmed(event.text, span, templates)
    # A person's standing instruction looks like a template, and can still be asked about.
    cut_off = frozenset(terms(event.text[span[0] : own[0]] + " " + event.text[own[1] : span[1]]))
    is_asked_for = _share(cut_off, rarity) > _MOST_OF_THE_QUERY * sum(rarity.values())
    return without_last_heading(event.text, span if is_asked_for else own)


def _wording(found: list[Excerpt]) -> dict[str, Array]:
    def leads_on(each: Excerpt) -> bool:
        is_short = len(each.entry.event.text) < _SHORT_MESSAGE
        endings = ("?", "？", ":", "：") if is_short else ("?", "？")
        return each.text.endswith(endings)

    sizes = np.array([len(each.text) for each in found], float)
    return {
        "depth": _depth(np.array([each.span[0] for each in found], float)),
        "length": np.log(sizes.clip(10, _TYPICAL_CHARS) / _TYPICAL_CHARS),
        "leads_on": np.array(list(map(leads_on, found)), float),
        "explains": np.array(
            ["because" in e.text or bool(_EXPLAINING & e.terms) for e in found], float
        ),
        "heading": np.array([bool(_HEADING.search(each.text)) for each in found], float),
    }


def _depth(starts: Array) -> Array:
    depth: Array = np.log1p(starts / _DEPTH_CHARS)
    return depth


def _share(held: frozenset[str], rarity: dict[str, float]) -> float:
    return sum(value for term, value in rarity.items() if term in held)


def _term_table(view: View, found: list[Excerpt]) -> tuple[Array, Array, list[str]]:
    holders = defaultdict[str, list[int]](list)
    for row, each in enumerate(found):
        for term in each.terms:
            holders[term].append(row)
    shared, size = sorted(t for t, rows in holders.items() if len(rows) > 1), len(view.lexical)
    table = np.zeros((len(found), len(shared)), np.float32)
    for column, count in enumerate(view.lexical.frequencies(shared)):
        table[holders[shared[column]], column] = idf(count, size)
    # A term of one excerpt alone is not looked up, and is taken to be fairly rare.
    alone = np.array([len(each.terms) for each in found]) - np.count_nonzero(table, axis=1)
    lengths = np.sqrt((table**2).sum(axis=1) + alone * (idf(1, size) / 2) ** 2)
    return table, lengths, shared


def _echoes(found: list[Excerpt], rarities: Array, standing: Array) -> Array:
    """An answer recurs, in the plan, the summary and the commit, in words that the query lacks."""
    events, owners = np.unique([each.entry.seq for each in found], return_inverse=True)
    by_event = np.zeros((len(events), rarities.shape[1]))
    rows, columns = np.nonzero(rarities)
    np.maximum.at(by_event, (owners[rows], columns), standing[rows])
    elsewhere = (by_event.sum(axis=0) - by_event[owners]).clip(min=0)
    sizes = np.array([len(each.terms) for each in found])
    echoes: Array = (np.sqrt(elsewhere) * rarities**2).sum(axis=1) / np.sqrt(5 + sizes)
    return echoes / (echoes.max(initial=0) or 1)
