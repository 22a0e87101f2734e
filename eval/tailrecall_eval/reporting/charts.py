"""The report's charts, as SVG."""

import io

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from tailrecall_eval.statistics import Json, percentiles

Curve = dict[int, Json]

_COLOURS = ["#1f6feb", "#8b949e", "#d4760a", "#8957e5", "#2a9d6f"]


def curves(result: Json) -> dict[str, Curve]:
    """Recall by budget, for each system that was tried at several."""
    return {
        name: {int(n[8:]): share for n, share in s["metrics"].items() if n.startswith("in pack@")}
        for name, s in result.get("systems", {}).items()
        if s["kind"] in ("default", "baseline")
    }


def recall_against_budget(lines: dict[str, Curve], title: str = "Recall against budget") -> str:
    axes = _axes(title, "budget (tokens)", "evidence in the pack")
    for (name, curve), colour in zip(lines.items(), _COLOURS, strict=False):
        mean, low, high = ([share[n] for share in curve.values()] for n in ("mean", "low", "high"))
        axes.plot(list(curve), mean, marker="o", markersize=4, label=name, color=colour)
        axes.fill_between(list(curve), low, high, color=colour, alpha=0.12, linewidth=0)
    budgets = sorted({budget for curve in lines.values() for budget in curve})
    axes.set_xscale("symlog")
    axes.set_xticks(budgets, map(str, budgets))
    axes.set_ylim(0, 1.02)
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def needs_against_tokens(name: str, curve: Json, knee: float) -> str:
    axes = _axes(f"Needs met, by {name}", f"tokens a {curve['unit']}", "needs met")
    points = curve["points"]
    tokens = [point["tokens"] for point in points]
    low, high = ([point["met"][end] for point in points] for end in ("low", "high"))
    axes.fill_between(tokens, low, high, color=_COLOURS[1], alpha=0.12, linewidth=0)
    axes.plot(tokens, [p["met"]["mean"] for p in points], ".", color=_COLOURS[1], label="your data")
    axes.plot(
        tokens, [p["expected"] for p in points], color=_COLOURS[0], label="with the shipped curve"
    )
    for point in points:
        weight = "bold" if point["value"] == knee else "normal"
        place = point["tokens"], point["expected"]
        axes.annotate(
            f"{point['value']:g}", place, (0, 5), textcoords="offset points", fontweight=weight
        )
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def latency_per_batch(times: list[float]) -> str:
    axes = _axes("Latency per batch", "batch", "milliseconds")
    axes.plot(times, ".", markersize=3, color=_COLOURS[0], alpha=0.5, rasterized=True)
    for (name, value), colour in zip(percentiles(times).items(), _COLOURS[1:], strict=False):
        axes.axhline(value, color=colour, linewidth=1, label=f"{name} {value:.1f}")
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    axes.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    return _svg(axes)


def _axes(title: str, x: str, y: str) -> Axes:
    axes = Figure(figsize=(6.6, 3.4), layout="constrained").subplots()
    axes.set_title(title, loc="left", fontsize=11, fontweight="bold")
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)
    return axes


def _svg(axes: Axes) -> str:
    text = io.StringIO()
    figure = axes.get_figure(root=True)
    assert figure is not None
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tailrecall"}):
        metadata = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(text, format="svg", dpi=160, metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]
