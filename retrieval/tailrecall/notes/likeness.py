"""Tell whether two sentences are about one thing, and whether they then agree."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tailrecall_indexers.text import FILLER, terms, vocabulary

_READ_CHARS = 2000
_PADDING = FILLER | vocabulary(
    "always never ever remember make dont user want use instead rather should 别 记得"
)
_CLAUSE_END = re.compile(r"[;:,，；。()]|\.(?:\s|$)|\s[-–—]\s|\b(?:but|because|since|so)\b")
_NEGATION = re.compile(
    r"n['’]t\b|\b(?:not|never|no|dont|avoid|stop|without|instead of|rather than)\b|不要|不用|别"
)
_MOST, _COVERED = 0.6, 0.75


@dataclass(frozen=True)
class Wording:
    """`denied` holds the terms that follow a negation, as "npm" does in "use pnpm, not npm"."""

    terms: frozenset[str]
    denied: frozenset[str]

    @staticmethod
    @lru_cache(maxsize=1 << 14)
    def of(text: str) -> "Wording":
        said, denied = set[str](), set[str]()
        for clause in _CLAUSE_END.split(text[:_READ_CHARS].lower()):
            before, *after = _NEGATION.split(clause)
            said.update(terms(before))
            denied.update(terms(" ".join(after)))
        return Wording(frozenset((said | denied) - _PADDING), frozenset(denied - said - _PADDING))

    def overlap(self, other: "Wording") -> float:
        """Dice's coefficient of their terms."""
        return 2 * len(self.terms & other.terms) / (len(self.terms) + len(other.terms) or 1)

    def opposes(self, other: "Wording") -> bool:
        """Return whether one denies much of what the other says, or they give different numbers."""
        shared = self.terms & other.terms
        flipped = (self.denied ^ other.denied) & shared
        ours, theirs = ({t for t in wording.terms if t[0].isdigit()} for wording in (self, other))
        denies = (
            len(flipped & wording.denied) > _MOST * len(wording.denied) for wording in (self, other)
        )
        numbers_differ = bool(ours - theirs and theirs - ours)
        return any(denies) or len(flipped) > len(shared) / 2 or numbers_differ

    def covers(self, other: "Wording") -> bool:
        """Whether it says nearly all that the other does."""
        held = len(self.terms & other.terms)
        return held >= _COVERED * len(other.terms) > 0 and not self.opposes(other)
