"""The methods of `Memory` that a host calls during a live session.

In those for cooling, `window` is the size of the model's context, and `used` is how much is taken.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from tailrecall.base.checks import deadline_of, session_name
from tailrecall.base.results import Pack
from tailrecall.cooling import swapping
from tailrecall.cooling.planning import Options
from tailrecall.cooling.receipts import Receipts
from tailrecall.memory.handle import Handle, PathLike
from tailrecall.session import recording, stepping
from tailrecall.session.packs import Packs
from tailrecall.work.hints import Action
from tailrecall_indexers.core import Event
from tailrecall_indexers.ledger import changes


class Live(Handle):
    def step(
        self,
        session: str,
        events: Iterable[Event] = (),
        prompt: str | None = None,
        *,
        budget: int | None = None,
        batch: str | None = None,
        timeout: float | None = None,
        deadline: float | None = None,
        card: bool = False,
        search: bool = True,
        dry_run: bool = False,
    ) -> Pack:
        """Record a batch of events, and return a pack of the history that is relevant now.

        The pack is empty if nothing is relevant. The host is expected to append the pack to the
        conversation and keep it there. A retry gets the same pack; it is recognised by the same
        `batch` name, or else by the same events and prompt. If the step takes more than `timeout`
        seconds, or runs past a `deadline` in seconds since 1970, the events are still recorded but
        nothing counts as injected.

        If a session's first step has no prompt, or sets `card`, its pack also lists recurring
        failures and says where the work stopped. If the batch has a failed result with a known fix,
        the pack includes the fix. With `search=False`, the pack holds only such items, and no
        excerpts. A `dry_run` returns what the session would be given and records nothing, not even
        the events.
        """
        deadline = deadline_of(timeout, deadline)
        given = stepping.Batch(
            session, events, prompt, budget, batch, deadline, card, search, dry_run
        )
        with self._space.database.request():
            return self._parts.stepper.step(given)

    def remind(
        self,
        session: str,
        call: Event,
        result: Event | None = None,
        *,
        budget: int | None = None,
        deadline: float | None = None,
    ) -> Pack:
        """Return a pack with a known fix, a rule or a hint about a file, for one tool call.

        The pack is nearly always empty. Unlike `step`, this method neither archives the events nor
        searches, so it takes only milliseconds.
        """
        recording.checked_events([call, result] if result else [call])
        with self._space.database.request():
            return self._parts.stepper.remind(
                session, Action(call, result), budget, deadline_of(None, deadline)
            )

    def hold(self, session: str, call: Event, *, deadline: float | None = None) -> Pack:
        """Check a tool call before it runs, and return a pack of the rules against its command.

        If the pack has text, do not run the call, and give the text to the model as the reason.
        Each rule stops only one call in a session, so the call goes through if the model repeats
        it. An empty pack does not mean that the call is approved.
        """
        recording.checked_events([call])
        with self._space.database.request():
            return self._parts.stepper.hold(session, call, deadline_of(None, deadline))

    def describe(
        self,
        session: str,
        *,
        folder: PathLike | None = None,
        branch: str | None = None,
        subagent_of: str | None = None,
        continues: str | None = None,
    ) -> None:
        """Record a session's folder and branch, and how it is related to other sessions.

        `branch` defaults to the branch that is checked out in `folder`. `subagent_of` names the
        session that this one works for. `continues` names the session that the person cleared to
        start this one.
        """
        facts = session, folder, branch, subagent_of, continues
        recording.describe(self._space, self._store.redact, *facts)

    def compacted(self, session: str, keep_from: str | None = None) -> None:
        """Record that the host compacted the session, so that the model no longer sees its events.

        If `keep_from` is an event's id, only the events before that one are out of view.
        """
        recording.compacted(self._space, session, keep_from)

    def forked(self, session: str, parent: str) -> None:
        """Record that `session` is a fork, which starts with all that `parent` has in view now."""
        recording.forked(self._space, session, parent)

    def showing(self, session: str, events: Iterable[Event]) -> list[Event]:
        """Record that the model's request holds exactly these events, and return the new ones.

        Any other event or pack of the session counts as out of view from now on.
        """
        return recording.showing(self._space, session, events)

    def read_back(self, session: str, text: str) -> None:
        """Add the tokens of `text`, a reply from a tailrecall tool, to the session's cost."""
        spent = self._parts.count_tokens(text)
        self._space.record(changes.ReadBack(tokens=spent), session_name(session))

    @property
    def packs(self) -> Packs:
        return Packs(self._space, self._parts.stepper)

    def cool(
        self,
        session: str,
        *,
        dry_run: bool = False,
        now: bool = False,
        window: int | None = None,
        used: int | None = None,
        keep: Collection[str] = (),
        digest: bool = False,
    ) -> Receipts:
        """Replace a batch of old tool results with receipts, if a batch is due or `now` is set.

        `keep` lists the ids of events that must not be replaced. With `digest`, the batch instead
        replaces a run of old receipts with one digest that a model writes.
        """
        if digest:
            return self._parts.condenser.condense(session, dry_run=dry_run, keep=keep)
        return self._parts.cooler.cool(session, Options(dry_run, now, window, used, keep))

    def restore(
        self,
        session: str,
        ref: str | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> list[Event]:
        """Undo one receipt, or all without `ref`, and return the events for the host to put back.

        Each event is the original tool result that a receipt stood in for.
        """
        return self._parts.cooler.restore(session, ref, window, used)

    def cooling(
        self,
        session: str,
        on: bool | None = None,
        *,
        window: int | None = None,
        used: int | None = None,
    ) -> swapping.CoolingStatus:
        """Return the session's receipts and what cooling has cost.

        If `on` is given, cooling is first switched on or off for the session. Switching it off
        restores all receipts, and the status then lists the originals as `restored`.
        """
        restored = [] if on is None else self._parts.cooler.switch(session, on, window, used)
        return replace(self._parts.cooler.status(session), restored=restored)
