"""Reads what a client sends: the quiz's words as a stream, and lines once it has said HELLO."""

import re

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.core.protocol.extended_codec import decode_client_line

LONGEST_LINE = 1024

_WORD = re.compile("|".join(m.QUIZ_WORDS).encode(), re.IGNORECASE)
# A chatty quiz-protocol client's "hello there" is just two unknown words.
_HELLO = re.compile(rb"HELLO[ \r\n]|(?i:hello) [0-9]")
_OPENINGS = [word.encode() for word in (*m.QUIZ_WORDS, "HELLO ")]
_LETTERS = re.compile(rb"[A-Za-z]*")
_NON_LETTERS = re.compile(rb"[^A-Za-z]*")
_COMMANDS = {word.encode(): m.Command(word) for word in m.QUIZ_WORDS}
# A browser's first bytes, with or without TLS. No word of the quiz ends within them.
_WEB_REQUEST = re.compile(
    rb"(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|PROPFIND|PRI) [/*]"
    rb"|(?:CONNECT|GET|HEAD|POST) \S+ HTTP/|\x16\x03"
)
_LONGEST_REQUEST_LINE = 200
_NOT_THE_WEB = m.Error("not-http", "This is a Tetris engine, not a web server. Use: tetris ui")
_TOO_LONG = m.Error("too-long", f"A line may be {LONGEST_LINE} bytes at most.")


class ClientDecoder:
    """Any split of the bytes gives the same messages. After an Error it yields nothing more."""

    def __init__(self, dialect: Dialect, quiz_only: bool = False) -> None:
        self._quiz_only = quiz_only
        self._buffer = b""
        self._first_bytes = b""
        self._skipping = False
        self._extended = False
        self._failed = False
        self._unended_greeting = not dialect.line_ending
        self._greetings: dict[bytes, Role | None] = {
            dialect.greeting_for(role).strip().upper(): role
            if dialect.greeting_names_role
            else None
            for role in ROLES
            if dialect.greeting
        }

    def feed(self, data: bytes) -> list[m.ClientMessage]:
        if self._failed:
            return []
        if len(self._first_bytes) < _LONGEST_REQUEST_LINE:
            self._first_bytes += data[:_LONGEST_REQUEST_LINE]
            if _WEB_REQUEST.match(self._first_bytes):
                self._failed = True
                return [_NOT_THE_WEB]
        self._buffer += data
        messages: list[m.ClientMessage] = []
        if self._greetings:
            self._read_greeting(messages)
        if not self._greetings and not self._extended:
            self._read_words(messages)
        if self._extended:
            self._read_lines(messages)
        return messages

    def _read_greeting(self, messages: list[m.ClientMessage]) -> None:
        self._buffer = self._buffer.lstrip()
        heard = self._buffer.upper()
        # A greeting such as HELLO must not match the start of the extended protocol's HELLO.
        openings = [*self._greetings, b"HELLO %d " % m.VERSION]
        whole = [opening for opening in openings if heard.startswith(opening)]
        may_grow = any(opening.startswith(heard) and opening != heard for opening in openings)
        # With no line ending, waiting to see whether PLAYER becomes PLAYER2 could be for ever.
        if may_grow and not (whole and self._unended_greeting):
            return
        if (greeting := max(whole, key=len, default=b"")) in self._greetings:
            messages.append(m.Greeting(self._greetings[greeting]))
            self._buffer = self._buffer[len(greeting) :]
        self._greetings = {}

    def _read_words(self, messages: list[m.ClientMessage]) -> None:
        buffer, at = self._buffer, 0
        while at < len(buffer):
            if self._skipping:
                at = _end_of(_LETTERS, buffer, at)
                self._skipping = at == len(buffer)
            at = _end_of(_NON_LETTERS, buffer, at)
            if word := _WORD.match(buffer, at):
                messages.append(_COMMANDS[word[0].upper()])
                at = word.end()
            elif not self._quiz_only and _HELLO.match(buffer, at):
                self._extended = True
                break
            elif _may_become_a_word(buffer[at : at + 7]):
                break
            else:
                self._skipping = True
        self._buffer = buffer[at:]

    def _read_lines(self, messages: list[m.ClientMessage]) -> None:
        *lines, self._buffer = self._buffer.split(b"\n")
        if _is_too_long(self._buffer):
            lines.append(self._buffer)
        for line in lines:
            message = _TOO_LONG if _is_too_long(line) else decode_client_line(line)
            if message:
                messages.append(message)
            if isinstance(message, m.Error):
                self._failed = True
                return


def _is_too_long(line: bytes) -> bool:
    return len(line.removesuffix(b"\r")) > LONGEST_LINE


def _may_become_a_word(tail: bytes) -> bool:
    tail = tail.upper()
    return any(opening.startswith(tail) for opening in _OPENINGS)


def _end_of(run: re.Pattern[bytes], buffer: bytes, start: int) -> int:
    match = run.match(buffer, start)
    return match.end() if match else start
