"""Apply today's redaction rules to what is stored already."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from tailrecall.governance import purging
from tailrecall.governance.cleaning import cleaned_change, cleaned_event
from tailrecall.governance.forgetting import receipts_for, refuse_if_any
from tailrecall.governance.purging import Traces
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.note_names import name_in
from tailrecall.state.workspace import Workspace
from tailrecall_indexers.core import Event
from tailrecall_indexers.index import restore_vectors
from tailrecall_indexers.intake import Store, sanitise_facts
from tailrecall_indexers.ledger import Change, SessionFacts, changes, event_counts, redact_cursors
from tailrecall_indexers.text import Redactor

log = logging.getLogger("tailrecall")

_TASK = "redaction"
_SAMPLES = 10
_CONTEXT_CHARS = 40


@dataclass
class Redaction:
    """How many stored texts were redacted, or in a preview would be.

    `samples` shows a few of the places, by ref. It shows them as redacted, so it repeats no secret.
    """

    events: int = 0
    notes: int = 0
    titles: int = 0
    samples: dict[str, str] = field(default_factory=dict)
    # The receipts whose originals could not be restored exactly after the redaction.
    receipts: list[str] = field(default_factory=list)
    applied: bool = False


@dataclass(frozen=True)
class StoreRedactor:
    space: Workspace
    store: Store
    sync: NoteSync
    redact: Redactor

    def run_if_due(self) -> None:
        """After an upgrade, apply the new version's rules to the stored text.

        The text is rewritten in place, since the logs that it came from may be gone.
        """
        database = self.space.database
        if database.read_only or not database.is_due(_TASK):
            return
        with database.lock(_TASK):
            if not database.is_due(_TASK):
                return
            found = self._rewrite(everything=True, apply=True, override=True)
            self.store.vectors.empty_harness_cache()  # earlier purges did not clear this cache
            database.done(_TASK)
        if count := found.events + found.notes + found.titles:
            log.warning("this version's rules redacted %d stored texts", count)
            purging.reclaim(self.store)

    def run(self, *, everything: bool, apply: bool, override: bool) -> Redaction:
        found = self._rewrite(everything=everything, apply=apply, override=override)
        if apply:
            purging.reclaim(self.store)
        return replace(found, applied=apply)

    def _rewrite(self, *, everything: bool, apply: bool, override: bool) -> Redaction:
        names = list(event_counts(self.space.database))
        spaces, found = list(map(self.space.named, names)), Redaction()
        with self.sync.changing(self.space):
            # A user note has a copy in every workspace.
            plans = [
                self._plan(space, found, everything or space.name == self.space.name)
                for space in spaces
            ]
            if apply and not override:
                refuse_if_any(found.receipts)
            if apply:
                for space, seqs in zip(spaces, plans, strict=True):
                    self._apply(space, seqs)
        if apply and everything and found.notes:
            for space in spaces:
                self.sync.fresh(space)
        return found

    def _plan(self, space: Workspace, found: Redaction, whole: bool) -> list[int] | None:
        """Return the sequence numbers of the events to redact, and count them in `found`.

        Unless `whole` is set, only user notes are checked, and the result is None if none changes.
        """
        state, seqs = space.state(), list[int]()
        personal = [
            state.entries[ref] for ref, note in state.all_notes.items() if note.scope == "user"
        ]
        for entry in space.ledger.follow() if whole else personal:
            clean, note = cleaned_event(entry.event, self.redact), state.all_notes.get(entry.ref)
            if clean != entry.event or (note and self.redact(note.command) != note.command):
                seqs.append(entry.seq)
                found.events += not clean.is_note
                is_copy = entry in personal and space.name != USER_WORKSPACE
                found.notes += clean.is_note and not is_copy
                if len(found.samples) < _SAMPLES and entry.seq not in state.forgotten:
                    found.samples[entry.ref] = _place(entry.event, clean)
        found.receipts += receipts_for(space, set(seqs)) if seqs else []
        found.titles += len(list(self._titles(space))) if whole else 0
        return seqs if seqs or whole else None

    def _titles(self, space: Workspace) -> Iterator[SessionFacts]:
        for facts in space.ledger.session_facts().values():
            if (fit := sanitise_facts(facts, self.redact)) != facts:
                yield fit

    def _apply(self, space: Workspace, seqs: list[int] | None) -> None:
        if seqs is None:
            return
        traces, entries = Traces.of(space, seqs), space.ledger.by_seq(seqs).values()
        clean = {entry.ref: cleaned_event(entry.event, self.redact) for entry in entries}
        names = {ref: name_in(event.target) for ref, event in clean.items() if event.is_note}
        for in_workspace in (False, True):  # the files are written again from the ledger
            replace(self.sync, in_workspace=in_workspace).folder(space).purge(names, {})
        self.store.vectors.erase(sorted(traces.highlights))
        index = self.store.index_manager(space.name)
        with index.rewriting(seqs), space.ledger.writing() as writer:
            for entry in entries:
                is_altered = entry.redacted or clean[entry.ref].text != entry.event.text
                writer.redact(entry.seq, clean[entry.ref], is_altered=is_altered)
            for facts in self._titles(space):
                writer.relabel(facts)
            if (quoting := list(self._changes(space, traces.refs, names))) or seqs:
                writer.rewrite(quoting)
                writer.record(space.change(changes.Redacted(refs=sorted(traces.refs))))
            redact_cursors(writer.connection, self.redact)
        if quoting or seqs:
            restore_vectors(self.store.vectors, index)

    def _changes(self, space: Workspace, refs: set[str], names: dict[str, str]) -> Iterator[Change]:
        for change in space.ledger.changes():
            clean, body = cleaned_change(change, self.redact, names), change.body
            if isinstance(body, changes.Stepped) and purging.quotes_any(body, refs):
                clean = clean.edited(passages=[])
            if clean.body.model_dump() != body.model_dump():
                yield clean


def _place(old: Event, new: Event) -> str:
    before, after = (old.text, new.text) if old.text != new.text else (old.target, new.target)
    pairs = enumerate(zip(before or "", after or "", strict=False))
    at = next((n for n, (a, b) in pairs if a != b), 0)
    return (after or "")[max(at - _CONTEXT_CHARS, 0) : at + _CONTEXT_CHARS]
