"""What the register keeps out of a search."""

from collections.abc import Collection
from datetime import datetime

import numpy as np

from tailrecall.state.register import Register
from tailrecall_indexers.index import Array, Catalog, name_key
from tailrecall_indexers.ledger import Ledger
from tailrecall_indexers.text import EventKind, Trait


def withheld(register: Register, catalog: Catalog, time: datetime, own: Collection[str]) -> Array:
    """For each event: is it forgotten, outdated at that time, or in another's isolated session?"""
    hidden = np.zeros(len(catalog.events), bool)
    for group in (register.forgotten, register.outdated(time)):
        seqs = np.fromiter(group, np.int64, len(group))
        hidden[seqs[seqs < len(hidden)]] = True
    if isolated := register.isolated.difference(own):
        hidden[catalog.events.having("session", np.array(list(map(name_key, isolated))))] = True
    return hidden


def quarantined(register: Register, catalog: Catalog, ledger: Ledger) -> Array:
    """For each event: does it look like a prompt injection, which nobody has released?"""
    held: Array = catalog.events["traits"] & Trait.SUSPECT.value > 0
    if released := [ref for ref, verdict in register.verdicts.items() if verdict]:
        held[[e.seq for e in ledger.by_ref(released).values() if e.seq < len(held)]] = False
    return held


def permitted_once(catalog: Catalog) -> Array:
    """For each event: is it a permission for one occasion, or what was said and run on it?"""
    table = catalog.events
    marked: Array = table["traits"] & Trait.PERMISSION.value > 0
    events = table.having("turn", table["turn"][marked & (table["kind"] == EventKind.PROMPT)])
    marked[events[table["kind"][events] < EventKind.CALL]] = True
    return marked
