"""The scorer: logistic models of whether a passage is useful, and of whether any of them is.

A feature's weight depends on the context. It is the sum of a weight that always holds, and one for
each context that applies. `benchmarks/fit` writes the numbers.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from tailrecall_indexers.core import InputError
from tailrecall_indexers.index import Array

WEIGHTS = Path(__file__).with_name("weights.json")

CONTEXTS = {
    "always": "",
    "no_vectors": "the request is ranked on words alone",
    "talk": "the history has few calls, or a tool's own lines are wanted",
    "young": "the history has so few events that no word's rarity can be told",
    "long": "the request is long, as a plan is",
    "underway": "the session has a reply in view",
    "note": "the passage is a note's",
    "start": "a session starts, so there is nothing to match",
    "call": "the request is a command, a file or an error",
}
# By family, which an ablation switches off as a whole
FEATURES = {
    "words": {
        "words": "BM25 of the passage, as a share of the best",
        "any_words": "the same by the whole index, which holds code and output too",
        "message_words": "BM25 of its message, as a share of the best",
        "matched": "the rarity of the terms that it shares with the request",
        "max_idf": "that of the rarest one",
        "coverage": "the share of the request's rarest terms that it holds",
        "message_coverage": "the same for its message",
        "on_topic": "the share of its own terms that the request holds",
        "same_request": "that share, for a prompt: an old request says little about a new one",
        "unique_match": "it holds more of the request than any other event does",
        "only_in_output": "it is raw output, and holds more of the request than any prose does",
    },
    "meaning": {
        "cosine": "of its vector and the request's",
        "meaning": "how near that is to the best cosine",
        "nearest": "it is about the best",
        "message_meaning": "the best `meaning` in its message",
        "generic": "it is close to the average of everything archived",
        "no_vector": "it has none",
    },
    "neighbours": {
        "words_before": "`words` of the passage before it",
        "words_after": "and after it",
        "meaning_before": "`meaning` of the passage before it",
        "meaning_after": "and after it",
        "window_words": "the terms within two events on either side, as a share of the best",
        "window_coverage": "their share of the request",
        "answers": "how well the event before it matches, if that asks a question",
        "nearby": "the best match within two events",
        "turn_words": "BM25 of its turn's prose, as a share of the best",
        "turn_best": "the best `words` in its turn",
        "turn_outputs": "the best `any_words` in its turn",
        "turn_meaning": "the best `meaning` in its turn",
        "turn_coverage": "the share of the request that its turn holds",
        "turn_frequency": "how often its turn comes back to the request's rare terms",
        "prompt_words": "`words` of its turn's prompt",
        "prompt_meaning": "`meaning` of its turn's prompt",
        "echoed": "other matches share rare terms with it that the request lacks",
    },
    "session": {
        "session_words": "BM25 of its session's matches, as a share of the best",
        "session_meaning": "the best `meaning` in its session",
        "session_mass": "a soft maximum of the matches in its session",
        "own_file": "mid-task: it is a file's text that this session has lost from view",
        "own_recent": "mid-task: how lately this session lost it",
        "on_branch": "its session was on the starting session's branch",
        "recent_on_branch": "and lately",
    },
    "speaker": {
        "speaker": "the request names its speaker",
        "pronoun": "or their role, by 'I' or 'you'",
    },
    "date": {
        "date": "the request names its date",
        "age": "how many sessions have begun since, on a log scale",
        "recent": "it is from the last session or two",
        "newer_matches": "the share of the other matches that came later",
        "timed": "it says when something happened",
    },
    "kind of event": {
        "typed": "it is in a short prompt",
        "plain_order": "in one that neither instructs nor explains",
        "pasted": "in a long prompt",
        "concludes": "it is in its turn's last reply",
        "command": "in a command",
        "report": "in a subagent's report or a written page",
        "failure": "in the opening of a failure",
        "raw": "in any other call or result",
        "opens_message": "it is its message's first passage",
        "closes_message": "or its last",
        "depth": "how far into its message it stands",
        "short": "how far it is below 200 characters",
        "long_message": "how far its message is above",
        "opens_session": "it comes early in its session",
        "closes_session": "it is in its session's last event",
        "copies": "how often the pool has its very text",
        "specific": "it has many rare terms",
        "narrates": "it only says what the agent is doing",
        "lead_in": "it asks, or introduces what comes next",
        "explains": "it has a word such as 'because'",
        "heading": "it has a heading",
        "instructs": "it has a word such as 'never'",
        "code": "it has code or a table",
        "names": "it has a name in backticks",
        "unfinished": "it has a word such as 'still'",
        "rule": "it is a rule of the person's",
        "open_work": "a goal or a to-do",
        "decision": "a note of a decision",
        "pitfall": "a note of a mistake or a procedure",
        "from_person": "a note with the person's authority",
        "worth": "how many later sessions its writer expected to need it",
        "weighty": "most of them",
        "repeated": "how often it had to be said again",
    },
    "request": {
        "bias": "always 1",
        "question": "it asks",
        "failed": "it is a call that failed",
        "terse": "how far it is below ten terms",
        "everyday": "nearly all its terms are those of orders in any repository, such as 'commit'",
        "mean_idf": "of its terms, in this history",
        "top_idf": "that of the rarest one that the history has",
        "unknown": "the share of its terms that no prose has",
        "familiar": "the share that the session's own replies have",
        "widespread": "how many sessions match it about as well as the best one",
        "best_coverage": "the best `coverage` of any passage",
        "best_turn_coverage": "the best `turn_coverage`",
        "best_turn_frequency": "the best `turn_frequency`",
        "best_same_request": "the best `same_request`",
        "best_cosine": "the best `cosine`",
    },
}
PASSAGE_FEATURES = tuple(name for family in FEATURES.values() for name in family)
# The second model also sees the best `only_in_output`, and what the first made of the passages: the
# best log-odds, and the log of the expected number of useful passages among the best ten.
REQUEST_FEATURES = (*FEATURES["request"], "best_output", "best_score", "expected")

_Stored = TypeAdapter(dict[str, dict[str, dict[str, float]]])  # by model, context and feature


@dataclass(frozen=True)
class Linear:
    names: tuple[str, ...]
    weights: Array  # a row for each context

    def parts(self, features: Array, contexts: Array) -> Array:
        """Each feature's part in each row's log-odds."""
        parts: Array = features * np.einsum("rc,cf->rf", contexts, self.weights)
        return parts

    def log_odds(self, features: Array, contexts: Array) -> Array:
        """The sum of each row's parts. Only the contexts that apply somewhere cost any time."""
        total = np.zeros(len(features))
        for context in np.flatnonzero(contexts.any(axis=0)):
            total += contexts[:, context] * np.einsum("rf,f->r", features, self.weights[context])
        return total


class ScoreParts(Mapping[str, float]):
    """Each feature's part in one passage's score. Few callers look, so it is worked out late."""

    def __init__(self, row: Array) -> None:
        self._row = row

    @cached_property
    def _named(self) -> dict[str, float]:
        parts = zip(PASSAGE_FEATURES, self._row.tolist(), strict=True)
        return {name: part for name, part in parts if part}

    def __getitem__(self, name: str) -> float:
        return self._named[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._named)

    def __len__(self) -> int:
        return len(self._named)


@dataclass(frozen=True)
class Scorer:
    passage: Linear
    request: Linear


@lru_cache(maxsize=32)
def load_scorer(path: str = "", without: str = "") -> Scorer:
    """The shipped one, or that in another file. `without` names a family to switch off."""
    try:
        stored = _Stored.validate_json(Path(path or WEIGHTS).read_bytes())
    except (OSError, ValidationError) as error:
        raise InputError(f"the scorer's weights at {path} cannot be read: {error!s:.200}") from None

    def linear(model: str, names: tuple[str, ...]) -> Linear:
        rows = (stored.get(model, {}).get(context, {}) for context in CONTEXTS)
        off = FEATURES.get(without, ())
        return Linear(
            names, np.array([[r.get(n, 0) * (n not in off) for n in names] for r in rows])
        )

    return Scorer(linear("passage", PASSAGE_FEATURES), linear("request", REQUEST_FEATURES))


def matrix(columns: Mapping[str, Array | float], names: tuple[str, ...], rows: int) -> Array:
    """A feature that was not measured is zero."""
    if undescribed := columns.keys() - set(names):
        raise KeyError(f"describe the feature {min(undescribed)} in FEATURES")
    table = np.zeros((len(names), rows))
    for name, values in columns.items():
        table[names.index(name)] = values
    return table.T


def probability(log_odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.clip(log_odds, -40, 40)))
    return chances


def request_features(features: Array, scores: Array) -> Array:
    """From the passages' features, which repeat the request's in each row, and their log-odds."""
    best, output = np.sort(scores)[-10:], features[:, PASSAGE_FEATURES.index("only_in_output")]
    of_passages = [output.max(), best[-1] / 3, np.log(probability(best).sum()) / 3]
    return np.append(features[0, -len(FEATURES["request"]) :], of_passages)
