"""Try choices of settings through `step`, on a suite or on recordings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from uuid import uuid4

from tailrecall import InputError
from tailrecall_eval import metrics
from tailrecall_eval.cases import Gaps, cases
from tailrecall_eval.replay.playing import at_intent, intents
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.silence import injects
from tailrecall_eval.suites import Suite
from tailrecall_eval.tuning import Settings, Trial

Rows = dict[str, list[dict[str, float]]]


def on_suite(suite: Suite, settings: Settings, unrelated: Sequence[str]) -> Trial:
    def trial(choices: Mapping[str, Settings]) -> Rows:
        rows: Rows = defaultdict(list)
        for case, other in zip(cases(suite, settings, Gaps()), cycle(unrelated)):
            for name, choice in choices.items():
                memory = case.memory.using(**choice)
                pack = memory.step(uuid4().hex, [], case.question.query)
                row = {"recall": metrics.in_pack(pack, case.evidence, case.sessions)}
                rows[name].append(row | {"tokens": pack.tokens, "noise": injects(memory, other)})
        if not rows:
            raise InputError(f"{suite.name} has no question to score: tuning needs two halves")
        return rows

    return trial


def on_recordings(
    recordings: list[Recording], settings: Settings, in_view: int, unrelated: Sequence[str]
) -> Trial:
    def trial(choices: Mapping[str, Settings]) -> Rows:
        rows: Rows = defaultdict(list)
        for intent, other in zip(intents(recordings, settings, in_view), cycle(unrelated)):
            for name, choice in choices.items():
                outcome = at_intent(intent, choice)
                noise = injects(intent.memory.using(**choice), other)
                row = {"recall": outcome.held, "tokens": outcome.pack.tokens, "noise": noise}
                rows[name].append(row)
        if not rows:
            raise InputError(
                "too little history to tune on. Each half of the sessions needs a moment when the "
                f"agent edits lines that it last saw over {in_view} operations earlier. Try more "
                "logs, a smaller --in-view, or a suite of questions."
            )
        return rows

    return trial
