"""Reads what an engine sends, in either protocol and any dialect."""

import re
from enum import Enum, auto

from tetris_suite.base.text import printable_bytes
from tetris_suite.core.protocol import diffs
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER, RECORD_AFTER_TEXT, WHOLE_RECORDS, decode_diff
from tetris_suite.core.protocol.extended_codec import decode_engine_line, decode_welcome

LONGEST_LINE = 16 * 1024
EVERY_LINE = (b"",)

# A quiz-protocol line of text such as "welcome player" may come before it.
_WELCOME = re.compile(rb"\s*(?i:welcome) +[0-9]|WELCOME( +[a-z]+=|\s*$)")
_TOO_LONG = m.Error("too-long", f"It sent a line of more than {LONGEST_LINE} bytes.")


class _Stage(Enum):
    OPENING = auto()
    QUIZ = auto()
    AFTER_MARKER = auto()
    EXTENDED = auto()
    FAILED = auto()


class EngineDecoder:
    """Any split of the bytes gives the same cells and lines.

    A line is judged only when it is whole, so that text never touches the board. An engine may
    send no line endings at all: if `undecided` lasts, call `assume_no_line_endings`.
    After WELCOME, lines that do not begin with one of `only` are skipped, which saves time.
    """

    def __init__(self, eol: str | None = None, only: tuple[bytes, ...] = EVERY_LINE) -> None:
        self._only = only
        self.eol = eol
        """The engine's line ending, once it is known. One that was given is kept."""
        self._learns_eol = eol is None
        self._stage = _Stage.OPENING
        self._buffer = b""

    @property
    def undecided(self) -> bool:
        """It holds records, and has yet to see a line ending."""
        may_be_quiz = self._stage in (_Stage.OPENING, _Stage.QUIZ)
        if not may_be_quiz or self.eol:
            return False
        return bool(WHOLE_RECORDS.match(self._buffer) or RECORD_AFTER_TEXT.search(self._buffer))

    @property
    def has_failed(self) -> bool:
        return self._stage is _Stage.FAILED

    def likely_erasure(self) -> list[m.EngineMessage]:
        """A last record with no glyph and no line ending to come may have had its blank stripped.

        It is safe to show as erased at once: if a glyph does follow, that puts the cell right.
        """
        is_bare = self.eol == "none" and diffs.BARE_CELL.fullmatch(self._buffer)
        return [erasure] if is_bare and (erasure := decode_diff(self._buffer)) else []

    def assume_no_line_endings(self) -> list[m.EngineMessage]:
        self.eol = "none"
        return self.feed(b"")

    def feed(self, data: bytes) -> list[m.EngineMessage]:
        if self._stage is _Stage.FAILED:
            return []
        self._buffer += data
        messages: list[m.EngineMessage] = []
        if self._stage is _Stage.OPENING:
            if self._buffer.startswith(MARKER):
                self._stage, self._buffer = _Stage.AFTER_MARKER, self._buffer[len(MARKER) :]
                messages.append(m.Marker())
            elif MARKER.startswith(self._buffer):
                return []
            else:
                self._stage = _Stage.QUIZ

        *lines, self._buffer = self._buffer.split(b"\n")
        for line in lines:
            if len(line.removesuffix(b"\r")) > LONGEST_LINE:
                return self._fail(messages, _TOO_LONG)
            try:
                if message := self._read_line(line):
                    messages.append(message)
            except ValueError as error:
                return self._fail(messages, m.Error("bad-welcome", f"Its WELCOME has {error}."))
        if self.undecided and len(self._buffer) > LONGEST_LINE:
            self.eol = "none"
        if self._stage is _Stage.AFTER_MARKER:
            messages += self._read_unended_records()
        elif self._stage is _Stage.QUIZ and self.eol == "none":
            messages += self._read_unended_stream()
        if len(self._buffer.removesuffix(b"\r")) > LONGEST_LINE:
            return self._fail(messages, _TOO_LONG)
        return messages

    def _read_line(self, line: bytes) -> m.EngineMessage | None:
        bare = line.removesuffix(b"\r")
        if self._stage is _Stage.QUIZ:
            if self._learns_eol:
                self.eol = "lf" if bare == line else "crlf"
            return _quiz_line(bare)
        if self._stage is _Stage.AFTER_MARKER and _WELCOME.match(bare):
            # Unlike any other line, it cannot just be ignored if it is malformed.
            self._stage = _Stage.EXTENDED
            return decode_welcome(bare)
        if self._stage is _Stage.EXTENDED and not bare.startswith(self._only):
            return None
        message = decode_engine_line(bare)
        if self._stage is _Stage.AFTER_MARKER and not isinstance(message, m.Error):
            return _quiz_line(bare)
        return message

    def _read_unended_stream(self) -> list[m.EngineMessage]:
        messages: list[m.EngineMessage] = [*self._read_unended_records()]
        while (record := RECORD_AFTER_TEXT.search(self._buffer)) and record.start():
            text, self._buffer = self._buffer[: record.start()], self._buffer[record.start() :]
            if text.strip():
                messages.append(m.TextLine(printable_bytes(text.strip())))
            messages += self._read_unended_records()
        return messages

    def _read_unended_records(self) -> list[m.Diff]:
        match = WHOLE_RECORDS.match(self._buffer)
        diff = match and decode_diff(match[0])
        if not match or not diff:
            return []
        self._buffer = self._buffer[match.end() :]
        return [diff]

    def _fail(self, messages: list[m.EngineMessage], error: m.Error) -> list[m.EngineMessage]:
        self._stage = _Stage.FAILED
        return [*messages, error]


def _quiz_line(line: bytes) -> m.Diff | m.TextLine | None:
    return (decode_diff(line) or m.TextLine(printable_bytes(line))) if line.strip() else None
