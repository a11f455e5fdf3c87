"""One connection's conversation, without the socket: bytes and time in, views and bytes out."""

from dataclasses import replace

from tetris_suite.client.errors import ConnectionLostError, RefusedError
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.client.quiz_model import QuizModel
from tetris_suite.client.view import View
from tetris_suite.client.word_queue import WordQueue
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.protocol.engine_decoder import LINE_ENDING_WAIT, EngineDecoder
from tetris_suite.protocol.extended_codec import encode


class Session:
    def __init__(self, hello: m.Hello, dialect: Dialect, view: View) -> None:
        self.view = view
        self.outgoing = bytearray()
        self.marked = False
        self.welcome: m.Welcome | None = None
        self.replies: list[m.Pong | m.RoomInfo] = []
        self.decide_at: float | None = None
        """When to take it that the engine sends no line endings."""
        self._hello = hello
        self._dialect = dialect
        self._decoder = EngineDecoder(dialect.eol)
        self._classic = QuizModel(dialect)
        self._extended: ExtendedModel | None = None
        self._state: list[m.EngineMessage] | None = None
        self._voice = WordQueue()
        if dialect.greeting:
            self.outgoing += dialect.greeting_for(hello.role) + dialect.line_ending

    @property
    def deadline(self) -> float | None:
        """When to call `wake`, on a classic engine."""
        return self.decide_at or self._voice.deadline

    @property
    def has_unsent_words(self) -> bool:
        return not self.marked and self._voice.deadline is not None

    def receive(self, data: bytes, now: float) -> None:
        self._handle(self._decoder.feed(data), now)
        if not self._decoder.undecided:
            self.decide_at = None
        elif self.decide_at is None:
            self.decide_at = now + LINE_ENDING_WAIT

    def wake(self, now: float) -> None:
        has_waited, self.decide_at = self.decide_at is not None, None
        self._handle(self._decoder.assume_no_line_endings() if has_waited else [], now)

    def send(self, message: m.Command | m.Ping, now: float) -> None:
        """A classic engine gets only the quiz's words for our role, bare."""
        if self.marked:
            self.outgoing += encode([message])
        elif isinstance(message, m.Command) and self._is_classic_and_current(message):
            if message.word in m.PICKS:
                self._classic.note_pick(m.PICKS.index(message.word) + 1)
                self.view = self._classic.update(self.view, [])
            self._voice.add(message.word)
            self._send_words(now)

    def _is_classic_and_current(self, command: m.Command) -> bool:
        piece, offer = self.view.piece, self.view.offer
        return (
            command.word in m.QUIZ_WORDS
            and command.word in m.WORDS_OF_ROLE[self.view.role]
            and command.n in (None, piece and piece.n)
            and command.offer in (None, offer and offer.id)
        )

    def _send_words(self, now: float) -> None:
        self.outgoing += self._voice.speak(self._decoder.eol, now)

    def _handle(self, messages: list[m.EngineMessage], now: float) -> None:
        news: list[m.EngineMessage] = []
        for message in (*messages, *self._decoder.likely_erasure()):
            match message:
                case m.Marker():
                    self._say_hello()
                case m.Welcome():
                    self.welcome, self._extended, self._state = message, ExtendedModel(message), []
                    news = []
                case m.Error(code, text):
                    self._complain(code, text)
                case m.Pong() | m.RoomInfo():
                    self.replies.append(message)
                case _:
                    news.append(message)
        if self._extended:
            self._update_extended(self._extended, news)
        elif not self.marked:
            if news:
                self.view = self._classic.update(replace(self.view, link="connected"), news)
            self._send_words(now)

    def _update_extended(self, model: ExtendedModel, news: list[m.EngineMessage]) -> None:
        # The state that follows WELCOME is shown only when whole, which STATUS is the sign of.
        if self._state is not None:
            self._state += news
            if not any(isinstance(message, m.Status) for message in news):
                return
            news, self._state = self._state, None
        if news:
            self.view = model.update(self.view, news)

    def _say_hello(self) -> None:
        self.marked = True
        if self._voice.has_spoken or self._dialect.greeting:
            self.outgoing += b"\n"
        self.outgoing += encode([self._hello, *map(m.Command, self._voice.waiting)])

    def _complain(self, code: str, text: str) -> None:
        if not self.marked:
            raise ConnectionLostError(f"that is no Tetris engine. {text} Check --host and --port.")
        if not self.welcome:
            raise RefusedError(code, text)
        self.view = replace(self.view, messages=(text,))
