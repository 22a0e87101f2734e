"""Play recordings as the hosts' hooks do: a step at each prompt, with the whole session in view."""

import heapq
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any, NamedTuple
from uuid import uuid4

from tqdm import tqdm

from tailrecall import Event, Memory, Pack
from tailrecall.harness import hash64
from tailrecall_eval.replay.needs import Need, names_in
from tailrecall_eval.replay.playing import catch_up
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.scratch import scratch_memory

NAMES = "names from earlier sessions"
SAMPLE = 120  # the prompts at which other settings are tried


class Prompt(NamedTuple):
    """`memory` holds all that happened before the prompt. `need` is None if it needed nothing."""

    memory: Memory
    event: Event
    need: Need | None
    sampled: bool

    def try_out(self, settings: Mapping[str, Any]) -> Pack:
        """The pack goes to a fork, so it leaves the session as it was."""
        fork = uuid4().hex
        self.memory.forked(fork, self.event.session)
        return self.memory.using(**settings).step(fork, [], self.event.text)


def prompts(
    history: Sequence[Recording],
    scored: Sequence[Recording],
    settings: Mapping[str, Any],
    *,
    only_sampled: bool = False,
) -> Iterator[Prompt]:
    """Those of the `scored` sessions. A workspace's events are interleaved by time."""
    asked = {(each.session, e.id) for each in scored for e in each.events if _is_prompt(e)}
    sampled = set(sorted(asked, key=lambda key: hash64(*key))[:SAMPLE])
    asked = sampled if only_sampled else asked
    ordered = sorted(history, key=lambda each: each.workspace)
    with tqdm(
        total=len(asked), desc="replaying", unit=" prompts", delay=2, leave=False, disable=None
    ) as bar:
        for _, group in groupby(ordered, lambda each: each.workspace):
            with scratch_memory(settings, "replay") as memory:
                waiting: list[Event] = []
                for event, need in _with_needs(list(group)):
                    if (key := (event.session, event.id)) in asked:
                        memory.add(waiting)
                        waiting.clear()
                        catch_up(memory)
                        yield Prompt(memory, event, need, key in sampled)
                        bar.update()
                    waiting.append(event)


def _with_needs(recordings: list[Recording]) -> Iterator[tuple[Event, Need | None]]:
    """A prompt needed the names that its turn's calls used, and only other sessions had said."""
    spoken: set[str] = set()
    in_view = defaultdict[str, set[str]](set)
    places = ([(each, n) for n in range(len(each.events))] for each in recordings)
    for recording, n in heapq.merge(*places, key=lambda at: at[0].time_of(range(at[1], at[1] + 1))):
        event, need = recording.events[n], None
        in_view[event.session].update(names := names_in(event.text))
        if _is_prompt(event):
            turn = takewhile(lambda later: not _is_prompt(later), recording.events[n + 1 :])
            used = {name for each in turn if each.is_call for name in names_in(each.text)}
            if lacking := (used & spoken) - in_view[event.session]:
                need = Need(NAMES, n, tuple(sorted(lacking)))
        yield event, need
        if event.role != "tool" and not event.is_call:
            spoken.update(names)


def _is_prompt(event: Event) -> bool:
    return event.is_persons and not event.result_of
