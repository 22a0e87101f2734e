"""Write one batch of a log's records to the ledger."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from tailrecall_indexers.core.errors import InputError
from tailrecall_indexers.core.events import Event, storable
from tailrecall_indexers.intake.corrections import Corrections
from tailrecall_indexers.intake.drafts import draft, note_kept, pack_seen_change, sanitise_facts
from tailrecall_indexers.intake.forgotten import Forgotten
from tailrecall_indexers.intake.forks import Copies
from tailrecall_indexers.intake.replies import replace_reply
from tailrecall_indexers.intake.rewinds import apply_rewind
from tailrecall_indexers.ledger import Change, Draft, Ledger, SessionFacts, Writer
from tailrecall_indexers.logs.log import Reading
from tailrecall_indexers.logs.reader import DERIVED, Item, Reader, RecordKey, Rewind
from tailrecall_indexers.text.redaction import Redactor

Problem = tuple[int, str]  # a line, and why it was skipped


def _leave_no_trace(writer: Writer, reader: Reader, purged: set[tuple[str, str]]) -> None:
    """Clear the places that could still quote the `purged` events, given as (session, id).

    These are the session's title and, in the reader state that is saved with the cursor, the
    targets of open calls and the queued prompts.
    """
    ids = {id for _, id in purged}
    for call in reader.state.calls.values():
        if ids.intersection(call[2:]):
            call[1] = None
    for session in {session for session, _ in purged}:
        writer.describe(SessionFacts(session, title=""))
        for name in ("queue", "taken"):
            reader.state.extra.pop(name, None)


class IngestBatch:
    """One batch of a log's records, redacted and ready for `write` to put into the ledger.

    Redaction takes most of the time, so the constructor does it, before the ledger is locked.
    """

    def __init__(self, readings: Sequence[Reading], redact: Redactor) -> None:
        self._redact = redact
        self._problems = [
            (reading.line, reading.problem) for reading in readings if reading.problem
        ]
        self._facts: list[SessionFacts] = []
        self._records: list[RecordKey] = []
        self._items: list[tuple[int, Draft | Change | Rewind]] = []
        for reading in readings:
            for item in reading.items:
                try:
                    self._prepare(reading.line, item)
                except InputError as error:
                    self._problems.append((reading.line, str(error)))

    def write(
        self, ledger: Ledger, writer: Writer, reader: Reader, *, is_from_start: bool
    ) -> list[Problem]:
        drafts = [item for _, item in self._items if isinstance(item, Draft)]
        events = [item.event for item in drafts]
        ids = [id for event in events for id in (event.id, event.id.partition(DERIVED)[0])]
        ids += [key.id for key in self._records] if is_from_start else []
        # Look the ids up in all sessions only if this format's forks reuse their parents' ids.
        stored = writer.with_ids(ids, None if reader.copies_ids else self._sessions())
        corrections = Corrections(ledger, writer, stored, is_from_start=is_from_start)
        copies = Copies(ledger, reader, stored)
        forgotten = Forgotten(ledger, writer, events, self._facts)
        purged = {(e.session, e.id) for e in events if forgotten.was_purged(e)}
        _leave_no_trace(writer, reader, purged)
        for facts in self._facts:
            writer.describe(facts)
        done = {e for e in events if copies.holds(e) or (e.session, e.id) in purged}
        if not reader.is_verbatim:
            done |= corrections.correct(drafts, self._records)
        admitted = [
            (line, item)
            for line, item in self._items
            if not isinstance(item, Draft)
            or (item.event not in done and corrections.admits(item.event))
        ]
        copies.record(writer)
        first = writer.version.events
        self._append(ledger, writer, admitted)
        if forgotten.has_hidden:
            entries = writer.with_ids(ids, self._sessions())
            forgotten.hide([entry for entry in entries if entry.seq >= first])
        corrections.finish()
        return [(line, self._redact(storable(reason))) for line, reason in self._problems]

    def _sessions(self) -> set[str]:
        named = {item.event.session for _, item in self._items if isinstance(item, Draft)}
        return named | {key.session for key in self._records}

    def _prepare(self, line: int, item: Item) -> None:
        if isinstance(item, SessionFacts):
            self._facts.append(sanitise_facts(item, self._redact))
        elif isinstance(item, RecordKey):
            self._records.append(RecordKey(*(storable(str(name)) for name in item)))
        elif isinstance(item, Rewind):
            self._items.append((line, item._replace(session=storable(item.session))))
        elif isinstance(item, Change):
            fit = replace(item, session=storable(item.session), key=storable(item.key))
            self._items.append((line, fit))
        elif isinstance(item, Event):
            if drafted := draft(item, self._redact):
                self._items.append((line, drafted))
            else:
                self._prepare(line, RecordKey(item.session, item.id))
            for change in filter(None, [pack_seen_change(item), note_kept(item)]):
                self._prepare(line, change)

    def _append(
        self, ledger: Ledger, writer: Writer, items: list[tuple[int, Draft | Change | Rewind]]
    ) -> None:
        """Write the items in order, appending each run of consecutive drafts in one call.

        A draft whose key already holds another text is reported as a problem, unless it is a
        longer or shorter version of a stored reply.
        """
        for _, group in groupby(items, lambda pair: type(pair[1])):
            run = list(group)
            for change in (item for _, item in run if isinstance(item, Change)):
                writer.record(change)
            for rewind in (item for _, item in run if isinstance(item, Rewind)):
                apply_rewind(writer, rewind)
            drafts = [item for _, item in run if isinstance(item, Draft)]
            for position in writer.append(drafts).conflicts:
                if replace_reply(ledger, writer, drafts[position], must_grow=True):
                    continue
                reason = f"event {drafts[position].event.id} is already archived with another text"
                self._problems.append((run[position][0], reason))
