"""What the model can still see in a session, worked out from the ledger.

Nothing here is stored, so it survives a restart and is the same in every process.
"""

import heapq
import threading
from collections import Counter, OrderedDict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tailrecall_indexers.index.catalog import passage_key
from tailrecall_indexers.ledger import Change, Entry, Heads, Ledger
from tailrecall_indexers.passages import cut

_CACHED_SESSIONS = 256
_RECENT_TURNS = 4
_RECENT_CHARS = 800


class Session:
    def __init__(self, ledger: Ledger, name: str) -> None:
        self.name = name
        self.lineage: tuple[str, ...] = (name,)
        self.lock = threading.RLock()
        self.events: dict[int, list[int]] = {}  # those in view, with their passages' keys
        self.injections: list[Change] = []  # the steps whose packs are in view
        self.passages: Counter[int] = Counter()  # in view, as part of an event or of a pack
        self.recent: deque[str] = deque(maxlen=_RECENT_TURNS)
        self.last_ref = ""
        self.compactions = 0
        self.heads = Heads()
        self._ledger = ledger

    @property
    def injected_tokens(self) -> int:
        return sum(step.data["tokens"] for step in self.injections)

    def advance(self, heads: Heads, descendants: frozenset[str] = frozenset()) -> None:
        """Apply the session's events and changes up to `heads`, in the order they happened."""
        start, ledger = self.heads, self._ledger
        changes = ledger.changes(start.changes, self.name) if heads.changes > start.changes else []
        changes = [c for c in changes if c.seq < heads.changes and c.position <= heads.events]
        entries = ledger.follow(start.events, self.name) if heads.events > start.events else ()
        both: list[Iterable[Change | Entry]] = [changes, entries]
        for item in heapq.merge(*both, key=_place):
            if isinstance(item, Change):
                self._apply(item, descendants)
            elif item.seq < heads.events:
                self._see(item)
        self.heads = heads

    def _see(self, entry: Entry) -> None:
        event = entry.event
        self.events[entry.seq] = [passage_key(event, span) for span in cut(event.text)]
        self.passages.update(self.events[entry.seq])
        self.last_ref = entry.ref
        if event.role != "tool" and not event.tool:
            self.recent.append(event.text[:_RECENT_CHARS])

    def _apply(self, change: Change, descendants: frozenset[str]) -> None:
        data = change.data
        if change.kind == "step" and data["tokens"]:
            self.injections.append(change)
            self.passages.update(data["passages"])
        elif change.kind == "compaction":
            self._compact(self._seq(self.name, data.get("keep_from")))
        elif change.kind == "shortened":
            self._lose(self.events.pop(self._seq(self.name, data["event"]), []))
        elif change.kind == "fork" and data["parent"] not in descendants:
            last = self._seq(data["parent"], data.get("after"))
            parent = Session(self._ledger, data["parent"])
            upto = Heads(events=last + 1 if last >= 0 else change.position, changes=change.seq)
            parent.advance(upto, descendants | {self.name})
            self.events = parent.events | self.events
            self.injections[:0] = parent.injections
            self.passages += parent.passages
            self.lineage += parent.lineage
            self.recent = deque([*parent.recent, *self.recent], _RECENT_TURNS)

    def _compact(self, keep_from: int) -> None:
        self.compactions += 1
        for seq in [seq for seq in self.events if keep_from < 0 or seq < keep_from]:
            self._lose(self.events.pop(seq))
        while self.injections and (keep_from < 0 or self.injections[0].position <= keep_from):
            self._lose(self.injections.pop(0).data["passages"])

    def _lose(self, passages: Iterable[int]) -> None:
        for key in passages:
            self.passages[key] -= 1
            if self.passages[key] <= 0:
                del self.passages[key]

    def _seq(self, session: str, id: str | None) -> int:
        entry = self._ledger.find(session, id) if id else None
        return entry.seq if entry else -1


def _place(item: Change | Entry) -> tuple[int, int]:
    return (item.position, 0) if isinstance(item, Change) else (item.seq, 1)


class Sessions:
    """The sessions that this process has served lately."""

    def __init__(self) -> None:
        self._cache: OrderedDict[tuple[str, str, int], Session] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def current(self, ledger: Ledger, name: str) -> Iterator[Session]:
        heads = ledger.heads()
        key = ledger.workspace, name, heads.generation
        with self._lock:
            session = self._cache.setdefault(key, Session(ledger, name))
            self._cache.move_to_end(key)
            if len(self._cache) > _CACHED_SESSIONS:
                self._cache.popitem(last=False)
        with session.lock:
            try:
                session.advance(max(heads, session.heads))
            except BaseException:
                self._cache.pop(key, None)  # it is half advanced
                raise
            yield session
