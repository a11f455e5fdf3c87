"""The engine's messages as a quiz-protocol client gets them: diffs, and a dialect's own lines."""

from collections.abc import Sequence

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS, Dialect, fill
from tetris_suite.core.protocol.diffs import encode_diff
from tetris_suite.core.protocol.enums import Phase, Role

_ROWS_IN_TWO_DIGITS = 99


class QuizEncoder:
    """Writes for one role. With no role yet, it writes diffs alone."""

    def __init__(self, dialect: Dialect, role: str | None) -> None:
        self._dialect = dialect
        self._glyph_of = {m.GLYPHS[shape]: glyph for shape, glyph in dialect.glyphs.items()}
        self._lift = (dialect.bottom_row or 1) - 1
        # Without a line ending, nothing could tell a line of text from the diffs around it.
        self._templates = dialect.lines if role and dialect.line_ending else {}
        self._values: dict[str, object] = {"shape": "?", "score": 0, "level": 1, "rows": 0}
        self._values["role"] = dialect.role_word(role or Role.SPECTATOR)
        self._status = m.Status()

    def write(self, messages: Sequence[m.EngineMessage]) -> bytes:
        # Any line may show any value, so take in the whole change before writing one.
        due = [self._note(message) if self._templates else [] for message in messages]
        lines = []
        for message, names in zip(messages, due, strict=True):
            if isinstance(message, m.Diff) and (line := encode_diff(self._translated(message))):
                lines.append(line)
            lines += [
                fill(self._templates[name], self._values).encode()
                for name in names
                if name in self._templates
            ]
        return b"".join([line + self._dialect.line_ending for line in lines])

    def _translated(self, diff: m.Diff) -> m.Diff:
        return m.Diff(
            tuple(
                ((x, y + self._lift), self._glyph_of.get(glyph, glyph))
                for (x, y), glyph in diff.records
                if 0 <= y < _ROWS_IN_TWO_DIGITS - self._lift
            )
        )

    def _note(self, message: m.EngineMessage) -> list[str]:
        """Keep the message's values, and name the lines that it calls for."""
        glyphs = self._dialect.all_glyphs
        match message:
            case m.Welcome():
                return ["welcome"]
            case m.Next(shapes=(shape, *_)):
                self._values["shape"] = glyphs[shape]
                return ["next"]
            case m.Offer(shapes=shapes, pick=None):
                self._values |= zip(OFFER_FIELDS, (glyphs[s] for s in shapes), strict=True)
                return ["offer"]
            case m.Status():
                return self._note_status(message)
        return []

    def _note_status(self, status: m.Status) -> list[str]:
        before, self._status = self._status, status
        changed = {
            name: value
            for name in COUNT_FIELDS
            if (value := getattr(status, name)) not in (None, getattr(before, name))
        }
        self._values |= changed
        just_ended = status.phase == Phase.OVER and before.phase != Phase.OVER
        return ["score"] * bool(changed) + ["over"] * just_ended
