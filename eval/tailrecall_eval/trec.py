"""Write runs and judgements as trec_eval reads them."""

from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from tailrecall.harness import warn
from tailrecall_eval.evaluation import Answer


def export(folder: Path, answers: Mapping[str, list[Answer]]) -> None:
    if not any(answer.grades for answer in next(iter(answers.values()))):
        warn("no TREC file was written, since no question names its evidence or its sessions")
        return
    folder.mkdir(parents=True, exist_ok=True)
    judgements = (
        f"{quote(answer.question)} 0 {id} {grade}\n"
        for answer in next(iter(answers.values()))
        for id, grade in answer.grades.items()
    )
    (folder / "qrels.txt").write_text("".join(judgements), encoding="utf-8")
    for name, given in answers.items():
        tag = name.replace(" ", "-")
        # trec_eval sorts by score alone, so the score is the rank turned round.
        lines = (
            f"{quote(answer.question)} Q0 {id} {rank} {len(answer.ranked) + 1 - rank} {tag}\n"
            for answer in given
            for rank, id in enumerate(answer.ranked, 1)
        )
        (folder / f"{tag}.run").write_text("".join(lines), encoding="utf-8")
