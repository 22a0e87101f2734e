"""`/tailrecall …`, which a person types in a host. The model sees none of it."""

from collections.abc import Callable
from dataclasses import dataclass

from tailrecall.cooling.receipts import Receipts
from tailrecall.memory import Memory
from tailrecall.notes.note import KINDS, Note
from tailrecall.packing.rendering import label_of, quoted

USAGE = """\
/tailrecall recall QUERY | read REF
/tailrecall remember [KIND:] TEXT | correct REF TEXT | notes | expand REF
/tailrecall inbox | accept REF | reject REF | isolate | publish
/tailrecall on | off | status | now | dry-run | restore [REF] | cost   (cooling)"""
_NEXT_REQUEST = "It takes effect with the next request."


@dataclass(frozen=True)
class Host:
    """A session, with what its host says of its context."""

    session: str
    window: int | None
    used: int | None
    keep: tuple[str, ...]

    def cool(self, memory: Memory, *, now: bool = False, dry_run: bool = False) -> Receipts:
        context = {"window": self.window, "used": self.used}
        return memory.cool(self.session, now=now, dry_run=dry_run, keep=self.keep, **context)


def run(memory: Memory, host: Host, line: str) -> str:
    word, _, rest = line.strip().replace("\n", " \n", 1).partition(" ")
    rest = rest.strip()
    actions: dict[str, Callable[[], str]] = {
        "recall": lambda: memory.recall(rest).text or "Nothing matches.",
        "read": lambda: memory.read(rest).text,
        "remember": lambda: _remember(memory, rest),
        "correct": lambda: _correct(memory, rest),
        "notes": lambda: _listed(memory.notes.list()) or "There are no notes.",
        "expand": lambda: _cited(memory, rest),
        "inbox": lambda: _inbox(memory),
        "accept": lambda: _done(memory.notes.accept, rest, "Accepted."),
        "reject": lambda: _done(memory.notes.reject, rest, "Rejected."),
        "isolate": lambda: _done(memory.isolate, host.session, "Nothing leaves this session now."),
        "publish": lambda: _done(lambda s: memory.isolate(s, False), host.session, "Published."),
        "on": lambda: _switch(memory, host, on=True),
        "off": lambda: _switch(memory, host, on=False),
        "status": lambda: _status(memory, host),
        "now": lambda: _batch(host.cool(memory, now=True), "Cooled", _NEXT_REQUEST),
        "dry-run": lambda: _batch(host.cool(memory, now=True, dry_run=True), "Would cool", ""),
        "restore": lambda: _restore(memory, host, rest),
        "cost": lambda: _cost(memory, host),
    }
    return actions.get(word.lower(), lambda: USAGE)()


def _done(action: Callable[[str], object], argument: str, message: str) -> str:
    action(argument)
    return message


def _remember(memory: Memory, text: str) -> str:
    kind, _, rest = text.partition(":")
    named = kind.lower() in KINDS
    return _listed([memory.remember(rest, kind=kind.lower()) if named else memory.remember(text)])


def _correct(memory: Memory, line: str) -> str:
    ref, _, text = line.partition(" ")
    return _listed([memory.remember(text, supersedes=ref)])


def _listed(notes: list[Note]) -> str:
    return "\n".join(
        f"{note.ref}  {note.kind}: {' '.join(note.text.split()):.200}" for note in notes
    )


def _cited(memory: Memory, ref: str) -> str:
    blocks = (
        label_of(event, each) + quoted(event.text) for each, event in memory.notes.expand(ref)
    )
    return "".join(blocks) or "The note cites nothing."


def _inbox(memory: Memory) -> str:
    inbox = memory.notes.inbox()
    held = [f"{ref}  quarantined: {' '.join(e.text.split()):.200}" for ref, e in inbox.quarantined]
    return "\n".join([_listed(inbox.proposals), *held]).strip() or "The inbox is empty."


def _switch(memory: Memory, host: Host, *, on: bool) -> str:
    memory.cooling(host.session, on, window=host.window, used=host.used)
    return "Cooling is on." if on else f"Cooling is off, and all is restored. {_NEXT_REQUEST}"


def _status(memory: Memory, host: Host) -> str:
    status, due = memory.cooling(host.session), host.cool(memory, dry_run=True)
    state = f"Cooling is {'on' if status.on else 'off'}, with {len(status.receipts)} receipts."
    return f"{state} Next batch: {due.waiting or f'{len(due)} results'}."


def _batch(batch: Receipts, verb: str, ending: str) -> str:
    effect = f"releasing {batch.released:,} tokens and recomputing {batch.recomputed:,}. {ending}"
    first = f"{verb} {len(batch)} results, {effect}" if batch else f"Not now: {batch.waiting}."
    return "\n".join([first.strip(), *(f"{each.ref} stays: {each.reason}" for each in batch.kept)])


def _restore(memory: Memory, host: Host, ref: str) -> str:
    events = memory.restore(host.session, ref or None, window=host.window, used=host.used)
    return f"Restored {len(events)} results. {_NEXT_REQUEST}"


def _cost(memory: Memory, host: Host) -> str:
    status = memory.cooling(host.session)
    cost = status.cost
    return (
        f"Tokens released {cost.released:,}, recomputed {cost.recomputed:,}, read back "
        f"{cost.read_back:,}, injected {cost.injected:,}, in {cost.swaps} swaps. "
        f"Net saving so far: {status.net_saving:.4f} at the prices in the settings."
    )
