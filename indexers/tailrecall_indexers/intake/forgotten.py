"""Recognise a forgotten event that arrives again, under another name or in another workspace.

A copy keeps its id and its time. If the id is globally unique, that is enough, and nothing of the
text has to be kept. If the id is only a number, the session and twelve bits of the text's hash are
compared too.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from tailrecall_indexers.core.events import Event
from tailrecall_indexers.core.hashing import check_bits
from tailrecall_indexers.ledger import changes
from tailrecall_indexers.ledger.reading import Ledger
from tailrecall_indexers.ledger.rows import Change, Entry, SessionFacts
from tailrecall_indexers.ledger.writing import Writer

_UNIQUE_ID = re.compile(r"[\da-f]{8}-[\da-f]{4}-|^[a-z2-7]{16}\b|(?=[A-Za-z]*\d)[A-Za-z\d]{20}")


def has_unique_id(event: Event) -> bool:
    return bool(_UNIQUE_ID.search(event.id))


def is_copy(event: Event, original: Event) -> bool:
    """Return whether the two events have the same globally unique id, role and time.

    The texts are not compared, because the original's may have been purged.
    """
    same = (event.id, event.role, event.time) == (original.id, original.role, original.time)
    return same and has_unique_id(event)


def checks_of_purged(ledger: Ledger) -> dict[str, int]:
    """The check bits of the purged events, by their refs."""
    found = ledger.changes_of_kind(changes.Erased)
    return {ref: bits for change in found for ref, bits in change.data["checks"].items()}


class Forgotten:
    """Finds the events of one batch that repeat, or belong to, something hidden or purged.

    `facts` are the batch's own session facts, which tell which sessions are subagents of which.
    """

    def __init__(
        self, ledger: Ledger, writer: Writer, events: Sequence[Event], facts: Sequence[SessionFacts]
    ) -> None:
        self._ledger, self._writer = ledger, writer
        self._given = {fact.session: fact for fact in facts if fact.parent}
        self._purged = defaultdict[str, list[tuple[str, Entry]]](list)
        ids = [id for event in events for id in (event.id, event.result_of) if id]
        for workspace, entry in writer.purged_with_ids(ids):
            self._purged[entry.event.id].append((workspace, entry))
        self._calls: set[tuple[str, str | None]] = set()  # this batch's calls that were purged
        self._checks: dict[str, dict[str, int]] = {}

    def was_purged(self, event: Event) -> bool:
        """Return whether the event was purged, and so must not be archived again.

        Call this on the batch's events in order. The result of a purged call counts as purged,
        because it repeats the call's target. So does a subagent's event from before the purge of
        its parent session.
        """
        is_answer = event.role == "tool" and event.target and self._is_purged_call(event)
        found = is_answer or any(
            self._matches(event, workspace, entry) for workspace, entry in self._purged[event.id]
        )
        if found and event.is_call:
            self._calls.add((event.session, event.id))
        return bool(found) or any(body.purged for _, body in self._with_its_parent(event))

    def hide(self, appended: Sequence[Entry]) -> None:
        """Hide the newly appended events that an earlier forgetting should cover.

        These are copies of forgotten events, and the events of a forgotten session's subagents.
        """
        refs, originals = defaultdict[str, list[str]](list), defaultdict[str, list[Entry]](list)
        ids = (entry.event.id for entry in appended if has_unique_id(entry.event))
        for original in self._writer.with_ids(ids, None) if self._forgettings else ():
            originals[original.event.id].append(original)
        for entry in appended:
            others = (o for o in originals[entry.event.id] if o.seq < entry.seq)
            keys = [k for o in others if is_copy(entry.event, o.event) for k in self._hiding(o)]
            for key in {*keys, *(key for key, _ in self._with_its_parent(entry.event))}:
                refs[key].append(entry.ref)
        for key, some in refs.items():
            self._writer.record(Change(changes.AlsoForgot(forget=key, refs=some), actor="ingest"))

    @property
    def has_hidden(self) -> bool:
        return bool(self._forgettings)

    def _matches(self, event: Event, workspace: str, purged: Entry) -> bool:
        old = purged.event
        is_same_session = workspace == self._ledger.workspace and old.session == event.session
        if is_copy(event, old) or is_same_session:
            return True
        if workspace not in self._checks:
            self._checks[workspace] = checks_of_purged(Ledger(self._ledger.database, workspace))
        is_same_log = (old.session, old.role, old.time) == (event.session, event.role, event.time)
        return is_same_log and self._checks[workspace].get(purged.ref) == check_bits(event.text)

    def _is_purged_call(self, result: Event) -> bool:
        purged = self._purged[result.result_of or ""]
        own = (
            (name, e.event.session) == (self._ledger.workspace, result.session)
            for name, e in purged
        )
        return (result.session, result.result_of) in self._calls or any(own)

    def _hiding(self, entry: Entry) -> list[str]:
        return [
            change.key
            for change, body in self._forgettings
            if entry.ref in body.refs
            or (entry.event.session in body.sessions and entry.seq < change.position)
        ]

    def _with_its_parent(self, event: Event) -> list[tuple[str, changes.Forgot]]:
        """For a subagent's event, return the key and body of each forgetting of an ancestor.

        Only forgettings made at or after the event's time count. For an undated event, all do.
        """
        ancestors: list[str | None] = []
        name = event.session
        while (
            self._forgettings
            and (facts := self._subagents.get(name))
            and facts.parent not in ancestors
        ):
            ancestors.append(name := str(facts.parent))
        return [
            (change.key, body)
            for change, body in (self._forgettings if ancestors else ())
            if body.sessions.keys() & ancestors and (event.time or change.time) <= change.time
        ]

    @cached_property
    def _subagents(self) -> dict[str, SessionFacts]:
        facts = self._given | self._ledger.session_facts(with_parent=True)
        return {name: fact for name, fact in facts.items() if fact.relation == "subagent"}

    @cached_property
    def _forgettings(self) -> list[tuple[Change, changes.Forgot]]:
        return self._ledger.forgettings() if self._writer.version.changes else []
