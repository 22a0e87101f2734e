"""Cooling a session, and restoring it."""

from dataclasses import asdict

from tailrecall.api.operation import HostSession, Json, Operation, Slash
from tailrecall.api.shapes import EVENT, fields_of
from tailrecall.base.results import Dropped
from tailrecall.cooling.receipts import Receipt, Receipts
from tailrecall.cooling.swapping import CoolingStatus
from tailrecall.memory import Memory
from tailrecall_indexers.core import InputError, event_to_json

_NEXT_REQUEST = "It takes effect with the next request."
_STATUS = fields_of(CoolingStatus) | {"restored": [EVENT]}
_BATCH = {
    "receipts": [Receipt],
    "kept": [Dropped],
    "waiting": str | None,
    "released": int,
    "recomputed": int,
}


def cool(
    memory: Memory,
    session: str,
    dry_run: bool = False,
    now: bool = False,
    window: int | None = None,
    used: int | None = None,
    keep: list[str] | None = None,
    digest: bool = False,
) -> Json:
    """Plan and commit one batch of receipts, for the host to show in place of its events."""
    batch = memory.cool(
        session, dry_run=dry_run, now=now, window=window, used=used, keep=keep or (), digest=digest
    )
    kept = [asdict(drop) for drop in batch.kept]
    return vars(batch) | {"receipts": [asdict(receipt) for receipt in batch], "kept": kept}


def restore(
    memory: Memory,
    session: str,
    ref: str | None = None,
    window: int | None = None,
    used: int | None = None,
) -> Json:
    """The originals of one receipt or of all, for the host to put back."""
    return {
        "events": list(map(event_to_json, memory.restore(session, ref, window=window, used=used)))
    }


def cooling(
    memory: Memory, session: str, on: bool, window: int | None = None, used: int | None = None
) -> Json:
    """Switch a session's cooling. Switching off restores first, and returns the originals."""
    status = memory.cooling(session, on, window=window, used=used)
    return asdict(status) | {"restored": list(map(event_to_json, status.restored))}


def receipts(memory: Memory, session: str) -> Json:
    """A session's outstanding receipts and its cost ledger."""
    return asdict(memory.cooling(session))


def cool_batch(
    memory: Memory, session: HostSession, *, now: bool = False, dry_run: bool = False
) -> Receipts:
    context: Json = {"window": session.window, "used": session.used}
    return memory.cool(session.name, now=now, dry_run=dry_run, keep=session.keep, **context)


def _slash_on(memory: Memory, session: HostSession, rest: str) -> str:
    memory.cooling(session.name, True)
    return "Cooling is on."


def _slash_off(memory: Memory, session: HostSession, rest: str) -> str:
    memory.cooling(session.name, False, window=session.window, used=session.used)
    return f"Cooling is off, and all is restored. {_NEXT_REQUEST}"


def _slash_now(memory: Memory, session: HostSession, rest: str) -> str:
    return _described(cool_batch(memory, session, now=True), "Cooled", _NEXT_REQUEST)


def _slash_dry_run(memory: Memory, session: HostSession, rest: str) -> str:
    return _described(cool_batch(memory, session, now=True, dry_run=True), "Would cool", "")


def _slash_condense(memory: Memory, session: HostSession, rest: str) -> str:
    """Preview a digest, so that a person reads what the model wrote before `yes` applies it."""
    if rest not in ("", "yes"):
        raise InputError("condense shows a preview, and `condense yes` applies it")
    batch = memory.cool(session.name, dry_run=not rest, keep=session.keep, digest=True)
    if rest or not batch:
        return _described(batch, "Condensed", _NEXT_REQUEST)
    return f"{batch[0].text}\n{_described(batch, 'Would condense', 'To apply: condense yes')}"


def _described(batch: Receipts, verb: str, ending: str) -> str:
    effect = f"releasing {batch.released:,} tokens and recomputing {batch.recomputed:,}. {ending}"
    first = f"{verb} {len(batch)} results, {effect}" if batch else f"Not now: {batch.waiting}."
    return "\n".join([first.strip(), *(f"{drop.ref} stays: {drop.reason}" for drop in batch.kept)])


def _slash_restore(memory: Memory, session: HostSession, ref: str) -> str:
    events = memory.restore(session.name, ref or None, window=session.window, used=session.used)
    return f"Restored {len(events)} results. {_NEXT_REQUEST}"


def _slash_status(memory: Memory, session: HostSession, rest: str) -> str:
    status, due = memory.cooling(session.name), cool_batch(memory, session, dry_run=True)
    state = f"Cooling is {'on' if status.on else 'off'}, with {len(status.receipts)} receipts."
    return f"{state} Next batch: {due.waiting or f'{len(due)} results'}."


def _slash_cost(memory: Memory, session: HostSession, rest: str) -> str:
    status = memory.cooling(session.name)
    cost = status.cost
    return (
        f"Tokens released {cost.released:,}, recomputed {cost.recomputed:,}, read back "
        f"{cost.read_back:,}, injected {cost.injected:,}, in {cost.swaps} swaps. "
        f"Net saving so far: {status.net_saving:.4f} at the prices in the settings."
    )


OPERATIONS = [
    Operation(
        cooling, _STATUS, writes=True, slash=(Slash("on", _slash_on), Slash("off", _slash_off))
    ),
    Operation(
        cool,
        _BATCH,
        writes=True,
        slash=(
            Slash("now", _slash_now),
            Slash("dry-run", _slash_dry_run),
            Slash("condense [yes]", _slash_condense),
        ),
    ),
    Operation(
        restore, {"events": [EVENT]}, writes=True, slash=(Slash("restore [REF]", _slash_restore),)
    ),
    Operation(
        receipts, _STATUS, slash=(Slash("status", _slash_status), Slash("cost", _slash_cost))
    ),
]
