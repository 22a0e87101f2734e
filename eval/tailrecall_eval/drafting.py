"""The command `label`: from the workspace's sessions to a suite that the user can edit."""

import json
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from tailrecall import InputError, TailrecallError
from tailrecall.harness import event_to_json, open_memory, show, warn
from tailrecall_eval.labelling import Labeller
from tailrecall_eval.progress import progress
from tailrecall_eval.statistics import Json


def run_label(args: Namespace) -> int:
    folder: Path = args.folder
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder, and labels are never written over")
    with open_memory(args) as memory:
        shared = memory.using(agent_in="").sessions()  # an outsider sees no isolated session
        names = [summary.session for summary in reversed(shared)]
        sessions = {name: [event for _, event in memory.events(name)] for name in names}
        spoken = (name for name in names if any(event.is_persons for event in sessions[name]))
        if not (chosen := list(filter(memory.notes.writer.can_write, spoken))[-args.limit :]):
            raise InputError("no model may read a session here: see `tailrecall learn --help`")
        labeller, status = Labeller(memory, sessions), 0
        with progress("labelling", len(chosen), "sessions") as bar:
            try:
                for name in chosen:
                    labeller.label(name)
                    bar.update()
            except (TailrecallError, KeyboardInterrupt) as error:  # what was paid for is kept
                warn(f"stopped early: {str(error) or 'interrupted'}")
                status = 1
    if not labeller.questions:
        raise InputError("the model wrote no question that the sessions bear out")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    events = (event for session in sessions.values() for event in session)
    _write(folder / "sessions.jsonl", map(event_to_json, events))
    _write(folder / "questions.jsonl", labeller.questions)
    _write(folder / "moments.jsonl", labeller.moments)
    counts = {"questions": len(labeller.questions), "moments": len(labeller.moments)}
    lines = [
        f"Wrote {counts['questions']} questions and {counts['moments']} moments, model-labelled.",
        *(f"Left out {n}: {why}." for why, n in labeller.discarded.items()),
        f"Edit them if you like, then run: tailrecall tune {folder} --report tuning.html --apply",
    ]
    show(args, counts | {"discarded": labeller.discarded}, "\n".join(lines))
    return status


def _write(path: Path, rows: Iterable[Json]) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
