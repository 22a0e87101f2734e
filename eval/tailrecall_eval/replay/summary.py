"""Replay recordings, and sum up what the packs held and what they cost."""

from collections.abc import Mapping, Sequence
from typing import Any

from tailrecall import InputError
from tailrecall_eval.replay.observers import Cost, Work
from tailrecall_eval.replay.player import Lessons, play
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.replay.repeats import Repeats, needs_in
from tailrecall_eval.statistics import Json, estimate, paired_p
from tailrecall_eval.systems import System
from tailrecall_eval.variants import Variants


def replay(
    history: Sequence[Recording],
    scored: Sequence[Recording],
    settings: Mapping[str, Any],
    lessons: Lessons,
    systems: Sequence[System],
    budgets: Sequence[int],
) -> Json:
    """Replay the history and return its figures.

    Every session is archived as it is played, but the hooks run only in the `scored` sessions.
    """
    names, usual = {recording.session for recording in scored}, settings["budget"]
    cost, work, repeats = Cost(), Work(names), Repeats(needs_in(history, lessons))
    choices = {
        (system.name, budget): {**system.settings, "budget": budget}
        for system in (systems if len(systems) > 1 else ())
        for budget in ([usual] if system.kind != "default" else sorted({*budgets, usual}))
    }
    variants = Variants(choices, {"repeats": lambda: Repeats(repeats.needs)})
    for beat in play(history, settings, lessons):
        is_scored = beat.recording.session in names
        variants.see(beat, is_scored=is_scored)
        repeats.see(beat, beat.pack if is_scored else None)
        work.see(beat)
        if is_scored:
            cost.see(beat)
    if not cost.timings:
        raise InputError("those sessions have no prompt of a person's")
    sessions = [need.session for need, _ in repeats.outcomes]
    compared = {
        s.name: _system(s, variants, usual, sessions) for s in systems if choices and repeats.met
    }
    result = {"kind": "replay", "budget": usual, "settings": dict(settings), "systems": compared}
    return result | cost.summary() | repeats.summary() | {"work": work.summary()}


def _system(
    system: System, variants: Variants[tuple[str, int]], usual: int, sessions: list[str]
) -> Json:
    own = {
        f"in pack@{n}": variants.met((name, n), "repeats")
        for name, n in variants.choices
        if name == system.name
    }
    summary: Json = {"kind": system.kind, "metrics": {n: estimate(v) for n, v in own.items()}}
    if system.kind != "default":
        summary["p"] = {
            name: paired_p(met, variants.met(("default", usual), "repeats"), sessions)
            for name, met in own.items()
        }
    return summary
