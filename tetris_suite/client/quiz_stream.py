"""Reads an engine and sends it the quiz's words, in a line ending that has to be guessed.

The client library and the proxy share this. It has no socket and no clock.
"""

from typing import Any, NamedTuple

from tetris_suite.client.word_queue import WordQueue
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import COUNT_FIELDS, OFFER_FIELDS, Dialect
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE, EngineDecoder
from tetris_suite.core.protocol.enums import Phase, Role

_LINE_ENDING_WAIT = 0.4
"""Records that stay this many seconds without a line ending come from an engine that sends none."""


class QuizStream:
    def __init__(self, dialect: Dialect, role: Role, only: tuple[bytes, ...] = EVERY_LINE) -> None:
        self.words = WordQueue()
        self._decoder = EngineDecoder(dialect.eol, only)
        self._decide_at: float | None = None
        self._greeting = dialect.greeting and dialect.greeting_for(role) + dialect.line_ending
        # An engine that takes a greeting with LF, or sends the marker, takes words with LF.
        self._assumed_eol = "lf" if dialect.greeting else None

    @property
    def deadline(self) -> float | None:
        """When to call `wake`, and then `output`."""
        return self._decide_at or self.words.deadline

    @property
    def has_failed(self) -> bool:
        """The last message was an Error of the decoder's own, and no more will come."""
        return self._decoder.has_failed

    def receive(self, data: bytes, now: float) -> list[m.EngineMessage]:
        messages = self._decoder.feed(data)
        if messages[:1] == [m.Marker()]:
            self._assumed_eol = "lf"
        is_undecided = self._decoder.undecided
        self._decide_at = (self._decide_at or now + _LINE_ENDING_WAIT) if is_undecided else None
        return messages + self._decoder.likely_erasure()

    def wake(self) -> list[m.EngineMessage]:
        """Stop waiting for a line ending. Call this at the end of the stream too."""
        if self._decide_at is None:
            return []
        self._decide_at = None
        return self._decoder.assume_no_line_endings() + self._decoder.likely_erasure()

    def output(self, now: float) -> bytes:
        """The greeting, and then those of the queued words that are safe to send now."""
        greeting, self._greeting = self._greeting or b"", None
        return greeting + self.words.pop(self._decoder.eol or self._assumed_eol, now)


class TextFacts(NamedTuple):
    """What one of an engine's own lines of text says. `next` and `offer` hold glyphs."""

    role: Role | None
    next: str | None
    offer: tuple[str, ...] | None
    status: dict[str, Any]


def facts_in(text: str, dialect: Dialect) -> TextFacts | None:
    if not (line := dialect.read_line(text)):
        return None
    name, fields = line
    counts: dict[str, Any] = {key: int(fields[key]) for key in COUNT_FIELDS if key in fields}
    return TextFacts(
        Role(fields["role"]) if fields.get("role") else None,
        fields.get("shape"),
        tuple(fields.get(field, "") for field in OFFER_FIELDS) if name == "offer" else None,
        {**counts, "phase": Phase.OVER} if name == "over" else counts,
    )
