"""Words on their way to a quiz-protocol engine, whose line ending may not be known yet."""

from tetris_suite.core.protocol.dialect import LINE_ENDINGS

_MAX_AWAITING_EOL, _MAX_AWAITING_GAP = 32, 1000
# Some engines take each read for one word. With no line ending, only time can separate two.
_GAP = 0.01


class WordQueue:
    """One bare word is safe in every dialect. Later ones wait until the line ending is known."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.has_sent = False
        self.deadline: float | None = None
        """When to call `pop` again, for a word that is only waiting for the gap to pass."""
        self._line_is_open = False
        self._gap_ends = 0.0

    def add(self, word: str) -> None:
        if len(self.waiting) < (_MAX_AWAITING_GAP if self.deadline else _MAX_AWAITING_EOL):
            self.waiting.append(word)

    def pop(self, eol: str | None, now: float) -> bytes:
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
            if eol == "none" and now < self._gap_ends:
                self.deadline = self._gap_ends
                return data
            data += self.waiting.pop(0).encode()
            self.has_sent = self._line_is_open = True
            self._gap_ends = now + _GAP
