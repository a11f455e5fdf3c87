"""The value of --since."""

import re
import time
from datetime import date, datetime

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_UNIT = "s|secs?|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?"
_AGO = re.compile(rf"([0-9]{{1,6}}(?:\.[0-9]+)?) *({_UNIT})(?: ago)?")


class Since:
    """The kind of a setting that holds a past time. It gives a Unix time."""

    allowed = "a time such as today, 09:30, 45m, 2h, 7d, 2026-12-24 or '2026-12-24 09:30'"

    def parse(self, value: object) -> int:
        text = str(value).strip().lower()
        if ago := _AGO.fullmatch(text):
            return max(0, int(time.time() - float(ago[1]) * _SECONDS[ago[2][0]]))
        if text in ("today", "yesterday"):
            text = str(date.fromordinal(date.today().toordinal() - (text == "yesterday")))
        elif re.fullmatch("[0-9]{1,2}:[0-9]{2}", text):
            text = f"{date.today()} {text:0>5}"
        try:
            return max(0, int(datetime.fromisoformat(text.upper()).timestamp()))
        except (ValueError, OverflowError):
            raise ValueError(f"{value!r} is not {self.allowed}") from None
