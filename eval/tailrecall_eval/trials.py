"""Try choices of settings through `step`, on a suite or on recordings."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle

from tailrecall import InputError
from tailrecall_eval.cases import Gaps, cases
from tailrecall_eval.replay.playing import at_intent, intents
from tailrecall_eval.replay.prompts import prompts
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.silence import first_step
from tailrecall_eval.suites import Suite
from tailrecall_eval.tuning import Settings, Trial

Rows = dict[str, list[dict[str, float]]]


def on_suite(suite: Suite, settings: Settings, unrelated: Sequence[str]) -> Trial:
    def trial(choices: Mapping[str, Settings]) -> Rows:
        rows: Rows = defaultdict(list)
        for case, other in zip(cases(suite, settings, Gaps()), cycle(unrelated)):
            for name, choice in choices.items():
                memory = case.memory.using(**choice)
                pack, noise = first_step(memory, case.question.query), first_step(memory, other)
                row = {"recall": case.held_by(pack), "tokens": pack.tokens}
                rows[name].append(row | {"noise": bool(noise.text), "needless": noise.tokens})
        if not rows:
            raise InputError(f"{suite.name} has no question to score: tuning needs two halves")
        return rows

    return trial


def at_prompts(
    history: list[Recording], scored: list[Recording], settings: Settings, unrelated: Sequence[str]
) -> Trial:
    def trial(choices: Mapping[str, Settings]) -> Rows:
        rows: Rows = {name: [] for name in choices}
        sample = prompts(history, scored, settings, only_sampled=True)
        for prompt, other in zip(sample, cycle(unrelated)):
            for name, choice in choices.items():
                pack, noise = (
                    prompt.try_out(choice),
                    first_step(prompt.memory.using(**choice), other),
                )
                row = {"tokens": pack.tokens, "noise": float(bool(noise.text))}
                row |= (
                    {"recall": prompt.need.met_by(pack.text)}
                    if prompt.need
                    else {"needless": pack.tokens}
                )
                rows[name].append(row)
        return rows

    return trial


def at_intents(
    recordings: list[Recording], settings: Settings, in_view: int, unrelated: Sequence[str]
) -> Trial:
    def trial(choices: Mapping[str, Settings]) -> Rows:
        rows: Rows = defaultdict(list)
        for intent, other in zip(intents(recordings, settings, in_view), cycle(unrelated)):
            for name, choice in choices.items():
                outcome = at_intent(intent, choice)
                noise = first_step(intent.memory.using(**choice), other)
                row = {"recall": outcome.held, "tokens": outcome.pack.tokens}
                rows[name].append(row | {"noise": bool(noise.text), "needless": noise.tokens})
        if not rows:
            raise InputError(
                "too little history to tune on. Each half of the sessions needs a moment when the "
                f"agent edits lines that it last saw over {in_view} operations earlier. Try more "
                "logs, a smaller --in-view, or a suite of questions."
            )
        return rows

    return trial
