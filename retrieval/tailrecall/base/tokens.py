"""Count tokens as the o200k_base tokenizer does, offline."""

import sys
from collections.abc import Callable
from functools import cache

TokenCounter = Callable[[str], int]


@cache
def _counter() -> TokenCounter:
    # Both packages wrap the same Rust library. rs_bpe loads in 35 ms and bpe_openai in 490 ms, but
    # rs_bpe has no wheel for Python 3.14.
    if sys.version_info < (3, 14):
        from rs_bpe.bpe import openai

        count: TokenCounter = openai.o200k_base().count
        return count
    import bpe_openai

    encoding = bpe_openai.get_encoding("o200k_base")
    return lambda text: sum(
        len(encoding.encode_ordinary(text[start : start + 40_000]))
        for start in range(0, len(text), 40_000)
    )


def count_tokens(text: str) -> int:
    return _counter()(text)
