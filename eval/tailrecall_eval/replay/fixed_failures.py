"""How the agent really dealt with each failure, by rules of this package's own.

They are cruder than the product's on purpose: labels that came from it could not prove it wrong.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tailrecall import Event, Hit

_RETRIES = 4
_LATER = 30  # operations
_ERROR = re.compile(
    r"^(?!.*exited with code)"  # that line ends every failure of a script, whatever its cause
    r"(?:[^\w\n]*(?:error:|fatal:|× )|.*(?:not found|illegal option|unknown flag)|\w+Error:).*",
    re.IGNORECASE | re.MULTILINE,
)
_LONG_WORD = re.compile(r"\w{4,}")
_TRIMMINGS = re.compile(r"^cd \S+ *&& *|\s*\d>&\d|\s*\| *(?:tail|head|grep|wc)\b[^&;]*")


@dataclass(frozen=True)
class RecordedCall:
    call: Event
    result: Event

    @property
    def command(self) -> str:
        """Without a change of folder before it and filters after it. Empty for other tools."""
        is_shell = self.call.text.startswith(("command: ", "cmd: "))
        return _TRIMMINGS.sub("", self.call.target or "").strip() if is_shell else ""

    @property
    def edited(self) -> str | None:
        edits = re.search("edit|write|patch", self.call.tool or "", re.I) and not self.result.failed
        return self.call.target if edits and "." in (self.call.target or "") else None

    @property
    def error(self) -> str | None:
        """Its first error line without paths and numbers. A pipe can hide the exit code."""
        text = self.result.text.lstrip()
        has_failed = self.result.failed or self.result.exit_code
        found = (
            _ERROR.search(text)
            if has_failed
            else _ERROR.match(text)
            if "|" in self.call.text
            else None
        )
        return re.sub(r"\S*/\S*|\d+", "", found[0]).strip() if found and self.command else None

    @property
    def worked(self) -> bool:
        return bool(self.command) and not (
            self.error or self.result.failed or self.result.exit_code
        )


def operations_of(events: Sequence[Event]) -> list[RecordedCall]:
    calls = {event.id: event for event in events if event.is_call}
    results = (event for event in events if event.role == "tool" and event.result_of in calls)
    return [RecordedCall(calls[event.result_of or ""], event) for event in results]


def command_that_worked(failed: RecordedCall, later: Sequence[RecordedCall]) -> str | None:
    """The failed command with a word or two changed, which worked before anything was edited."""
    old = failed.command.split()
    for call in later[:_RETRIES]:
        if call.edited:
            break
        new = call.command.split()
        differing = set(old) ^ set(new)
        is_other_task = len(old) == len(new) and not any(
            word.startswith("-") or any(word != o and word.startswith(o) for o in differing)
            for word in differing
        )
        if call.worked and 0 < len(differing) <= 2 and {*old} & {*new} and not is_other_task:
            return call.command
    return None


def what_mended(failed: RecordedCall, later: Sequence[RecordedCall]) -> Sequence[RecordedCall]:
    """All that the agent did until the command, or its new wording, worked. Empty if none did."""
    wanted = {failed.command, command_that_worked(failed, later)}
    ends = (n for n, call in enumerate(later[:_LATER], 1) if call.worked and call.command in wanted)
    return later[: next(ends, 0)]


def matches(offered: Hit, failed: RecordedCall, done: Sequence[RecordedCall]) -> bool:
    """The same command but for its paths, or an edit with most of the offered one's telling words.

    Those are the words that it shares with the error, or where there are none, all of its words.
    """
    if command := RecordedCall(offered.event, offered.event).command:
        return any(call.worked and _words(command) <= _words(call.command) for call in done)
    words = set(_LONG_WORD.findall(offered.text.partition("\n")[2]))
    words = words & set(_LONG_WORD.findall(failed.result.text)) or words
    edits = (set(_LONG_WORD.findall(call.call.text)) for call in done if call.edited)
    return any(len(words & edit) > len(words) / 2 for edit in edits)


def _words(command: str) -> set[str]:
    return {word for word in command.split() if not re.search(r"[/\d]", word)}
