"""Which events a search may return. The scope applies before any top-k cut."""

from collections.abc import Container
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import TypedDict

import numpy as np

from tailrecall_indexers.core import (
    ROLES,
    InputError,
    parse_end,
    parse_start,
    parse_time,
    storable,
    to_micros,
)
from tailrecall_indexers.index import Array, Catalog, name_key
from tailrecall_indexers.text import Trait


class Filters(TypedDict, total=False):
    """`since` and `until` are inclusive. `as_of` is `until`, and also the query's "now"."""

    session: str | None
    role: str | None
    tool: str | None
    since: datetime | str | None
    until: datetime | str | None
    as_of: datetime | str | None


def check_filters(filters: Filters) -> None:
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if (role := filters.get("role")) and role not in ROLES:
        raise InputError(f"role must be user, assistant or tool, not {role!r:.40}")
    for name, value in filters.items():
        try:
            if value and name in ("since", "until", "as_of"):
                parse_time(value)
            elif not isinstance(value, str | None):
                raise InputError(f"must be a string, not {type(value).__name__}")
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


@dataclass(frozen=True)
class Scope:
    catalog: Catalog
    events: Array  # whether each event is allowed
    in_view: Container[int] | None = None  # passages that the model can already see, by content

    @classmethod
    def of(
        cls,
        catalog: Catalog,
        filters: Filters,
        visible: Array,
        in_view: Container[int] | None = None,
    ) -> "Scope":
        table = catalog.events
        allowed = (table["traits"] & Trait.BLANK.value == 0) & visible
        if session := filters.get("session"):
            allowed &= table["session"] == name_key(storable(session))
        if role := filters.get("role"):
            allowed &= table["role"] == ROLES.index(role)
        if tool := filters.get("tool"):
            allowed &= table["tool"] == name_key(tool.casefold())
        if since := filters.get("since"):
            allowed &= table["time"] >= to_micros(parse_start(since))
        for until in filter(None, (filters.get("until"), filters.get("as_of"))):
            allowed &= table["time"] <= to_micros(parse_end(until))
        return cls(catalog, allowed, in_view)

    def among(self, events: Array) -> "Scope":
        return Scope(self.catalog, self.events & events, self.in_view)

    @cached_property
    def count(self) -> int:
        return int(np.count_nonzero(self.events))

    @cached_property
    def span(self) -> range:
        """The events from the first allowed one to the last."""
        return range(self.events.argmax(), len(self.events) - self.events[::-1].argmax())

    def copies(self, events: Array) -> list[int]:
        """How many allowed events have just the content of each."""
        table = self.catalog.events
        rows = table.having("content", contents := table["content"][events])
        alike = np.sort(table["content"][rows[self.events[rows]]])
        return list((alike.searchsorted(contents, "right") - alike.searchsorted(contents)).tolist())

    def in_turns(self, turns: Array) -> Array:
        """The allowed events of those turns."""
        events = self.catalog.events.having("turn", turns)
        return events[self.events[events]]

    def allows(self, passages: Array) -> Array:
        allowed: Array = self.events[self.catalog.passages["event"][passages]]
        if self.in_view is not None:
            contents = self.catalog.passages["content"][passages].tolist()
            allowed &= ~np.fromiter(map(self.in_view.__contains__, contents), bool, len(contents))
        return allowed
