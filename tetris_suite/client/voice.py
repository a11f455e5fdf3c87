"""Words for a classic engine, whose line ending may be unknown as yet."""

from tetris_suite.protocol.dialect import LINE_ENDINGS

_MOST_WAITING_WORDS = 32


class ClassicVoice:
    """A bare word is safe in every dialect. What follows it waits for the line ending."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.has_spoken = False
        self._line_is_open = False

    def add(self, word: str) -> None:
        if len(self.waiting) < _MOST_WAITING_WORDS:
            self.waiting.append(word)

    def speak(self, eol: str | None) -> bytes:
        """All that is safe to send now."""
        data = b""
        while True:
            if self._line_is_open:
                if eol is None:
                    return data
                data += LINE_ENDINGS[eol]
            self._line_is_open = bool(self.waiting)
            if not self._line_is_open:
                return data
            data += self.waiting.pop(0).encode()
            self.has_spoken = True
