"""Score one answer. The ranking measures follow trec_eval, and are tested against it."""

import math
from collections.abc import Collection, Iterable, Mapping
from urllib.parse import quote

from tailrecall import Event, Hit, Pack
from tailrecall_eval.suites.suite import RecordedLesson, bare

Scores = dict[str, float]

_DEPTHS = (1, 5, 10, 20)
_QUOTED_SHARE = 0.8
_QUOTED_CHARS = 400


def document_id(event: Event) -> str:
    """Return the event's id for a TREC file, percent-encoded because spaces separate its fields."""
    return f"{quote(event.session, safe=':')}/{quote(event.id, safe=':')}"


def ranking_scores(grades: Mapping[str, int], ranked: list[str]) -> Scores:
    gains = [max(grades.get(id, 0), 0) for id in dict.fromkeys(ranked)]
    ideal = sorted((grade for grade in grades.values() if grade > 0), reverse=True)
    scores = {f"R@{k}": sum(map(bool, gains[:k])) / (len(ideal) or 1) for k in _DEPTHS}
    scores["nDCG@10"] = _discounted(gains[:10]) / (_discounted(ideal[:10]) or 1)
    scores["MRR"] = next((1 / rank for rank, gain in enumerate(gains, 1) if gain), 0.0)
    return scores


def _discounted(gains: list[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))


def sessions_of(hits: list[Hit]) -> list[str]:
    return list(dict.fromkeys(hit.event.session for hit in hits))


def session_scores(gold: frozenset[str], hits: list[Hit]) -> Scores:
    top = set(sessions_of(hits)[:5])
    return {"any session@5": float(bool(gold & top)), "all sessions@5": float(gold <= top)}


def quotes(pack: Pack, event: Event) -> bool:
    """Whether the rendered pack holds 80% of the event, or 400 characters of a longer one."""
    shown, whole = " ".join(pack.text.split()), " ".join(event.text.split())
    excerpt = "\n".join(item.text for item in pack.items if item.event == event)
    lines = (" ".join(line.split()) for line in excerpt.splitlines())
    quoted = " ".join(line for line in lines if line and line in whole and line in shown)
    return bool(quoted) and len(quoted) >= min(_QUOTED_SHARE * len(whole), _QUOTED_CHARS)


def holds_answer(
    text: str,
    answers: Iterable[Iterable[str]],
    stating: Collection[int] = (),
    lessons: Iterable[RecordedLesson] = (),
) -> bool:
    """Return whether the text contains at least one alternative of each part of the answer.

    If the text contains a recorded lesson, the words that the lesson quotes count as present too.
    If that lesson's line number is in `stating`, the whole answer counts as present.
    """
    text = bare(text)
    shown = [lesson for lesson in lessons if bare(lesson.fields["lesson"]) in text]
    text += " ".join(bare(lesson.fields["quote"]) for lesson in shown)
    is_stated = any(lesson.line in stating for lesson in shown)
    return is_stated or all(any(bare(phrase) in text for phrase in part) for part in answers)


def in_pack(pack: Pack, evidence: Collection[Event], sessions: frozenset[str]) -> float:
    """Return the share of the evidence that the pack quotes.

    If no events are given as evidence, return the share of `sessions` that it quotes an event from.
    """
    if evidence:
        return sum(quotes(pack, event) for event in evidence) / len(evidence)
    shown = {item.event.session for item in pack.items if quotes(pack, item.event)}
    return len(sessions & shown) / len(sessions)
