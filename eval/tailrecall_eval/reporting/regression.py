"""Compare a result with a stored one."""

from contextlib import suppress
from pathlib import Path

from tailrecall import InputError
from tailrecall_eval.statistics import Json
from tailrecall_eval.suites.files import document


def load(path: Path, kind: str) -> dict[str, Json]:
    stored, found = document(path), None
    with suppress(KeyError, TypeError, ValueError, AttributeError):
        if stored["kind"] == kind:
            found = {n: {"mean": float(e["mean"]), "n": e["n"]} for n, e in _shares(stored).items()}
    if found is None:
        raise InputError(f"{path} is not the output of `tailrecall {kind} --json`")
    if not found:
        raise InputError(f"{path} has no figure to compare: its sessions gave no labels")
    return found


def regressions(stored: dict[str, Json], result: Json, tolerance: float) -> list[str]:
    """Latency is left out: it depends on the machine."""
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
    if result["kind"] == "replay":
        return dict(result["held"])
    silent = {
        f"silence on {kind} prompts": each | {"mean": 1 - each["mean"]}
        for kind, each in result["injects"].items()
        if kind != "answerable"
    }
    speaks = {"injection on answerable prompts": result["injects"]["answerable"]}
    return dict(result["systems"]["default"]["metrics"]) | speaks | silent
