"""Times as exports and spreadsheets spell them. One without a zone is UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from adapters.exports.records import DateOrder
from adapters.exports.sources import BadInput

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

_from_iso = datetime.fromisoformat
_NUMBER = re.compile(r"-?\d+(?:[.,]\d+)?")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([./-])(\d\d?)\2\d{2,4}\b")
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4, "PST": -8, "PDT": -7}


def date_order(values: Iterable[str]) -> DateOrder | None:
    """The order of day and month, if one of these dates shows it."""
    for value in values:
        if match := NUMERIC_DATE.search(value):
            if int(match[1]) > 12 or match[2] == ".":
                return "dmy"
            if int(match[3]) > 12:
                return "mdy"
    return None


def parse_time(value: str | float, order: DateOrder | None = None) -> datetime:
    """Raises ValueError. A number counts seconds since 1970, or milliseconds or less if it is too large."""
    try:
        if not isinstance(value, str):
            return _from_number(value)
        if ":" not in value and _NUMBER.fullmatch(value.strip()):
            return _from_number(float(value.replace(",", ".")))
        try:
            time = _from_iso(value)
        except ValueError:
            time = _spelled(value, order)
        if time.tzinfo is UTC:
            return time
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError(f"the time {str(value)[:40]!r} is out of range") from None


def _from_number(number: float) -> datetime:
    for _ in range(3):
        number = number / 1000 if abs(number) > 1e11 else number
    return EPOCH + timedelta(seconds=number)


def _spelled(value: str, order: DateOrder | None) -> datetime:
    from dateutil import parser

    def zone(name: str | None, offset: int | None) -> int:
        if offset is None and name and name not in _ZONES:
            raise ValueError
        return _ZONES.get(name or "UTC", 0) * 3600 if offset is None else offset

    numeric = NUMERIC_DATE.search(value)
    order = (order or date_order([value])) if numeric else None
    if numeric and not order and int(numeric[1]) != int(numeric[3]):
        raise BadInput(f"in {value!r} either day or month may come first. Give --date-order dmy or mdy.")
    try:
        # In "UTC+2" people mean two hours ahead, and dateutil two hours behind.
        plain = re.sub(r"(?:UTC|GMT)(?=[+-])", "", value)
        time = parser.parse(plain, dayfirst=order == "dmy", tzinfos=zone, default=datetime.min)  # noqa: DTZ901
        if time.year == 1:
            raise ValueError
    except ValueError:
        raise ValueError(f"{value[:40]!r} is not a date and time such as 2024-05-31 14:05") from None
    return time
