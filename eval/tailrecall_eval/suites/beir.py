"""The BEIR layout: corpus.jsonl, queries.jsonl and qrels/test.tsv."""

from collections import defaultdict
from pathlib import Path

from pydantic import Field

from tailrecall import Event
from tailrecall_eval.suites.files import Shape, at, lines, records
from tailrecall_eval.suites.suite import Haystack, Question, Suite


class _Text(Shape):
    id: str = Field(alias="_id")
    text: str
    title: str | None = None


def read(folder: Path) -> Suite:
    """Read the suite, making each document a message in a session of its own."""
    events = []
    for place, record in records(corpus := folder / "corpus.jsonl"):
        with at(corpus, place):
            document = _Text.model_validate(record)
            text = f"{document.title}\n{document.text}" if document.title else document.text
            events.append(Event(document.id, document.id, "user", text))
    queries = {}
    for place, record in records(path := folder / "queries.jsonl"):
        with at(path, place):
            query = _Text.model_validate(record)
        queries[query.id] = query.text
    judged = _judgements(folder / "qrels" / "test.tsv", queries)
    questions = [Question(id, queries[id], grades) for id, grades in judged.items()]
    return Suite(folder.name, [Haystack(questions, events)])


def _judgements(path: Path, queries: dict[str, str]) -> dict[str, dict[str, int]]:
    judged: dict[str, dict[str, int]] = defaultdict(dict)
    for number, (place, line) in enumerate(lines(path)):
        cells = [cell.strip() for cell in line.strip().split("\t")]
        with at(path, place):
            if len(cells) != 3:
                raise ValueError("expected a query id, a corpus id and a score, between tabs")
            query, id, score = cells
            if not number and query not in queries and not score.isdigit():
                continue  # the header
            if query not in queries:
                raise ValueError(f"queries.jsonl has no query {query!r}")
            if int(score) > 0:
                judged[query][id] = int(score)
    return judged
