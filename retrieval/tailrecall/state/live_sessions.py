"""What the model can still see in a session, worked out from the ledger.

Nothing here is stored, so it survives a restart and is the same in every process.
"""

import heapq
import threading
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from cachetools import LRUCache

from tailrecall.state.cost import Pause, Tally
from tailrecall_indexers.index import passage_key
from tailrecall_indexers.ledger import Change, Entry, Ledger, LedgerVersion, changes, in_order
from tailrecall_indexers.text import Span, both_ends, cut, sentence_checks

_CACHED_SESSIONS = 256
_OPERATIONS = 16
_RECENT_TURNS = 4
_RECENT_CHARS = 800
_LATEST_CHARS = 100_000
_SHORTEST_PAUSE = timedelta(minutes=1)


@dataclass(frozen=True, slots=True)
class Shown:
    """An event in the model's request. `receipt` and `released` are set once it is cooled."""

    ref: str
    id: str
    passages: list[int]
    role: str
    chars: int
    tool: str | None
    redacted: bool
    receipt: str = ""
    released: int = 0
    covers: tuple[str, ...] = ()  # where the receipt holds a digest, the refs that it sums up


@dataclass(frozen=True, slots=True)
class Injection:
    """A pack in the model's request. `position` is how many events came before it."""

    key: str
    position: int
    time: datetime
    tokens: int
    refs: frozenset[str]
    passages: list[int]
    listed: frozenset[str] = frozenset()  # notes that it names without quoting them
    void: frozenset[str] = frozenset()  # notes that it says are no longer in force


class LiveSession:
    def __init__(self, ledger: Ledger, name: str) -> None:
        self.name = name
        self.lock = threading.RLock()
        self.events: dict[int, Shown] = {}  # the events in view, by sequence number
        self.cooled: dict[int, Shown] = {}  # the events whose receipt is in view instead
        # The events that were restored, and so are not cooled again.
        self.restored: set[int] = set()
        self.injections: list[Injection] = []  # the packs in view
        self.passages: Counter[int] = Counter()  # in view, as part of an event or of a pack
        self.recent: deque[str] = deque(maxlen=_RECENT_TURNS)
        self.latest_words = ""  # the last prompt, or what the agent has said and done since
        self.mid_task = False
        self.operations: deque[int] = deque(maxlen=_OPERATIONS)  # since the last step or prompt
        self.last_ref = ""
        self.resets = 0  # how often something has left the view
        self.briefed: datetime | None = None  # when it last had a state card, or the chance of one
        self.cooling: bool | None = None  # None leaves it to the settings
        self.previous: str | None = None  # the session that was cleared to start this one
        self.tally = Tally()
        self.pauses: list[Pause] = []
        self.last_request: datetime | None = None
        self._recomputed_by_then = 0
        self.version = LedgerVersion()
        self._replying = False
        self._ledger = ledger

    @property
    def injected_tokens(self) -> int:
        return sum(injection.tokens for injection in self.injections)

    @property
    def released_tokens(self) -> int:
        return sum(excerpt.released for excerpt in self.cooled.values())

    def advance(self, version: LedgerVersion, descendants: frozenset[str] = frozenset()) -> None:
        """Apply the session's events and changes up to `version`, in the order they happened."""
        start, ledger = self.version, self._ledger
        recent = ledger.changes(start.changes, self.name) if version.changes > start.changes else []
        recent = [c for c in recent if c.seq < version.changes and c.position <= version.events]
        entries = ledger.follow(start.events, self.name) if version.events > start.events else ()
        both: list[Iterable[Change | Entry]] = [recent, entries]
        for item in heapq.merge(*both, key=in_order):
            if isinstance(item, Entry):
                if item.seq < version.events:
                    self._see(item)
            else:
                self._apply(item, descendants)
        self.version = version

    def _apply(self, change: Change, descendants: frozenset[str]) -> None:
        match body := change.body:
            case changes.Forked():
                self._inherit(change, body, descendants)
            case changes.Stepped():
                self._on_step(change, body)
            case changes.PackSeen():
                self._on_pack_seen(change, body)
            case changes.Compacted():
                self._on_compaction(change, body)
            case changes.Shortened():
                self._lose([self._seq(self.name, body.event)], [])
            case changes.LostFromView():
                self._lose([e.seq for e in self._ledger.by_ref(body.events).values()], body.packs)
                self.briefed = None
            case changes.Cooled():
                self._on_cooled(body)
            case changes.Restored():
                self._on_restored(body)
            case changes.CoolingSwitched():
                self.cooling = body.on
                self.restored.clear()
            case changes.Continued():
                self.previous = body.previous
            case changes.ReadBack():
                self.tally.read_back += body.tokens

    def _see(self, entry: Entry) -> None:
        event = entry.event
        self.events[entry.seq] = Shown(
            entry.ref,
            event.id,
            _passages(entry),
            event.role,
            len(event.text),
            event.tool,
            entry.redacted,
        )
        self.passages.update(self.events[entry.seq].passages)
        self.last_ref = entry.ref
        if event.role != "tool" and not event.tool:
            self.recent.append(event.text[:_RECENT_CHARS])
        else:
            self.operations.append(entry.seq)
        if event.role == "user":
            self.operations.clear()
            self.latest_words, self.mid_task = both_ends(event.text, _LATEST_CHARS), False
        elif event.role == "assistant":
            if not self._replying:
                self._on_request(entry.time)
            said = (event.target or "") if event.tool else event.text
            said = f"{self.latest_words}\n{said}" if self._replying else said
            self.latest_words, self.mid_task = said[:_LATEST_CHARS], True
        self._replying = event.role == "assistant"

    def _on_request(self, time: datetime) -> None:
        released, injected, tally = self.released_tokens, self.injected_tokens, self.tally
        tally.request(released, injected)
        if (idle := time - (self.last_request or time)) >= _SHORTEST_PAUSE:
            swapped = tally.recomputed - self._recomputed_by_then
            self.pauses.append(Pause(idle, released - injected, swapped))
        self.last_request, self._recomputed_by_then = time, tally.recomputed

    def _on_step(self, change: Change, step: changes.Stepped) -> None:
        if step.briefed or step.tokens:  # a step with no budget has not looked at the operations
            self.operations.clear()
        self.briefed = change.time if step.briefed else self.briefed
        if step.tokens:
            self.tally.injected += step.tokens
            notes = frozenset(step.listed), frozenset(step.void)
            self._inject(change, step.tokens, step.refs, step.passages, *notes)

    def _on_pack_seen(self, change: Change, pack: changes.PackSeen) -> None:
        known = {ref for injection in self.injections for ref in injection.refs}
        quoted = None if pack.sentences is None else set(pack.sentences)
        entries = self._ledger.by_ref(pack.refs).values()
        keys = [key for e in entries for key in _passages(e, quoted) if key not in self.passages]
        if new := [ref for ref in pack.refs if ref not in known]:
            self._inject(change, pack.tokens, new, keys)
        elif keys:  # the pack quotes more of known events, or is one that a step gave
            self._inject(change, 0, [], keys)

    def _inject(
        self,
        change: Change,
        tokens: int,
        refs: list[str],
        quoted: list[int],
        *notes: frozenset[str],
    ) -> None:
        where = change.key, change.position, change.time
        self.injections.append(Injection(*where, tokens, frozenset(refs), quoted, *notes))
        self.passages.update(quoted)

    def _on_compaction(self, change: Change, compaction: changes.Compacted) -> None:
        kept = self._seq(self.name, compaction.keep_from)
        events = [seq for seq in (*self.events, *self.cooled) if kept < 0 or seq < kept]
        # A log can tell of a compaction late, after the next pack has been given.
        older = [injection for injection in self.injections if injection.time <= change.time]
        self._lose(
            events, [injection.key for injection in older if kept < 0 or injection.position <= kept]
        )
        if self.briefed and self.briefed <= change.time:
            self.briefed = None

    def _on_cooled(self, batch: changes.Cooled) -> None:
        receipts = {receipt.ref: receipt for receipt in batch.receipts}
        for seq, shown in [*self.events.items(), *self.cooled.items()]:
            if receipt := receipts.get(shown.ref):
                earlier = shown.released if seq in self.cooled else 0
                self.tally.released += receipt.released - earlier
                self._lose([seq], [])
                self.cooled[seq] = replace(
                    shown,
                    receipt=receipt.text,
                    released=receipt.released,
                    covers=(*receipt.covers,),
                )
        self.tally.swap(batch.recomputed)

    def _on_restored(self, batch: changes.Restored) -> None:
        for seq, shown in list(self.cooled.items()):
            if shown.ref in batch.refs:
                self.events[seq] = self.cooled.pop(seq)
                self.passages.update(shown.passages)
                self.restored.add(seq)
        self.tally.swap(batch.recomputed)

    def _inherit(self, change: Change, fork: changes.Forked, descendants: frozenset[str]) -> None:
        """Take over what the parent had in view at the moment of the fork."""
        if fork.parent in descendants:
            return
        last, parent = self._seq(fork.parent, fork.after), LiveSession(self._ledger, fork.parent)
        upto = LedgerVersion(events=last + 1 if last >= 0 else change.position, changes=change.seq)
        parent.advance(upto, descendants | {self.name})
        self.events, self.cooled = parent.events | self.events, parent.cooled | self.cooled
        self.restored |= parent.restored
        self.injections[:0] = parent.injections
        self.passages += parent.passages
        self.recent = deque([*parent.recent, *self.recent], _RECENT_TURNS)
        self.briefed = self.briefed or parent.briefed
        self.cooling = parent.cooling if self.cooling is None else self.cooling

    def _lose(self, events: Iterable[int], packs: list[str]) -> None:
        self.resets += 1
        gone = [injection.passages for injection in self.injections if injection.key in packs]
        self.injections = [injection for injection in self.injections if injection.key not in packs]
        for seq in events:
            self.cooled.pop(seq, None)
            if seq in self.events:
                gone.append(self.events.pop(seq).passages)
        for key in (key for passages in gone for key in passages):
            self.passages[key] -= 1
            if self.passages[key] <= 0:
                del self.passages[key]

    def _seq(self, session: str, id: str | None) -> int:
        entry = self._ledger.find(session, id) if id else None
        return entry.seq if entry else -1


def _passages(entry: Entry, quoted: set[int] | None = None) -> list[int]:
    """Return the content hashes of the event's passages.

    If `quoted` is given, it holds checksums of sentences, and a passage is included only if more
    than half of its sentences are among them.
    """

    def is_quoted(span: Span) -> bool:
        checks = sentence_checks(entry.event.text[span[0] : span[1]])
        return len(checks.intersection(quoted or ())) > len(checks) / 2

    spans = cut(entry.event)
    return [passage_key(entry.event, span) for span in spans if quoted is None or is_quoted(span)]


class LiveSessions:
    """The sessions that this process has served lately."""

    def __init__(self) -> None:
        self._cache = LRUCache[tuple[str, str, int], LiveSession](_CACHED_SESSIONS)
        self._lock = threading.Lock()

    @contextmanager
    def current(self, ledger: Ledger, name: str) -> Iterator[LiveSession]:
        key = ledger.workspace, name, ledger.version().generation
        with self._lock:
            session = self._cache.setdefault(key, LiveSession(ledger, name))
        with session.lock:
            try:
                session.advance(ledger.version())  # read again: the lock's last holder has written
            except BaseException:
                with self._lock:
                    self._cache.pop(key, None)  # it is half advanced
                raise
            yield session
