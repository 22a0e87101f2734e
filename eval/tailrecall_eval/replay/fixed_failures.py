"""Work out how the agent really dealt with each failure, without using the product's rules.

These rules are cruder than the product's on purpose: labels that came from the product could never
show it to be wrong.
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
        """The shell command, without a leading `cd` or trailing filters. Empty for other tools."""
        is_shell = self.call.text.startswith(("command: ", "cmd: "))
        return _TRIMMINGS.sub("", self.call.target or "").strip() if is_shell else ""

    @property
    def edited(self) -> str | None:
        edits = re.search("edit|write|patch", self.call.tool or "", re.I) and not self.result.failed
        return self.call.target if edits and "." in (self.call.target or "") else None

    @property
    def error(self) -> str | None:
        """The first error line of the result, without paths and numbers, or None.

        A pipe can hide the exit code, so a piped command also counts as failed if its output begins
        with an error.
        """
        text = self.result.text.lstrip()
        if self.result.failed or self.result.exit_code:
            found = _ERROR.search(text)
        elif "|" in self.call.text:
            found = _ERROR.match(text)
        else:
            return None
        return re.sub(r"\S*/\S*|\d+", "", found[0]).strip() if found and self.command else None

    @property
    def worked(self) -> bool:
        has_failed = self.error or self.result.failed or self.result.exit_code
        return bool(self.command) and not has_failed


def operations_of(events: Sequence[Event]) -> list[RecordedCall]:
    calls = {event.id: event for event in events if event.is_call}
    results = (event for event in events if event.role == "tool" and event.result_of in calls)
    return [RecordedCall(calls[event.result_of or ""], event) for event in results]


def command_that_worked(failed: RecordedCall, later: Sequence[RecordedCall]) -> str | None:
    """Return a later command that differs from the failed one by a word or two, and worked.

    The search stops at the first edit, since the edit may then have been the fix.
    """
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
    """Return the calls up to the one in which the failed command, or a rewording of it, worked.

    The result is empty if neither worked.
    """
    wanted = {failed.command, command_that_worked(failed, later)}
    ends = (n for n, call in enumerate(later[:_LATER], 1) if call.worked and call.command in wanted)
    return later[: next(ends, 0)]


def matches(offered: Hit, failed: RecordedCall, done: Sequence[RecordedCall]) -> bool:
    """Return whether the fix that was offered is among the things that the agent then did.

    A command matches if the agent ran it successfully, ignoring paths and numbers. An edit matches
    if one of the agent's edits has most of its key words. The key words are those that the offered
    edit shares with the error, or all of its words if it shares none.
    """
    if command := RecordedCall(offered.event, offered.event).command:
        return any(call.worked and _words(command) <= _words(call.command) for call in done)
    words = set(_LONG_WORD.findall(offered.text.partition("\n")[2]))
    words = words & set(_LONG_WORD.findall(failed.result.text)) or words
    edits = (set(_LONG_WORD.findall(call.call.text)) for call in done if call.edited)
    return any(len(words & edit) > len(words) / 2 for edit in edits)


def _words(command: str) -> set[str]:
    return {word for word in command.split() if not re.search(r"[/\d]", word)}
