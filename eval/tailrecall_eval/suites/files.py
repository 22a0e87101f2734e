"""Read a suite's files, so that any fault names its file and its entry."""

import gzip
import json
import lzma
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from tailrecall import InputError
from tailrecall.harness import explain

_OPENERS: dict[str, Any] = {".xz": lzma.open, ".gz": gzip.open}


class Shape(BaseModel):
    """The base of a data set's records. It accepts numbers as ids, and ignores unknown keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="ignore")


@contextmanager
def at(path: Path, place: str = "") -> Iterator[None]:
    where = f"{path}, {place}" if place else str(path)
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{where}: {explain(error.errors())}") from None
    except UnicodeDecodeError:
        raise InputError(f"{where}: not UTF-8 text: save it as UTF-8") from None
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{where}: malformed JSON ({error})") from None
    except (ValueError, lzma.LZMAError, EOFError, OSError) as error:
        raise InputError(f"{where}: {getattr(error, 'strerror', None) or error}") from None


def text_of(path: Path) -> str:
    with at(path), _OPENERS.get(path.suffix, open)(path, "rt", encoding="utf-8-sig") as file:
        text: str = file.read()
        return text


def document(path: Path) -> Any:
    return _parsed(text_of(path), path)


def lines(path: Path) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, with its place."""
    return _lines(text_of(path))


def records(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each record with its place, from a file of JSON Lines or of one JSON array."""
    if (text := text_of(path)).lstrip().startswith("["):
        return ((f"entry {n}", entry) for n, entry in enumerate(_parsed(text, path), 1))
    return ((place, _parsed(line, path, place)) for place, line in _lines(text))


def _lines(text: str) -> Iterator[tuple[str, str]]:
    numbered = enumerate(text.split("\n"), 1)
    return ((f"line {number}", line) for number, line in numbered if line.strip())


def _parsed(text: str, path: Path, place: str = "") -> Any:
    with at(path, place):
        return json.loads(text, strict=False)
