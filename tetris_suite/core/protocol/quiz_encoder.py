"""The engine's messages as a quiz-protocol client gets them: diffs, and a dialect's own lines."""

from collections.abc import Sequence

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS, Dialect, fill
from tetris_suite.core.protocol.diffs import encode_diff
from tetris_suite.core.protocol.enums import GLYPHS, Phase, Role

_ROWS_IN_TWO_DIGITS = 99


class QuizEncoder:
    """An encoder writes for one role. With no role yet, it writes diffs alone."""

    def __init__(self, dialect: Dialect, role: str | None) -> None:
        self._dialect = dialect
        self._glyph_of = {GLYPHS[shape]: glyph for shape, glyph in dialect.glyphs.items()}
        self._lift = (dialect.bottom_row or 1) - 1
        """The dialect's number for each row is this much higher than ours."""
        # Without a line ending, nothing could tell a line of text from the diffs around it.
        self._templates = dialect.lines if role and dialect.line_ending else {}
        self._values: dict[str, object] = {"shape": "?", "score": 0, "level": 1, "rows": 0}
        self._values["role"] = dialect.role_word(role or Role.SPECTATOR)
        self._status = m.Status()

    def write(self, messages: Sequence[m.EngineMessage]) -> bytes:
        """Write the messages of one change to the game."""
        # Any line may show any value, so take in the whole change before writing one.
        names_due = [self._note(message) for message in messages]
        lines = []
        for message, names in zip(messages, names_due, strict=True):
            if isinstance(message, m.Diff):
                diff = self._translated(message)
                if diff.records:
                    lines.append(encode_diff(diff))
            for name in names:
                if name in self._templates:
                    lines.append(fill(self._templates[name], self._values).encode())
        return b"".join([line + self._dialect.line_ending for line in lines])

    def _translated(self, diff: m.Diff) -> m.Diff:
        records = []
        for (x, y), glyph in diff.records:
            if 0 <= y < _ROWS_IN_TWO_DIGITS - self._lift:
                records.append(((x, y + self._lift), self._glyph_of.get(glyph, glyph)))
        return m.Diff(tuple(records))

    def _note(self, message: m.EngineMessage) -> list[str]:
        """Keep the message's values, and name the lines that it calls for."""
        if not self._templates:
            return []
        glyphs = self._dialect.all_glyphs
        match message:
            case m.Welcome():
                return ["welcome"]
            case m.Next(shapes=(shape, *_)):
                self._values["shape"] = glyphs[shape]
                return ["next"]
            case m.Offer(shapes=shapes, pick=None):
                for field, offered in zip(OFFER_FIELDS, shapes, strict=True):
                    self._values[field] = glyphs[offered]
                return ["offer"]
            case m.Status():
                return self._note_status(message)
        return []

    def _note_status(self, status: m.Status) -> list[str]:
        before = self._status
        self._status = status
        has_new_count = False
        for field in COUNT_FIELDS:
            count = getattr(status, field)
            if count is not None and count != getattr(before, field):
                self._values[field] = count
                has_new_count = True
        names = []
        if has_new_count:
            names.append("score")
        if status.phase == Phase.OVER and before.phase != Phase.OVER:
            names.append("over")
        return names
