"""The two ends of the proxy, without their sockets. Between them pass messages in our own terms."""

from dataclasses import replace

from tetris_suite.client.word_queue import WordQueue
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import OFFER_FIELDS, Dialect, status_fields
from tetris_suite.protocol.diffs import diff_between
from tetris_suite.protocol.engine_decoder import EngineDecoder
from tetris_suite.protocol.enums import Role
from tetris_suite.protocol.quiz_encoder import QuizEncoder

Messages = list[m.EngineMessage]


class EngineTranslator:
    """Speaks to the engine as a classic client, even if it sends the mark."""

    def __init__(self, dialect: Dialect) -> None:
        self._board: dict[m.Cell, m.Shape] = {}
        self._dialect = dialect
        self._shapes = {glyph: shape for shape, glyph in dialect.all_glyphs.items()}
        self._decoder = EngineDecoder(dialect.eol)
        self.voice = WordQueue()
        self._takes_lf = bool(dialect.greeting)
        self._status = m.Status()
        self._latest: dict[type, m.EngineMessage] = {}

    @property
    def undecided(self) -> bool:
        """If this lasts, call `assume_no_line_endings`."""
        return self._decoder.undecided

    def state(self) -> Messages:
        """The board, and the latest preview, score and offer."""
        return [diff_between({}, self._board), *self._latest.values()]

    def wiped(self) -> Messages:
        return [diff_between(self._board, {})]

    def receive(self, data: bytes) -> Messages:
        return self._translate(self._decoder.feed(data))

    def assume_no_line_endings(self) -> Messages:
        return self._translate(self._decoder.assume_no_line_endings())

    def speak(self, now: float) -> bytes:
        """Those of the voice's words that may go now."""
        return self.voice.speak(self._decoder.eol or ("lf" if self._takes_lf else None), now)

    def _translate(self, decoded: Messages) -> Messages:
        messages: Messages = []
        for message in (*decoded, *self._decoder.likely_erasure()):
            match message:
                case m.Marker():
                    self._takes_lf = True
                case m.Diff():
                    messages.append(self._read_diff(message))
                case m.TextLine(text) if line := self._dialect.read_line(text):
                    messages += self._read_line(*line)
                case m.Error():
                    messages.append(message)
        return messages

    def _read_diff(self, diff: m.Diff) -> m.Diff:
        lift = (self._dialect.bottom_row or 1) - 1
        records = []
        for (x, y), glyph in diff.records:
            cell = x, y - lift
            if glyph == m.BLANK:
                self._board.pop(cell, None)
            else:
                # A glyph that the dialect lacks still fills its cell.
                self._board[cell] = self._shapes.get(glyph, "O")
                glyph = m.GLYPHS[self._board[cell]]
            records.append((cell, glyph))
        return m.Diff(tuple(records))

    def _read_line(self, name: str, fields: dict[str, str]) -> Messages:
        facts: Messages = []
        if shape := self._shapes.get(fields.get("shape", "")):
            facts.append(m.Next((shape,)))
        told = status_fields(name, fields)
        if told:
            self._status = replace(self._status, **told)
            facts.append(self._status)
        offered = [fields.get(field, "") for field in OFFER_FIELDS]
        if all(glyph in self._shapes for glyph in offered):
            facts.append(m.Offer(0, tuple(self._shapes[glyph] for glyph in offered)))
        self._latest |= {type(fact): fact for fact in facts}
        return [m.Welcome(Role(fields["role"])), *facts] if fields.get("role") else facts


class ClientTranslator:
    """Writes to one client. It makes up the welcome line if the engine has none."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._writer = QuizEncoder(dialect, None)
        self._role: Role | None = None

    def write(self, role: Role, messages: Messages) -> bytes:
        messages = [message for message in messages if not isinstance(message, m.Welcome)]
        if role != self._role:
            self._role, self._writer = role, QuizEncoder(self._dialect, role)
            messages.insert(0, m.Welcome(role))
        return self._writer.write(messages)
