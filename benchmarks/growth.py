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


def sessions_as_it_grows(memory: Memory, scratch: Path, *, purge: bool) -> None:
    events = [event for _, event in memory.events() if not event.is_note]
    sessions = [f"{session.session}-0" for session in memory.sessions()[:30]]
    for copies in (1, 10):
        with Memory.open(scratch / str(copies), PROJECT, settings={"model": ""}) as grown:
            with_copies(grown, events, copies)
            print(f"{copies}×: a digest takes {median(timed(grown.digest, sessions)):.1f} ms")
            archived = [event.session for _, event in grown.events()] if purge else []
            for share in (0, 0.5, 0.99) if purge else ():
                started = time.perf_counter()
                grown.forget(session=archived[int(share * len(archived))], apply=True, purge=True)
                seconds = time.perf_counter() - started
                print(f"{copies}×: purging the session {share:.0%} through takes {seconds:.1f} s")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=("digest", "purge", "card"))
    parser.add_argument("history", type=Path, help="for the card, one with 5,000 lines of prose")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch:
        corpus.archive(store := Path(scratch, "store"), [args.history], vectors=False)
        with Memory.open(store, PROJECT) as memory:
            if args.work != "card":
                sessions_as_it_grows(memory, Path(scratch), purge=args.work == "purge")
                return
            for count in (50, 500, 5000):
                learn(memory, count)
                print(f"{len(memory.notes.list())} lessons: the card takes {card(memory)} ms")


if __name__ == "__main__":
    main()
