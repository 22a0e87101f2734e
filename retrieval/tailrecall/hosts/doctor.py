"""Check store, model, service and hosts, and say how to mend what is wrong."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tailrecall.base import client, wire
from tailrecall.base.locations import Location, store_folder, store_url
from tailrecall.hosts import hook, installed, installing, known
from tailrecall.hosts.host import Host, Setup
from tailrecall.memory import Memory
from tailrecall_indexers.core import TailrecallError
from tailrecall_indexers.ledger import DamagedLedgerError
from tailrecall_indexers.models import find_model

_FOR_DAMAGE = "run `tailrecall doctor --salvage`, or `tailrecall backup --restore FILE`"


@dataclass(frozen=True)
class Finding:
    subject: str
    level: Literal["ok", "note", "fault"]
    message: str
    remedy: str = ""


def examine(store: Location) -> Iterator[Finding]:
    try:
        with Memory.open(store) as memory:
            yield from _store(memory, store)
            yield _model(memory)
    except DamagedLedgerError as error:
        yield Finding("store", "fault", str(error), _FOR_DAMAGE)
    except (TailrecallError, OSError) as error:
        yield Finding(
            "store", "fault", str(error), "mend what is named, and leave the ledger as it is"
        )
    yield from _service(store)
    yield from (_host(store, known.host(name)) for name in known.NAMES)


def is_damaged(store: Location) -> bool:
    try:
        with Memory.open(store) as memory:
            return bool(memory.verify())
    except DamagedLedgerError:
        return True


def _store(memory: Memory, store: Location) -> Iterator[Finding]:
    if faults := memory.verify():
        remedy = "restore the database from its backup" if store_url(store) else _FOR_DAMAGE
        shown = [*faults[:5], "…"] if len(faults) > 5 else faults
        yield Finding("store", "fault", "; ".join(shown), remedy)
        return
    counts = memory.workspaces()
    yield Finding("store", "ok", f"{sum(counts.values()):,} events match their content hashes")
    found = [memory.using(name).status() for name in counts]  # this rebuilds a damaged index
    waiting = sum(status.highlights - status.vectors for status in found)
    if memory.settings.model and waiting:
        yield Finding("vectors", "note", f"{waiting:,} are missing", "run `tailrecall embed`")
    if skipped := sum(len(status.skipped) for status in found):
        remedy = "`tailrecall status --json` lists them"
        yield Finding("logs", "note", f"{skipped:,} records were skipped", remedy)


def _model(memory: Memory) -> Finding:
    if not (name := memory.settings.model):
        return Finding("model", "ok", "none is set, so recall uses words only")
    try:
        if not find_model(name):
            return Finding("model", "note", f"{name} is not here yet", "run `tailrecall embed`")
        memory.warm()
    except TailrecallError as error:
        return Finding("model", "fault", str(error), "then run `tailrecall embed`")
    return Finding("model", "ok", f"{name} loads")


def _service(store: Location) -> Iterator[Finding]:
    folder, service = store_folder(store), client.running(store)
    try:
        if service:
            service.call("workspaces", {})
    except (OSError, TailrecallError) as error:
        remedy = f"see {folder / client.LOG}, and run `tailrecall stop`"
        yield Finding("service", "fault", str(error), remedy)
        return
    if service and service.outdated:
        yield Finding("service", "note", "an older version is running", "run `tailrecall stop`")
    else:
        state = f"answers at {service.url}" if service else "not running; hosts start it on demand"
        yield Finding("service", "ok", state)
    token = folder / wire.TOKEN
    if os.name == "posix" and token.exists() and token.stat().st_mode & 0o077:
        remedy = shlex.join(["chmod", "600", str(token)])
        yield Finding("service", "fault", "others can read its token", remedy)
    if (log := folder / hook.LOG).exists() and (lines := log.read_bytes().splitlines()):
        last = lines[-1].decode(errors="replace")
        yield Finding("hooks", "note", f"the last problem was: {last}", f"see {log}")


def _host(store: Location, host: Host) -> Finding:
    remedy = f"run `tailrecall install {host.name}`"
    try:
        if not installing.edits(host, None):
            if str(host.home.absolute()) in installed.homes(store_folder(store)).get(host.name, ()):
                return Finding(
                    host.name, "fault", "tailrecall is no longer in its settings", remedy
                )
            if host.is_here:
                return Finding(host.name, "note", "found, without tailrecall", remedy)
            return Finding(host.name, "ok", "not on this machine")
        if all(installing.edits(host, Setup(host.name, store, plan)) for plan in (False, True)):
            problem = "set up in part, or for another version, store or Python"
            return Finding(host.name, "fault", problem, remedy)
    except (TailrecallError, OSError) as error:
        return Finding(host.name, "fault", str(error), f"mend that file, then {remedy}")
    if host.last_step:
        return Finding(host.name, "ok", f"installed; if you have not yet, {host.last_step}")
    return Finding(host.name, "ok", "installed")
