"""This module writes a length of time as a clock shows it."""


def format_duration(milliseconds: int, exact: bool = False) -> str:
    """Return minutes and seconds, such as `1:05`. An exact time has hundredths: `1:05.25`."""
    whole_seconds, thousandths = divmod(milliseconds, 1000)
    minutes, seconds = divmod(whole_seconds, 60)
    if exact:
        return f"{minutes}:{seconds:02}.{thousandths // 10:02}"
    return f"{minutes}:{seconds:02}"
