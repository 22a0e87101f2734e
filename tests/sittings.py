"""Made-up sessions of an agent at work."""

from datetime import UTC, datetime, timedelta
from itertools import count

from tailrecall import Event

ROOT = "/srv/shop"
REFUSED = "error: unrecognized subcommand 'test'\n\nUsage: wrap [OPTIONS] <COMMAND>"
_ticks = count()


class Session:
    """Each method archives what it makes, at noon of the session's day in March 2026."""

    def __init__(self, memory, name, day=1, branch="main", **facts):
        self.memory, self.name = memory, name
        self._noon = datetime(2026, 3, day, 12).astimezone(UTC)
        memory.describe(name, folder=facts.pop("folder", ROOT), branch=branch, **facts)

    def event(self, role, text, **details):
        tick = next(_ticks)
        time = self._noon + timedelta(milliseconds=tick)
        return Event(self.name, str(tick), role, text, time, **details)

    def pair(self, command, output="done", failed=False):
        """A call and its result, not archived. The result names neither its tool nor its call."""
        call = self.event("assistant", f"command: {command}", tool="Bash", target=command)
        return [call, self.event("tool", output, failed=failed)]

    def file_pair(self, path, tool="Edit", new="x = 2", failed=False):
        path = path if path.startswith("/") else f"{ROOT}/{path}"
        text = f"file_path: {path}" + f"\nold_string: x = 1\nnew_string: {new}" * (tool == "Edit")
        about = {"tool": tool, "target": path}
        return [
            self.event("assistant", text, **about),
            self.event("tool", "ok", failed=failed, **about),
        ]

    def add(self, events):
        self.memory.add(events)
        return self

    def ask(self, text):
        return self.add([self.event("user", text)])

    def say(self, text):
        return self.add([self.event("assistant", text)])

    def run(self, *arguments, **options):
        return self.add(self.pair(*arguments, **options))

    def fail(self, command, output):
        return self.run(command, output, failed=True)

    def edit(self, path, **options):
        return self.add(self.file_pair(path, **options))

    def mend(self):
        return self.fail("wrap test unit", REFUSED).run("test unit")

    def step(self, events=(), prompt=None, **options):
        return self.memory.step(self.name, events, prompt, **options)

    def meet(self, command="wrap test unit", output=REFUSED):
        return self.step(self.pair(command, output, failed=True))


def busy(memory):
    """Enough calls for the history to count as one of work."""
    session = Session(memory, "busy").ask("Count the crates.")
    session.add([event for n in range(30) for event in session.pair(f"ls crate{n}")])
    session.say("There are thirty crates.")


def ref_of(memory, text):
    return next(ref for ref, event in memory.events() if text in event.text)
