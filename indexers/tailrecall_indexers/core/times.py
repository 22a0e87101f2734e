"""Times are aware UTC datetimes in the interface and microseconds since 1970 at rest."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime, time, timedelta

from tailrecall_indexers.core.errors import InputError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PRETENDED = ContextVar[datetime | None]("clock", default=None)
_MICROSECOND = timedelta(microseconds=1)
_LEAP_SECOND = re.compile(r"(?<=\d:\d\d:)60")
_DAY = re.compile(r"\s*\d{4}-?\d\d-?\d\d\s*")


def parse_time(value: object) -> datetime:
    """Read a datetime or any ISO 8601 spelling. A time without a zone is UTC."""
    try:
        moment = value if isinstance(value, datetime) else _from_iso(value)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError(f"{value!r:.60} is not an ISO 8601 time like 2026-03-01T09:30Z") from None


def parse_start(value: object) -> datetime:
    """Parse the start of a period. A date alone means the start of the user's local day."""
    return _within_day(value, time.min)


def parse_end(value: object) -> datetime:
    """Parse the end of a period. A date alone means the end of the user's local day."""
    return _within_day(value, time.max)


def _within_day(value: object, clock: time) -> datetime:
    moment = parse_time(value)
    if isinstance(value, str) and _DAY.fullmatch(value):
        return from_local(datetime.combine(moment, clock))
    return moment


def from_local(wall_clock: datetime) -> datetime:
    try:
        return wall_clock.astimezone(UTC)
    except (ValueError, OverflowError, OSError):  # the edge of the calendar has no local time
        return wall_clock.replace(tzinfo=UTC)


def to_local(moment: datetime) -> datetime:
    """Return the moment in the user's local time, as a datetime without a zone."""
    try:
        return moment.astimezone().replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        return moment.replace(tzinfo=None)


def local_day(moment: datetime | str | None) -> str:
    return to_local(parse_time(moment)).date().isoformat() if moment else "undated"


def _from_iso(value: object) -> datetime:
    if not isinstance(value, str):
        raise ValueError(value)
    text = _LEAP_SECOND.sub("59", value.strip().upper())
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        from dateutil.parser import isoparser  # 35 times slower, so it gets only the rest

        return isoparser().isoparse(text)  # ordinal dates, 24:00, a month alone


def to_micros(moment: datetime) -> int:
    return (parse_time(moment) - _EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return _EPOCH + timedelta(microseconds=micros)


def now() -> datetime:
    return _PRETENDED.get() or datetime.now(UTC)


@contextmanager
def clock_at(moment: datetime | None) -> Iterator[None]:
    """Within the block, `now` is that moment. A replayed session then has its own "yesterday"."""
    token = _PRETENDED.set(moment)
    try:
        yield
    finally:
        _PRETENDED.reset(token)
