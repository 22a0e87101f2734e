"""Turn what was said into proposals, which wait in the inbox."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from tailrecall.base.settings import Endpoint
from tailrecall.notes import proposers, writing
from tailrecall.notes.proposers import Proposal
from tailrecall.notes.syncing import NoteSync
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall.work.history import History
from tailrecall_indexers.core import InputError, NotFoundError, TailrecallError
from tailrecall_indexers.index import Follower, View
from tailrecall_indexers.ledger import Entry, changes

_COMPARED = 100
_MESSAGES_PER_CALL = 40
_MESSAGES_PER_PASS = 5000  # of the rules


@dataclass(frozen=True)
class Distiller:
    space: Workspace
    sync: NoteSync
    endpoints: Sequence[Endpoint]
    index: Follower

    def run(self, at_least: int) -> list[Note]:
        if len(list(islice(self._unseen(), at_least))) < at_least and not self._published():
            return []
        with self.space.database.lock("distillation"):
            published, upto = self._published(), self.space.register().distilled
            made = self._distil(self._passed_over(published), upto) if published and upto else []
            if published:
                self.space.record(
                    changes.Distilled(upto=upto or "", published=published, error=None)
                )
            return made + self._distil(self._unseen(), None)

    def _distil(self, messages: Iterator[Entry], upto: str | None) -> list[Note]:
        """`upto` holds the place of the next run where it is."""
        made, size = list[Note](), _MESSAGES_PER_CALL if self.endpoints else _MESSAGES_PER_PASS
        while entries := list(islice(messages, size)):
            run = changes.Distilled(upto=upto or entries[-1].ref, messages=len(entries), error=None)
            try:
                method, outcomes = self._propose(entries)
            except TailrecallError as error:
                self.space.record(run.model_copy(update={"error": str(error)}))
                raise
            made += (new := [note for note in outcomes if note])
            counts = {"proposed": [note.ref for note in new], "discarded": outcomes.count(None)}
            self.space.record(run.model_copy(update={**counts, "method": method}))
        return made

    def _next_seq(self) -> int:
        upto = self.space.register().distilled
        return max((e.seq + 1 for e in self.space.ledger.by_ref([upto or ""]).values()), default=0)

    def _unseen(self) -> Iterator[Entry]:
        """The messages after the last one that was distilled."""
        return self._messages(self.space.ledger.follow(self._next_seq()))

    def _published(self) -> list[str]:
        register = self.space.register()
        return sorted(register.undistilled - register.isolated)

    def _passed_over(self, published: list[str]) -> Iterator[Entry]:
        lineage, end = self.space.register().lineage, self._next_seq()
        heirs = [name for name in lineage.children if {*lineage.ancestors(name)} & {*published}]
        for name in dict.fromkeys([*published, *heirs]):
            entries = self.space.ledger.follow(session=name)
            yield from self._messages(takewhile(lambda entry: entry.seq < end, entries))

    def _messages(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        register = self.space.register()
        for entry in entries:
            event = entry.event
            private = entry.seq in register.forgotten or event.session in register.isolated
            if not (private or event.is_note or event.role == "tool" or event.is_call):
                yield entry

    def _propose(self, entries: list[Entry]) -> tuple[str, list[Note | None]]:
        self.sync.fresh(self.space)
        if self.endpoints:
            proposals, model = proposers.by_endpoint(self.endpoints, entries, self._standing())
            return model, [self._file(each, [e.ref for e in entries]) for each in proposals]
        outcomes, notes = [], self._standing()
        for entry in entries:
            for proposal in list(proposers.by_rules(entry, notes, self._said_before)):
                outcomes.append(self._file(proposal, proposal.citations))
                notes = self._standing()  # a later message may correct this one
        return "rules", outcomes

    def _said_before(self, entry: Entry, sentence: str) -> list[str]:
        """One message of the person's from each other session that had the sentence before."""
        wanted = proposers.gist(sentence)

        def holders(view: View) -> list[Entry]:
            history, words = History.of(self.space, view), wanted - {"not"}
            passages = view.lexical.holding_all("prompts", words, _COMPARED)
            seqs = np.unique(view.catalog.passages["event"][passages])
            return history.entries(seqs[history.visible[seqs] & (seqs < entry.seq)])

        refs = {
            each.event.session: each.ref
            for each in self.index.read(holders)
            if wanted in map(proposers.gist, proposers.sentences_in(each.event.text))
        }
        return [ref for session, ref in refs.items() if session != entry.event.session]

    def _standing(self) -> list[Note]:
        return [
            note for note in self.space.register().notes if note.state in ("active", "proposed")
        ]

    def _file(self, proposal: Proposal, shown: Collection[str]) -> Note | None:
        """None if it cites what it was not shown, is malformed, or has been proposed before."""
        notes = self.space.register().notes
        known = {proposers.gist(note.text[:300]) for note in notes if note.state == "rejected"}
        known_texts = {note.text for note in notes if note.state != "superseded"}
        if not proposal.citations or not {*shown}.issuperset(proposal.citations):
            return None
        if proposal.text.strip() in known_texts or proposers.gist(proposal.text) in known:
            return None
        revision = writing.Revision(
            proposal.text,
            "agent_inference",
            kind=proposal.kind,
            citations=proposal.citations,
            supersedes=[proposal.note] if proposal.note and proposal.relation != "add" else [],
            state="proposed",
            reason=f"distilled: {proposal.relation}",
        )
        try:
            with self.sync.changing(self.space):
                return writing.write(self.space, revision, self.sync.redact)
        except (InputError, NotFoundError):
            return None
