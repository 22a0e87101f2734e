"""Find the periods that a query names: "8 May 2023", "in March", "last week", "2023年5月".

`dateparser` is not used: it gives no periods, and saw dates in 77 of 200 prompts, against 2 here.
"""

import re
from collections.abc import Callable, Iterator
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
_LAST_DAYS = re.compile(
    rf"(?:last|past|最近) ?(\d{{1,3}}|{'|'.join(_NUMBERS)})(?: of)? ?(?:days|天)"
)
_NEARLY = timedelta(days=45)  # after a history's end, a date is still taken for one of that year
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_NAME = "|".join(_WEEKDAYS)
# A weekday, with the week that it is in if that is named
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
# For each phrase, given today: how many days ago its period begins, and how many days it lasts
_PHRASES: dict[str, Callable[[datetime], tuple[int, int]]] = {
    r"\btoday\b|this (?:morning|afternoon|evening)|今天": lambda _: (0, 1),
    r"(?<!day before )yesterday|last night|昨天|昨晚": lambda _: (1, 1),
    r"day before yesterday|前天": lambda _: (2, 1),
    r"this week\b|本周|这周": lambda today: (today.weekday(), 7),
    r"(?<!the )last week\b|上周|上星期": lambda today: (today.weekday() + 7, 7),
    r"last weekend": lambda today: (today.weekday() + 2, 2),
    r"(?:past|the last) week\b": lambda _: (7, 8),
    r"this month|本月|这个月": lambda today: (today.day - 1, 31),
    r"(?<!the )last month|上个月": lambda today: (
        today.day - 1 + (n := _last_months_days(today)),
        n,
    ),
    r"(?:past|the last) month": lambda _: (31, 32),
}


def periods(query: str, now: datetime, newest: datetime, *, bounds: bool = False) -> list[Period]:
    """Return the periods that the query names, as whole days in the user's time zone.

    A date with no year is the last one that the history, which ends at `newest`, can know of. With
    `bounds`, "since", "before" and "after" stretch a period to the present or to the beginning.
    """
    text, today = _spelt_out(query), datetime.combine(to_local(now), time.min)
    try:
        found = list(_on_the_calendar(text, to_local(min(now, newest + _NEARLY))))
        if re.search(r"\bweek (?:of|starting|beginning)\b", text):
            found = [(start, start + timedelta(days=7)) for start, _ in found]
        elif len(found) == 2 and re.search(r"\bbetween\b|\bfrom\b.*\b(?:to|until)\b|[到至]", text):
            found = [(min(found)[0], max(found)[1])]
        days = ((today - timedelta(back), timedelta(n)) for back, n in _days_ago(text, today))
        found = found or [(start, start + length) for start, length in days]
        found = _stretched(found, query, today) if found and bounds else found
        return [(from_local(start), from_local(end)) for start, end in found[:_MAX_PERIODS]]
    except (OverflowError, ValueError):  # `now` is at the edge of the calendar
        return []


def _stretched(found: list[Period], query: str, today: datetime) -> list[Period]:
    first, last = min(found)[0], max(found)[1]
    present = max(today + timedelta(1), last)
    if re.search(r"\bsince\b|以来", query.lower()):
        return [(first, present)]
    if bound := _BOUND.search(without_dates(query, "\0")):
        is_before = (bound[1] or bound[2]) in ("before", "前")
        return [(_BEGINNING, first) if is_before else (last, present)]
    return found


def _days_ago(text: str, today: datetime) -> Iterator[tuple[int, int]]:
    """Yield how many days before today each period begins, and how many days it lasts."""
    for pattern in _DAYS_OF_A_WEEK:
        for match in pattern.finditer(text):
            back = today.weekday() - _WEEKDAY_NUMBERS[match["day"]]
            week = match.groupdict().get("week")
            back += 7 if week in ("last", "上") else 0
            yield (back if week else back % 7 or 7), 1
        text = pattern.sub(" ", text)  # so that "Monday last week" is not also that week
    yield from (days(today) for phrase, days in _PHRASES.items() if re.search(phrase, text))
    for count, unit in _AGO.findall(text):  # "two weeks ago" means the week around that day
        length = max(_UNIT_DAYS[unit], 3 if count in ("few", "几") else 1)
        yield (_NUMBERS.get(count) or int(count)) * _UNIT_DAYS[unit] + length // 2, length
    for count in _LAST_DAYS.findall(text):
        yield (number := _NUMBERS.get(count) or int(count)), number + 1


def _last_months_days(today: datetime) -> int:
    return (today - timedelta(today.day)).day


def without_dates(query: str, mark: str = " ") -> str:
    text = _spelt_out(query)
    for pattern in (*_CALENDAR, _AGO, *_DAYS_OF_A_WEEK, _LAST_DAYS, *map(re.compile, _PHRASES)):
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


def closeness_in_time(times: Array, named: list[Period]) -> Array:
    """1 within a named period. It fades slowly afterwards, since things are told after the fact."""
    closeness, day = np.zeros(len(times)), timedelta(days=1) / timedelta(microseconds=1)
    for start, end in named:
        early, late = (to_micros(start) - times) / day, (times - to_micros(end)) / day
        closeness = np.maximum(closeness, np.exp(-np.maximum(early, late / 4).clip(min=0)))
    return closeness
