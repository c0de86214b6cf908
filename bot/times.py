"""Times as people type and read them."""

import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from disentangler import UnbraidError

Clock = Callable[[], datetime]

LIVE = timedelta(minutes=30)
"""A conversation is live until it has been silent this long."""

_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_UNITS = _SECONDS | {"year": 365 * 86_400, "month": 30 * 86_400, "hr": 3600, "min": 60, "sec": 1}
_UNITS |= {unit[0]: _UNITS[unit] for unit in (*_SECONDS, "year")}
_SPAN = re.compile(rf"(\d{{1,6}}(?:\.\d+)?) ?({'|'.join(_UNITS)})s?(?: ago)?")


def utc_now() -> datetime:
    return datetime.now(UTC)


def parse_since(text: str, now: datetime) -> datetime:
    """The time that `2h`, `3 days`, `today`, `yesterday` or an ISO date means. Days begin in UTC."""
    typed = text.strip().lower()
    try:
        if span := _SPAN.fullmatch(typed):
            return now - timedelta(seconds=float(span[1]) * _UNITS[span[2]])
        if typed in ("today", "yesterday"):
            return now.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(typed == "yesterday")
        time = datetime.fromisoformat(typed.upper())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise UnbraidError(f"“{text[:40]}” is not a time. Try 90m, 2h, 3d, 1w or 2026-05-01.") from None


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    """Roughly, as in `3 hours`."""
    unit = next((unit for unit in ("day", "hour", "minute") if seconds >= 2 * _SECONDS[unit]), "second")
    return counted(round(seconds / _SECONDS[unit]), unit)


def elapsed(since: datetime, now: datetime) -> str:
    return duration(max((now - since).total_seconds(), 0))
