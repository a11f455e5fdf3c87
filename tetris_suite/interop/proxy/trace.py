"""What the proxy prints: its notes, and with --trace every byte that passes."""

import time

from tetris_suite.base.log import LineWriter
from tetris_suite.base.text import printable

_ESCAPES = {0x09: r"\t", 0x0A: r"\n", 0x0D: r"\r", 0x20: "␣", 0x5C: r"\\"}


def visible(data: bytes) -> str:
    return "".join(_ESCAPES.get(b) or (chr(b) if 32 < b < 127 else f"\\x{b:02x}") for b in data)


class Trace:
    def __init__(self, shows_bytes: bool) -> None:
        self._stdout = LineWriter(1) if shows_bytes else None
        self._stderr = LineWriter(2)
        self._start = time.monotonic()

    def passed(self, number: int, way: str, data: bytes) -> None:
        if self._stdout:
            elapsed = time.monotonic() - self._start
            self._stdout.write(f"{elapsed:8.3f} #{number} {way:<15} {visible(data)}")

    def note(self, number: int, text: str) -> None:
        self._stderr.write(f"#{number} {printable(text)}")

    def close(self) -> None:
        self._stderr.close()
        if self._stdout:
            self._stdout.close()
