"""What the work itself has to say to a live session, unasked. Mostly, that is nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from tailrecall.base.tokens import TokenCounter
from tailrecall.base.weights import LikelyFiles
from tailrecall.search.searcher import Findings
from tailrecall.search.sections import Section, text_of_sections
from tailrecall.state.live_sessions import LiveSession
from tailrecall.work.answering import from_timeline
from tailrecall.work.files import changed_in, file_line
from tailrecall.work.history import History
from tailrecall.work.likely_files import Task, is_about_the_project, likely_files
from tailrecall.work.reminders import Reminders
from tailrecall.work.timeline import Timeline, asks_for_work, when_of
from tailrecall.work.views import Views, Work
from tailrecall_indexers.core import Event, hash64, now
from tailrecall_indexers.text import Files, command_of, failure_of, files_of, framed

Groups = list[list[Section]]  # each is given whole or not at all, the first first

_RECURRING = 3
_STOPPED_TOKENS = 260
_FILES_AT_ONCE = 3
_LIKE_BEFORE = "Files that such work changed before"


class Action(NamedTuple):
    """A call, its result, or both."""

    call: Event | None
    result: Event | None


@dataclass(frozen=True)
class Volunteer:
    work: Work
    views: Views
    session: LiveSession
    count: TokenCounter

    @property
    def _history(self) -> History:
        return self.views.history.to_volunteer

    @property
    def _reminders(self) -> Reminders:
        return Reminders(self.views.history, self.views.log, self.session)

    def at_start(self, budget: int) -> Groups:
        """The card's part: recurring failures, and for a new session, where the work stopped."""
        groups = self.views.fixes.recurring()[:_RECURRING]
        lineage, name = self.work.space.register().lineage, self.session.name
        is_new = len(lineage.ancestors(name)) == 1 and not self.session.tally.requests
        if is_new and self._history.catalog.operations:
            timeline, branch = self._timeline()
            room = min(
                budget - self.count(framed(text_of_sections(chain(*groups[:1])))), _STOPPED_TOKENS
            )
            groups.insert(0, timeline.last_session(branch, room, briefly=True))
        return groups

    def at_actions(self, actions: Sequence[Action]) -> Groups:
        fixes, others = list[Section](), list[Section]()
        for call, result in actions:
            command = command_of(call) if call else ""
            if result and failure_of(result):
                fixes += self.views.fixes.for_failure(result, command, self.session)
            others += self._reminders.of_command(command)
            touched = files_of(call) if call else Files()
            for path in [*touched.changed, *touched.read][:_FILES_AT_ONCE]:
                others += self._reminders.of_file(path)
        return _distinct([*fixes, *others])

    def has_fix(self, actions: Sequence[Action], coming: list[Section]) -> bool:
        """Whether the session has been given the fix for one of those failures, or now will be."""
        keys = {failure.key for _, result in actions if result and (failure := failure_of(result))}
        topics = {topic for each in coming for topic in each.topics}
        return any(key in self.session.passages or key in topics for key in keys)

    def rules_for(self, prompt: str) -> Groups:
        return _distinct(list(self._reminders.of_request(prompt)))

    def about_a_time(self, prompt: str, budget: int) -> Groups:
        when = when_of(prompt, self._history, now())
        if not (when and asks_for_work(prompt, when) and self._history.catalog.operations):
            return []
        timeline, branch = self._timeline()
        sections = from_timeline(timeline, when, branch, budget)
        return [sections] if sections else []

    def files_for(
        self, prompt: str, findings: Findings, weights: LikelyFiles, budget: int
    ) -> Groups:
        """Not those that the session has been told of, or has changed itself.

        A session's first task gets them even if no excerpt is worth quoting.
        """
        history, log = self._history, self.views.log
        task = Task(prompt, findings.terms, self.session.name)
        is_first = not self.session.tally.requests
        if not (findings.found or (is_first and is_about_the_project(history, log, task))):
            return []
        own = dict(changed_in(history, log, history.of_session(self.session.name)))
        found = {
            topic: (file, seq)
            for file, seq in likely_files(history, log, task, weights)
            if (topic := hash64("likely", log.paths[file])) not in self.session.passages
            if file not in own
        }
        line = file_line(history, log, _LIKE_BEFORE, list(found.values()))
        for count in range(len(found), 0, -1):
            cut = replace(line, quotes=line.quotes[:count], topics=tuple(found)[:count])
            if self.count(cut.text) <= budget:
                return [[cut]]
        return []

    def _timeline(self) -> tuple[Timeline, str | None]:
        own = self.work.space.register().lineage.ancestors(self.session.name, forks_only=True)
        timeline = Timeline(
            self._history.without(own), self.views.log, self.count, self.session.previous
        )
        return timeline, self.work.branch(self._history, self.session.name)


def _distinct(sections: list[Section]) -> Groups:
    """One note can be both a rule and a word about a file, and two calls can fail alike."""
    by_refs = {tuple(q.entry.ref for q in each.quotes): each for each in reversed(sections)}
    return [[each] for each in sections if any(each is kept for kept in by_refs.values())]
