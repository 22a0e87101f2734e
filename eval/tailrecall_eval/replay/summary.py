"""Replay recordings, and sum up what the packs held and what they cost."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from tailrecall_eval.replay.playing import AT_INTENT, Outcome, at_intent, intents, play
from tailrecall_eval.replay.recordings import Recording
from tailrecall_eval.statistics import Json, columns, estimate, latency, paired_p, percentiles
from tailrecall_eval.systems import System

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
    asked = _at_intents(recordings, settings, systems, sorted({*budgets, budget}), in_view)
    default = asked[systems[0].name]
    outcomes = played.outcomes + default[budget]
    held = columns({each.kind: each.held} for each in outcomes)
    worst = sorted(outcomes, key=lambda each: (each.held, each.kind != AT_INTENT))
    return {
        "kind": "replay",
        "sessions": len(recordings),
        "batches": len(played.tokens),
        "in_view": in_view,
        "budget": budget,
        "settings": dict(settings),
        "held": {kind: estimate(values) for kind, values in sorted(held.items())},
        "systems": {s.name: _system(s, asked[s.name], default) for s in systems if default[budget]},
        "injected": {
            "batches": sum(map(bool, played.tokens)),
            "tokens": sum(played.tokens),
            "tokens_per_batch": percentiles(played.tokens)
            | {"mean": round(sum(played.tokens) / len(played.tokens), 1)},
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
) -> dict[str, dict[int, list[Outcome]]]:
    asked: dict[str, dict[int, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for intent in intents(recordings, settings, in_view):
        for system in systems:
            for budget in [settings["budget"]] if system.kind == "ablation" else budgets:
                chosen = {**system.settings, "budget": budget}
                asked[system.name][budget].append(at_intent(intent, chosen))
    return asked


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
