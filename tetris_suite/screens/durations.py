"""Lengths of time, as they are shown."""


def format_duration(milliseconds: int, exact: bool = False) -> str:
    minutes, seconds = divmod(milliseconds // 1000, 60)
    return f"{minutes}:{seconds:02}" + (f".{milliseconds % 1000 // 10:02}" if exact else "")
