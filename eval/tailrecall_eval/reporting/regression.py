"""Compare a result with a stored one."""

from contextlib import suppress
from pathlib import Path

from tailrecall import InputError
from tailrecall_eval.replay.observers import FIX_HELD, FIX_MATCHED
from tailrecall_eval.statistics import Json
from tailrecall_eval.suites.files import document


def load(path: Path, kind: str) -> dict[str, Json]:
    stored, found = document(path), None
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        if stored["kind"] == kind:
            found = {
                n: {"mean": float(e["mean"]), "n": e["n"]}
                for n, e in (_shares(stored) | _costs(stored)).items()
            }
    if found is None:
        raise InputError(f"{path} is not the output of `tailrecall {kind} --json`")
    if found.keys() <= _costs(stored).keys():
        raise InputError(f"{path} has no figure to compare: its sessions gave no labels")
    return found


def beside(stored: dict[str, Json], result: Json) -> dict[str, tuple[float, float]]:
    """Return the stored and the current value of each figure that both results have."""
    now = _shares(result) | _costs(result)
    return {name: (stored[name]["mean"], now[name]["mean"]) for name in now if name in stored}


def regressions(stored: dict[str, Json], result: Json, tolerance: float) -> list[str]:
    """Return a message for each figure that fell more than `tolerance` below the baseline.

    If the baseline was measured on other questions, the only message says so. Latency is not
    compared, because it depends on the machine.
    """
    now = _shares(result)
    shared = [name for name in stored if name in now]
    if not shared or any(stored[name]["n"] != now[name]["n"] for name in shared):
        return ["the baseline was measured on other questions"]
    return [
        f"{name} fell from {stored[name]['mean']:.3f} to {now[name]['mean']:.3f}"
        for name in shared
        if now[name]["mean"] < stored[name]["mean"] - tolerance
    ]


def _shares(result: Json) -> dict[str, Json]:
    """Return the figures to check for regressions, by name, each put so that higher is better."""
    if result["kind"] == "replay":
        work, injected = result["work"]["shares"], result["injected"]
        fixes = {name: work[name] for name in (FIX_HELD, FIX_MATCHED) if name in work}
        spared = _share_spared(injected["tokens_a_session"], result["sessions"])
        return dict(result["held"]) | fixes | spared
    silent = {
        f"silence on {kind} prompts": _opposite(share)
        for kind, share in result["injects"].items()
        if kind != "answerable"
    }
    speaks = {"injection on answerable prompts": result["injects"]["answerable"]}
    found = dict(result["systems"]["default"]["metrics"]) | speaks | silent
    if moments := result.get("moments"):
        for name, share in moments["shares"].items():
            if name == "needless":
                found["silence where nothing was needed"] = _opposite(share)
            else:
                found[name] = share
        found |= _share_spared(moments["tokens_a_session"], moments["sessions"])
    return found


def _costs(result: Json) -> dict[str, Json]:
    if result["kind"] == "replay":
        own, tokens = result, {"tokens a session": result["injected"]["tokens_a_session"]}
    else:
        own = result["systems"]["default"]
        tokens = {f"tokens in a pack of {budget}": n for budget, n in own["tokens"].items()}
    times = {f"latency {name}, ms": ms for name, ms in own["latency"]["total"].items()}
    return {name: {"mean": value, "n": 0} for name, value in (tokens | times).items()}


def _opposite(share: Json) -> Json:
    return share | {"mean": 1 - share["mean"]}


def _share_spared(tokens: float, sessions: int) -> dict[str, Json]:
    return {
        "the share of 10,000 tokens that a session is spared": {
            "mean": 1 - tokens / 10_000,
            "n": sessions,
        }
    }
