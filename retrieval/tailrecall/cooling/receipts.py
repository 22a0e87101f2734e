"""The few stable lines that stand in for an archived result."""

import re
from dataclasses import dataclass

from tailrecall.base.results import Dropped
from tailrecall.search.rendering import brief, quoted
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import RECEIPT, is_shell, only_looks, simple_commands

_TEST_COUNT = re.compile(r"\b(\d{1,7}) (passed|failed|skipped|passing|failing)\b")
_REF = re.compile(re.escape(RECEIPT) + r"([a-z2-7]{8,16})\]")
_ENDS_CHARS = 600
_TARGET_CHARS = 120


@dataclass(frozen=True)
class Receipt:
    """The host shows `text` in place of its event `event_id`; `ref` reads the original."""

    event_id: str
    text: str
    ref: str


class Receipts(list[Receipt]):
    """One batch. `kept` says what had to stay and why; `waiting`, why nothing was cooled."""

    def __init__(self, waiting: str | None = None) -> None:
        self.waiting = waiting
        self.kept: list[Dropped] = []
        self.released = 0
        self.recomputed = 0


def receipt_text(entry: Entry, quote_chars: int) -> str:
    """Return the receipt for an event.

    It repeats only numbers and fixed words from the event's text, and the first `quote_chars`
    characters of that text.
    """
    event, text = entry.event, entry.event.text
    if event.role == "tool":
        what = f"{brief(event.tool or 'tool')} {brief(event.target or '', _TARGET_CHARS)}".strip()
        facts = ["failed" if event.failed else "ok"]
        if event.exit_code is not None:
            facts.append(f"exit code {event.exit_code}")
        parts = simple_commands(event.target or "") if is_shell(event.tool) else ()
        # The output of a command that only reads, such as `cat`, is not searched for test counts.
        ending = "" if all(map(only_looks, parts)) else text[-_ENDS_CHARS:]
        counts = {word: number for number, word in _TEST_COUNT.findall(ending)}
        facts += [f"{number} {word}" for word, number in counts.items()]
    else:
        what, facts = "assistant message", []
    facts.append(f"{len(text.splitlines())} lines, {len(text)} characters")
    opening = quoted(text[:quote_chars]) if quote_chars else ""
    call = f'tailrecall_read({{"ref": "{entry.ref}"}})'
    return f"{RECEIPT}{entry.ref}] {what}: {'; '.join(facts)}\n{opening}Original: {call}"


def ref_of(text: str) -> str | None:
    """The ref in a text that is a receipt."""
    match = _REF.match(text)
    return match[1] if match else None


def stub(ref: str) -> str:
    """Return a receipt that holds only the ref. It is used for a result that a digest covers."""
    return f"{RECEIPT}{ref}]"
