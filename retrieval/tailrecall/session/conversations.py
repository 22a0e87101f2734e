"""A host's list of messages, read as events. A list that has only grown is not read again."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from copy import deepcopy

from tailrecall.base.caching import SharedCache
from tailrecall.session.message_edits import Json, Message, as_dict, mapped, texts_of
from tailrecall_indexers.core import Event, InputError, short_id
from tailrecall_indexers.logs import Chat, ReaderState, Unknown, read_record
from tailrecall_indexers.text import Redactor

log = logging.getLogger("tailrecall")

_REMEMBERED = 256


class _Reader(Chat):
    """A chat reader that makes each event's id from its role, its text and a count of repeats.

    An id does not depend on the message's position, so it survives the host trimming its list.
    """

    def __init__(self, session: str) -> None:
        super().__init__(ReaderState(session), Redactor())
        self._seen = Counter[str]()

    def id_of(self, event: Event) -> str:
        self._seen[content := short_id(event.role, event.text)] += 1
        return f"{content}-{self._seen[content]}"


class Conversation:
    """A host's list of messages, and the events that were read from it.

    `given` holds each message as it came. `whole` holds the same messages with every receipt
    replaced by its original.
    """

    def __init__(self, session: str) -> None:
        self.given: list[Json] = []
        self.whole: list[Json] = []
        self.events: list[tuple[int, Event]] = []  # each with the position of its message
        self.unswappable: set[str] = set()  # the ids of events that no receipt can stand in for
        # Receipts by event id. This is None until the messages are known to hold them.
        self.receipts: dict[str, str] | None = None
        self.replaced: set[str] = set()  # the ids of events that were taken out of the list
        self._expected: list[Message] = []
        self._reader = _Reader(session)

    def is_continued_by(self, messages: Sequence[Message]) -> bool:
        return bool(self._expected) and self._expected == messages[: len(self._expected)]

    def expect(self, returned: Sequence[Message]) -> None:
        """Remember the messages returned to the host, for `is_continued_by` to compare against.

        They are deep-copied, since the host may change a message in place. That is cheap, because
        the copies share their strings with the originals.
        """
        self._expected += map(deepcopy, returned[len(self._expected) :])

    def read(self, messages: Sequence[Message], original: Callable[[str], str]) -> list[Event]:
        """The events of the messages that are new. `original` gives the text behind a receipt."""
        start = len(self.events)
        for position in range(len(self.given), len(messages)):
            self.given.append(as_dict(messages[position], position))
            self.whole.append(whole := mapped(self.given[-1], original))
            texts = texts_of(whole)
            for event in self._events_of(whole, position):
                self.events.append((position, event))
                if event.text not in texts:
                    self.unswappable.add(event.id)
        return [event for _, event in self.events[start:]]

    def _events_of(self, message: Json, position: int) -> list[Event]:
        items, problem = read_record(self._reader, message, position)
        events = [item for item in items if isinstance(item, Event)]
        for kind in (item.kind.partition(" ")[2] for item in items if isinstance(item, Unknown)):
            unknown = f"the {kind} is none of OpenAI's, Anthropic's, Gemini's or Bedrock's"
            if events:
                log.warning("messages[%d]: %s, and is not archived", position, unknown)
            else:
                problem = unknown
        if problem:
            raise InputError(f"messages[{position}]: {problem}")
        return events


class Conversations:
    """A cache of recently used conversations, keyed by workspace and session.

    `take` removes a conversation and `keep` puts it back, so that no two threads share one.
    """

    def __init__(self) -> None:
        self._idle = SharedCache[tuple[str, str], Conversation](_REMEMBERED)

    def take(self, workspace: str, session: str) -> Conversation:
        return self._idle.pop((workspace, session)) or Conversation(session)

    def keep(self, workspace: str, session: str, conversation: Conversation) -> None:
        self._idle[workspace, session] = conversation
