"""Play recordings as the hosts' hooks do at a start and at each call, and score what was said."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from tqdm import tqdm

from tailrecall import Event, Memory
from tailrecall_eval.replay import mended
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.scratch import scratch_memory
from tailrecall_eval.statistics import Json, estimate

FIX_HELD = "a failure that was mended before: 200 tokens hold the command that worked"
FIX_MATCHED = "fixes offered that match what the agent then did, where it mended it"
CALLS = "tool calls that get an injection"
FILES = "known files then edited that are among the first ten that the first pack names"
FILES_UNNAMED = "  those of them that the prompt does not name"
FILES_BASELINE = "  the same files, among the ten most edited"
DAYS = "a question about a day: excerpts from that day"
CARDS = "sessions that start with a card"
_FIX_TOKENS = 200
_NAMED = 10
_ABOUT_A_DAY = (
    "What did I do on {day.day} {day:%B}?",
    "What did we work on on {day:%B} {day.day}, {day.year}?",
    "What changed on {day:%Y-%m-%d}?",
)

Scores = dict[str, list[float]]


def replay_work(
    history: Sequence[Recording], scored: Sequence[Recording], settings: Mapping[str, Any]
) -> Json:
    scores: Scores = defaultdict(list)
    proposals: list[str] = []
    # Only the rules may propose: an evaluation sends nothing anywhere.
    offline = {**settings, "distillation": {"endpoints": ()}}
    for _, group in groupby(sorted(history, key=lambda e: e.workspace), lambda e: e.workspace):
        with scratch_memory(offline, "replay") as memory:
            player = Player(memory, list(group), {each.session for each in scored})
            for recording, position in tqdm(
                player.order, "replaying", delay=2, leave=False, disable=None
            ):
                player.take(recording, position, scores)
            player.finish(scores)
            proposals += [" ".join(note.text.split()) for note in memory.notes.distil()]
    order = FIX_HELD, FIX_MATCHED, CALLS, FILES, FILES_UNNAMED, FILES_BASELINE, DAYS, CARDS
    shares = {name: estimate(scores[name]) for name in order if scores[name]}
    return {"shares": shares, "proposals": proposals}


class Player:
    """One workspace's sessions, interleaved by time, so that none sees another's future."""

    def __init__(self, memory: Memory, recordings: list[Recording], scored: set[str]) -> None:
        places = ([(each, n) for n in range(len(each.events))] for each in recordings)
        self.order = list(
            heapq.merge(*places, key=lambda at: at[0].time_of(range(at[1], at[1] + 1)))
        )
        self._memory, self._scored = memory, scored
        self._operations = {each.session: mended.operations_of(each.events) for each in recordings}
        self._numbers = {
            (session, each.result.id): number
            for session, operations in self._operations.items()
            for number, each in enumerate(operations)
        }
        self._waiting: list[Event] = []
        self._prompted: set[str] = set()
        self._edited = Counter[str]()  # how often, by path
        self._worked = defaultdict[str, dict[str, set[str]]](dict)  # by error and session
        self._met: set[tuple[str, str | None]] = set()

    def take(self, recording: Recording, position: int, scores: Scores) -> None:
        event, session = recording.events[position], recording.session
        scores = scores if session in self._scored else defaultdict(list)
        if not position:
            self._archive()
            details = {"branch": recording.branch, "subagent_of": recording.subagent_of}
            self._memory.describe(session, folder=recording.folder, **details)
            scores[CARDS].append(bool(self._memory.step(session).text))
        if event.is_persons and not event.result_of:
            self._archive()
            if session not in self._prompted:
                self._prompted.add(session)
                self.at_first_prompt(recording, event, scores)
        if (at := self._numbers.get((session, event.id))) is not None:
            operations = self._operations[session]
            self._at_result(recording, operations[at], operations[at + 1 :], scores)
        self._waiting.append(event)

    def finish(self, scores: Scores) -> None:
        self._archive()
        prompts = (
            e for _, e in self._memory.events() if e.is_persons and e.session in self._scored
        )
        for n, day in enumerate(sorted({e.time.astimezone().date() for e in prompts if e.time})):
            items = self._memory.recall(_ABOUT_A_DAY[n % len(_ABOUT_A_DAY)].format(day=day)).items
            days = [each.event.time and each.event.time.astimezone().date() for each in items]
            scores[DAYS].append(days.count(day) / (len(days) or 1))

    def files_wanted(self, recording: Recording) -> set[str]:
        """Those that the session goes on to edit, and that earlier ones have edited."""
        paths = (_relative(each.edited, recording) for each in self._operations[recording.session])
        return {path for path in paths if path and path in self._edited}

    def at_first_prompt(self, recording: Recording, prompt: Event, scores: Scores) -> None:
        if not (wanted := self.files_wanted(recording)):
            return
        self._memory.embed()
        text = self._memory.step(recording.session, [], prompt.text).text
        spelt = (word for word in re.findall(r"[\w./@-]*\w", text) if word in self._edited)
        named = list(dict.fromkeys(spelt))[:_NAMED]
        usual = dict(self._edited.most_common(_NAMED))
        scores[FILES] += [path in named for path in wanted]
        scores[FILES_BASELINE] += [path in usual for path in wanted]
        unnamed = (path for path in wanted if path.rpartition("/")[2] not in prompt.text)
        scores[FILES_UNNAMED] += [path in named for path in unnamed]

    def _at_result(
        self,
        recording: Recording,
        done: mended.Operation,
        later: list[mended.Operation],
        scores: Scores,
    ) -> None:
        session, error = recording.session, done.error
        pack = self._memory.remind(session, done.call, done.result, budget=_FIX_TOKENS)
        scores[CALLS].append(bool(pack.text))
        if path := _relative(done.edited, recording):
            self._edited[path] += 1
        offered = [each for each in pack.items if each.event.is_call]
        if offered and (mending := mended.what_mended(done, later)):
            scores[FIX_MATCHED].append(mended.matches(offered[0], done, mending))
        if error:
            earlier = [
                c for name, some in self._worked[error].items() if name != session for c in some
            ]
            # A fix is given once, so only a session's first meeting with the error counts.
            if earlier and (session, error) not in self._met:
                scores[FIX_HELD].append(any(command in pack.text for command in earlier))
            self._met.add((session, error))
            if command := mended.command_that_worked(done, later):
                self._worked[error].setdefault(session, set()).add(command)

    def _archive(self) -> None:
        """The hooks read a transcript at starts and prompts, and not at each call."""
        self._memory.add(self._waiting)
        self._waiting.clear()


def _relative(path: str | None, recording: Recording) -> str | None:
    """None for a file outside the session's folder."""
    path = path and path.removeprefix(f"{recording.folder}/")
    return None if not path or path.startswith("/") else path
