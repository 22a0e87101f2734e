"""Keep each turn once, by leaving out a fork's copies and retracting reverted turns."""

from collections import defaultdict

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import check_bits
from tailrecall_indexers.intake.corrections import retract
from tailrecall_indexers.intake.forgotten import checks_of_purged
from tailrecall_indexers.ledger import Change, Entry, Ledger, Writer, changes
from tailrecall_indexers.ledger.agreement import agree
from tailrecall_indexers.ledger.reading import workspaces_of_session
from tailrecall_indexers.logs.codex import ordinal_of
from tailrecall_indexers.logs.reader import Reader


class Copies:
    """Finds the events of one batch that were copied from another session.

    A fork of Claude Code does not name its parent, but opens with the same ids and times. An older
    one of Codex names its parent, and opens with the same texts under other ids.
    """

    def __init__(self, ledger: Ledger, reader: Reader, stored: list[Entry]) -> None:
        self._ledger, self._format, self._state = ledger, reader.format, reader.state.extra
        self._copies_ids = reader.copies_ids
        self._by_id = defaultdict[str, list[Entry]](list)
        for entry in stored:
            self._by_id[entry.event.id].append(entry)
        self._parents_events: list[Entry] | None = None
        self._last: dict[str, Entry] = {}  # by fork, the latest original
        self._parent_is_elsewhere = False
        self._checks: dict[str, int] = {}
        self._archived: list[Entry] = []

    def holds(self, event: Event) -> bool:
        original = self._by_key(event) if self._copies_ids else self._by_position(event)
        if original:
            self._last[event.session] = original
            self._archived += (e for e in self._by_id[event.id] if e.event.session == event.session)
        return original is not None

    def record(self, writer: Writer) -> None:
        for fork, original in self._last.items():
            parent = original.event.session
            body = changes.Forked(parent=parent, after=original.event.id)
            writer.record(Change(body, fork, self._format, f"fork {fork} {parent}"))
        retract(writer, self._archived, "a fork's copy of its parent's turns")

    def _by_key(self, event: Event) -> Entry | None:
        forks = self._state.setdefault("forks", {})  # by session: did it open with a copy?
        first = next(iter(self._by_id[event.id]), None)
        if first and (first.event.session == event.session or not _same(first, event)):
            first = None
        is_dated_alike = bool(first and event.time and first.event.time == event.time)
        return first if forks.setdefault(event.session, is_dated_alike) else None

    def _by_position(self, event: Event) -> Entry | None:
        if not (copying := self._state.get("copying")):
            return None
        if self._parents_events is None:
            self._parents_events = self._events_of(copying["parent"])
        rest, is_unsure = self._parents_events[copying["count"] :], "perhaps" in copying
        # The fork leaves out some kinds of record, so its copies may skip some of the parent's.
        for skipped, entry in enumerate(rest):
            if entry.purged and is_unsure:
                is_original = self._bits_agree(entry, event)
            else:
                is_original = _same(entry, event)
            if is_original:
                copying["count"] += skipped + 1
                return entry if entry.purged or not self._parent_is_elsewhere else None
            if entry.event.role == "user":
                break
        self._state["copying"] = None
        return None

    def _events_of(self, parent: str) -> list[Entry]:
        """Return the parent session's events, from whichever workspace holds them.

        Sets `_parent_is_elsewhere` if that is another workspace. The fork's copies are then
        archived here too, except for copies of purged events.
        """
        here, holders = self._ledger, workspaces_of_session(self._ledger.database, parent)
        self._parent_is_elsewhere = bool(holders) and here.workspace not in holders
        ledger = Ledger(here.database, holders[0]) if self._parent_is_elsewhere else here
        self._checks = checks_of_purged(ledger)
        return list(ledger.follow(session=parent))

    def _bits_agree(self, purged: Entry, event: Event) -> bool:
        is_alike = purged.event.role == event.role
        return is_alike and self._checks.get(purged.ref) == check_bits(event.text)


def _same(original: Entry, event: Event) -> bool:
    if original.purged or (original.provisional and original.event.id == event.id):
        return True
    return original.event.role == event.role and agree(original.event.text, event.text)


def apply_reverts(ledger: Ledger, session: str) -> None:
    """Retract what a Codex session said from each revert's point until that revert."""
    recorded = [c for c in ledger.changes_of_kind(changes.Reverted) if c.session == session]
    if not recorded:
        return
    forks = (c.body for c in ledger.changes(session=session) if isinstance(c.body, changes.Forked))
    first = next((fork.ordinal for fork in forks), 0)
    entries = list(ledger.follow(session=session))
    with ledger.writing() as writer:
        for revert in recorded:
            abandoned = (entry for entry in entries if _is_abandoned(entry, revert, first))
            retract(writer, abandoned, "the session was reverted")


def _is_abandoned(entry: Entry, revert: Change, first: int) -> bool:
    ordinal, is_after_a_revert = ordinal_of(entry.event.id, first)
    is_earlier = entry.time < revert.time if is_after_a_revert else entry.time <= revert.time
    return is_earlier and ordinal >= revert.data["start"]
