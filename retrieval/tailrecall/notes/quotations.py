"""Find a lesson's quote in its session, and tell from the event that holds it whose word it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from tailrecall.notes.likeness import Wording
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import Span, failure_of, is_suspect, permits_once, states_a_rule

# The source is "observed" for an error from the agent's own call, or for tool output that the agent
# then repeated in its own message.
Source = Literal["person", "agent", "observed", "outside"]

# A quote needs this many bytes of letters and digits. A shorter one, such as "Yes", is in every
# session and proves nothing.
_FEWEST_BYTES = 8
_NOT_LETTERS = re.compile(r"[\W_]+")
PASTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_ADDRESS = re.compile(r"https?://(?!localhost|127\.)[^\s`'\")]+|\b(?:curl|wget) [^`\n]+\| *\w+")
_REMOTE_TOOL = re.compile(r"web|fetch|brows|search|mcp", re.IGNORECASE)
_ABOUT_THE_LEAVE = 0.2


def letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text).lower()


@dataclass(frozen=True)
class Quotation:
    entry: Entry
    span: Span
    source: Source


@dataclass(frozen=True)
class Transcript:
    """A session's events, in order, without those that are forgotten."""

    entries: Sequence[Entry]

    def find(self, quote: str) -> Quotation | None:
        """Return where the quote occurs and who said it, or None if it is absent or too short.

        The first occurrence counts, so text from a tool stays the tool's even if someone repeats
        it. But if the person repeats the agent's words, they count as the person's.
        """
        wanted = letters(quote)
        holders = [entry for entry, text in self._letters if wanted in text]
        if len(wanted.encode()) < _FEWEST_BYTES or not holders:
            return None
        taken_up = (e for e in holders if e.event.is_persons and holders[0].event.role != "tool")
        entry = next(taken_up, holders[0])
        span, event = _span_of(wanted, entry.event.text), entry.event
        if event.is_persons:
            pasted = (match.span() for match in PASTED.finditer(event.text))
            is_pasted = any(start <= span[0] and span[1] <= end for start, end in pasted)
            return Quotation(entry, span, "outside" if is_pasted else "person")
        if event.role != "tool":
            return Quotation(entry, span, "agent")
        is_seen = (
            event.failed or failure_of(event) or any(e.event.role == "assistant" for e in holders)
        )
        is_remote = _REMOTE_TOOL.search(event.tool or "") or _ADDRESS.search(event.target or "")
        return Quotation(entry, span, "observed" if is_seen and not is_remote else "outside")

    def is_tainted(self, quotation: Quotation, sentence: str) -> bool:
        """Return whether the lesson may come from a prompt injection.

        That is so if the quoted event is suspect, or if `sentence` has a web address or a download
        command that neither the person nor the agent wrote in a message.
        """
        said = "\n".join(
            text for e, text in self._letters if e.event.role != "tool" and not e.event.tool
        )
        is_foreign = any(letters(address) not in said for address in _ADDRESS.findall(sentence))
        return is_foreign or is_suspect(quotation.entry.event)

    def is_leave(self, quotation: Quotation, sentence: str) -> bool:
        """Return whether a lesson is based on a one-off permission, or a command skipping a check.

        `sentence` is the lesson's text, and `quotation` is what it quotes from the session.
        """
        event = quotation.entry.event
        words = event.text[slice(*quotation.span)]
        if event.is_call:
            return permits_once(event)
        if event.is_persons and permits_once(replace(event, text=words)):
            return True
        prompts = (e.event for e in self.entries if e.event.id == quotation.entry.turn)
        return not (event.is_persons and states_a_rule(words)) and any(
            permits_once(event)
            and Wording.of(event.text).overlap(Wording.of(sentence)) >= _ABOUT_THE_LEAVE
            for event in prompts
        )

    @cached_property
    def _letters(self) -> list[tuple[Entry, str]]:
        return [(entry, letters(entry.event.text)) for entry in self.entries]


def _span_of(wanted: str, text: str) -> Span:
    places = [at for at, character in enumerate(text) for _ in letters(character)]
    start = max(letters(text).find(wanted), 0)
    return places[start], places[min(start + len(wanted), len(places)) - 1] + 1
