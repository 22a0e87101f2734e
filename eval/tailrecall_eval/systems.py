"""What the default is compared with. Each is the shipped `Memory` with other settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tailrecall.harness import FEATURES


@dataclass(frozen=True)
class System:
    name: str
    kind: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    deep: bool = False


DEFAULT = System("default", "default")
DEEP = System("deep", "deep", deep=True)


def baselines(*, vectors: bool) -> list[System]:
    rankers = {"newest first": "newest", "words only": "words"}
    if vectors:
        rankers |= {"vectors only": "vectors", "rank fusion": "rank-fusion"}
    return [System(name, "baseline", {"ranker": ranker}) for name, ranker in rankers.items()]


def ablations() -> list[System]:
    families = (name for name in FEATURES if name != "request")
    return [
        System(f"without {name}", "ablation", {"scorer": {"without": name}}) for name in families
    ]
