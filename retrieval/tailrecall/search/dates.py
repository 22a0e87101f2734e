"""Find the periods that a query names: "8 May 2023", "in March", "last week", "2023年5月".

`dateparser` gives moments and not periods, so "last week" and "22 to 24 December" are read here.
"""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta

import numpy as np
from dateutil.relativedelta import relativedelta

from tailrecall_indexers.core import from_local, to_local, to_micros
from tailrecall_indexers.index import Array

Period = tuple[datetime, datetime]

_MAX_PERIODS = 8
_YEARS_APART = 12  # further from now, four digits alone are more likely a quantity
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(_MONTHS.split(), 1)}
_MONTH = "(?P<month>" + "|".join(f"{m}|{m[:3]}" for m in _MONTHS.split()) + r"|sept)\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_PART_OF_A_YEAR = "(?:start|beginning|end|rest|half|quarter|all|spring|summer|autumn|fall|winter)"
# "in 2000 ms" and "in 2048 chunks" count something.
_UNIT = r"(?:[%x×]|(?:[mµnu]?s|[kmg]i?b|px|secs?|mins?|(?!was\b|[hd]oes\b|has\b)\w{3,}s)\b)"
_CALENDAR = [
    re.compile(pattern)
    for pattern in (
        rf"(?<!\d){_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)",
        rf"(?:{_YEAR} ?年 ?)?(?<!\d)(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号號])?",
        rf"\b{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"\b{_MONTH},? (?:of )?{_YEAR}",
        rf"\b(?:in|during|last|early|late|mid|of)[ -]{_MONTH}",
        rf"\b(?:in|during|{_PART_OF_A_YEAR} of) {_YEAR}(?! ?{_UNIT})",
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
_LAST_DAYS = re.compile(
    rf"(?:last|past|最近) ?(\d{{1,3}}|{'|'.join(_NUMBERS)})(?: of)? ?(?:days|天)"
)
_NEARLY = timedelta(days=45)  # after a history's end, a date is still taken for one of that year
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NAME = "|".join(_WEEKDAYS)
_WEEKDAY = re.compile(rf"\b(?:last|on|past) ({_NAME})\b")
# The weekdays that `calendar_periods` knows, each with the week that it names, if any.
_DAYS_OF_A_WEEK = [
    re.compile(pattern)
    for pattern in (
        rf"\b(?:on )?(?P<day>{_NAME}),? (?:of )?(?P<week>last|this) week\b",
        rf"\b(?P<week>last|this) week(?:'s|,? on|,)? (?P<day>{_NAME})\b",
        rf"\b(?P<week>this) (?P<day>{_NAME})\b",
        rf"(?:\b(?:last|on|past) |^|(?<= do )|(?<= done )|(?<=happened )|(?<=since )|(?<=before )"
        rf"|(?<=after ))(?P<day>{_NAME})\b",
        r"(?<![每下个])(?:(?P<week>上|这|本)个?)?(?:周|星期|礼拜)(?P<day>[一二三四五六日]|(?<!周)天)"
        r"(?![直共起些个下样般切定次志])",
    )
]
_WEEKDAY_NUMBERS = {"天": 6} | {
    name: number for names in (_WEEKDAYS, "一二三四五六日") for number, name in enumerate(names)
}
_ANY_MONTH = "|".join(_MONTH_NUMBERS)
_TO = r" ?(?:to|until|through|[-–~到至]) ?"
_ORDINAL = r"\d{1,2}(?:st|nd|rd|th)?"
# "22 to 24 December" says the month once.
_RANGES = {
    rf"\b(?<![-/])({_ORDINAL}){_TO}({_ORDINAL}) (?:of )?{_MONTH}": r"between \1 \3 and \2 \3",
    rf"\b{_MONTH} ({_ORDINAL}){_TO}({_ORDINAL})\b(?! (?:{_ANY_MONTH}))": r"between \1 \2 and \1 \3",
    rf"\b({_ORDINAL}) and ({_ORDINAL}) (?:of )?{_MONTH}": r"\1 \3 and \2 \3",
    rf"(\d\d?月)(\d\d?)[日号]?{_TO}(\d\d?[日号])": r"\1\2日到\1\3",
}
_BOUND = re.compile(r"(?<!day )\b(before|after) (?:the )?\0|\0 ?[之以]([前后])")
_BEGINNING = datetime(1970, 1, 3)


def periods(query: str, now: datetime) -> list[Period]:
    """Days are those of the user's time zone."""
    text, now = query.lower(), to_local(now)
    try:
        found = list(_on_the_calendar(text, now)) or list(_before_now(text, now))
        return [(from_local(start), from_local(end)) for start, end in found[:_MAX_PERIODS]]
    except (OverflowError, ValueError):  # `now` is at the edge of the calendar
        return []


def calendar_periods(query: str, now: datetime, newest: datetime) -> list[Period]:
    """As `periods`, but "yesterday" and "last week" are exactly that day and that week.

    A date with no year is the last one that the history, which ends at `newest`, can know of.
    """
    text, today = _spelt_out(query), datetime.combine(to_local(now), time.min)
    try:
        latest = to_local(min(now, newest + _NEARLY))
        found = list(_on_the_calendar(text, latest))
        if re.search(r"\bweek (?:of|starting|beginning)\b", text):
            found = [(start, start + timedelta(days=7)) for start, _ in found]
        elif len(found) == 2 and re.search(r"\bbetween\b|\bfrom\b.*\b(?:to|until)\b|[到至]", text):
            found = [(min(found)[0], max(found)[1])]
        days = ((today - timedelta(back), timedelta(n)) for back, n in _whole_days(text, today))
        found = found or [(start, start + length) for start, length in days]
        if found and re.search(r"\bsince\b|以来", text):
            found = [(min(found)[0], max(today + timedelta(1), max(found)[1]))]
        elif found and (bound := _BOUND.search(without_dates(query, "\0"))):
            is_before = (bound[1] or bound[2]) in ("before", "前")
            after = max(found)[1], max(today + timedelta(1), max(found)[1])
            found = [(_BEGINNING, min(found)[0]) if is_before else after]
        exact = [(from_local(start), from_local(end)) for start, end in found[:_MAX_PERIODS]]
    except (OverflowError, ValueError):
        return []
    return exact or periods(query, now)


def _whole_days(text: str, today: datetime) -> Iterator[tuple[int, int]]:
    """How many days before today each period begins, and how many it lasts."""
    weekday, previous = today.weekday(), today - timedelta(today.day)
    for pattern in _DAYS_OF_A_WEEK:
        for match in pattern.finditer(text):
            back, week = weekday - _WEEKDAY_NUMBERS[match["day"]], match.groupdict().get("week")
            back += 7 if week in ("last", "上") else 0
            yield (back if week else back % 7 or 7), 1
        text = pattern.sub(" ", text)  # so that "Monday last week" is not also that week
    named = {
        r"\btoday\b|this (?:morning|afternoon|evening)|今天": (0, 1),
        r"(?<!before )yesterday|last night|昨天|昨晚": (1, 1),
        r"before yesterday|前天": (2, 1),
        r"this week\b|本周|这周": (weekday, 7),
        r"(?<!the )last week\b|上周|上星期": (weekday + 7, 7),
        r"(?:past|the last) week\b": (7, 8),
        r"this month|本月|这个月": (today.day - 1, 31),
        r"(?<!the )last month|上个月": (today.day - 1 + previous.day, previous.day),
    }
    yield from (span for pattern, span in named.items() if re.search(pattern, text))
    for count, unit in _AGO.findall(text):
        if _UNIT_DAYS[unit] == 1 and count not in ("few", "几"):
            yield _NUMBERS.get(count) or int(count), 1
    for count in _LAST_DAYS.findall(text):
        yield (days := _NUMBERS.get(count) or int(count)), days + 1


def without_dates(query: str, mark: str = " ") -> str:
    text = _spelt_out(query)
    for pattern in (*_CALENDAR, _AGO, *_DAYS_OF_A_WEEK, _LAST_DAYS, *map(re.compile, _RECENT)):
        text = pattern.sub(mark, text)
    return text


def _spelt_out(query: str) -> str:
    """In the forms that `_CALENDAR` knows. A month's name is a date if it is all that was typed."""
    text = query.lower()
    for pattern, both_ends in _RANGES.items():
        text = re.sub(pattern, both_ends, text)
    return f"in {text.strip()}" if text.strip() in _MONTHS.split() else text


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
    if not month and abs(start.year - now.year) > _YEARS_APART:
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


def closeness_in_time(times: Array, named: list[Period]) -> Array:
    """1 within a named period. It fades slowly afterwards, since things are told after the fact."""
    closeness, day = np.zeros(len(times)), timedelta(days=1) / timedelta(microseconds=1)
    for start, end in named:
        early, late = (to_micros(start) - times) / day, (times - to_micros(end)) / day
        closeness = np.maximum(closeness, np.exp(-np.maximum(early, late / 4).clip(min=0)))
    return closeness
