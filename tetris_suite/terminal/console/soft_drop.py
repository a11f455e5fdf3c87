"""The setting for the speed of a soft drop."""

from tetris_suite.base.setting_types import Number, did_you_mean, plain_name

NORMAL, INSTANT = "normal", "instant"
_ROWS_A_SECOND = Number(1, 1000)


class SoftDropSpeed:
    """`normal` repeats as left and right do."""

    allowed = f"{NORMAL}, {INSTANT}, or rows a second from 1 to 1000"

    def parse(self, value: object) -> float | str:
        if (name := plain_name(str(value))) in (NORMAL, INSTANT):
            return name
        try:
            return _ROWS_A_SECOND.parse(value)
        except ValueError:
            hint = did_you_mean(name, (NORMAL, INSTANT))
            raise ValueError(f"{value!r} is not {self.allowed}{hint}") from None
