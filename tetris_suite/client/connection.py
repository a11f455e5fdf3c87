"""A client's connection as a state machine, reconnecting included. It has no socket or clock.

A shell around it passes in bytes (`receive`), the end of a socket (`lost`) and the time (`wake`,
at `deadline`). After each call it writes `outgoing`, and opens or closes a socket to match
`wants_socket`. A call that raises a ClientError has closed the connection.
"""

from dataclasses import replace
from math import inf
from typing import Any, NoReturn

from tetris_suite.base.names import folded
from tetris_suite.client.errors import ClientError, ConnectionLostError, RefusedError, no_game
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.client.liveness import CONNECT_TIME, Backoff, Heartbeat
from tetris_suite.client.prediction import HELD_KEY, PREDICTED_WORDS, Predict, Prediction
from tetris_suite.client.quiz_model import QuizModel
from tetris_suite.client.quiz_stream import QuizStream
from tetris_suite.client.states import LINK_IN, TRANSITIONS, Event, State
from tetris_suite.client.view import Link, View, changed
from tetris_suite.client.word_queue import WordQueue
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE
from tetris_suite.core.protocol.enums import ROOM_SETTINGS, SEATS, Duel, Role
from tetris_suite.core.protocol.extended_codec import encode

_WELCOME_TIME = 15
"""Seconds from the marker to the whole state. A password may be kept waiting for ten."""
_MAX_UNSENT = 4 * 2**20
_MAX_SOCKETS_WITHOUT_PONG = 2
_SHORTEST_CONNECTION = 2
_BEFORE_MARKER = (State.OPENING, State.REOPENING, State.QUIZ)


class ClientCore:
    """Starts with its first socket open. `address` is for errors, and `only` for the decoder."""

    def __init__(
        self,
        address: str,
        hello: m.Hello,
        dialect: Dialect,
        reconnect: bool,
        now: float,
        only: tuple[bytes, ...] = EVERY_LINE,
        predict: Predict = Predict.NOTHING,
    ) -> None:
        self.state = State.OPENING
        self.view = View(role=hello.role)
        self._address = address
        self._hello = hello
        self._dialect = dialect
        self._reconnects = reconnect
        self._only = only
        self._predict = predict
        self.welcome: m.Welcome | None = None
        self._backoff = Backoff(now)
        self._sockets_without_pong = 0
        self._start_socket(now)

    @property
    def predicted(self) -> View:
        return self._prediction.view(self.view) if self._prediction else self.view

    @property
    def wants_socket(self) -> bool:
        return self.state not in (State.BACKING_OFF, State.CLOSED)

    @property
    def duel_chooser_hello(self) -> m.Hello:
        """What takes this player's second seat in a duel: its token is the proof."""
        hello = self._hello.with_room_settings(dict.fromkeys(ROOM_SETTINGS))
        return replace(
            hello, role=Role.CHOOSER, board=None, console=None, reserve=None, pause_after=None
        )

    @property
    def has_queued_words(self) -> bool:
        return self.wants_socket and self._stream.words.deadline is not None

    @property
    def deadline(self) -> float | None:
        match self.state:
            case State.OPENING | State.QUIZ:
                return self._stream.deadline
            case State.HELLO_SENT | State.WELCOMED | State.REOPENING:
                return self._join_by
            case State.EXTENDED:
                times = self.heartbeat.ping_at, self.heartbeat.gives_up_at, self._stalls_at
                return min(*times, self._prediction.deadline if self._prediction else inf)
            case State.BACKING_OFF:
                return self._backoff.retry_at
            case State.REJOINING:
                return min(self._join_by, self.heartbeat.heard_at + CONNECT_TIME)
        return None

    @property
    def _stalls_at(self) -> float:
        is_watched = self._hello.pause_after and not self.view.stalled
        return self.heartbeat.stalls_at if is_watched else inf

    def wake(self, now: float) -> None:
        self.send_predicted(now)
        if (due := self.deadline) is None or now < due:
            return
        match self.state:
            case State.OPENING | State.QUIZ:
                self._handle(self._stream.wake(), now)
            case State.HELLO_SENT | State.WELCOMED:
                due_line = "WELCOME" if self.state is State.HELLO_SENT else "STATUS after WELCOME"
                self._fail_as_faulty(f"It sent no {due_line} in {_WELCOME_TIME} s.")
            case State.EXTENDED if now >= self.heartbeat.gives_up_at:
                self._sockets_without_pong += not self.heartbeat.pongs
                if self._sockets_without_pong == _MAX_SOCKETS_WITHOUT_PONG:
                    self.fail_without_pong()
                self.lost(now)
            case State.EXTENDED if now >= self._stalls_at:
                self._show(stalled=True)
            case State.EXTENDED:
                if now >= self.heartbeat.ping_at:
                    self.ping(now)
            case State.BACKING_OFF:
                self._start_socket(now)
                self._on(Event.RETRY)
            case _:
                self.lost(now)

    def receive(self, data: bytes, now: float) -> list[m.EngineMessage]:
        """Updates `view`. Returns the messages too, as a view shows only the latest state."""
        self.heartbeat.heard_at = now
        self._show(stalled=False)
        messages = self._stream.receive(data, now)
        self._handle(messages, now)
        return messages

    def send(self, command: m.Command, now: float) -> None:
        """A quiz-protocol engine gets only the quiz's words for our role, without fields."""
        if self.view.link not in (Link.CONNECTING, Link.CONNECTED):
            return
        if command.word == "FLIP" and not self.view.can_flip:
            return
        if len(self.outgoing) > _MAX_UNSENT:
            self._fail_as_faulty("It has stopped reading.")
        self._reconnects &= command.word != "BYE"
        if self._prediction and self.state is State.EXTENDED and command.word in PREDICTED_WORDS:
            self._prediction.press(command, now)
            if command.word not in m.MOVES:
                self.send_predicted(now, sends_all=True)
            return
        if command.n == HELD_KEY:
            command = m.Command(command.word)
        if self.state not in _BEFORE_MARKER:
            self.send_predicted(now, sends_all=True)
            self.outgoing += encode([command])
        elif _suits_quiz_engine(command, self.view):
            if command.word in m.PICKS:
                self.view = self._quiz.note_pick(self.view, m.PICKS.index(command.word) + 1)
            self._stream.words.add(command.word)
            self.outgoing += self._stream.output(now)

    def request(self, request: m.Command | m.Request) -> None:
        """For an extended engine that has welcomed us."""
        self.outgoing += encode([request])

    def send_predicted(self, now: float, sends_all: bool = False) -> None:
        """`send` only queues a predicted move, so that a console can draw it first."""
        if self._prediction and self.state is State.EXTENDED:
            self.outgoing += encode(self._prediction.wake(now, sends_all))

    def ping(self, now: float) -> None:
        if self.state is State.EXTENDED and len(self.outgoing) > _MAX_UNSENT:
            self.lost(now)
        elif self.state is State.EXTENDED:
            self.outgoing += encode([m.Ping(self.heartbeat.ping(now))])

    def lost(self, now: float, refused: bool = False) -> None:
        """The socket has ended, or could not be opened. `refused`: nothing listens there."""
        if self.state is State.OPENING:
            self._handle(self._stream.wake(), now)
        # A connection that ends at once is part of the same outage, or we would never give up.
        if self.state is State.EXTENDED and now > self._opened_at + _SHORTEST_CONNECTION:
            self._backoff = Backoff(now)
        if self.view.link == Link.CONNECTING:
            why = "It may be full, or need a greeting, or be no Tetris engine."
            self._fail(no_game(f"{self._address} disconnected without sending a game. {why}"))
        elif self.state in (State.QUIZ, State.CLOSED) or not self._reconnects:
            self.close()
        elif self._backoff.failed(now, refused):
            self._on(Event.LOST)
        else:
            cause = f"lost the engine at {self._address}, and could not reach it again."
            self._fail(ConnectionLostError(f"{cause} Check that it is running, then join again."))

    def fail_without_pong(self) -> NoReturn:
        self._fail_as_faulty("It does not answer PING.")

    def close(self) -> None:
        self._on(Event.CLOSE)

    def _on(self, event: Event) -> None:
        if state := TRANSITIONS.get((self.state, event)):
            self.state = state
            self._show(link=LINK_IN[state])

    def _fail(self, error: ClientError) -> NoReturn:
        self.close()
        raise error

    def _fail_as_faulty(self, why: str) -> NoReturn:
        if self.state in (State.OPENING, State.REOPENING):
            self._fail(no_game(f"{self._address} is no Tetris engine. {why}"))
        self._fail(ConnectionLostError(f"cannot go on with the engine at {self._address}. {why}"))

    def _start_socket(self, now: float) -> None:
        self._stream = QuizStream(self._dialect, self._hello.role, self._only)
        self._quiz = QuizModel(self._dialect)
        self._extended: ExtendedModel | None = None
        self._prediction: Prediction | None = None
        self.heartbeat = Heartbeat(now, bool(self._hello.pause_after))
        self._opened_at, self._join_by = now, now + CONNECT_TIME
        self.outgoing = bytearray(self._stream.output(now))

    def _handle(self, messages: list[m.EngineMessage], now: float) -> None:
        for_model: list[m.EngineMessage] = []
        for message in messages:
            match message:
                case m.Marker():
                    self._join_by = now + _WELCOME_TIME
                    self._send_hello()
                case m.Welcome():
                    self._extended, for_model = ExtendedModel(message), []
                    if self._predict is not Predict.NOTHING and message.role is Role.PLAYER:
                        self._prediction = Prediction(message, self._predict)
                    self._on(Event.WELCOME)
                case m.Error(_, text) if self._stream.has_failed and message is messages[-1]:
                    self._fail_as_faulty(text)
                case m.Error("full") if self.state is State.REJOINING:
                    # The connection that we lost may still count against the engine's limit.
                    return self.lost(now)
                case m.Error(code, text):
                    self._on_error(code, text)
                case m.Pong(text):
                    self._update_extended(for_model, now)
                    self._on_pong(text, now)
                case _:
                    for_model.append(message)
        if self._extended and for_model:
            self._update_extended(for_model, now)
            if self._prediction and self.state is State.EXTENDED:
                self._prediction.end_of_read(self.view)
        elif self.state in _BEFORE_MARKER:
            if for_model and self.state is not State.QUIZ:
                self.view = View(role=self._hello.role)
                self._on_joined(Event.QUIZ_DATA, None)
            if for_model:
                self.view = self._quiz.update(self.view, for_model)
            self.outgoing += self._stream.output(now)
        return None

    def _update_extended(self, messages: list[m.EngineMessage], now: float) -> None:
        """Takes the messages out of the list."""
        if not (self._extended and messages):
            return
        self.view = self._extended.update(self.view, messages)
        if self._prediction:
            self._prediction.note(messages, now)
        messages.clear()
        if self._extended.is_complete and self._extended.welcome is not self.welcome:
            self._on_joined(Event.STATUS, self._extended.welcome)
            if self._prediction:  # It needs the round trip.
                self.ping(now)

    def _on_pong(self, text: str, now: float) -> None:
        if (seconds := self.heartbeat.pong(text)) is not None:
            self._sockets_without_pong = 0
            # To the nearest 10 ms, so that a steady link makes no new views.
            self._show(round_trip=round(seconds, 2))
        if self._prediction and self.state is State.EXTENDED:
            self._prediction.pong(text, self.view, now, seconds)

    def _send_hello(self) -> None:
        self._on(Event.MARKER)
        words, self._stream.words = self._stream.words, WordQueue()
        if words.has_sent or self._dialect.greeting:
            self.outgoing += b"\n"
        self.outgoing += encode([self._hello, *map(m.Command, words.waiting)])

    def _on_error(self, code: str, text: str) -> None:
        if not self._extended or code == "removed":
            self._fail(RefusedError(code, text))
        self.view = changed(self.view, messages=(text,))

    def _on_joined(self, event: Event, welcome: m.Welcome | None) -> None:
        hello = self._hello
        is_duel = hello.duel not in (None, Duel.NONE)
        wants_versus = is_duel or max(hello.board or 1, hello.boards or 1) > 1
        if wants_versus and not (welcome and welcome.boards):
            self._fail(RefusedError("no-versus", "It has no versus play, only one board."))
        if not welcome and folded(hello.room or m.MAIN_ROOM) != m.MAIN_ROOM:
            self._fail(RefusedError("no-rooms", "It has no rooms, only one game."))
        self._on(event)
        if self.welcome:
            self._show(messages=(_rejoining_note(self.welcome, welcome),))
        elif welcome and (ignored := _ignored_settings(hello, welcome)):
            self._show(
                messages=(f"This room has its own settings. Yours were ignored: {ignored}.",)
            )
        self.welcome = welcome
        self._hello = replace(self._hello, token=welcome.token if welcome else None)

    def _show(self, **changes: Any) -> None:
        if any(getattr(self.view, name) != value for name, value in changes.items()):
            self.view = changed(self.view, **changes)


def _suits_quiz_engine(command: m.Command, view: View) -> bool:
    return (
        command.word in m.QUIZ_WORDS
        and command.word in m.WORDS_OF_ROLE[view.role]
        and command.n in (None, view.piece and view.piece.n)
        and command.offer in (None, view.offer and view.offer.id)
    )


def _ignored_settings(hello: m.Hello, welcome: m.Welcome) -> str:
    actual = vars(welcome) | {"duel": welcome.duel or Duel.NONE, "boards": welcome.boards or 1}
    asked = hello.room_settings.items()
    return ", ".join(name for name, value in asked if actual[name.replace("-", "_")] != value)


def _rejoining_note(before: m.Welcome, now: m.Welcome | None) -> str:
    if now is None or before.engine != now.engine:
        return "The engine was restarted: the old game is gone."
    if before.token != now.token and now.role in SEATS:
        return "Reconnected, but the seat had been given up."
    return "Reconnected."
