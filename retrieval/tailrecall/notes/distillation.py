"""Go through the person's new messages, and file as lessons what their wording shows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, takewhile

import numpy as np

from tailrecall.notes import wording
from tailrecall.notes.lessons import ASKED_FOR, Filer, Learned
from tailrecall.state.history import History
from tailrecall.state.note import Note
from tailrecall.state.workspace import Workspace
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall_indexers.index import Indexes, IndexManager
from tailrecall_indexers.ledger import Entry, changes

_COMPARED = 100
_MESSAGES_PER_PASS = 5000


@dataclass(frozen=True)
class Distiller:
    space: Workspace
    filer: Filer
    index: IndexManager
    # Whether to propose rules that were only guessed from their wording. This is off if a model
    # writes lessons, since it reads the whole session and does better.
    guesses: bool

    def run(self, at_least: int) -> list[Note]:
        if len(list(islice(self._unseen(), at_least))) < at_least and not self._published():
            return []
        with self.space.database.lock("distillation"):
            published, upto = self._published(), self.space.state().distilled
            made = self._distil(self._passed_over(published), upto) if published and upto else []
            if published:
                self.space.record(
                    changes.Distilled(upto=upto or "", published=published, error=None)
                )
            made += self._distil(self._unseen(), None)
        return self.space.state().among(note.ref for note in made)

    def _distil(self, messages: Iterator[Entry], upto: str | None) -> list[Note]:
        """File the lessons found in `messages`, record the progress, and return the new notes.

        If `upto` is given, it is recorded as the last event seen instead of the last message, so
        that going back over old messages does not change where the next run starts.
        """
        made: list[Note] = []
        while entries := list(islice(messages, _MESSAGES_PER_PASS)):
            learned = Learned()
            self.filer.sync.fresh(self.space)
            for entry in (entry for entry in entries if entry.event.is_persons):
                for noticed in list(wording.notice(entry, self._standing(), self._said_before)):
                    self._file(entry, noticed, learned)
            run = changes.Distilled(upto=upto or entries[-1].ref, messages=len(entries), error=None)
            counts = {
                "proposed": [n.ref for n in learned.notes],
                "discarded": learned.discarded.total(),
            }
            self.space.record(run.model_copy(update={**counts, "method": "rules"}))
            made += learned.notes
        return made

    def _file(self, entry: Entry, noticed: wording.Noticed, learned: Learned) -> None:
        if noticed.asked_for:
            filer = replace(self.filer, reason=ASKED_FOR)
            learned.add(filer.file(entry.event.session, [noticed.lesson]))
        elif self.guesses:
            filer = replace(self.filer, review=True, reason="noticed")
            wanted = wording.gist(noticed.lesson.quote)
            learned.add(filer.file(entry.event.session, [noticed.lesson]))
            for event in (message.event for message in noticed.earlier):
                words = next(
                    s for s in wording.sentences_in(event.text) if wording.gist(s) == wanted
                )
                lesson = noticed.lesson.model_copy(update={"quote": words})
                learned.add(filer.file(event.session, [lesson]))

    def _next_seq(self) -> int:
        upto = self.space.state().distilled
        return max((e.seq + 1 for e in self.space.ledger.by_ref([upto or ""]).values()), default=0)

    def _unseen(self) -> Iterator[Entry]:
        """The messages after the last one that was distilled."""
        return self._messages(self.space.ledger.follow(self._next_seq()))

    def _published(self) -> list[str]:
        state = self.space.state()
        return sorted(state.undistilled - state.isolated)

    def _passed_over(self, published: list[str]) -> Iterator[Entry]:
        lineage, end = self.space.state().lineage, self._next_seq()
        heirs = [name for name in lineage.children if {*lineage.ancestors(name)} & {*published}]
        for name in dict.fromkeys([*published, *heirs]):
            entries = self.space.ledger.follow(session=name)
            yield from self._messages(takewhile(lambda entry: entry.seq < end, entries))

    def _messages(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        state = self.space.state()
        for entry in entries:
            event = entry.event
            private = entry.seq in state.forgotten or event.session in state.isolated
            if not (private or event.is_note or event.role == "tool" or event.is_call):
                yield entry

    def _said_before(self, entry: Entry, sentence: str) -> list[Entry]:
        """Return one earlier message of the person's with this sentence from each other session."""
        wanted = wording.gist(sentence)

        def holders(indexes: Indexes) -> list[Entry]:
            history, words = History.of(self.space, indexes), wanted - {"not"}
            passages = indexes.lexical.holding_all("prompts", words, _COMPARED)
            seqs = np.unique(indexes.catalog.passages["event"][passages])
            return history.entries(seqs[history.visible[seqs] & (seqs < entry.seq)])

        found = {
            message.event.session: message
            for message in self.index.read(holders)
            if wanted in map(wording.gist, wording.sentences_in(message.event.text))
        }
        return [message for session, message in found.items() if session != entry.event.session]

    def _standing(self) -> list[Note]:
        return self.space.state().memoised(_standing)


def _standing(state: WorkspaceState) -> list[Note]:
    return [note for note in state.notes if note.state in ("active", "proposed")]
