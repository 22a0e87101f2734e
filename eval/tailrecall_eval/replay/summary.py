"""Replay recordings, and sum up what the packs held and what they cost."""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tailrecall import InputError
from tailrecall_eval.replay.playing import AT_INTENT, Outcome, Played, at_intent, intents, play
from tailrecall_eval.replay.prompts import NAMES, prompts
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.statistics import Json, columns, estimate, latency, paired_p, percentiles
from tailrecall_eval.systems import System

Asked = dict[str, dict[int, list[Outcome]]]  # by system and budget

_MISSES = 12


def replay(
    recordings: list[Recording],
    settings: Mapping[str, Any],
    systems: Sequence[System],
    budgets: Sequence[int],
    in_view: int,
) -> Json:
    """The default is played in full. Other systems and budgets are compared at stated intents."""
    budget = settings["budget"]
    played = play(recordings, settings, in_view)
    asked = _at_intents(recordings, settings, systems, budgets, in_view)
    played.outcomes += asked[systems[0].name][budget]
    return _summary(recordings, settings, systems, played, asked) | {"in_view": in_view}


def replay_prompts(
    history: list[Recording],
    scored: list[Recording],
    settings: Mapping[str, Any],
    systems: Sequence[System],
    budgets: Sequence[int],
) -> Json:
    """The default is played in full. Other systems and budgets are compared at a sample."""
    played, asked, given = Played(), _no_outcomes(), set[tuple[str, str, str]]()
    for prompt in prompts(history, scored, settings):
        session, text, need = prompt.event.session, prompt.event.text, prompt.need
        for system, budget in _variants(systems, budgets, settings["budget"]):
            if need and prompt.sampled:
                pack = prompt.try_out({**system.settings, "budget": budget})
                asked[system.name][budget].append(
                    Outcome(NAMES, need.met_by(pack.text), session, text, need, pack)
                )
        started = time.perf_counter()
        pack = prompt.memory.step(session, [], text, batch=prompt.event.id)
        played.timings.append({**pack.timings, "total": (time.perf_counter() - started) * 1000})
        played.tokens.append(pack.tokens)
        excerpts = {(session, item.ref, item.text) for item in pack.items}
        played.excerpts += len(excerpts)
        played.repeats = played.repeats_in_view = played.repeats + len(excerpts & given)
        given |= excerpts
        if need:
            played.outcomes.append(
                Outcome(NAMES, need.met_by(pack.text), session, text, need, pack)
            )
        else:
            played.needless.append(pack.tokens)
    if not played.tokens:
        raise InputError("those sessions have no prompt: try --in-view")
    return _summary(scored, settings, systems, played, asked) | {"in_view": None}


def _summary(
    recordings: list[Recording],
    settings: Mapping[str, Any],
    systems: Sequence[System],
    played: Played,
    asked: Asked,
) -> Json:
    budget, default, outcomes = settings["budget"], asked[systems[0].name], played.outcomes
    held = columns({each.kind: each.held} for each in outcomes)
    worst = sorted(outcomes, key=lambda each: (each.held, each.kind != AT_INTENT))
    return {
        "kind": "replay",
        "sessions": len(recordings),
        "batches": len(played.tokens),
        "budget": budget,
        "settings": dict(settings),
        "held": {kind: estimate(values) for kind, values in sorted(held.items())},
        "systems": {s.name: _system(s, asked[s.name], default) for s in systems if default[budget]},
        "injected": {
            "batches": sum(map(bool, played.tokens)),
            "tokens": sum(played.tokens),
            "tokens_per_batch": percentiles(played.tokens)
            | {"mean": round(sum(played.tokens) / len(played.tokens), 1)},
            "needing_nothing": len(played.needless),
            "needless_packs": sum(map(bool, played.needless)),
            "needless_tokens": sum(played.needless),
            "excerpts": played.excerpts,
            "repeats": played.repeats,
            "repeats_in_view": played.repeats_in_view,
        },
        "latency": latency(played.timings),
        "batch_ms": [round(each["total"], 2) for each in played.timings],
        "misses": [_miss(each) for each in worst[:_MISSES] if each.held < 1],
    }


def _at_intents(
    recordings: list[Recording],
    settings: Mapping[str, Any],
    systems: Sequence[System],
    budgets: Sequence[int],
    in_view: int,
) -> Asked:
    asked = _no_outcomes()
    for intent in intents(recordings, settings, in_view):
        for system, budget in _variants(systems, budgets, settings["budget"]):
            chosen = {**system.settings, "budget": budget}
            asked[system.name][budget].append(at_intent(intent, chosen))
    return asked


def _no_outcomes() -> Asked:
    return defaultdict(lambda: defaultdict(list))


def _variants(
    systems: Sequence[System], budgets: Sequence[int], usual: int
) -> list[tuple[System, int]]:
    every = sorted({*budgets, usual})
    return [(s, n) for s in systems for n in ([usual] if s.kind == "ablation" else every)]


def _system(
    system: System, own: dict[int, list[Outcome]], default: dict[int, list[Outcome]]
) -> Json:
    mine, others = (
        {f"in pack@{budget}": [each.held for each in found] for budget, found in group.items()}
        for group in (own, default)
    )
    summary: Json = {"kind": system.kind, "metrics": {n: estimate(v) for n, v in mine.items()}}
    if system.kind != "default":
        summary["p"] = {name: paired_p(values, others[name]) for name, values in mine.items()}
    return summary


def _miss(outcome: Outcome) -> Json:
    return {
        "id": f"{outcome.kind} in {outcome.session}",
        "query": outcome.query[:1200],
        "evidence": ["\n".join(outcome.need.pieces)[:600]],
        "pack": outcome.pack.text,
        "in_pack": outcome.held,
    }
