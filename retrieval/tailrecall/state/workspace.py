"""One workspace's ledger and the state that it adds up to, as one caller may see them."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace

from tailrecall.base.checks import tidy_ref
from tailrecall.state.live_sessions import LiveSession, LiveSessions
from tailrecall.state.note import USER_WORKSPACE
from tailrecall.state.workspace_state import WorkspaceState, WorkspaceStates
from tailrecall_indexers.core import NotFoundError
from tailrecall_indexers.ledger import Change, Database, Entry, Ledger, changes, current_name


@dataclass(frozen=True)
class Caller:
    actor: str = "user"  # whom the audit trail names
    agent_in: str | None = None  # for an agent, its session or ""; None for a person
    sees_user_notes: bool = True
    never_a_person: bool = False  # not even the events that it adds are a person's


@dataclass(frozen=True)
class Workspace:
    """A workspace's ledger and state, for one caller. It holds no settings, indexes or models."""

    ledger: Ledger
    caller: Caller = Caller()
    _states: WorkspaceStates = field(default_factory=WorkspaceStates)
    _live_sessions: LiveSessions = field(default_factory=LiveSessions)

    @property
    def name(self) -> str:
        return self.ledger.workspace

    @property
    def database(self) -> Database:
        return self.ledger.database

    @property
    def shared(self) -> bool:
        """Whether this is a team's store, which has no user notes and no Markdown files."""
        return self.database.shared

    def named(self, name: str) -> "Workspace":
        """Another workspace of the same store, for the same caller."""
        if name == self.name:
            return self
        name = name if name == USER_WORKSPACE else current_name(self.database, name)
        return replace(self, ledger=Ledger(self.database, name))

    def state(self) -> WorkspaceState:
        state = self._states.current(self.ledger)
        if self.caller.agent_in is not None:
            state = state.for_agent_in(self.caller.agent_in)
        return state if self.caller.sees_user_notes else state.without_user_notes()

    def live_session(self, name: str) -> AbstractContextManager[LiveSession]:
        """What that session's model has in view. Other threads wait until the block ends."""
        return self._live_sessions.current(self.ledger, name)

    def readable(self, entry: Entry) -> bool:
        """Return whether the caller may read the event.

        Nobody may read a forgotten event. A person may read an isolated session, but an agent may
        only if that session is in its own session's family.
        """
        state, session, agent_in = self.state(), entry.event.session, self.caller.agent_in
        if entry.seq in state.forgotten:
            return False
        if agent_in is None or session not in state.isolated:
            return True
        return session in state.lineage.family(agent_in)

    def entry(self, ref: str) -> Entry:
        wanted = tidy_ref(ref)
        entry = self.ledger.by_ref([wanted]).get(wanted)
        if entry is None or not self.readable(entry):
            raise NotFoundError(f"no ref {wanted!r:.40} in the workspace {self.name}")
        return entry

    def change(self, body: changes.Body, session: str = "") -> Change:
        """A change in the caller's name, yet to be recorded."""
        return Change(body, session, self.caller.actor)

    def record(self, body: changes.Body, session: str = "") -> None:
        with self.ledger.writing() as writer:
            writer.record(self.change(body, session))
