"""Follow one failure through its session, to the operation after which it went away."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile
from pathlib import PurePosixPath

from tailrecall.search.candidate import Quote, opening_of
from tailrecall_indexers.ledger import Entry
from tailrecall_indexers.text import (
    STOPWORDS,
    Clarity,
    Failure,
    Words,
    command_of,
    command_span,
    failure_of,
    has_failed,
    only_looks,
    silences_a_check,
    simple_commands,
    terms,
    turns_guard_off,
    vocabulary,
    was_refused,
)

WINDOW = 60  # events after a failure
INSTEAD, IN_FILE = "instead", "in file"  # how the keys of two kinds of remedy begin
_RETRIES = 4  # how many later commands are checked for a rewording of the failed one
_ALIKE = 0.5
_SHORT_LINES = 12
_QUOTED_CHARS = 260
_CHANGED_ARGUMENTS = 2
_NEW_TEXT = re.compile(r"^(?:new_(?:string|str|text)|content): ", re.MULTILINE)
_PLACES = re.compile(r"\S*(?:/|\.\w+:\d)\S*")
_ANY_ERRORS_WORDS = STOPWORDS | vocabulary("error fail return value use type func string test")
_CANNOT_FAIL = re.compile(r"(?:\|\||;) *(?:true|:|exit 0)\s*\Z")
_REPORTS_FAILURES = re.compile(
    r"(?<![\w.])[1-9]\d* (?:fail(?:ed|ing)?|errors?)\b|^FAIL", re.MULTILINE
)
_PASSES_BY_ITSELF = re.compile(
    r"timed? ?out|connection reset|could not resolve|temporary failure|rate limit|unexpected eof"
    r"|\b(?:50[234]|429|ETIMEDOUT|ECONNRESET|EAI_AGAIN)\b|network is unreachable",
    re.IGNORECASE,
)
_PUTS_WORK_ASIDE = re.compile(r"git (?:stash|checkout|switch|restore|reset|revert)\b")
# A shell tool's short arguments, but for those that do not change how the command runs
_ARGUMENT = re.compile(
    r"^(?!command|cmd|description|justification|\w*(?:time|tokens|background|rule))\w+: .{1,80}$",
    re.MULTILINE,
)
_PLAIN_WORD = re.compile(r"[a-z][a-z:-]*")
_OWN_LINE = re.compile(r"^.+$", re.MULTILINE)


@dataclass(frozen=True)
class Remedy:
    """Something that was done about an error. Remedies with equal `key`s count as the same."""

    kind: str  # command, edit or call
    key: tuple[str, ...]
    quote: Quote
    held: bool
    # The remedy merely came next after the failure, so it counts only once it has worked twice.
    is_guess: bool = False


@dataclass(frozen=True)
class Episode:
    """One failure, and what was tried. `cost` counts the operations until it was fixed."""

    error: Quote
    command: str
    remedies: tuple[Remedy, ...] = ()
    cost: int = 1


@dataclass(frozen=True)
class _Operation:
    call: Entry
    result: Entry
    failure: Failure | None

    @property
    def command(self) -> str:
        return command_of(self.call.event)

    @cached_property
    def parts(self) -> tuple[Words, ...]:
        """The simple commands in the call, each as a tuple of words.

        An argument of more than two words, such as a commit message or an inline script, is
        replaced by "…", since it differs on every run.
        """
        return tuple(
            tuple("…" if len(word.split()) > 2 else word for word in part)
            for part in simple_commands(self.command)
        )

    @property
    def arguments(self) -> list[re.Match[str]]:
        start, end = command_span(call := self.call.event)
        return [e for e in _ARGUMENT.finditer(call.text) if not start <= e.start() < end]

    @property
    def new_text(self) -> str:
        """The text that the call writes to a file, if the call is an edit."""
        return _NEW_TEXT.split(self.call.event.text)[-1]

    @property
    def error(self) -> str:
        return self.result.event.text[slice(*self.failure.span)] if self.failure else ""

    @property
    def succeeded(self) -> bool:
        return not (self.failure or has_failed(self.result.event))

    def gets_past(self, failed: "_Operation") -> bool:
        """Return whether this operation really succeeded where `failed` did not.

        A command that ends in `|| true` never counts. A pipe or a `;` can also hide a failing exit
        code, so the output of such a command is checked for failures as well.
        """
        if not self.succeeded or _CANNOT_FAIL.search(self.command):
            return False
        output = self.result.event.text if re.search("[|;]", self.command) else ""
        # A command that did not even start is mended once it runs, whatever it then finds.
        finds_fault = not failed.stopped_short and _REPORTS_FAILURES.search(output)
        return not (finds_fault or failed.error in output)

    @property
    def stopped_short(self) -> bool:
        """Whether the command failed before doing its job, as with a bad option or missing program.

        This is false for a command that ran and reported errors in the project's code.
        """
        ran = self.failure and self.failure.clarity == Clarity.IN_THE_CODE
        return not (self.succeeded or ran or self.result.event.text.count("\n") > _SHORT_LINES)

    @property
    def is_passing(self) -> bool:
        """Whether the failure is transient, such as a network error, and so needs no fix."""
        return self.stopped_short and bool(_PASSES_BY_ITSELF.search(self.result.event.text))

    @property
    def acts(self) -> bool:
        return self.succeeded and bool(self.call.files.changed or _acting(self.parts))


_Mended = tuple[list[Remedy | None], int]  # what was tried, and the cost


def follow(call: Entry | None, result: Entry, later: list[Entry]) -> Episode | None:
    """Return the episode of a failed result, or None if the result is not a failure.

    `later` holds the session's next events, and may begin with calls that were made in parallel.
    """
    if not (failure := failure_of(result.event)):
        return None
    error = Quote(result, [failure.span])
    if call is None:
        return Episode(error, "")
    failed = _Operation(call, result, failure)
    operations = list(takewhile(partial(_is_evidence_for, failed), _operations(later)))
    mend = _after_command if failed.parts else _after_call
    remedies, cost = mend(failed, operations)
    return Episode(error, failed.command, tuple(filter(None, remedies)), cost)


def _operations(entries: list[Entry]) -> Iterator[_Operation]:
    calls = {entry.event.id: entry for entry in entries if entry.event.is_call}
    for entry in entries:
        if entry.event.role == "tool" and (call := calls.get(entry.event.result_of or "")):
            yield _Operation(call, entry, failure_of(entry.event))


def _is_evidence_for(failed: _Operation, later: _Operation) -> bool:
    """Return whether the `later` operation can still be evidence of how the failure was fixed.

    It cannot if it was refused, if it turns off or silences a check, or if it sets aside the work
    that failed, as `git stash` does. Any success after that is a workaround rather than a fix.
    """
    is_put_aside = not failed.stopped_short and any(
        _PUTS_WORK_ASIDE.match(" ".join(part)) for part in later.parts
    )
    is_edit = later.call.files.changed
    evades = silences_a_check(later.new_text) if is_edit else turns_guard_off(later.command)
    return not (is_put_aside or evades or was_refused(later.result.event))


def _after_command(failed: _Operation, operations: list[_Operation]) -> _Mended:
    done: list[_Operation] = []
    refused: list[Remedy | None] = []
    commands = 0
    for cost, operation in enumerate(operations, 1):
        commands += bool(operation.parts)
        reworded = _rewording(failed, operation) if commands <= _RETRIES and not done else None
        if operation.failure and failed.failure and operation.failure.key == failed.failure.key:
            # The next failure's own episode goes on from here.
            return [*refused, reworded or _credited(failed, done, held=False)], cost
        if _repeats(failed, operation) and (run_otherwise := _other_argument(failed, operation)):
            return [*refused, run_otherwise], cost
        if _repeats(failed, operation) and (done or not reworded):
            # If it fails with another error, that may only have come first, so nothing is credited.
            mended = _credited(failed, done, held=True) if operation.gets_past(failed) else None
            return [*refused, mended], cost
        if reworded and operation.gets_past(failed):
            return [*refused, reworded], cost
        if reworded and operation.stopped_short:
            refused.append(reworded)
        elif operation.acts and not _repeats(failed, operation):
            done.append(operation)
    return [*refused, _substitute(failed, operations[len(refused) :])], 1


def _other_argument(failed: _Operation, other: _Operation) -> Remedy | None:
    """Return a remedy if the error went away when the command was run with other tool arguments."""
    before = {match[0] for match in failed.arguments}
    new = [match for match in other.arguments if match[0] not in before]
    if not new or failed.error in other.result.event.text:
        return None
    text = other.call.event.text
    command = opening_of(text, command_span(other.call.event), _QUOTED_CHARS // 4)
    quote = Quote(other.call, sorted([command, *(match.span() for match in new)]))
    return Remedy("call", ("call", *(match[0] for match in new)), quote, True)


def _shape(part: Words) -> list[str]:
    """Return a command's program, subcommands and options, without the names that vary by run."""
    return [
        word
        for before, word in zip(("", *part), part, strict=False)
        if not before or word.startswith("-") or (before[0] != "-" and _PLAIN_WORD.fullmatch(word))
    ]


def _substitute(failed: _Operation, operations: list[_Operation]) -> Remedy | None:
    """Return a remedy for a different command that was run straight after the failed one.

    This applies only if the failed command stopped before doing its job, and was not run again.
    """
    if not (operations and failed.stopped_short and _acting((other := operations[0]).parts)):
        return None
    if _rewording(failed, other) or _repeats(failed, other) or failed.is_passing:
        return None
    if not (other.gets_past(failed) or other.stopped_short):
        return None
    words = _acting(other.parts)[0]
    # It is more than a guess if another program ends in the same word, as `make test` and `bun run
    # test` do.
    is_guess = failed.parts[-1][-1] != words[-1] or words[0] == failed.parts[-1][0]
    return Remedy(
        "command", (INSTEAD, *_shape(words)), _command_quote(other), other.succeeded, is_guess
    )


def _repeats(failed: _Operation, other: _Operation) -> bool:
    """Return whether `other` runs the failed command again.

    If the failed call chained several commands, only the last one that does more than read is
    compared: it can have run only if the earlier ones succeeded.
    """
    return (_acting(failed.parts) or failed.parts)[-1] in other.parts


def _acting(some: tuple[Words, ...]) -> tuple[Words, ...]:
    return tuple(part for part in some if not only_looks(part))


def _rewording(failed: _Operation, other: _Operation) -> Remedy | None:
    """Return a remedy if `other` rewords the failed command, or puts something before it."""
    if not other.parts or (failed.failure and failed.failure.clarity == Clarity.IN_THE_CODE):
        return None
    if failed.is_passing or (_acting(failed.parts) and not _acting(other.parts)):
        return None
    if _repeats(failed, other):
        first = other.parts[: other.parts.index((_acting(failed.parts) or failed.parts)[-1])]
        added = [w for part in _acting(first) if part not in failed.parts for w in _shape(part)]
        words = (word for part in failed.parts for word in part)
        if any(_is_newly_quoted(word, failed, other) for word in words):
            added.append("quotes")
        if not added and other.command.startswith("cd ") and not failed.command.startswith("cd "):
            added = ["cd"]
        change = [f"+{word}" for word in added]
    else:
        pairs = (
            (old, new) for old in failed.parts for new in other.parts if new not in failed.parts
        )
        old, new = max(pairs, key=lambda pair: likeness(*pair), default=((), ()))
        if likeness(old, new) < _ALIKE:
            return None
        change = _difference(old, new, _PLACES.sub("", failed.error))
    if not change:
        return None
    key = (INSTEAD, *sorted(change))
    return Remedy("command", key, _command_quote(other), other.gets_past(failed))


def _is_newly_quoted(word: str, failed: _Operation, other: _Operation) -> bool:
    forms = f'"{word}"', f"'{word}'", re.sub(r"[][()*?]", r"\\\g<0>", word)
    is_new = any(form in other.command and form not in failed.command for form in forms)
    return is_new and word in failed.error


def _difference(old: Words, new: Words, error: str) -> list[str]:
    """Return the words removed from a command, as "-word", and those added to it, as "+word".

    If the error names some of the removed words, only those are returned. Otherwise the result is
    empty if an argument was replaced by an unrelated one, since that is a different task.
    """
    gone, come = list(Counter(old) - Counter(new)), list(Counter(new) - Counter(old))
    if blamed := [w for w in gone if re.search(rf"(?<!\w){re.escape(w.lstrip('-'))}(?!\w)", error)]:
        return [f"-{word}" for word in blamed]
    replaced = [word for word in gone if not word.startswith("-") and word != old[0]]
    if come and not all(any(added.startswith(word) for added in come) for word in replaced):
        return []
    return [f"-{word}" for word in gone] + [f"+{word}" for word in come]


def likeness(one: Words, other: Words) -> float:
    shared = Counter(one) & Counter(other)
    return 2 * shared.total() / (len(one) + len(other) or 1)


def _credited(failed: _Operation, done: list[_Operation], *, held: bool) -> Remedy | None:
    """Return the remedy to credit among the operations `done` since the failure, or None.

    That is the first command, unless an edit is the likelier fix. If several edits qualify, one is
    credited only if its new text shares words with the error.
    """
    if not done or failed.is_passing:
        return None
    edits = [operation for operation in done if operation.call.files.changed]
    named = [operation for operation in edits if _file_name(operation) in failed.result.event.text]
    commands = [operation for operation in done if not operation.call.files.changed]
    is_in_code = failed.failure and failed.failure.clarity == Clarity.IN_THE_CODE
    if commands and not (named or (edits and is_in_code)):
        key = ("first", *_shape(_acting(commands[0].parts)[0]))
        return Remedy("command", key, _command_quote(commands[0]), held)
    said = set(terms(_PLACES.sub("", failed.error))) - _ANY_ERRORS_WORDS
    quotes = [(operation, _edit_quote(operation.call)) for operation in named or edits]
    shared = [said.intersection(terms(quote.text.partition("\n")[2])) for _, quote in quotes]
    (edit, quote), words = max(zip(quotes, shared, strict=True), key=lambda pair: len(pair[1]))
    if words:
        return Remedy("edit", ("edit", max(sorted(words), key=len)), quote, held)
    return Remedy("edit", (IN_FILE, _file_name(edit)), quote, held) if len(quotes) == 1 else None


def _after_call(failed: _Operation, operations: list[_Operation]) -> _Mended:
    """Find the fix for a tool other than a shell: the same call with an argument or two changed."""
    before = failed.call.event
    again = [
        operation for operation in operations[:_RETRIES] if operation.call.event.tool == before.tool
    ]
    for cost, operation in enumerate(again, 1):
        lines = list(_OWN_LINE.finditer(text := operation.call.event.text))
        changed = [line for line in lines if line[0] not in before.text.splitlines()]
        if operation.succeeded and 0 < len(changed) <= min(_CHANGED_ARGUMENTS, len(lines) - 1):
            spans = [opening_of(text, line.span(), _QUOTED_CHARS // 2) for line in changed]
            key = ("call", *(line[0].partition(":")[0] for line in changed))
            return [Remedy("call", key, Quote(operation.call, spans), True)], cost
    return [], 1


def _file_name(edit: _Operation) -> str:
    return PurePosixPath(edit.call.files.changed[0].replace("\\", "/")).name


def _command_quote(operation: _Operation) -> Quote:
    call = operation.call.event
    return Quote(operation.call, [opening_of(call.text, command_span(call), _QUOTED_CHARS)])


def _edit_quote(call: Entry) -> Quote:
    """Return a quote of the edited file's name, and of the lines that the edit added."""
    text, path = call.event.text, call.files.changed[0]
    at = text.find(path)
    spans = [(at + max(path.rfind("/"), path.rfind("\\")) + 1, at + len(path))] if at >= 0 else []
    new = _NEW_TEXT.search(text)
    start, old = (new.end(), text[: new.start()]) if new else (0, "")
    lines = re.compile(r".+" if new else r"(?m)^[+-].+").finditer(text, start)
    if fresh := [line for line in lines if line[0].strip() not in old]:
        spans.append(opening_of(text, (fresh[0].start(), fresh[-1].end()), _QUOTED_CHARS))
    else:  # it only took something out
        spans = [opening_of(text, (spans[0][0] if spans else 0, len(text)), _QUOTED_CHARS)]
    return Quote(call, spans)
