"""Features of how each passage, and what surrounds it, matches the request.

Each kind of match is measured absolutely, which says whether anything matches at all, and against
the pool's best, which says what matches most.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tailrecall.search.pool import Pool, positions
from tailrecall.search.query_terms import Terms
from tailrecall_indexers.index import BUCKETS, Array, Indexes, term_keys
from tailrecall_indexers.text import STOPWORDS, EventKind, Trait

Features = dict[str, Array]

_TELLING_TERMS = 8  # no passage holds all of a long prompt
_TYPICAL_TERMS = 25  # in a passage
_LENGTH_WEIGHT = 0.35  # BM25's b
_ECHO_SHARPNESS = 4.0
_SOFTNESS = 0.2
_AN_HOUR = 3600e6


class Groups:
    """The rows of an array, grouped by a key. `of_row` gives the group number of each row.

    `sums` and `maxima` return one row for each group. `best` returns, for each original row, the
    maximum within its group.
    """

    def __init__(self, keys: Array) -> None:
        self._order = np.argsort(keys, kind="stable")
        self.keys, self._starts = np.unique(keys[self._order], return_index=True)
        self.of_row = self.keys.searchsorted(keys)

    def sums(self, values: Array) -> Array:
        """These have a row for each group."""
        sums: Array = np.add.reduceat(values[self._order], self._starts)
        return sums

    def maxima(self, values: Array) -> Array:
        """These have a row for each group."""
        maxima: Array = np.maximum.reduceat(values[self._order], self._starts)
        return maxima

    def best(self, values: Array) -> Array:
        return self.maxima(values)[self.of_row]


@dataclass(frozen=True)
class Matching:
    indexes: Indexes
    pool: Pool
    terms: Terms
    vector: Array | None

    def features(self) -> Features:
        words, meaning = self._by_words(), self._by_meaning()
        match = (words["words"] + words["turn_words"]) / 2
        match = (match + meaning["meaning"]) / 2 if self.embedded else match
        return words | meaning | self._beside_others(match)

    @cached_property
    def holds(self) -> Array:
        """A row for each passage, and a column for each of the searched terms."""
        keys = np.array(term_keys(self.terms.weights), np.uint32)
        cells = np.flatnonzero(self._is_asked)
        order, table = keys.argsort(), np.zeros((len(self.pool.passages), len(keys)), np.float32)
        columns = positions(keys[order], self.pool.keys[cells])
        table[self.pool.rows[cells[columns >= 0]], order[columns[columns >= 0]]] = 1
        return table

    @cached_property
    def embedded(self) -> float:
        """The share of the best matches by words that have their vectors, among those due one."""
        if self.vector is None or self.indexes.vectors is None:
            return 0.0
        due = np.flatnonzero(self.indexes.catalog.passages["priority"][self.pool.passages])
        scores = self.holds[due] @ self._weights
        best = due[scores >= scores.max(initial=0) / 2]
        return (
            float(np.mean(self.indexes.vectors.rows[self.pool.passages[best]] >= 0))
            if len(best)
            else 0.0
        )

    def coverage(self, held: Array) -> Array:
        """The share of the request's rarest terms, or of its typed ones, that each row holds."""
        shares = []
        for some in (self.terms.typed, frozenset(self.terms.own)):
            worth = np.array([self.terms.idf[t] * (t in some) for t in self.terms.weights])
            whole = sum(sorted(self.terms.idf[term] for term in some)[-_TELLING_TERMS:])
            shares.append((held > 0) @ worth / (whole or 1))
        best: Array = np.maximum(*shares).clip(max=1)
        return best

    @cached_property
    def _weights(self) -> Array:
        terms = self.terms
        weights = [weight * terms.idf[term] for term, weight in terms.weights.items()]
        return np.array([weight / terms.highest_idf for weight in weights])

    @cached_property
    def _buckets(self) -> Array:
        return (self.pool.keys % BUCKETS).astype(np.intp)

    @cached_property
    def _is_asked(self) -> Array:
        """For each cell, whether the request may have its term."""
        asked, terms = np.zeros(BUCKETS, bool), [*self.terms.weights, *self.terms.said - STOPWORDS]
        asked[np.array(term_keys(terms), np.intp) % BUCKETS] = True
        return asked[self._buckets]

    @cached_property
    def _idfs(self) -> Array:
        """For each cell, its term's inverse frequency, as a share of the highest."""
        size = self.indexes.lexical.size("prose") + 1.0
        counts = self.indexes.forward.frequencies[self._buckets].clip(min=1).astype(np.float32)
        idfs: Array = (np.log(size / counts) / np.log(size + 1)).clip(min=0)
        return idfs

    @cached_property
    def _squared_idfs(self) -> Array:
        return self._idfs * self._idfs

    def _column(self, name: str) -> Array:
        return self.indexes.catalog.events[name][self.pool.events]

    @cached_property
    def _is_note(self) -> Array:
        is_note: Array = self._column("kind") == EventKind.NOTE
        return is_note

    @cached_property
    def _groups(self) -> tuple[Groups, Groups, Groups]:
        """By message, by turn and by session."""
        return (
            Groups(self.pool.events),
            Groups(self._column("turn")),
            Groups(self._column("session")),
        )

    def _best_of_its_kind(self, values: Array) -> Array:
        """For each passage, return the highest value among notes if it is one, else among the rest.

        Notes are short and dense in terms, so their scores are not comparable with other passages'.
        """
        of_notes, of_evidence = (
            values[at].max(initial=0) for at in (self._is_note, ~self._is_note)
        )
        bests: Array = np.where(self._is_note, of_notes, of_evidence)
        return bests

    def _relative(self, values: Array) -> Array:
        relative: Array = values / self._best_of_its_kind(values).clip(min=1e-9)
        return relative

    def _per_row(self, cells: Array) -> Array:
        return np.bincount(self.pool.rows, cells, len(self.pool.passages))

    def _by_words(self) -> Features:
        pool, holds, weights = self.pool, self.holds, self._weights
        messages, turns, sessions = self._groups
        is_prose = self.indexes.catalog.passages["prose"][pool.passages]
        sizes = np.bincount(pool.rows, minlength=len(holds))
        own = holds @ weights / (1 + _LENGTH_WEIGHT * (sizes / _TYPICAL_TERMS - 1).clip(min=-0.5))
        words = own / self._best_of_its_kind(own * np.where(is_prose, 1, 0.6)).clip(min=1e-9)

        def bm25(groups: Groups, counts: Array, saturation: Array | float) -> Array:
            scores: Array = ((counts / (counts + saturation)) @ weights)[groups.of_row]
            return scores

        in_message = messages.sums(holds)
        in_turn, in_session = (
            grouping.sums(holds * is_prose[:, None]) for grouping in (turns, sessions)
        )
        chars = self.indexes.catalog.events["chars"][messages.keys].clip(max=6000)
        neighbours = self._neighbours
        padded = np.vstack([in_message, np.zeros(holds.shape[1], np.float32)]) > 0
        in_window = padded[:-1] | padded[neighbours].any(axis=0)
        squares = self._squared_idfs
        on_topic = self._per_row(squares * self._is_asked) / (self._per_row(squares) + 0.5)
        return {
            "words": words,
            "words_before": self._shifted(words, 1),
            "words_after": self._shifted(words, -1),
            "message_words": self._relative(
                bm25(messages, in_message, 0.6 + chars[:, None] / 2500)
            ),
            "window_words": self._relative((in_window @ weights)[messages.of_row]),
            "turn_words": self._relative(turn_frequency := bm25(turns, in_turn, 1.0)),
            "turn_best": turns.best(words * is_prose),
            "prompt_words": turns.best(words * (self._column("kind") == EventKind.PROMPT)),
            "session_words": self._relative(bm25(sessions, in_session, 2.0)),
            "any_words": (any_words := self._relative(pool.bm25)),
            "turn_outputs": turns.best(any_words),
            "matched": np.log1p(holds @ weights),
            "max_idf": (holds * weights.clip(max=1)).max(axis=1, initial=0),
            "turn_frequency": np.log1p(turn_frequency),
            "coverage": self.coverage(holds),
            "message_coverage": self.coverage(in_message)[messages.of_row],
            "window_coverage": self.coverage(in_window)[messages.of_row],
            "turn_coverage": self.coverage(in_turn)[turns.of_row],
            "on_topic": on_topic,
            "same_request": on_topic * (self._column("kind") == EventKind.PROMPT),
            "specific": np.log1p(self._per_row(squares)) / 2,
        }

    def _by_meaning(self) -> Features:
        """Return the features that compare each passage's vector with the request's.

        They are all scaled by `embedded`: while passages still await their vectors, the nearest
        passage that has one may be a poor match. Returns no features if there are no vectors.
        """
        vectors, model, (messages, turns, sessions) = (
            self.indexes.vectors,
            self.indexes.model,
            self._groups,
        )
        if not self.embedded or vectors is None or model is None or self.vector is None:
            return {}
        rows = vectors.rows[self.pool.passages]
        has, cosine, central = rows >= 0, np.zeros(len(rows)), np.zeros(len(rows))
        cosines = vectors.cosines(self.vector, rows[has])
        cosine[has] = (cosines - model.unrelated_cosine) / (1 - model.unrelated_cosine)
        centrality = vectors.cosines(vectors.centre, rows[has])
        central[has] = (centrality - centrality.mean()) / (centrality.std() + 1e-3) / 2
        meaning = (1 - 2 * (self._best_of_its_kind(cosine) - cosine)).clip(min=0) * has
        found = {
            "cosine": cosine,
            "meaning": meaning,
            "nearest": meaning**6,
            "meaning_before": self._shifted(meaning, 1),
            "meaning_after": self._shifted(meaning, -1),
            "message_meaning": messages.best(meaning),
            "turn_meaning": turns.best(meaning),
            "prompt_meaning": turns.best(meaning * (self._column("kind") == EventKind.PROMPT)),
            "session_meaning": sessions.best(meaning),
            "generic": central,
            "no_vector": ~has,
        }
        return {name: values * self.embedded for name, values in found.items()}

    def _beside_others(self, match: Array) -> Features:
        messages, _, sessions = self._groups
        standing = np.exp(_ECHO_SHARPNESS * (match - 1)) * ~self._is_note
        neighbours = self._neighbours
        strength = np.append((2 * messages.maxima(match) - 1).clip(min=0), 0.0)
        traits = self.indexes.catalog.events["traits"][messages.keys]
        asks = np.append(traits & Trait.ASKS.value > 0, False)
        mass = sessions.sums(np.expm1(match / _SOFTNESS))[sessions.of_row]
        times = self._column("time")
        order = np.argsort(times, kind="stable")
        from_there_on = np.append(standing[order][::-1].cumsum()[::-1], 0.0)
        later = times[order].searchsorted(times + int(_AN_HOUR), "right")
        return {
            "answers": (strength * asks)[neighbours[0]][messages.of_row],
            "nearby": strength[neighbours].max(axis=0)[messages.of_row],
            "session_mass": _SOFTNESS * np.log1p(mass),
            "echoed": self._relative(self._echoes(standing)),
            "newer_matches": from_there_on[later] / (standing.sum() or 1),
        }

    def _echoes(self, standing: Array) -> Array:
        """Score each passage by the rare terms that it shares with other good matches.

        Only terms that are not in the request count. An answer tends to be repeated, for example in
        a plan, a summary and a commit message, so such terms suggest that a passage contains it.
        """
        cells = standing[self.pool.rows].astype(np.float32) * ~self._is_asked
        elsewhere = (np.bincount(self._buckets, cells)[self._buckets] - cells).clip(min=0)
        sizes = np.bincount(self.pool.rows, minlength=len(standing))
        echoes: Array = self._per_row(
            np.sqrt(elsewhere) * self._squared_idfs * self._idfs
        ) / np.sqrt(5 + sizes)
        return echoes

    @cached_property
    def _neighbours(self) -> Array:
        """For each message, the rows of the two events on either side, or -1."""
        catalog, events = self.indexes.catalog, self._groups[0].keys
        near = [catalog.previous[events], catalog.following[events]]
        links = zip(near, (catalog.previous, catalog.following), strict=True)
        far = [np.where(step >= 0, link[step], -1) for step, link in links]
        return positions(events, np.concatenate(near + far)).reshape(4, -1)

    def _shifted(self, values: Array, by: int) -> Array:
        """The value of the passage before, or after, in the same message."""
        pool = self.pool
        is_next = np.roll(pool.passages, by) == pool.passages - by
        shifted: Array = np.roll(values, by) * (is_next & (np.roll(pool.events, by) == pool.events))
        return shifted
