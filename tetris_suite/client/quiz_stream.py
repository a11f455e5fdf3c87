"""Read an engine's bytes, and send it the quiz protocol's words in a line ending that it takes.

Every connection starts here, since only the engine's first bytes show which protocol it has. The
quiz does not say how a line ends, and engines differ: LF, CRLF, or nothing at all. So we answer in
the ending that the engine itself uses, and hold words back until that is known.

The client library and the proxy share this module. It has no socket and no clock.
"""

from typing import Any, NamedTuple

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import COUNT_FIELDS, LINE_ENDINGS, OFFER_FIELDS, Dialect
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE, EngineDecoder
from tetris_suite.core.protocol.enums import Phase, Role

DETECTION_TIME = 1.5
"""An engine that has sent no marker within this many seconds has only the quiz protocol."""

_LINE_ENDING_WAIT = 0.4
"""Records that stay this many seconds without a line ending come from an engine that sends none."""
_GAP = 0.01
"""Some engines take each read for one word. With no line ending, only time can separate two."""
_MAX_AWAITING_EOL = 32
_MAX_AWAITING_GAP = 1000


def is_extended_opening(first_bytes: bytes | bytearray) -> bool | None:
    """Tell from an engine's first bytes whether it has the extended protocol.

    Return None while they are too few to tell.
    """
    if first_bytes.startswith(MARKER):
        return True
    if MARKER.startswith(first_bytes):
        return None
    return False


class WordQueue:
    """A queue holds the words on their way to a quiz-protocol engine.

    One bare word is safe in every dialect. Later ones wait until the line ending is known.
    """

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self.has_sent = False
        self.deadline: float | None = None
        """When to call `pop` again, for a word that is only waiting for the gap to pass."""
        self._line_is_open = False
        self._gap_ends = 0.0

    def add(self, word: str) -> None:
        """Queue a word, or drop it if too many are waiting."""
        limit = _MAX_AWAITING_GAP if self.deadline else _MAX_AWAITING_EOL
        if len(self.waiting) < limit:
            self.waiting.append(word)

    def pop(self, eol: str | None, now: float) -> bytes:
        """Return all that is safe to send now. `eol` is None while it is unknown."""
        self.deadline = None
        data = self._end_line(eol)
        while self.waiting and not self._line_is_open:
            if eol == "none" and now < self._gap_ends:
                self.deadline = self._gap_ends
                break
            data += self.waiting.pop(0).encode()
            self.has_sent = True
            self._line_is_open = True
            self._gap_ends = now + _GAP
            data += self._end_line(eol)
        return data

    def _end_line(self, eol: str | None) -> bytes:
        if not self._line_is_open or eol is None:
            return b""
        self._line_is_open = False
        return LINE_ENDINGS[eol]


class QuizStream:
    """A stream is both directions of one socket: it decodes the engine, and queues our words.

    `only` is passed to the decoder, which then skips the other lines of the extended protocol.
    """

    def __init__(self, dialect: Dialect, role: Role, only: tuple[bytes, ...] = EVERY_LINE) -> None:
        self.words = WordQueue()
        self._given_eol = dialect.eol
        # An engine may want its words ended, and still send records with nothing between them.
        self._decoder = EngineDecoder("none" if dialect.eol == "none" else None, only)
        self._decide_at: float | None = None
        """When to conclude that the engine sends no line endings."""
        self._unsent_greeting = b""
        self._assumed_eol: str | None = None
        """An engine that takes a greeting, or sends the marker, is assumed to take LF."""
        if dialect.greeting:
            self._unsent_greeting = dialect.greeting_for(role) + dialect.line_ending
            self._assumed_eol = "lf"

    @property
    def deadline(self) -> float | None:
        """Say when to call `wake`, and then `output`."""
        return self._decide_at or self.words.deadline

    @property
    def has_failed(self) -> bool:
        """Say whether the last message was the decoder's own Error, after which none comes."""
        return self._decoder.has_failed

    def receive(self, data: bytes, now: float) -> list[m.EngineMessage]:
        """Take in the engine's bytes, and return the messages that they complete."""
        messages = self._decoder.feed(data)
        if messages and isinstance(messages[0], m.Marker):
            self._assumed_eol = "lf"
        if not self._decoder.undecided:
            self._decide_at = None
        elif self._decide_at is None:
            self._decide_at = now + _LINE_ENDING_WAIT
        return messages + self._decoder.likely_erasure()

    def wake(self) -> list[m.EngineMessage]:
        """Stop waiting for a line ending. Call this at the end of the stream too."""
        if self._decide_at is None:
            return []
        self._decide_at = None
        return self._decoder.assume_no_line_endings() + self._decoder.likely_erasure()

    def output(self, now: float) -> bytes:
        """Return what to send now: the greeting, and those of the queued words that are safe."""
        greeting = self._unsent_greeting
        self._unsent_greeting = b""
        eol = self._given_eol or self._decoder.eol or self._assumed_eol
        return greeting + self.words.pop(eol, now)


class TextFacts(NamedTuple):
    """One of a quiz-protocol engine's own lines of text can give these facts."""

    role: Role | None
    next: str | None
    """The glyph of the next piece."""
    offer: tuple[str, ...] | None
    """The glyphs of the three pieces on offer."""
    status: dict[str, Any]
    """New values for fields of a `Status`."""


def facts_in(text: str, dialect: Dialect) -> TextFacts | None:
    """Read a line of text by the dialect's patterns. Return None if it matches none."""
    line = dialect.read_line(text)
    if not line:
        return None
    kind, fields = line
    role = Role(fields["role"]) if fields.get("role") else None
    offer = None
    if kind == "offer":
        offer = tuple(fields.get(name, "") for name in OFFER_FIELDS)
    status: dict[str, Any] = {name: int(fields[name]) for name in COUNT_FIELDS if name in fields}
    if kind == "over":
        status["phase"] = Phase.OVER
    return TextFacts(role=role, next=fields.get("shape"), offer=offer, status=status)
