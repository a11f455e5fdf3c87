"""Reads a time in the past as a person would write it, for `tetris scores --since`."""

import re
import time
from datetime import date, datetime, timedelta

_SECONDS_BY_INITIAL = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_TIME_AGO = re.compile(
    r"(?P<count>[0-9]{1,6}(\.[0-9]+)?) *"
    r"(?P<unit>s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)"
    r"( ago)?"
)
_TIME_OF_DAY = re.compile("[0-9]{1,2}:[0-9]{2}")


class Since:
    """Since is the kind of a setting that holds a past time.

    It takes a length of time (`45m`, `2 hours ago`), a day (`today`, `2026-12-24`), a time of this
    day (`9:30`), or a day and a time. All are in local time.
    """

    allowed = "a time such as today, 09:30, 45m, 2h, 7d, 2026-12-24 or '2026-12-24 09:30'"

    def parse(self, value: object) -> int:
        """Return the time as a Unix time, which is never before 1970. Raises ValueError."""
        text = str(value).strip().lower()
        try:
            return max(0, int(_unix_time(text)))
        except (ValueError, OverflowError):
            raise ValueError(f"{value!r} is not {self.allowed}") from None


def _unix_time(text: str) -> float:
    if ago := _TIME_AGO.fullmatch(text):
        seconds_in_unit = _SECONDS_BY_INITIAL[ago["unit"][0]]
        return time.time() - float(ago["count"]) * seconds_in_unit
    return datetime.fromisoformat(_in_iso_format(text)).timestamp()


def _in_iso_format(text: str) -> str:
    today = date.today()
    if text == "today":
        return today.isoformat()
    if text == "yesterday":
        return (today - timedelta(days=1)).isoformat()
    if _TIME_OF_DAY.fullmatch(text):
        hours, minutes = text.split(":")
        return f"{today.isoformat()} {hours.zfill(2)}:{minutes}"
    return text.upper()  # ISO 8601 has its T and its Z in capitals.
