"""What the default is compared with. Each is the shipped `Memory` with other settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tailrecall import Settings
from tailrecall.harness import FAMILIES, OUTCOME_FAMILIES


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
    defaults = Settings().model_dump()
    return [
        System(f"without {name}", "ablation", scaled_family(defaults, name, 0)) for name in FAMILIES
    ]


def scaled_family(settings: Mapping[str, Any], family: str, scale: float) -> dict[str, Any]:
    """Settings in which that family's signals count so many times as much."""
    sections = {"weights": FAMILIES[family], "outcomes": OUTCOME_FAMILIES.get(family, ())}
    return {
        section: {name: round(settings[section][name] * scale, 3) for name in names}
        for section, names in sections.items()
        if names
    }
