"""One self-contained HTML page."""

from pathlib import Path

from jinja2 import Environment, PackageLoader

from tailrecall_eval.reporting import charts
from tailrecall_eval.reporting.tables import headline, tables
from tailrecall_eval.statistics import Json


def write(path: Path, result: Json) -> None:
    drawn = [charts.recall_against_budget(lines)] if (lines := charts.curves(result)) else []
    for name, curve in result.get("curves", {}).items():
        drawn.append(charts.needs_against_tokens(name, curve, result["knees"][name]))
    if times := result.get("batch_ms"):
        drawn.append(charts.latency_per_batch(times))
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("page.html").render(
        title=headline(result),
        charts=drawn,
        tables=tables(result),
        misses=result.get("misses", []) + result.get("moments", {}).get("misses", []),
    )
    path.write_text(page, encoding="utf-8", errors="replace")
