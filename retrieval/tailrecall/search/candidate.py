"""The candidate: an event on its way from the ranking, through dedup, into a pack."""

from dataclasses import dataclass, field

from tailrecall.base.results import Hit
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Span


@dataclass(slots=True)
class Candidate:
    """Each stage takes a list of these, best first, and gives one back."""

    entry: Entry
    score: float
    passages: list[tuple[Span, float]]  # best first, each with the score that it has alone
    signals: dict[str, float] = field(default_factory=dict)
    seen: int = 1  # with its duplicates
    quarantined: bool = False
    revised_by: str | None = None  # the ref of a later event or note that takes it back
    stale: dict[str, str] = field(default_factory=dict)  # files it names: changed or deleted since
    quoted: dict[Span, Span] = field(default_factory=dict)  # by passage, the part in the pack

    @property
    def text(self) -> str:
        """The best passage."""
        start, end = self.passages[0][0]
        return self.entry.event.text[start:end].strip()

    def shift(self, amount: float) -> None:
        self.score += amount
        self.passages = [(span, score + amount) for span, score in self.passages]

    def hit(self, text: str | None = None) -> Hit:
        entry, shown = self.entry, self.text if text is None else text
        return Hit(
            entry.event,
            shown,
            self.score,
            entry.ref,
            self.seen,
            self.signals,
            self.quarantined,
            self.revised_by,
        )
