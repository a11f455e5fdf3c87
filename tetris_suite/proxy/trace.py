"""What the proxy prints: its notes, and with --trace every byte that passes."""

import os
import time

from tetris_suite.base.text import printable

_ESCAPES = {0x09: r"\t", 0x0A: r"\n", 0x0D: r"\r", 0x20: "␣", 0x5C: r"\\"}
_STDOUT, _STDERR = 1, 2


def visible(data: bytes) -> str:
    return "".join(_ESCAPES.get(b) or (chr(b) if 32 < b < 127 else f"\\x{b:02x}") for b in data)


class Trace:
    def __init__(self, shows_bytes: bool) -> None:
        self._shows_bytes = shows_bytes
        self._start = time.monotonic()

    def passed(self, number: int, way: str, data: bytes) -> None:
        if self._shows_bytes:
            elapsed = time.monotonic() - self._start
            _print(_STDOUT, f"{elapsed:8.3f} #{number} {way:<15} {visible(data)}")

    def note(self, number: int, text: str) -> None:
        _print(_STDERR, f"#{number} {printable(text)}")


def _print(descriptor: int, line: str) -> None:
    data = f"{line}\n".encode()
    try:
        while data:
            data = data[os.write(descriptor, data) :]
    except OSError:
        pass  # Whoever was reading has gone, which is no reason to stop the game.
