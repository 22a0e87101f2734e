"""Correct the spelling of a query term that matches nothing."""

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tailrecall_indexers.index import LexicalIndex

_MIN_LETTERS = 4


def correct_spelling(term: str, index: LexicalIndex) -> str | None:
    """The commonest indexed term within a slip of the fingers. Numbers are never corrected."""
    if len(term) < _MIN_LETTERS or not (term.isascii() and term.isalpha()):
        return None
    distance = 1 if len(term) < 9 else 2
    if index.has_near(term, distance):
        # Few slips fall in the first letters, and a longer prefix lists far fewer terms.
        for prefix in (term[:2], term[:1], term[1:3], ""):
            known = index.vocabulary(prefix)
            near = process.extract(
                term, list(known), scorer=OSA.distance, score_cutoff=distance, limit=None
            )
            words = [(slips, -known[word], word) for word, slips, _ in near if word.isalpha()]
            if words:
                return min(words)[2]
    # A slip in the ending stops the stemmer from removing it: "deploymnet".
    stems = [term[:size] for size in range(len(term) - 2, max(5, len(term) * 3 // 5) - 1, -1)]
    return next((s for s, n in zip(stems, index.frequencies(stems), strict=True) if n), None)
