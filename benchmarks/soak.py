"""Many clients at once against one service: errors, throughput and memory over time."""

import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import corpus
from tailrecall import Memory, TailrecallError
from tailrecall.base import client
from tailrecall.service import process
from tailrecall_eval.scratch import scratch_memory
from tailrecall_indexers.core import cache_folder
from tailrecall_indexers.core.events import event_to_json


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=int, default=900)
    parser.add_argument("--store", help="an empty PostgreSQL database; default: a scratch folder")
    args = parser.parse_args()
    with scratch_memory({}, "real") as source:
        source.ingest(args.logs)
        events = [event for _, event in source.events()]
    queries, times, errors = corpus.queries(events, 2000), list[float](), list[str]()

    def agent(number: int) -> None:
        for turn in count():
            at, session = number * 997 + turn, f"agent{number}-{turn // 10}"
            new = [
                replace(events[(at * 2 + n) % len(events)], session=session, id=f"{turn}-{n}")
                for n in (0, 1)
            ]
            body = {"session": session, "events": list(map(event_to_json, new))}
            body |= {"workspace": "bench", "prompt": queries[at % len(queries)]}
            if (started := time.monotonic()) > end:
                return
            try:
                service.call("step", body, 120)
                times.append((time.monotonic() - started) * 1000)
            except (OSError, TailrecallError) as error:
                errors.append(str(error))

    with TemporaryDirectory() as scratch:
        store = args.store or scratch
        with Memory.open(
            store, "bench", settings={"vectors": str(cache_folder() / "vectors")}
        ) as memory:
            memory.add(events)
            memory.embed()
        service, private = client.connect(store, 60), []
        try:
            service.call("recall", {"workspace": "bench", "query": queries[0]})
            end = time.monotonic() + args.seconds
            with ThreadPoolExecutor(args.clients) as pool:
                agents = pool.map(agent, range(args.clients))
                for _ in range(args.seconds // 60):
                    time.sleep(60)
                    private.append(corpus.private_megabytes(service.pid))
                list(agents)
        finally:
            process.stop(store)
    print(f"{len(times) / args.seconds:.1f} steps a second; {corpus.summary(times)}")
    print(f"{len(errors)} errors {sorted(set(errors))[:3]}; private MB by minute: {private}")


if __name__ == "__main__":
    main()
