"""What every part of `Memory` works with: an open store, a workspace and a caller."""

import os
from dataclasses import replace
from typing import Any, Literal, Self

from tailrecall.base.checks import session_name
from tailrecall.base.settings import Settings
from tailrecall.base.tokens import TokenCounter
from tailrecall.memory.parts import Parts
from tailrecall.state.note import AGENT
from tailrecall.state.workspace import Caller
from tailrecall_indexers.core import InputError, check_name, is_excluded, storable
from tailrecall_indexers.ledger import Grant

PathLike = str | os.PathLike[str]
Scope = Literal["store", "workspace"]

_FIXED_AT_OPEN = {"model", "query_prefix", "passage_prefix", "vectors", "redaction"}


class Handle:
    def __init__(self, parts: Parts, scope: Scope) -> None:
        self._parts, self._space, self._store = parts, parts.space, parts.store
        # Whether ingesting, importing, exporting and redacting act on the whole store or only on
        # this workspace. A method's own `scope` argument overrides it.
        self.scope = scope

    def using(
        self,
        workspace: str | None = None,
        *,
        actor: str = "",
        agent_in: str | None = None,
        count_tokens: TokenCounter | None = None,
        **settings: Any,
    ) -> Self:
        """Return a `Memory` on the same open store, with some of its options changed.

        You can change the workspace, the token counter, the settings, and the `actor`, which is the
        name that the audit trail records.

        With `agent_in`, the new `Memory` acts for the agent of that session; pass "" if the session
        is unknown. The notes that it writes then have an agent's authority, and it cannot read
        other sessions that are isolated.
        """
        if fixed := _FIXED_AT_OPEN & settings.keys():
            raise InputError(f"the setting {min(fixed)} can be given only to Memory.open")
        name = self.workspace if workspace is None else workspace_name(workspace)
        chosen = self.settings.overridden(settings) if settings else self.settings
        before = self._space.caller
        agent_in = before.agent_in if agent_in is None else agent_in and session_name(agent_in)
        unnamed = AGENT if agent_in is not None and before.actor == Caller().actor else before.actor
        caller = replace(before, actor=actor or unnamed, agent_in=agent_in)
        caller = replace(caller, sees_user_notes=chosen.notes.user_scope)
        space = replace(self._space.named(name), caller=caller)
        count = count_tokens or self._parts.count_tokens
        parts = replace(self._parts, space=space, settings=chosen, count_tokens=count)
        return type(self)(parts, self.scope if workspace is None else "workspace")

    def as_holder_of(self, grant: Grant) -> Self:
        """Return a `Memory` that acts in the name and with the authority of a token's holder."""
        caller = replace(self._space.caller, actor=grant.name)
        caller = replace(caller, agent_in="", never_a_person=True) if grant.agent else caller
        parts = replace(self._parts, space=replace(self._space, caller=caller))
        return type(self)(parts, self.scope)

    @property
    def workspace(self) -> str:
        return self._space.name

    @property
    def settings(self) -> Settings:
        return self._parts.settings

    def workspace_for(self, folder: PathLike) -> str:
        """Return the name of the workspace that work in the folder belongs to."""
        return self._space.named(self._store.places.workspace(os.fspath(folder))).name

    def excludes(self, folder: PathLike) -> bool:
        """Return whether the `exclude` setting keeps the folder's project out of the store."""
        patterns = self.settings.exclude
        return bool(patterns) and is_excluded(
            patterns, os.fspath(folder), self.workspace_for(folder)
        )

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def workspace_name(name: str) -> str:
    check_name("workspace", name)
    return storable(name)
