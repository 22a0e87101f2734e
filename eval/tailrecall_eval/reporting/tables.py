"""A result as tables of text, which the terminal and the HTML page both show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from tailrecall_eval.statistics import Json

_SIGNIFICANCE = 0.05
_SHOWN_GAPS = 10
_SETTINGS = {"budget": "budget", "card": "card's budget", "threshold": "threshold"}
_STAR = "± is the 95% interval; * differs from the default (paired permutation test, p < 0.05)."


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    note: str = ""

    def __str__(self) -> str:
        rows = [self.header, *self.rows] if self.header else self.rows
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([self.title, *(f"  {line}" for line in [*lines, self.note] if line)])


def headline(result: Json) -> str:
    if result["kind"] == "eval":
        return f"{result['name']}: {result['questions']:,} questions scored"
    if result["kind"] == "replay":
        return f"Replay of {result['sessions']:,} sessions, at {result['batches']:,} prompts"
    if result["kind"] == "cooling":
        if "recommended" not in result:
            return "Cooling, replayed"
        size = result["recommended"]["cooling"].get("batch")
        return f"Recommended: cool in batches of {size}" if size else "Recommended: no cooling"
    chosen = result["recommended"]
    if result["kind"] == "marks":
        said = "Recommended" if result["marks"]["decided"] else "The marks give no cause to change"
        return f"{said}: threshold {chosen['threshold']}"
    values = ", ".join(f"{_SETTINGS[name]} {value:g}" for name, value in result["knees"].items())
    effects = [
        f"the {_SETTINGS[name]} meets {abs(effect['expected']) * 100:.0f} in 100 needs "
        f"{'more' if effect['expected'] >= 0 else 'fewer'} for {abs(effect['tokens']):,.0f} "
        f"{'more' if effect['tokens'] >= 0 else 'fewer'} tokens a {result['curves'][name]['unit']}"
        for name, effect in result["effects"].items()
    ]
    gain = f": beside what is set, {', and '.join(effects)}" if effects else ""
    said = f"Recommended: {values}{gain if result['changes'] else ', which is what is set'}."
    few = f" With only {result['needs']} needs in your data, this leans on the shipped curve."
    return said + few if result["leans_on_shipped"] else said


def tables(result: Json) -> list[Table]:
    makers = {"eval": _of_eval, "replay": _of_replay, "tune": _of_tune, "cooling": _of_cooling}
    made = makers[result["kind"]](result) if result["kind"] in makers else ()
    extra = *_of_moments(result.get("moments")), *_of_marks(result.get("marks")), _gaps(result)
    rows = [
        [name, f"{before:,.4g}", f"{now:,.4g}", f"{now - before:+,.3g}" if now != before else ""]
        for name, (before, now) in result.get("baseline", {}).items()
    ]
    beside = Table("Beside the baseline", ["", "before", "now", "change"], rows)
    return [table for table in (beside, *made, *extra) if table.rows]


def _of_marks(marks: Json | None) -> Iterator[Table]:
    if marks and (marks["useful"] or marks["noise"]):
        title = "Your marks, which chose the threshold" if marks["decided"] else "Your marks"
        header = [
            "Threshold",
            f"Kept of {marks['useful']} useful",
            f"Kept of {marks['noise']} noisy",
        ]
        yield Table(title, header, [[n, *map(str, kept)] for n, kept in marks["kept"].items()])


def _of_eval(result: Json) -> Iterator[Table]:
    systems, budget = result["systems"], result["budget"]
    default, main = systems["default"], f"in pack@{budget}"
    ranking = [name for name in default["metrics"] if not name.startswith("in pack")]
    compared = {name: s for name, s in systems.items() if s["kind"] != "ablation"}
    yield _compare("Ranking", compared if ranking else {}, ranking, _STAR)
    packs = _packs(systems)
    packs.rows.append(["default's tokens", *map(str, default["tokens"].values())])
    yield packs
    shown = [
        *(name for name in ("R@10", "nDCG@10", "MRR", "all sessions@5") if name in ranking),
        main,
    ]
    yield _ablations(systems, [name for name in shown if name != "all sessions@5"])
    rows = [
        [
            name,
            str(category["metrics"][main]["n"]),
            *(_share(category["metrics"][m]) if m in category["metrics"] else "" for m in shown),
            str(category["tokens"][str(budget)]),
            str(category["latency"]["total"]["p50"]),
        ]
        for name, category in default["categories"].items()
    ]
    yield Table("By category", ["", "n", *shown, "tokens", "p50 ms"], rows)
    steps = _shares("How often `step` injects", "prompts", result["injects"])
    rows = [[*row, f"{result['tokens_injected'][row[0]]:g}"] for row in steps.rows]
    yield Table(steps.title, [*steps.header, "mean tokens"], rows)
    for name, system in systems.items():
        if "latency" in system:
            yield _latency(f"Latency of a recall, {name} (ms)", system["latency"])


def _of_moments(moments: Json | None) -> Iterator[Table]:
    if moments:
        table = _shares("Moments", "prompts", moments["shares"])
        table.rows.append(
            ["tokens a session", f"{moments['sessions']:,}", f"{moments['tokens_a_session']:,}"]
        )
        lost = ", ".join(moments["not_played"])
        yield Table(table.title, table.header, table.rows, lost and f"No such prompt: {lost}")


def _of_replay(result: Json) -> Iterator[Table]:
    yield _shares(
        "What came up a second time, and how much of it was in view by then",
        "needs",
        result["held"],
    )
    yield _packs(result["systems"], "The same, with other rankers and budgets")
    yield _ablations(result["systems"], [f"in pack@{result['budget']}"])
    rows = [
        [name, *(f"{moment[column]:,.0f}" for column in ("count", "packs", "tokens", "p95"))]
        for name, moment in result["injected"]["by_moment"].items()
    ]
    title = f"Injected: {result['injected']['tokens_a_session']:,} tokens a session"
    yield Table(title, ["at a", "times", "packs", "tokens", "p95"], rows)
    yield _shares("What was learned from the work", "cases", result["work"]["shares"])
    slowest = max(result["rows"], key=lambda row: row["ms"])
    note = f"The slowest took {slowest['ms']:.0f} ms, in the session {slowest['session']}."
    yield replace(_latency("Latency of a prompt (ms)", result["latency"]), note=note)


def _of_tune(result: Json) -> Iterator[Table]:
    rule = f"Past the knee, 200 more tokens raise the share met by less than {result['margin']:g}."
    for name, curve in result["curves"].items():
        rows = [
            [
                f"{point['value']:g}",
                _share(point["met"]),
                f"{point['expected']:.3f}",
                f"{point['tokens']:,}",
                "the knee" if point["value"] == result["knees"][name] else "",
            ]
            for point in curve["points"]
        ]
        header = ["", "met", "with the shipped curve", f"tokens a {curve['unit']}", ""]
        yield Table(_SETTINGS[name].capitalize(), header, rows, rule if name == "budget" else "")


def _of_cooling(result: Json) -> Iterator[Table]:
    header = ["", "sessions", "mean peak", "", "billed", "", "swaps a session", "unmet needs"]
    note = "Unmet needs: out of view when needed, and not recalled, for each 100 operations."
    for group, policies in result["groups"].items():
        rows = [
            [
                name,
                str(policy["sessions"]),
                f"{policy['peak']:,}",
                f"{policy['peak_ratio'] - 1:+.1%}",
                f"{policy['billed']:.3f}",
                f"{policy['billed_ratio'] - 1:+.1%}",
                str(policy["swaps"]),
                str(policy["unmet"]),
            ]
            for name, policy in policies.items()
        ]
        yield Table(group.capitalize(), header, rows, note)


def _packs(systems: Json, title: str = "Evidence in the pack") -> Table:
    names = [n for n in systems.get("default", {}).get("metrics", ()) if n.startswith("in pack")]
    return _compare(title, {n: s for n, s in systems.items() if s["kind"] != "ablation"}, names)


def _ablations(systems: Json, names: list[str]) -> Table:
    chosen = {name: s for name, s in systems.items() if s["kind"] in ("default", "ablation")}
    return _compare("Ablations", chosen if len(chosen) > 1 else {}, names)


def _compare(title: str, systems: Json, names: list[str], note: str = "") -> Table:
    def cell(system: Json, name: str) -> str:
        if name not in system["metrics"]:
            return ""
        differs = system.get("p", {}).get(name, 1) < _SIGNIFICANCE
        return _share(system["metrics"][name]) + ("*" if differs else "")

    rows = [[label, *(cell(system, name) for name in names)] for label, system in systems.items()]
    return Table(title, ["", *names], rows, note)


def _shares(title: str, noun: str, shares: Json) -> Table:
    rows = [[name, f"{share['n']:,}", _share(share)] for name, share in shares.items()]
    return Table(title, ["", noun, "share"], rows)


def _latency(title: str, stages: Json) -> Table:
    rows = [[stage, *(f"{ms:.1f}" for ms in times.values())] for stage, times in stages.items()]
    return Table(title, ["", "p50", "p95", "p99"], rows)


def _gaps(result: Json) -> Table:
    kinds = {
        "unresolved": "unresolvable labels",
        "unscored": "questions with no usable label",
        "skipped": "files and records skipped",
    }
    rows = [
        [
            label,
            str(len(found)),
            "; ".join(found[:_SHOWN_GAPS]) + ("; …" if len(found) > _SHOWN_GAPS else ""),
        ]
        for key, label in kinds.items()
        if (found := result.get(key))
    ]
    if result.get("unanswerable"):
        rows.append(["questions that have no answer", str(result["unanswerable"]), ""])
    return Table("Not scored", [], rows)


def _share(value: Json) -> str:
    reach = max(value["high"] - value["mean"], value["mean"] - value["low"])
    return f"{value['mean']:.3f} ±{reach:.3f}"
