"""Score one answer. The ranking measures are trec_eval's, through ir_measures."""

from collections.abc import Collection, Iterable, Mapping
from urllib.parse import quote

import ir_measures
from ir_measures import RR, R, nDCG

from tailrecall import Event, Hit, Pack

Scores = dict[str, float]

_MEASURES = {R @ 1: "R@1", R @ 5: "R@5", R @ 10: "R@10", R @ 20: "R@20"}
_MEASURES |= {nDCG @ 10: "nDCG@10", RR: "MRR"}
_QUOTED_SHARE = 0.8
_QUOTED_CHARS = 400


def document_id(event: Event) -> str:
    """TREC files split at spaces."""
    return f"{quote(event.session, safe=':')}/{quote(event.id, safe=':')}"


def ranking_scores(grades: Mapping[str, int], ranked: list[str]) -> Scores:
    run = {"q": {id: -float(place) for place, id in enumerate(ranked)}}
    found = ir_measures.pytrec_eval.iter_calc(list(_MEASURES), {"q": dict(grades)}, run)
    values = {each.measure: each.value for each in found}
    return {name: values.get(measure, 0.0) for measure, name in _MEASURES.items()}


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


def bare(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def holds_answer(pack: Pack, answers: Iterable[Iterable[str]]) -> bool:
    text = bare(pack.text)
    return all(any(bare(each) in text for each in part) for part in answers)


def in_pack(pack: Pack, evidence: Collection[Event], sessions: frozenset[str]) -> float:
    """The share of the evidence that is quoted. A session counts if any of its events is."""
    if evidence:
        return sum(quotes(pack, event) for event in evidence) / len(evidence)
    shown = {item.event.session for item in pack.items if quotes(pack, item.event)}
    return len(sessions & shown) / len(sessions)
