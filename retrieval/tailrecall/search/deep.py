"""Deep mode: blend a cross-encoder's opinion into the top of the ranking."""

from dataclasses import replace

import numpy as np

from tailrecall.search.candidate import Candidate
from tailrecall_indexers.models import load_reranker

RERANKED = 30
_WEIGHT = 0.8
_QUERY_CHARS = 600


def rerank(found: list[Candidate], query: str, model_name: str) -> list[Candidate]:
    top, rest = found[:RERANKED], found[RERANKED:]
    if len(top) < 2:
        return found
    passages = [
        f"{candidate.quote.entry.event.speaker or ''} {candidate.quote.text}".strip()
        for candidate in top
    ]
    logits = load_reranker(model_name).scores(query[:_QUERY_CHARS], passages).astype(float)
    # Shifted to be a bonus, so that the reranked stay above the rest.
    bonuses = np.round(_WEIGHT * (logits - logits.min()) / (logits.std() or 1), 4).tolist()
    top = [
        replace(candidate, score=candidate.score + bonus, parts={**candidate.parts, "deep": bonus})
        for candidate, bonus in zip(top, bonuses, strict=True)
    ]
    return sorted(top, key=lambda candidate: -candidate.score) + rest
