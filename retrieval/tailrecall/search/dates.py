"""Find the periods that a query names: "8 May 2023", "in March", "last week", "2023年5月"."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta

from dateutil.relativedelta import relativedelta

from tailrecall_indexers.core import from_local, to_local

Period = tuple[datetime, datetime]

_MAX_PERIODS = 8
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = "(?P<month>" + "|".join(f"{m}|{m[:3]}" for m in _MONTHS.split()) + r"|sept)\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        rf"(?:{_YEAR} ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号號])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|last|early|late|mid|of)[ -]{_MONTH}",
        rf"\b(?:in|during|of) {_YEAR}",
        rf"(?<!\d){_YEAR} ?年",
    )
]
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365, "天": 1, "周": 7, "月": 30, "年": 365}
_NUMBERS = {
    word: number
    for words in (
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
        "一二三四五六七八九十",
    )
    for number, word in enumerate(words, 1)
} | {"a": 1, "couple": 2, "few": 3, "两": 2, "几": 3}
_AGO = re.compile(
    rf"(?<![a-z\d])(\d{{1,3}}|{'|'.join(_NUMBERS)})(?: of)? ?个?"
    rf"({'|'.join(_UNIT_DAYS)})(?:s? ago|前)"
)
# How many days before now each phrase begins and ends.
_RECENT = {
    r"\btoday\b|this morning|今天": (1, 0),
    r"yesterday|last night|昨天|昨晚": (2, 0.5),
    r"前天": (3, 1),
    r"this week|past week\b|last weekend|本周|这周": (7, 0),
    r"last week\b|上周|上星期": (14, 1),
    r"this month|past month|本月|这个月": (31, 0),
    r"last month|上个月": (60, 1),
}
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_WEEKDAY = re.compile(rf"\b(?:last|on|past) ({'|'.join(_WEEKDAYS)})\b")


def periods(query: str, now: datetime) -> list[Period]:
    """Days are those of the user's time zone."""
    text, now = query.lower(), to_local(now)
    try:
        found = list(_on_the_calendar(text, now)) or list(_before_now(text, now))
        return [(from_local(start), from_local(end)) for start, end in found[:_MAX_PERIODS]]
    except (OverflowError, ValueError):  # `now` is at the edge of the calendar
        return []


def _on_the_calendar(text: str, now: datetime) -> Iterator[Period]:
    for pattern in _CALENDAR:
        for match in pattern.finditer(text):
            if period := _period(match.groupdict(), now):
                yield period
        text = pattern.sub(" ", text)  # so that "8 May 2023" is not also "May 2023"


def _period(parts: dict[str, str | None], now: datetime) -> Period | None:
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    number = _MONTH_NUMBERS.get(month[:3]) or int(month) if month else 1
    try:
        start = datetime(int(year or now.year), number, int(day or 1))
    except ValueError:
        return None
    if not year and start > now:
        start -= relativedelta(years=1)
    length = relativedelta(days=1) if day else relativedelta(months=1 if month else 12)
    return start, start + length


def _before_now(text: str, now: datetime) -> Iterator[Period]:
    spans: list[tuple[float, float]] = []
    for count, unit in _AGO.findall(text):
        middle, slack = (_NUMBERS.get(count) or int(count)) * _UNIT_DAYS[unit], _UNIT_DAYS[unit] / 2
        spans.append((middle + slack, middle - slack))
    for weekday in _WEEKDAY.findall(text):
        days = (now.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7
        spans.append((days + 0.5, days - 0.5))
    spans += [span for pattern, span in _RECENT.items() if re.search(pattern, text)]
    return ((now - timedelta(days=first), now - timedelta(days=last)) for first, last in spans)
