"""Decide what a live session is told unasked: the card, and what bears on a prompt or a call."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from tailrecall.base.results import Dropped
from tailrecall.notes.briefing import Briefing
from tailrecall.notes.holding import runs, suggested_command
from tailrecall.notes.instruction_files import is_said_in
from tailrecall.search.candidate import Candidate
from tailrecall.search.packer import Packer
from tailrecall.search.remote import Remote
from tailrecall.search.repetition import is_routine
from tailrecall.search.request import Request
from tailrecall.search.scope import Scope
from tailrecall.search.searcher import Findings, Searcher, candidates_for
from tailrecall.session.contents import told_by
from tailrecall.state.history import History
from tailrecall.state.live_sessions import LiveSession
from tailrecall.state.workspace_state import WorkspaceState
from tailrecall.work.hints import Action, WorkHints
from tailrecall.work.snapshot import Work, WorkSnapshot
from tailrecall_indexers.index import Array
from tailrecall_indexers.text import RULES, EventKind, both_ends, command_of, failure_of

# What a token costs at each trigger, as a probability of being useful
PRICES = {"start": 1.4e-4, "prompt": 1e-4, "batch": 1e-4, "call": 1.9e-4}
ACTION_TOKENS = 200
# The price at a prompt doubles once a session has been given the first number of tokens, and stops
# rising at the second.
_DOUBLED_AT, _CROWDED = 260, 900
# The share of the card that the person's rules get before anything else competes.
_RULES_SHARE = 0.5
_ACTION_CHARS = 300
_FEWEST_CHARS = 40  # a shorter message means nothing without what it answers


@dataclass(frozen=True)
class _InView:
    """The passages in the session's view, and the others that the coming request adds."""

    session: LiveSession
    others: frozenset[int]

    def __contains__(self, key: object) -> bool:
        return key in self.session.passages or key in self.others


@dataclass
class Composer:
    """Fills one pack, from one snapshot. Each `room` is a budget for the whole of the pack."""

    searcher: Searcher
    work: Work
    snapshot: WorkSnapshot
    session: LiveSession
    packer: Packer
    dropped: list[Dropped] = field(default_factory=list)
    relevance: float | None = None
    silence: str = "no search was due"  # the reason to report if the pack stays empty

    @cached_property
    def hints(self) -> WorkHints:
        return WorkHints(self.work, self.snapshot, self.session, self.packer.count)

    @cached_property
    def briefing(self) -> Briefing:
        return Briefing(self.snapshot.history, self.session)

    @cached_property
    def own(self) -> tuple[str, ...]:
        return tuple(self._history.state.lineage.ancestors(self.session.name, forks_only=True))

    def rules(self, room: int, *, with_evidence: bool) -> list[Candidate]:
        """Add the person's best-ranked rules to the card, using at most their share of `room`.

        Returns all the lessons and passages that were found, to be passed to `rest_of_the_card`.
        """
        history = self._history
        branch = self.work.branch(history, self.session.name)
        wanted = history.column("kind") == EventKind.NOTE
        wanted[_seqs(history.state.memoised(_kept_notes), len(wanted))] = False
        if with_evidence and self.hints.is_new and history.catalog.operations:
            others = [
                n for n, f in history.facts.items() if branch and f.branch not in (None, branch)
            ]
            says_something = history.column("chars") >= _FEWEST_CHARS
            is_evidence = says_something & (history.column("kind") != EventKind.NOTE)
            wanted |= history.without(others).visible & is_evidence
        request = Request("start", own=self.own, branch=branch)
        found = self.briefing.headed(self._find(request, wanted, room * 2).found)
        rules = [candidate for candidate in found if candidate.sections[0].heading == RULES]
        self.packer.fill(rules, min(self.packer.tokens + int(room * _RULES_SHARE), room))
        return found

    def rest_of_the_card(self, competing: list[Candidate], room: int) -> None:
        """Add recurring failures, lessons, a digest of the last session, then other passages.

        Lessons come before the digest because they describe the state of the work better than the
        last session's closing messages do.
        """
        lessons = [candidate for candidate in competing if candidate.quote.entry.event.is_note]
        self.packer.fill(self.hints.recurring_failures()[: 1 if lessons else None], room)
        self.packer.fill(lessons, room, self._price("start"))
        self.packer.fill(self.hints.where_the_work_stopped(room - self.packer.tokens), room)
        self.packer.fill(competing, room, self._price("start"))

    def at_actions(self, actions: Sequence[Action], room: int) -> None:
        room = min(room, self.packer.tokens + ACTION_TOKENS)
        lessons, notes = self._lessons_about(actions, room), self._history.state.all_notes
        the_persons = [
            candidate for candidate in lessons if notes[candidate.quote.entry.ref].trusted
        ]
        self.packer.fill(the_persons, room, self._price("call"))  # before any fix that was mined
        self.packer.fill(self.hints.at_actions(actions), room)
        self.packer.fill(lessons, room, self._price("call"))

    def by_searching(self, request: Request, remote: Remote, prompt: list[int], room: int) -> None:
        """Search the history, and add the results that are relevant enough to the pack.

        A routine prompt gets no search. `prompt` holds the content hashes of the prompt's own
        passages, so that they are not quoted back to the model.
        """
        history, threshold = self._history, self.searcher.settings.threshold
        everything = Scope.of(history.catalog, {}, self.snapshot.history.visible)
        ledger, is_prompt = history.space.ledger, request.trigger == "prompt"
        if is_prompt and is_routine(history.indexes, ledger, everything, request.text):
            self.silence = "the prompt is routine"
            return
        findings = self._find(request, ~history.refused_plans, room, remote, prompt)
        self.relevance = findings.relevance if findings.found else None
        self.silence = _why_nothing(self.relevance, threshold)
        # Each store's findings pass the threshold by themselves.
        passed = [
            candidate for candidate in findings.found if (candidate.relevance or 0) >= threshold
        ]
        failed = {candidate.quote.entry.ref for candidate in findings.found}
        failed -= {candidate.quote.entry.ref for candidate in passed}
        self.dropped = findings.dropped + [
            Dropped(r, "not relevant enough to volunteer") for r in sorted(failed)
        ]
        price = replace(findings, found=passed).price(self._price(request.trigger))
        self.packer.fill(
            self.snapshot.staleness.marked(passed), room, price, findings.terms.weights
        )

    @property
    def _history(self) -> History:
        return self.snapshot.history.injectable

    def _lessons_about(self, actions: Sequence[Action], room: int) -> list[Candidate]:
        if not (actions and self._history.state.holding(self._history.time)):
            return []
        failed = any(result and (result.failed or failure_of(result)) for _, result in actions)
        request = Request("call", "\n".join(map(_about, actions)), own=self.own, failed=failed)
        found = self._find(request, self._history.column("kind") == EventKind.NOTE, room).found
        commands = [command_of(call) for call, _ in actions if call]
        return [
            candidate for candidate in found if not self._is_of_another_command(candidate, commands)
        ]

    def _is_of_another_command(self, lesson: Candidate, commands: list[str]) -> bool:
        """Return whether the lesson is about a specific command that is not among `commands`.

        A search by words cannot tell: a rule against `git add -A` matches any `git add`.
        """
        note = self._history.state.all_notes[lesson.quote.entry.ref]
        pattern = note.command or suggested_command(note)
        return bool(pattern) and not any(runs(command, pattern) for command in commands)

    def _price(self, trigger: str) -> float:
        """Return the probability of being useful, per token, that a candidate needs to be packed.

        This price rises as the session's budget runs down. At a prompt it also rises with the
        tokens already injected, since earlier packs usually cover most of what a session needs.
        """
        budget, given = self.searcher.settings.session_budget, self.session.injected_tokens
        crowding = 1 + (min(given, _CROWDED) / _DOUBLED_AT) ** 2 if trigger == "prompt" else 1
        return PRICES[trigger] * crowding * budget / max(budget - given, 1)

    def _find(
        self,
        request: Request,
        wanted: Array,
        room: int,
        remote: Remote | None = None,
        prompt: Sequence[int] = (),
    ) -> Findings:
        """Search the `wanted` events, and return the findings that would be new to the model.

        This leaves out whatever is already in the model's context, in the prompt or in this pack,
        and the lessons that the project's instruction files, such as AGENTS.md, already state.
        """
        history, session = self._history, self.session
        wanted = wanted & history.visible
        wanted[_seqs(list(session.events), len(wanted))] = False
        if not session.resets:  # the words that the session's own lessons quote are still in view
            by_session = history.state.memoised(_lessons_by_session)
            own_lessons = [seq for name in self.own for seq in by_session.get(name, ())]
            wanted[_seqs(own_lessons, len(wanted))] = False
        in_view: Container[int] = _InView(
            session, frozenset([*prompt, *told_by(self.packer.sections)])
        )
        if remote:
            unseen = (c for c in remote.found if c.sections[0].topics[0] not in in_view)
            remote = replace(
                remote, found=[c for c in unseen if c.quote.entry.ref not in remote.only_if_asked]
            )
        scope = Scope.of(history.catalog, {}, wanted, in_view)
        findings = self.searcher.find(history, scope, request, candidates_for(room), remote)
        notes, checkout = history.state.all_notes, self.work.checkout

        def is_in_instructions(candidate: Candidate) -> bool:
            note = notes.get(candidate.quote.entry.ref)
            return note is not None and note.is_ranked and is_said_in(checkout, note.text)

        findings.found = [found for found in findings.found if not is_in_instructions(found)]
        return findings


def _about(action: Action) -> str:
    """A call's command or file, and its error."""
    call, result = action
    failure = failure_of(result) if result else None
    error = result.text[slice(*failure.span)] if result and failure else ""
    if result and result.failed:
        error += f"\n{both_ends(result.text, _ACTION_CHARS)}"
    target = (command_of(call) or "/".join((call.target or "").split("/")[-3:])) if call else ""
    return f"{target[:_ACTION_CHARS]}\n{error[: 2 * _ACTION_CHARS]}".strip()


def _kept_notes(state: WorkspaceState) -> list[int]:
    return [state.entries[note.ref].seq for note in state.notes if not note.is_ranked]


def _lessons_by_session(state: WorkspaceState) -> dict[str | None, list[int]]:
    found: dict[str | None, list[int]] = {}
    for note in (note for note in state.notes if note.worth):
        found.setdefault(note.written_in, []).append(state.entries[note.ref].seq)
    return found


def _seqs(seqs: list[int], indexed: int) -> Array:
    wanted = np.array(seqs, np.int64)
    return wanted[wanted < indexed]


def _why_nothing(relevance: float | None, threshold: float) -> str:
    if relevance is None:
        return "nothing matched that the model did not have in view"
    if relevance < threshold:
        return f"the best match's relevance, {relevance:.2f}, was below the threshold, {threshold}"
    return "no match was good enough and fitted the budget"
