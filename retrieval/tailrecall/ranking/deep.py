"""Deep mode: blend a cross-encoder's opinion into the top of the ranking."""

from dataclasses import replace
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from tailrecall.dedup import Found
from tailrecall.ranking.signals import standardised
from tailrecall_indexers.models.prepared import prepare
from tailrecall_indexers.models.runtime import Runtime, load_tokenizer

RERANKED = 30
_WEIGHT = 0.8
_QUERY_CHARS = 600


@cache
def _load(name: str) -> tuple[Tokenizer, Runtime]:
    model = prepare(name, "reranking")
    return load_tokenizer(model), Runtime(model)


def rerank(found: list[Found], query: str, model_name: str) -> list[Found]:
    top, rest = found[:RERANKED], found[RERANKED:]
    if len(top) < 2:
        return found
    tokenizer, runtime = _load(model_name)
    passages = [" ".join(filter(None, [each.entry.event.speaker, each.text])) for each in top]
    logits = runtime.run([tokenizer.encode(query[:_QUERY_CHARS], text) for text in passages])
    opinions = standardised(logits[:, -1].astype(float))
    # Shifted to be a bonus, so that the reranked stay above the rest.
    bonuses = np.round(_WEIGHT * (opinions - opinions.min()), 4).tolist()
    blended = [
        replace(
            each,
            score=each.score + bonus,
            passages=[(span, score + bonus) for span, score in each.passages],
            signals=each.signals | {"deep": bonus},
        )
        for each, bonus in zip(top, bonuses, strict=True)
    ]
    return sorted(blended, key=lambda each: -each.score) + rest
