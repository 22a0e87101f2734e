"""Drop the merges that a BPE tokenizer can never use. Loading them is much of a service's start."""

from itertools import pairwise
from typing import Any

Pair = tuple[str, str]


def pruned(tokenizer: dict[str, Any]) -> dict[str, Any]:
    """Return the tokenizer without the merges that it can never use.

    A converted tokenizer lists every way to make a token out of two others. But wherever a token is
    formed, its characters merge in the same order as when they stand alone. Only the last merge in
    that order can therefore ever make the token.
    """
    model = tokenizer["model"]
    marks = (model.get(name) for name in ("continuing_subword_prefix", "end_of_word_suffix"))
    if model.get("type") != "BPE" or any(marks) or model.get("dropout"):
        return tokenizer
    pairs: list[Any] = [
        tuple(merge.split(" ") if isinstance(merge, str) else merge) for merge in model["merges"]
    ]
    ranks: dict[Pair, int] = {pair: rank for rank, pair in enumerate(pairs)}
    used = {_last_merge(token, ranks) for token in {"".join(pair) for pair in pairs}}
    kept = [merge for merge, pair in zip(model["merges"], pairs, strict=True) if pair in used]
    return tokenizer | {"model": model | {"merges": kept}}


def _last_merge(token: str, ranks: dict[Pair, int]) -> Pair | None:
    parts = list(token)
    while len(parts) > 2:
        found = [(ranks[pair], at) for at, pair in enumerate(pairwise(parts)) if pair in ranks]
        if not found:
            return None
        at = min(found)[1]
        parts[at : at + 2] = [parts[at] + parts[at + 1]]
    return parts[0], parts[1]
