"""Hints from past work that are injected into a live session: fixes, reminders and digests.

For most prompts and calls there are none.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tailrecall.base.tokens import TokenCounter
from tailrecall.search.candidate import Candidate, Section
from tailrecall.state.history import History
from tailrecall.state.live_sessions import LiveSession
from tailrecall.work.answering import from_timeline
from tailrecall.work.open_work import asks_what_is_open, open_work
from tailrecall.work.reminders import Reminders
from tailrecall.work.snapshot import Work, WorkSnapshot
from tailrecall.work.timeline import Timeline, asks_for_work, when_of
from tailrecall_indexers.core import Event, now
from tailrecall_indexers.text import Files, command_of, failure_of, files_of

_RECURRING = 3
_STOPPED_TOKENS = 260
_FILES_AT_ONCE = 3


class Action(NamedTuple):
    """A call, its result, or both."""

    call: Event | None
    result: Event | None


@dataclass(frozen=True)
class WorkHints:
    work: Work
    snapshot: WorkSnapshot
    session: LiveSession
    count: TokenCounter

    @property
    def _history(self) -> History:
        return self.snapshot.history.injectable

    @property
    def _reminders(self) -> Reminders:
        return Reminders(self.snapshot.history, self.snapshot.log, self.session)

    @property
    def is_new(self) -> bool:
        """Whether the session is a person's, and has yet to do anything."""
        lineage = self.snapshot.history.state.lineage
        return len(lineage.ancestors(self.session.name)) == 1 and not self.session.tally.requests

    def recurring_failures(self) -> list[Candidate]:
        return [Candidate(sections) for sections in self.snapshot.fixes.recurring()[:_RECURRING]]

    def where_the_work_stopped(self, budget: int) -> list[Candidate]:
        if not (self.is_new and self._history.catalog.operations):
            return []
        timeline, branch = self._timeline()
        sections = timeline.last_session(branch, min(budget, _STOPPED_TOKENS), briefly=True)
        return [Candidate(sections)] if sections else []

    def at_actions(self, actions: Sequence[Action]) -> list[Candidate]:
        fixes, others = list[Section](), list[Section]()
        for call, result in actions:
            command = command_of(call) if call else ""
            if result and failure_of(result):
                fixes += self.snapshot.fixes.for_failure(result, command, self.session)
            others += self._reminders.of_command(command)
            touched = files_of(call) if call else Files()
            for path in [*touched.changed, *touched.read][:_FILES_AT_ONCE]:
                others += self._reminders.of_file(path)
        return [Candidate([section]) for section in (*fixes, *others)]

    def has_fix(self, actions: Sequence[Action], coming: list[Section]) -> bool:
        """Whether the session has been given the fix for one of those failures, or now will be."""
        keys = {failure.key for _, result in actions if result and (failure := failure_of(result))}
        topics = {topic for section in coming for topic in section.topics}
        return any(key in self.session.passages or key in topics for key in keys)

    def rules_for(self, prompt: str) -> list[Candidate]:
        return [Candidate([section]) for section in self._reminders.of_request(prompt)]

    def about_a_time(self, prompt: str, budget: int) -> list[Candidate]:
        if asks_what_is_open(prompt) and (still := open_work(self.snapshot)):
            return still
        when = when_of(prompt, self._history, now())
        if not (when and asks_for_work(prompt, when) and self._history.catalog.operations):
            return []
        timeline, branch = self._timeline()
        sections = from_timeline(timeline, when, branch, budget)
        return [Candidate(sections)] if sections else []

    def _timeline(self) -> tuple[Timeline, str | None]:
        own = self.snapshot.history.state.lineage.ancestors(self.session.name, forks_only=True)
        timeline = Timeline(
            self._history.without(own), self.snapshot.log, self.count, self.session.previous
        )
        return timeline, self.work.branch(self._history, self.session.name)
