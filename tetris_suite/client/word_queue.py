"""Words for a classic engine, whose line ending may be unknown as yet."""

from tetris_suite.protocol.dialect import LINE_ENDINGS

_MAX_FOR_AN_ENDING, _MAX_FOR_THEIR_TURN = 32, 1000
# With no line ending, time is all that parts two words for an engine that takes a read for one.
_BETWEEN_BARE_WORDS = 0.01


class WordQueue:
    """A bare word is safe in every dialect. What follows it waits for the line ending."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.has_spoken = False
        self.deadline: float | None = None
        """When to call `speak` again, for a word that is only waiting for time to pass."""
        self._line_is_open = False
        self._quiet_until = 0.0

    def add(self, word: str) -> None:
        if len(self.waiting) < (_MAX_FOR_THEIR_TURN if self.deadline else _MAX_FOR_AN_ENDING):
            self.waiting.append(word)

    def speak(self, eol: str | None, now: float) -> bytes:
        """All that is safe to send now."""
        data, self.deadline = b"", None
        while True:
            if self._line_is_open:
                if eol is None:
                    return data
                data += LINE_ENDINGS[eol]
                self._line_is_open = False
            if not self.waiting:
                return data
            if eol == "none" and now < self._quiet_until:
                self.deadline = self._quiet_until
                return data
            data += self.waiting.pop(0).encode()
            self.has_spoken = self._line_is_open = True
            self._quiet_until = now + _BETWEEN_BARE_WORDS
