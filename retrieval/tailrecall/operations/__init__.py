"""`Memory`'s methods with JSON in and JSON out: what the CLI's `--json` and HTTP have in common."""

from collections.abc import Callable

from tailrecall.operations import ask, live, look
from tailrecall.operations.shapes import Json

Operation = Callable[..., Json]

READING: list[Operation] = [
    *(ask.search, ask.recall, ask.read),
    *(look.status, look.workspaces, look.sessions, look.events, look.grep),
]
WRITING: list[Operation] = [live.add, live.step, live.compacted, live.forked]
OPERATIONS = {operation.__name__: operation for operation in READING + WRITING}
