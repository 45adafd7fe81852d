"""Reads dates and times as people write them, without guessing."""

import re
from datetime import date, datetime, time, timedelta, timezone

from ms4_es.domain.wording import MONTHS, quoted
from ms4_es.domain.zone import FIRST_YEAR, LAST_YEAR, When

_ISO = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NUMERIC = r"(?P<a>\d{1,2})(?P<mark>[-/.])(?P<b>\d{1,2})(?P=mark)(?P<year>\d{4}|\d\d)"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d{1,2})[-/.](?P<day>\d{1,2})",
    r"(?P<year>\d{4})[ -](?P<name>[a-z]{3,9})\.?[ -](?P<day>\d{1,2})",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
    _NUMERIC,
    r"(?P<name>[a-z]{3,9})\.?[ -](?P<day>\d{1,2})(?:st|nd|rd|th)?(?:,|,?[ -])(?P<year>\d{4}|\d\d)",
    r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[ -](?P<name>[a-z]{3,9})\.?,?[ -](?P<year>\d{4}|\d\d)",
)
_REST = r"(?:(?:t|,? (?:at )?)(?P<time>\d.*|noon))?"
_TIME = (
    r"(?P<hour>\d{1,2})(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?)? ?(?:(?P<half>[ap])\.?(?:m\.?)?)? ?"
    r"(?P<zone>z|utc|gmt|[ecmp][sd]t)?(?:(?P<sign>[+-])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?"
)
_OFFSETS = {"edt": -4, "est": -5, "cdt": -5, "cst": -6, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8}
_LAST_SHORT_YEAR = 59  # 3/6/26 can only be 2026, but 1/2/70 could be either century
_AM_OR_PM = re.compile(r"(?:^|[\st])([1-6]:\d\d)(?::\d\d(?:[.,]\d+)?)?+(?!\s*[ap])", re.IGNORECASE)
_FORMS = "write it as 2026-03-06, 2026-03-06T10:00, 3/6/2026 10:00 AM or March 6, 2026"


def read_when(value: object, *, day_first: bool = False, clock_24: bool = False) -> When:
    """Read a date, or a time that may lack an offset. Raises ValueError with the cause and the fix.

    A time such as 2:00 is refused, unless `clock_24` says that the text comes from a 24-hour clock.
    """
    if isinstance(value, date):
        when = value
    elif isinstance(value, str):
        when = _read_text(value, day_first)
        if not clock_24 and (typed := ambiguous_time(value)):
            raise ValueError(f"is {typed} AM or PM? Write {typed} PM, or {typed} AM")
    else:
        raise ValueError(f"{quoted(value)} is no date or time; {_FORMS}")
    if not FIRST_YEAR <= when.year <= LAST_YEAR:
        raise ValueError(f"{quoted(value)} is outside the years {FIRST_YEAR} to {LAST_YEAR}; check the year")
    return when


def ambiguous_time(text: str) -> str | None:
    """Find a time from 1:00 to 6:59 with no AM or PM and no leading zero. People often mean the afternoon by it."""
    found = _AM_OR_PM.search(text)
    return found[1] if found else None


def numeric_date(text: str) -> tuple[int, str, int] | None:
    """The first number, the mark and the second number of a date like 3/6/2026, whose order depends on custom."""
    found = re.fullmatch(_WEEKDAY + _NUMERIC + _REST, _tidy(text), re.ASCII)
    return (int(found["a"]), found["mark"], int(found["b"])) if found else None


def from_serial(serial: float, *, epoch: date = date(1899, 12, 30)) -> When:
    """A spreadsheet's count of days. Its fraction is the time, to the minute if it has only a few decimals."""
    step = 60 if round(serial, 4) == serial else 1
    moment = datetime.combine(epoch, time()) + timedelta(seconds=round(serial * 86_400 / step) * step)
    return moment if serial % 1 else moment.date()


def _tidy(text: str) -> str:
    return " ".join(text.lower().split())


def _read_text(text: str, day_first: bool) -> When:
    try:
        if _ISO.fullmatch(text):
            return date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
        tidy = _tidy(text)
        for form in _DATES:
            if found := re.fullmatch(_WEEKDAY + form + _REST, tidy, re.ASCII):
                day = _date(found.groupdict(), day_first)
                return datetime.combine(day, _time(found["time"])) if found["time"] else day
    except ValueError as error:
        raise ValueError(f"{quoted(text)} is no real date or time ({error}); {_FORMS}") from None
    raise ValueError(f"{quoted(text)} is no date or time; {_FORMS}")


def _date(parts: dict[str, str], day_first: bool) -> date:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        if year > _LAST_SHORT_YEAR:
            raise ValueError("the year needs four digits")
        year += 2000
    if "a" in parts:
        month, day = (parts["b"], parts["a"]) if day_first else (parts["a"], parts["b"])
        return date(year, int(month), int(day))
    if "name" in parts:
        for number, name in enumerate(MONTHS, 1):
            if name.lower().startswith(parts["name"]):
                return date(year, number, int(parts["day"]))
        raise ValueError("no such month")
    return date(year, int(parts["month"]), int(parts["day"]))


def _time(text: str) -> time:
    if military := re.fullmatch(r"(\d\d)(\d\d)(?: ?h(?:rs?|ours)?)?", text, re.ASCII):
        return time(int(military[1]), int(military[2]))
    if text in ("noon", "12 noon"):
        return time(12)
    found = re.fullmatch(_TIME, text, re.ASCII)
    if not found or not (found["minute"] or found["half"]):
        raise ValueError("the time can't be read")
    hour = int(found["hour"])
    if found["half"]:
        if hour > 12 or (hour == 0 and found["half"] == "p"):
            raise ValueError("AM and PM go with hours 1 to 12")
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    offset = None
    if found["sign"]:
        size = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        offset = timezone(-size if found["sign"] == "-" else size)
    elif found["zone"]:
        offset = timezone(timedelta(hours=_OFFSETS.get(found["zone"], 0)))
    return time(hour, int(found["minute"] or 0), int(found["second"] or 0), tzinfo=offset)
