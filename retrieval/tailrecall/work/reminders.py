"""What comes up when the agent acts: a rule about the action, or a word about the file."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from tailrecall.search.candidate import Quote, Section, opening_of
from tailrecall.state.history import History
from tailrecall.state.live_sessions import LiveSession
from tailrecall.state.note import Note
from tailrecall.work.file_log import FileLog
from tailrecall_indexers.core import hash64
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import (
    FILE_MENTION,
    FILLER,
    RULES,
    cautions,
    simple_commands,
    states_a_rule,
    terms,
    vocabulary,
)

_QUOTED_CHARS = 400
_ABOUT_A_FILE = 2
_PASSAGES = 20
_ORDER_CHARS = 80
_CLAUSE_END = re.compile(
    r"[`,;:()，。；：]|\s[-–—]\s|\.(?:\s|$)|之?[前后时]"
    r"|\b(?:when(?:ever)?|before|after|because|since|unless|instead of|rather than|but|not)\b",
    re.IGNORECASE,
)
# Words that a rule is made of, whatever it is about.
_WORDING = FILLER | vocabulary(
    "always never ever every time use run call invoke via make remember avoid prefer without"
    " directly first anything change code file command flag option branch future want like"
)
# A rule in Chinese is still about commands in English.
_ACTIONS = {
    **{"提交": "commit", "推送": "push", "合并": "merge", "变基": "rebase", "测试": "test"},
    **{"安装": "install", "构建": "build", "部署": "deploy", "发布": "release"},
}
# As a term, the "-A" of `git add -A` is a stop word, which would leave a rule about any `git add`.
_SHORT_OPTION = re.compile(r"(?<![\w-])-[A-Za-z]\b|(?<= )\.(?= |$)")


@lru_cache(maxsize=4096)
def _triggers(rule: str) -> list[frozenset[str]]:
    """Return a set of terms for each clause of a rule. An action with all of a set triggers it."""
    clauses = map(_action_terms, _CLAUSE_END.split(rule[:_QUOTED_CHARS]))
    return [clause - _WORDING for clause in clauses if clause - _WORDING]


def _action_terms(text: str) -> frozenset[str]:
    english = " ".join(word for chinese, word in _ACTIONS.items() if chinese in text)
    words = (term for term in terms(f"{text} {english}") if term.isascii())
    return frozenset([*words, *_SHORT_OPTION.findall(text)])


def _is_rule(note: Note) -> bool:
    is_kept = note.trusted and not note.worth
    return note.is_rule or (is_kept and (note.kind == "lesson" or states_a_rule(note.text)))


@dataclass(frozen=True)
class Reminders:
    """Finds the reminders for a session. None is repeated while it is in the session's view."""

    history: History
    log: FileLog
    session: LiveSession

    def of_command(self, command: str) -> Iterator[Section]:
        # A quoted message or pattern is not what the command does.
        words = (w for part in simple_commands(command) for w in part if not re.search(r"\s", w))
        return self._rules(_action_terms(" ".join(w for w in words if "/" not in w)))

    def of_request(self, prompt: str) -> Iterator[Section]:
        """Yield the rules about the action that a short order, such as "commit this", asks for.

        Such a prompt is the last chance to remind the agent before it acts. Nothing is yielded
        before the agent's first reply, since the session has only just been given the card.
        """
        is_order = len(prompt) <= _ORDER_CHARS and not prompt.rstrip().endswith(("?", "？"))
        is_due = is_order and self.session.tally.requests
        return self._rules(_action_terms(prompt) if is_due else frozenset())

    def of_file(self, given: str) -> Iterator[Section]:
        path = self.log.roots.relative(given)
        if (topic := hash64("file", path)) in self.session.passages:
            return
        found = chain(self._notes_on(path), self._cautions_on(path))
        if quotes := list(islice(found, _ABOUT_A_FILE)):
            yield Section("Said earlier about this file", quotes, topics=(topic,))

    def _rules(self, action: frozenset[str]) -> Iterator[Section]:
        for note, entry in self._notes() if action else ():
            triggers = _triggers(note.text) if _is_rule(note) else []
            met = [trigger for trigger in triggers if trigger <= action]
            topics = tuple(hash64("rule", note.ref, *sorted(trigger)) for trigger in met)
            if met and not any(topic in self.session.passages for topic in topics):
                yield Section(RULES, [_whole(entry)], topics=topics)

    def _notes(self) -> Iterator[tuple[Note, Entry]]:
        """Yield each note in force with its ledger entry, newest first.

        A note is skipped if the session still has the message that the note came from in view.
        """
        state, session = self.history.state, self.session
        for note in reversed(state.holding(self.history.time)):
            is_its_own = note.worth and note.written_in == session.name and not session.resets
            if not (is_its_own or any(seq in session.events for seq in state.restated[note.ref])):
                yield note, state.entries[note.ref]

    def _notes_on(self, path: str) -> Iterator[Quote]:
        for note, entry in self._notes():
            is_approved = note.authority != "external_information" and not note.is_ranked
            if is_approved and self._names(note.text[:_QUOTED_CHARS], path):
                yield _whole(entry)

    def _cautions_on(self, path: str) -> Iterator[Quote]:
        """Yield the most recent warning about the file, unless the session can still see it.

        Older warnings are never yielded, since the most recent one may have withdrawn them.
        """
        history, table = self.history, self.history.catalog.passages
        words = terms(posixpath.basename(path))
        passages = history.indexes.lexical.holding_all("cautions", words, _PASSAGES)
        times = history.column("time")
        for passage in sorted(passages, key=lambda number: -times[table["event"][number]]):
            seq, start, end = (int(table[name][passage]) for name in ("event", "start", "end"))
            for entry in history.entries([seq] if history.injectable.visible[seq] else []):
                text = entry.event.text
                warnings = cautions(entry.event, start, end)
                spans = [span for span in warnings if self._names(text[slice(*span)], path)]
                if spans:
                    if seq not in self.session.events:
                        yield Quote(entry, spans[:1])
                    return

    def _names(self, text: str, path: str) -> bool:
        """Return whether the text mentions the file at `path`.

        A bare file name counts, unless several of the project's files have that name.
        """
        for name in map(self.log.roots.relative, FILE_MENTION.findall(text)):
            if name == path or (path.endswith(f"/{name}") and len(self.log.matching(name)) < 2):
                return True
        return False


def _whole(note: Entry) -> Quote:
    text = note.event.text
    return Quote(note, [opening_of(text, (0, len(text)), _QUOTED_CHARS)])
