"""The methods of `Memory` that decide what the store keeps, and who may use it."""

from pathlib import Path

from tailrecall.base.checks import session_name
from tailrecall.governance import audit, backups, forgetting, isolating, merging, transfer
from tailrecall.governance.forgetting import restorable
from tailrecall.governance.redacting import Redaction, StoreRedactor
from tailrecall.memory.handle import Handle, PathLike, Scope, workspace_name
from tailrecall_indexers.core import InputError
from tailrecall_indexers.ledger import Change, Tokens, changes


class Governing(Handle):
    def forget(
        self,
        ref: str | None = None,
        *,
        session: str | None = None,
        everything: bool = False,
        apply: bool = False,
        purge: bool = False,
        override: bool = False,
        reason: str = "",
    ) -> forgetting.Forgetting:
        """Forget one event or note, a session, or everything in the workspace.

        Without `apply`, this only returns a preview. With `apply`, it hides what was named, and
        with `purge` as well it removes the bytes for good. It refuses if outstanding receipts point
        to the events, unless `override` is set.
        """
        request = forgetting.Request(ref, session, everything, apply, purge, override, reason)
        return self._parts.forgetter.forget(request)

    def unforget(self, undo: str) -> None:
        """Undo a forgetting, given the `undo` key that `forget` returned. A purge is final."""
        self._parts.forgetter.unforget(undo)

    def can_unforget(self, undo: str) -> bool:
        """Return whether undoing the forgetting with this key would bring anything back."""
        return bool(restorable(self._space, undo))

    def isolate(self, session: str, isolated: bool = True) -> bool:
        """Keep a session's contents from all other sessions, or publish it with `isolated=False`.

        Returns whether the session has any events. The result is False if a host isolates a session
        before its first event, which is allowed, and also if the name is mistyped.
        """
        name = session_name(session)
        if isolated:
            isolating.isolate(self._space, self._parts.note_sync, name)
        else:
            isolating.publish(self._space, name)
        return bool(self._space.ledger.seqs(name))

    def redact(
        self, *, scope: Scope | None = None, apply: bool = False, override: bool = False
    ) -> Redaction:
        """Apply the current redaction rules to the text in the whole store or in this workspace.

        Without `apply`, this only returns a preview. With `apply`, it removes what the rules find
        for good, as a purge does. It refuses if outstanding receipts point to the events, unless
        `override` is set.
        """
        redactor = StoreRedactor(
            self._space, self._store, self._parts.note_sync, self._store.redact
        )
        return redactor.run(everything=self._is_store(scope), apply=apply, override=override)

    def backup(self, path: PathLike) -> None:
        """Write the store to one file, leaving out what can be rebuilt.

        Other processes may go on writing to the store meanwhile.
        """
        self._parts.note_sync.fresh(self._space)
        backups.write(self._store.folder, self._space.database, Path(path).expanduser())

    def export(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Write the whole store, or this workspace, as JSON Lines."""
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.export(self._space, sync, file, everything=self._is_store(scope))

    def import_(self, path: PathLike, *, scope: Scope | None = None) -> transfer.TransferCounts:
        """Import an export, or another tool's notes. What the store already has is left unchanged.

        If the scope is the store, each line goes to the workspace that it was exported from.
        """
        file, sync = Path(path).expanduser(), self._parts.note_sync
        return transfer.import_(self._space, self._store, sync, file, route=self._is_store(scope))

    def merge_into(self, target: str) -> transfer.TransferCounts:
        """Move everything in this workspace into `target`, which may be new or exist already.

        Afterwards, this workspace's name refers to `target`.
        """
        other = self._space.named(workspace_name(target))
        return merging.merge(self._space, other, self._store, self._parts.note_sync)

    def audit(self, session: str | None = None, offset: int = 0, limit: int = 100) -> list[Change]:
        """List who changed what, and what was injected into which session, newest first."""
        return audit.latest(self._space, session, offset, limit)

    def record_request(self, operation: str, session: str | None = None, events: int = 0) -> None:
        """Record in the audit trail that the caller asked for an operation that writes."""
        # "-" stands in for a missing session, because a change without a session would make every
        # reader compute the workspace's state again.
        request = changes.TokenUsed(operation=operation, events=events)
        self._space.record(request, session_name(session or "-"))

    @property
    def tokens(self) -> Tokens:
        """The access tokens with which other people and agents may use this store's service."""
        return Tokens(self._space.database, self._space.caller.actor)

    def _is_store(self, scope: Scope | None) -> bool:
        if scope not in ("store", "workspace", None):
            raise InputError('scope must be "store" or "workspace"')
        return (scope or self.scope) == "store"
