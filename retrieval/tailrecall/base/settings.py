"""The store's one settings file."""

import re
import tomllib
from collections.abc import Mapping, MutableMapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from tailrecall.base.checks import explain
from tailrecall_indexers.core import InputError, replace_text

FILE_NAME = "settings.toml"
MAX_BUDGET = 200_000
_FITTED_TABLES = {"weights", "gate", "outcomes", "bearing", "likely_files"}


class SettingsGroup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Scorer(SettingsGroup):
    """Settings for evaluations: another file of weights, and a family of features to turn off."""

    weights: str = ""
    without: str = ""


class Redaction(SettingsGroup):
    patterns: tuple[str, ...] = ()
    emails: bool = False
    phones: bool = False

    @field_validator("patterns")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            try:
                re.compile(pattern)
            except (re.error, RecursionError, OverflowError) as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
        return patterns


class Cooling(SettingsGroup):
    """Prices are for a million tokens, in any currency."""

    default: bool = False
    keep: int = Field(default=5, ge=0)
    batch: int = Field(default=10, ge=1)
    min_chars: int = Field(default=1200, ge=0)
    start_at: float = Field(default=0.0, ge=0, le=1)
    quote_chars: int = Field(default=0, ge=0, le=2000)
    full_history: bool = False
    evidence_tokens: int = Field(default=2000, ge=0)
    recall_share: float = Field(default=0.1, ge=0, le=1)
    input_price: float = Field(default=1.0, ge=0)
    cached_price: float = Field(default=0.1, ge=0)
    write_price: float = Field(default=0.0, ge=0)  # where writing to the cache costs more
    # How long the provider keeps an unused prompt cache. 0 means that it never expires.
    cache_minutes: float = Field(default=0.0, ge=0)

    @property
    def miss_price(self) -> float:
        return max(self.input_price, self.write_price)

    def has_expired(self, idle: timedelta) -> bool:
        return 0 < self.cache_minutes < idle / timedelta(minutes=1)


class Notes(SettingsGroup):
    card_budget: int = Field(default=900, ge=0, le=MAX_BUDGET)
    in_workspace: bool = False
    user_scope: bool = True
    review: bool = False  # whether every lesson waits in the inbox


class Endpoint(SettingsGroup):
    url: str = Field(pattern="^https?://")
    model: str
    key_variable: str = ""
    timeout: float = Field(default=60, gt=0)


class Distillation(SettingsGroup):
    """Which models write lessons.

    The endpoints are tried in order. If there are none, `by_hosts` lets the host that ran a session
    write its lessons.
    """

    endpoints: tuple[Endpoint, ...] = ()
    by_hosts: bool = False
    daily_tokens: int = Field(default=200_000, ge=0)
    quiet_minutes: float = Field(default=20, ge=0)
    after: int = Field(default=20, ge=1)

    @property
    def has_a_model(self) -> bool:
        return self.by_hosts or bool(self.endpoints)


class Source(SettingsGroup):
    name: str = Field(pattern="^[a-z][a-z0-9-]{0,23}$")
    url: str = Field(pattern="^https?://")
    token_file: str
    workspace: str = ""
    timeout: float = Field(default=0.5, gt=0, le=60)
    fallback: str = Field(default="", pattern="^(https?://|$)")


class Settings(SettingsGroup):
    model: str = "ibm-granite/granite-embedding-97m-multilingual-r2"
    query_prefix: str | None = None
    passage_prefix: str | None = None
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    vectors: str = ""
    exclude: tuple[Annotated[str, Field(pattern=r"\S")], ...] = ()
    budget: int = Field(default=900, ge=0, le=MAX_BUDGET)
    session_budget: int = Field(default=12_000, ge=0)
    threshold: float = Field(default=0.5, ge=0, le=1)
    ranker: Literal["context", "words", "vectors", "rank-fusion", "newest"] = "context"
    scorer: Scorer = Scorer()
    redaction: Redaction = Redaction()
    cooling: Cooling = Cooling()
    notes: Notes = Notes()
    distillation: Distillation = Distillation()
    sources: tuple[Source, ...] = ()

    def overridden(self, overrides: Mapping[str, Any], source: str = "settings") -> "Settings":
        """Return a copy with the overrides applied. An error names `source` as their origin."""
        if not isinstance(overrides, Mapping):
            raise InputError(f"{source} must be a mapping, not {type(overrides).__name__}")
        values = self.model_dump()
        _merge(values, overrides)
        try:
            return Settings.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{source}: {explain(error.errors())}") from None


def load_settings(folder: Path) -> Settings:
    path = folder / FILE_NAME
    try:
        return Settings().overridden(tomllib.loads(_migrated(path)), str(path))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not UTF-8 TOML: {error}") from None


def is_set(folder: Path, table: str, name: str) -> bool:
    """Whether the file gives that setting, as opposed to leaving it at its default."""
    return name in tomllib.loads(_migrated(folder / FILE_NAME)).get(table, {})


def save_settings(folder: Path, changes: Mapping[str, Any]) -> Path:
    """Write the changes, keeping the user's other settings and comments."""
    import tomlkit

    load_settings(folder).overridden(changes)
    path = folder / FILE_NAME
    document = tomlkit.parse(_migrated(path))
    _merge(document, changes)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    replace_text(path, tomlkit.dumps(document))
    return path


def _migrated(path: Path) -> str:
    """Return the file's text, after removing from the file any obsolete tables of fitted numbers.

    An earlier release's `tune` command wrote those tables, for a different ranker.
    """
    text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    if obsolete := _FITTED_TABLES & tomllib.loads(text).keys():
        import tomlkit

        document = tomlkit.parse(text)
        for name in obsolete:
            del document[name]
        text = tomlkit.dumps(document)
        with suppress(OSError):  # a read-only store is migrated anew each time
            replace_text(path, text)
    return text


def _merge(values: MutableMapping[str, Any], changes: Mapping[str, Any]) -> None:
    for name, value in changes.items():
        if isinstance(value, Mapping) and isinstance(values.get(name), MutableMapping):
            _merge(values[name], value)
        else:
            values[name] = value
