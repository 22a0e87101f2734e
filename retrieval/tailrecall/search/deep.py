"""Deep mode: blend a cross-encoder's opinion into the top of the ranking."""

import numpy as np

from tailrecall.search.candidate import Candidate
from tailrecall.search.signals import standardised
from tailrecall_indexers.models import load_reranker

RERANKED = 30
_WEIGHT = 0.8
_QUERY_CHARS = 600


def rerank(found: list[Candidate], query: str, model_name: str) -> list[Candidate]:
    top, rest = found[:RERANKED], found[RERANKED:]
    if len(top) < 2:
        return found
    passages = [" ".join(filter(None, [each.entry.event.speaker, each.text])) for each in top]
    logits = load_reranker(model_name).scores(query[:_QUERY_CHARS], passages)
    opinions = standardised(logits.astype(float))
    # Shifted to be a bonus, so that the reranked stay above the rest.
    bonuses = np.round(_WEIGHT * (opinions - opinions.min()), 4).tolist()
    for candidate, bonus in zip(top, bonuses, strict=True):
        candidate.shift(bonus)
        candidate.signals["deep"] = bonus
    return sorted(top, key=lambda each: -each.score) + rest
