"""What should not slow down as a store grows: a digest, a purge, and a card with many lessons."""

import time
from argparse import ArgumentParser
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks import corpus
from benchmarks.corpus import PROJECT, timed
from tailrecall import Event, Memory

_KINDS = ("rule", "decision", "finding", "mistake", "procedure")
_LESSON_WORDS = 14


def with_copies(memory: Memory, events: list[Event], copies: int) -> None:
    for copy in range(copies):
        memory.add(replace(event, session=f"{event.session}-{copy}") for event in events)
    memory.index()


def digest_and_purge(memory: Memory, sessions: list[str]) -> tuple[float, float]:
    """Median milliseconds."""
    digests = timed(memory.digest, sessions)[1:]
    purges = timed(lambda name: memory.forget(session=name, apply=True, purge=True), sessions[:1])
    return round(median(digests), 1), round(median(purges))


def learn(memory: Memory, count: int) -> None:
    """Each lesson is a line of the history, so that there are as many subjects as lessons."""
    for session in memory.sessions():
        said = (
            e.text for _, e in memory.events(session.session) if e.role != "tool" and not e.tool
        )
        lines = (line for text in said for line in text.splitlines())
        quotes = {line[:200] for line in lines if len(line.split()) >= _LESSON_WORDS}
        missing = count - len(memory.notes.list())
        if missing <= 0:
            return
        lessons = [
            {"kind": _KINDS[n % len(_KINDS)], "quote": quote, "lesson": quote, "when": quote[:60]}
            for n, quote in enumerate(islice(sorted(quotes), min(missing, 200)))
        ]
        memory.notes.learn(session.session, lessons)


def card(memory: Memory) -> float:
    memory.prepare()
    names = (f"new-{time.time_ns()}" for _ in range(12))
    return round(median(timed(lambda name: memory.step(name, card=True), names)), 1)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("small", type=Path, help="a history, which is also archived ten times over")
    parser.add_argument("large", type=Path, help="a history with text enough for 5,000 lessons")
    args = parser.parse_args()
    words = {"model": ""}
    with TemporaryDirectory() as scratch:
        corpus.archive(small := Path(scratch, "small"), [args.small], vectors=False)
        with Memory.open(small, PROJECT) as memory:
            events = [event for _, event in memory.events() if not event.is_note]
            sessions = [f"{session.session}-0" for session in memory.sessions()[:12]]
        for copies in (1, 10):
            with Memory.open(Path(scratch, str(copies)), PROJECT, settings=words) as memory:
                with_copies(memory, events, copies)
                print(f"{copies}×: digest and purge, ms", digest_and_purge(memory, sessions))
        corpus.archive(large := Path(scratch, "large"), [args.large], vectors=False)
        with Memory.open(large, PROJECT) as memory:
            for count in (50, 500, 5000):
                learn(memory, count)
                print(f"{len(memory.notes.list())} lessons: the card, ms", card(memory), flush=True)


if __name__ == "__main__":
    main()
