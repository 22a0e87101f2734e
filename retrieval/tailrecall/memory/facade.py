"""`Memory`: the one way in and out, for hosts, the command line and evaluations alike."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from tailrecall.base.locations import store_folder, store_url
from tailrecall.base.settings import Settings, load_settings
from tailrecall.base.tokens import TokenCounter
from tailrecall.base.tokens import count_tokens as default_counter
from tailrecall.governance import backups, salvaging
from tailrecall.governance.redacting import StoreRedactor
from tailrecall.memory.archiving import Archiving
from tailrecall.memory.asking import Asking
from tailrecall.memory.governing import Governing
from tailrecall.memory.handle import PathLike, workspace_name
from tailrecall.memory.live import Live
from tailrecall.memory.parts import Parts
from tailrecall.notes import notebook
from tailrecall.notes.writing import Revision
from tailrecall.state.note import Note
from tailrecall.state.workspace import Caller, Workspace
from tailrecall_indexers import Store
from tailrecall_indexers.core import InputError
from tailrecall_indexers.index import ModelChoice
from tailrecall_indexers.ledger import current_name
from tailrecall_indexers.text import Redactor


class Memory(Archiving, Asking, Live, Governing):
    """Archives and recalls the history of one workspace in a store.

    Threads may share a `Memory`, and other processes may write to the same store meanwhile.
    """

    @classmethod
    def open(
        cls,
        store: PathLike | None = None,
        workspace: str | None = None,
        *,
        settings: Settings | Mapping[str, Any] | None = None,
        count_tokens: TokenCounter | None = None,
    ) -> Self:
        """Open the store's folder, and create it if it does not exist.

        `workspace` defaults to the workspace of the current folder. If you name one, the `scope`
        attribute is "workspace", and otherwise it is "store". `settings` override the values in the
        store's settings file. `count_tokens` is the host's own tokenizer; if you give it, budgets
        are measured with it.
        """
        folder = store_folder(store)
        if isinstance(settings, Settings):
            settings = settings.model_dump(exclude_unset=True)
        chosen = load_settings(folder).overridden(settings or {})
        given = None if workspace is None else workspace_name(workspace)
        redact = Redactor(**chosen.redaction.model_dump())
        model = ModelChoice(chosen.model, chosen.query_prefix, chosen.passage_prefix)
        opened = Store(folder, model, redact, chosen.vectors, store_url(store))
        given = given or workspace_name(opened.places.workspace(Path.cwd()))
        name = current_name(opened.database, given)
        space = Workspace(
            opened.index_manager(name).ledger, Caller(sees_user_notes=chosen.notes.user_scope)
        )
        parts = Parts(opened, space, chosen, count_tokens or default_counter)
        # This uses only the built-in rules. The user's own patterns are applied to stored text only
        # when the user asks for that, with `redact`.
        StoreRedactor(space, opened, parts.note_sync, Redactor()).run_if_due()
        return cls(parts, "store" if workspace is None else "workspace")

    def remember(
        self,
        text: str,
        *,
        name: str | None = None,
        kind: str | None = None,
        scope: str | None = None,
        domain: str | None = None,
        valid_from: datetime | str | None = None,
        valid_until: datetime | str | None = None,
        citations: Sequence[str] = (),
        supersedes: str | None = None,
        reason: str = "",
        command: str | None = None,
    ) -> Note:
        """Save a note and return it. It supersedes any note that has the same name.

        The note has a person's authority, unless this `Memory` came from `using(agent_in=…)`. With
        a `command`, such as `git add -A`, the note is a rule that holds such calls back.
        """
        authority = "user_correction" if supersedes else "user_explicit"
        kind = kind or ("preference" if command else None)
        details = name, kind, scope, domain, valid_from, valid_until, citations
        replaced = [supersedes] if supersedes else []
        revision = Revision(
            text, authority, *details, supersedes=replaced, reason=reason, command=command
        )
        return notebook.remember(self._space, self._parts.note_sync, revision)

    @property
    def notes(self) -> notebook.Notebook:
        return self._parts.notebook

    @staticmethod
    def restore_backup(path: PathLike, store: PathLike | None = None) -> backups.Restored:
        """Restore a store from a backup.

        Anything that was forgotten, redacted, isolated or revoked since the backup stays so. The
        store that is replaced is saved as another backup, in the same folder as `path`.
        """

        def redact() -> None:
            with Memory.open(store) as memory:
                memory.redact(apply=True, override=True)

        return backups.restore(_own_folder(store), Path(path).expanduser(), redact)

    @staticmethod
    def salvage(store: PathLike | None = None) -> salvaging.Salvaged:
        """Replace a damaged ledger with a new one that holds all that can still be read from it.

        Nothing else may have the store open meanwhile.
        """
        return salvaging.salvage(_own_folder(store))


def _own_folder(store: PathLike | None) -> Path:
    if store_url(store):
        raise InputError(backups.NOT_FOR_A_TEAM)
    return store_folder(store)
