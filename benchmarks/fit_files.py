"""Fit the weights that choose a task's likely files, and cross-validate them by history.

See docs/evaluation.md. Each argument is a folder with one project's logs.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

import numpy as np

from tailrecall import Event, Settings
from tailrecall.base.weights import LikelyFiles
from tailrecall.harness import Withheld, measured_files
from tailrecall_eval import fitting
from tailrecall_eval.replay import recordings, work
from tailrecall_eval.scratch import scratch_memory

SIGNALS = list(LikelyFiles.model_fields)
RIDGE = 0.003
SETTINGS = Settings(model="").model_dump()


def examples(history: list[recordings.Recording]) -> list[fitting.Example]:
    found = []
    with scratch_memory(SETTINGS, "replay") as memory:

        class Collector(work.Player):
            def at_first_prompt(
                self, recording: recordings.Recording, prompt: Event, scores: work.Scores
            ) -> None:
                if wanted := self.files_wanted(recording):
                    paths, signals = measured_files(memory, prompt.session, prompt.text)
                    rows = [np.flatnonzero(np.array(paths) == path) for path in sorted(wanted)]
                    found.append(fitting.Example(np.array([signals[n] for n in SIGNALS]).T, rows))

        collector = Collector(memory, history, set())
        for recording, position in collector.order:
            collector.take(recording, position, defaultdict(list))
    return found


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("histories", type=Path, nargs="+")
    histories = {
        p.name: recordings.read([p], SETTINGS, Withheld(), "one")[0]
        for p in parser.parse_args().histories
    }
    sets = {name: (examples(history), 1.0) for name, history in histories.items()}
    print("on all", json.dumps(fitting.fit_weights(list(sets.values()), SIGNALS, RIDGE)))
    for name, history in histories.items():
        fitted = fitting.fit_weights([s for n, s in sets.items() if n != name], SIGNALS, RIDGE)
        shares = work.replay_work(history, history, SETTINGS | {"likely_files": fitted})["shares"]
        print(name, json.dumps(fitted), json.dumps(shares, indent=1))


if __name__ == "__main__":
    main()
