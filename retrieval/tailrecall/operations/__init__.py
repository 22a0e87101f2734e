"""`Memory`'s methods with JSON in and JSON out: what the CLI's `--json` and HTTP have in common."""

from collections.abc import Callable

from tailrecall.operations import ask, govern, live, look, notes
from tailrecall.operations.shapes import Json

Operation = Callable[..., Json]

READING: list[Operation] = [
    *(ask.search, ask.recall, ask.read, look.around),
    *(look.status, look.workspaces, look.sessions, look.events, look.grep),
    *(live.receipts, notes.notes, notes.history, notes.expand, notes.inbox, govern.audit),
]
WRITING: list[Operation] = [
    *(live.add, live.step, live.compacted, live.forked, live.cool, live.restore, live.cooling),
    *(notes.remember, notes.close, notes.rollback, notes.accept, notes.reject, notes.distil),
    *(govern.forget, govern.unforget, govern.isolate),
]
OPERATIONS = {operation.__name__: operation for operation in READING + WRITING}
