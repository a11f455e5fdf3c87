"""Run a client's connection as a state machine, reconnecting included, with no socket or clock.

`ClientCore` holds all that a client has to know about the two protocols. A shell around it does the
I/O: `blocking.Client` with a plain socket, and the gateway with asyncio. A shell passes in the
engine's bytes (`receive`), the end of a socket (`lost`), and the time (`wake`, at `deadline`).
After each call it writes `outgoing`, and opens or closes a socket to match `wants_socket`. A call
that raises a ClientError has closed the connection.

The client speaks second. If the engine's first bytes are the capability marker, we answer with
HELLO, and the engine sends WELCOME and then the whole game, which ends with STATUS. Any other first
bytes come from a quiz-protocol engine, which has seated us already. `states` lists these steps.

Only an extended engine is reconnected to, since only it can give a seat back: its WELCOME has a
token, which our next HELLO presents. The last view stays up until the new one is whole.
"""

from collections import deque
from dataclasses import replace
from math import inf
from typing import Any, NoReturn

from tetris_suite.base.names import folded
from tetris_suite.client.errors import (
    ClientError,
    ConnectionLostError,
    RefusedError,
    no_game_error,
)
from tetris_suite.client.extended_model import ExtendedModel
from tetris_suite.client.key_pings import Acknowledgement, NumberedKeys
from tetris_suite.client.listing import MAX_ROOMS, Reply, ReplyLine
from tetris_suite.client.liveness import CONNECT_TIME, Backoff, Heartbeat
from tetris_suite.client.prediction import (
    PREDICTED_WORDS,
    REPEATING_KEY,
    Forecast,
    Predict,
    Prediction,
)
from tetris_suite.client.quiz_model import QuizModel
from tetris_suite.client.quiz_stream import QuizStream, WordQueue
from tetris_suite.client.states import LINK_IN, TRANSITIONS, ClientState, Trigger
from tetris_suite.client.view import Link, View, changed
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.engine_decoder import EVERY_LINE
from tetris_suite.core.protocol.enums import (
    ROOM_SETTINGS,
    SEATS,
    Duel,
    ErrorCode,
    Feature,
    Phase,
    Role,
    Word,
)
from tetris_suite.core.protocol.extended_codec import encode

_WELCOME_TIME = 15
"""Seconds from the marker to the whole game. A password may be kept waiting for ten."""
_FIRST_PONG_TIME = 10
_PONG_TIME = 120
"""An engine that has answered a PING before may just be working through many commands."""
_SHORTEST_CONNECTION = 2
"""A connection that ends within this many seconds is part of the outage before it."""
_MAX_UNSENT = 4 * 2**20
_MAX_SOCKETS_WITHOUT_PONG = 2
_WITHOUT_MARKER = (ClientState.OPENING, ClientState.REOPENING, ClientState.QUIZ)
_ABOUT_CONNECTION = frozenset((m.Marker, m.Welcome, m.Error, m.Pong))


class ClientCore:
    """A core is one client's side of the talk with an engine. It starts with its socket open.

    `address` is only for error messages. `only` has the beginnings of the lines that are worth
    decoding, for a client that needs few of them.
    """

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
        self.state = ClientState.OPENING
        self.view = View(role=hello.role)
        self.welcome: m.Welcome | None = None
        """The WELCOME that belongs to `view`."""
        self._address = address
        self._hello = hello
        self._dialect = dialect
        self._reconnects = reconnect
        self._only = only
        self._predict = predict
        self._backoff = Backoff(now)
        self._sockets_without_pong = 0
        self._numbered_keys = NumberedKeys()
        self._replies: deque[Reply] = deque()
        self._start_socket(now)

    def _start_socket(self, now: float) -> None:
        """Set up all that lasts for only one socket."""
        self._stream = QuizStream(self._dialect, self._hello.role, self._only)
        self._quiz = QuizModel(self._dialect)
        self._extended: ExtendedModel | None = None
        self._prediction: Prediction | None = None
        self._opened_at = now
        self._join_by = now + CONNECT_TIME
        self._heartbeat = Heartbeat(now, is_watched=bool(self._hello.pause_after))
        self.outgoing = bytearray(self._stream.output(now))

    # What a shell reads.

    @property
    def predicted(self) -> View:
        """Return the view, with the moves that the engine has yet to answer."""
        if self._prediction:
            return self._prediction.view(self.view)
        return self.view

    @property
    def acknowledged(self) -> Acknowledgement:
        """Return the last answered key from `send_key`, and a view with no later key in it."""
        return self._numbered_keys.acknowledgement(self.view)

    @property
    def person(self) -> str | None:
        """Return the key by which our HELLO says who we are."""
        return self._hello.person

    @property
    def wants_socket(self) -> bool:
        return self.state not in (ClientState.BACKING_OFF, ClientState.CLOSED)

    @property
    def is_silent(self) -> bool:
        """Say whether the engine has yet to speak. A quiz-protocol engine may wait for a key."""
        return self.state is ClientState.OPENING and self.deadline is None

    @property
    def is_joining(self) -> bool:
        """Say whether the first view is on its way. It comes by `deadline`, or an error does."""
        return self.view.link == Link.CONNECTING and not self.is_silent

    @property
    def has_queued_words(self) -> bool:
        """Say whether words are waiting for their turn, for an engine that has no line ending."""
        return self.wants_socket and self._stream.words.deadline is not None

    @property
    def duel_chooser_hello(self) -> m.Hello:
        """Return the HELLO for this player's second seat in a duel. Its token is the proof."""
        hello = self._hello.with_room_settings(dict.fromkeys(ROOM_SETTINGS))
        return replace(
            hello,
            role=Role.CHOOSER,
            board=None,
            console=None,
            reserve=None,
            pause_after=None,
            ready=None,
        )

    @property
    def deadline(self) -> float | None:
        """Say when to call `wake`, if nothing arrives before."""
        match self.state:
            case ClientState.EXTENDED:
                due = min(self._heartbeat.ping_at, self._heartbeat.gives_up_at, self._stalls_at)
                if self._prediction:
                    return min(due, self._prediction.deadline)
                return due
            case ClientState.OPENING | ClientState.QUIZ:
                return self._stream.deadline
            case ClientState.HELLO_SENT | ClientState.WELCOMED | ClientState.REOPENING:
                return self._join_by
            case ClientState.BACKING_OFF:
                return self._backoff.retry_at
            case ClientState.REJOINING:
                return min(self._join_by, self._heartbeat.heard_at + CONNECT_TIME)
        return None

    @property
    def _stalls_at(self) -> float:
        if self._hello.pause_after and not self.view.stalled:
            return self._heartbeat.stalls_at
        return inf

    def foresee(self, word: str) -> Forecast | None:
        """Say what `predicted` would be after this move, or None if it would not be predicted."""
        if not self._prediction or (word == Word.FLIP and not self.view.can_flip):
            return None
        return self._prediction.foresee(word, self.view)

    def has_feature(self, feature: Feature) -> bool:
        """Tell whether the engine names this feature in its WELCOME."""
        return self.welcome is not None and feature in (self.welcome.features or ())

    # What the user of the connection does.

    def send(self, command: m.Command, now: float) -> None:
        """Send a command, or drop it if this engine cannot take it or we are reconnecting.

        A predicted move is only queued, so that a console can draw it first. `send_predicted` or
        `wake` sends it.
        """
        if self.view.link not in (Link.CONNECTING, Link.CONNECTED):
            return
        if command.word == Word.FLIP and not self.view.can_flip:
            return
        if len(self.outgoing) > _MAX_UNSENT:
            self._fail_as_faulty("It has stopped reading.")
        if command.word == Word.BYE:
            self._reconnects = False

        if (
            self._prediction
            and self.state is ClientState.EXTENDED
            and command.word in PREDICTED_WORDS
        ):
            self._prediction.press(command, now)
            if command.word not in m.MOVES:
                self.send_predicted(now, sends_all=True)
            return
        if command.n == REPEATING_KEY:
            command = replace(command, n=None)
        if self.state in _WITHOUT_MARKER:
            self._send_quiz_word(command, now)
        else:
            self.send_predicted(now, sends_all=True)  # No command may overtake a queued move.
            self.outgoing += encode([command])

    def send_key(self, command: m.Command, number: int, now: float) -> None:
        """Send a move under the caller's own number, which `acknowledged` gives back."""
        self.send(command, now)
        if self.state is ClientState.EXTENDED and not self.view.stalled:
            self.outgoing += encode([self._numbered_keys.ping(number, self.view, now)])
        else:
            self._numbered_keys.skip_to(number)

    def restart_key_numbers(self) -> None:
        """Forget the keys from `send_key`, for a new front end that counts from 0 again."""
        self._numbered_keys.skip_to(0)

    def send_predicted(self, now: float, *, sends_all: bool = False) -> None:
        """Send the queued moves that are due. With `sends_all`, none waits for a fall."""
        if self._prediction and self.state is ClientState.EXTENDED:
            self.outgoing += encode(self._prediction.wake(now, sends_all=sends_all))

    def ask(
        self, question: m.Command | m.Request, now: float, *, max_lines: int = MAX_ROOMS
    ) -> Reply:
        """Send a question, and return the reply that its answer will fill."""
        if self.state is ClientState.EXTENDED:
            self.send_predicted(now, sends_all=True)
            self.outgoing += encode([question])
        return self.sync(now, max_lines=max_lines)

    def sync(self, now: float, *, max_lines: int = MAX_ROOMS) -> Reply:
        """Return a reply that ends when the engine has handled all that was sent.

        Without a connection to an extended engine, the reply is cut off from the start.
        """
        self.send_predicted(now, sends_all=True)
        self.ping(now)
        patience = _PONG_TIME if self._heartbeat.pongs else _FIRST_PONG_TIME
        reply = Reply(
            self._address,
            ping=self._heartbeat.pings,
            now=now,
            patience=patience,
            max_lines=max_lines,
        )
        if self.state is ClientState.EXTENDED:
            self._replies.append(reply)
        else:
            reply.cut_off()
        return reply

    def ping(self, now: float) -> None:
        """Send the heartbeat's next PING, if we are connected to an extended engine."""
        if self.state is not ClientState.EXTENDED:
            return
        if len(self.outgoing) > _MAX_UNSENT:
            self.lost(now)
        else:
            self.outgoing += encode([m.Ping(self._heartbeat.ping(now))])

    def close(self) -> None:
        """End the connection for good, without a word to the engine."""
        self._advance(Trigger.CLOSE)

    def fail_without_pong(self) -> NoReturn:
        """Give the engine up, because a reply has passed its deadline."""
        self._fail_as_faulty("It does not answer PING.")

    def _send_quiz_word(self, command: m.Command, now: float) -> None:
        if not _suits_quiz_engine(command, self.view):
            return
        if command.word in m.PICKS:
            self.view = self._quiz.note_pick(self.view, m.PICKS.index(command.word) + 1)
        self._stream.words.add(command.word)
        self.outgoing += self._stream.output(now)

    # What a shell reports.

    def receive(self, data: bytes, now: float) -> list[m.EngineMessage]:
        """Update `view` from the engine's bytes.

        Return the messages too, since a view shows only the latest state.
        """
        self._heartbeat.heard_at = now
        if self.view.stalled:
            self._show(stalled=False)
        messages = self._stream.receive(data, now)
        self._handle(messages, now)
        return messages

    def wake(self, now: float) -> None:
        """Do whatever is due. It is harmless to call this early."""
        self.send_predicted(now)
        deadline = self.deadline
        if deadline is None or now < deadline:
            return
        match self.state:
            case ClientState.EXTENDED:
                self._check_heartbeat(now)
            case ClientState.OPENING | ClientState.QUIZ:
                self._handle(self._stream.wake(), now)
            case ClientState.HELLO_SENT:
                self._fail_as_faulty(f"It sent no WELCOME in {_WELCOME_TIME} s.")
            case ClientState.WELCOMED:
                self._fail_as_faulty(f"It sent no STATUS after WELCOME in {_WELCOME_TIME} s.")
            case ClientState.BACKING_OFF:
                self._start_socket(now)
                self._advance(Trigger.RETRY)
            case ClientState.REOPENING | ClientState.REJOINING:
                self.lost(now)

    def lost(self, now: float, *, refused: bool = False) -> None:
        """Note that the socket has ended, or could not be opened.

        `refused` says that the host answered, but nothing listens on the port.
        """
        if self.state is ClientState.OPENING:
            self._handle(self._stream.wake(), now)
        if self.view.link == Link.CONNECTING:
            why = "It may be full, or need a greeting, or be no Tetris engine."
            self._fail(no_game_error(f"{self._address} disconnected without sending a game. {why}"))
        if self.state in (ClientState.QUIZ, ClientState.CLOSED) or not self._reconnects:
            self.close()
            return
        if self.state is ClientState.EXTENDED and now > self._opened_at + _SHORTEST_CONNECTION:
            self._backoff = Backoff(now)
        if not self._backoff.failed(now, refused=refused):
            cause = f"lost the engine at {self._address}, and could not reach it again."
            self._fail(ConnectionLostError(f"{cause} Check that it is running, then join again."))
        self._advance(Trigger.LOST)

    def _check_heartbeat(self, now: float) -> None:
        if now >= self._heartbeat.gives_up_at:
            if not self._heartbeat.pongs:
                self._sockets_without_pong += 1
            if self._sockets_without_pong == _MAX_SOCKETS_WITHOUT_PONG:
                self.fail_without_pong()
            self.lost(now)
        elif now >= self._stalls_at:
            self._show(stalled=True)
            self._numbered_keys.give_up()
        elif now >= self._heartbeat.ping_at:
            self.ping(now)

    # The engine's messages.

    def _handle(self, messages: list[m.EngineMessage], now: float) -> None:
        """Act on the messages about the connection, and give the others to a model.

        Those go in batches, as each batch makes a new view. A PONG ends a batch, because it tells
        which keys the view includes at just that point.
        """
        batch: list[m.EngineMessage] = []
        for message in messages:
            if self._replies and isinstance(message, ReplyLine):
                self._replies[0].add(message, now)
            if type(message) not in _ABOUT_CONNECTION:
                batch.append(message)
                continue
            match message:
                case m.Marker():
                    self._on_marker(now)
                case m.Welcome():
                    self._on_welcome(message)
                    batch = []  # The diffs before WELCOME were for quiz-protocol clients.
                case m.Error() if self._stream.has_failed and message is messages[-1]:
                    self._fail_as_faulty(message.text)
                case m.Error(ErrorCode.FULL) if self.state is ClientState.REJOINING:
                    # The connection that we lost may still count against the engine's limit.
                    self.lost(now)
                    return
                case m.Error():
                    self._on_error(message)
                case m.Pong():
                    self._update_extended(batch, now)
                    batch = []
                    self._on_pong(message.text, now)

        if self.state in _WITHOUT_MARKER:
            self._update_quiz(batch)
            self.outgoing += self._stream.output(now)
        elif batch:
            self._update_extended(batch, now)
            if self._prediction and self.state is ClientState.EXTENDED:
                self._prediction.end_of_read(self.view)

    def _on_marker(self, now: float) -> None:
        """Send HELLO, and after it any words that were waiting for the line ending."""
        self._join_by = now + _WELCOME_TIME
        self._advance(Trigger.MARKER)
        words = self._stream.words
        self._stream.words = WordQueue()
        if words.has_sent or self._dialect.greeting:
            self.outgoing += b"\n"  # HELLO has to start a line.
        commands = [m.Command(word) for word in words.waiting]
        self.outgoing += encode([self._hello, *commands])

    def _on_welcome(self, welcome: m.Welcome) -> None:
        self._extended = ExtendedModel(welcome)
        if self._predict is not Predict.NOTHING and welcome.role is Role.PLAYER:
            self._prediction = Prediction(welcome, self._predict)
        self._advance(Trigger.WELCOME)

    def _on_error(self, error: m.Error) -> None:
        is_welcomed = self._extended is not None
        if is_welcomed and error.code == ErrorCode.STOPPED:
            self._show(stopped=True)
            return
        if not is_welcomed or error.code == ErrorCode.REMOVED:
            self._fail(RefusedError(error.code, error.text))
        self.view = changed(self.view, messages=(error.text,))

    def _on_pong(self, text: str, now: float) -> None:
        round_trip = self._heartbeat.pong(text)
        if round_trip is not None:
            self._sockets_without_pong = 0
            # To the nearest 10 ms, so that a steady link makes no new views.
            self._show(round_trip=round(round_trip, 2))
        while self._replies and self._replies[0].ping <= self._heartbeat.pongs:
            self._replies.popleft().finish()
        if not self._prediction:
            self._numbered_keys.pong(text, self.view, now, round_trip)
        elif self.state is ClientState.EXTENDED:
            self._prediction.pong(text, self.view, now, round_trip)

    def _update_quiz(self, batch: list[m.EngineMessage]) -> None:
        if not batch:
            return
        if self.state is not ClientState.QUIZ:
            self.view = View(role=self._hello.role)
            self._on_joined(Trigger.QUIZ_DATA, welcome=None)
        self.view = self._quiz.update(self.view, batch)

    def _update_extended(self, batch: list[m.EngineMessage], now: float) -> None:
        model = self._extended
        if not model or not batch:
            return
        self.view = model.update(self.view, batch)
        if self._prediction:
            self._prediction.note(batch, now)
        if model.is_complete and model.welcome is not self.welcome:
            self._on_joined(Trigger.STATUS, model.welcome)
            if self._prediction:
                self.ping(now)  # Prediction needs to know the round trip.

    def _on_joined(self, trigger: Trigger, welcome: m.Welcome | None) -> None:
        """Finish joining, now that the game has come. A quiz-protocol engine sends no WELCOME."""
        if refusal := _what_engine_lacks(self._hello, welcome):
            self._fail(refusal)
        self._advance(trigger)
        if self.welcome:
            self._show(messages=(_rejoining_note(self.welcome, welcome, self.view),))
        elif welcome and (ignored := _ignored_settings(self._hello, welcome)):
            note = f"This room has its own settings. Yours were ignored: {ignored}."
            self._show(messages=(note,))
        self.welcome = welcome
        self._hello = _hello_for_returning(self._hello, welcome)

    # Changes of state.

    def _advance(self, trigger: Trigger) -> None:
        state = TRANSITIONS.get((self.state, trigger))
        if state is None:
            return
        self.state = state
        self._show(link=LINK_IN[state])
        if not self.wants_socket:
            self._numbered_keys.give_up()
            while self._replies:
                self._replies.popleft().cut_off()

    def _fail(self, error: ClientError) -> NoReturn:
        self.close()
        raise error

    def _fail_as_faulty(self, why: str) -> NoReturn:
        if self.state in (ClientState.OPENING, ClientState.REOPENING):
            self._fail(no_game_error(f"{self._address} is no Tetris engine. {why}"))
        self._fail(ConnectionLostError(f"cannot go on with the engine at {self._address}. {why}"))

    def _show(self, **changes: Any) -> None:
        """Change the view. It stays the same object if nothing differs, so that nobody redraws."""
        if any(getattr(self.view, name) != value for name, value in changes.items()):
            self.view = changed(self.view, **changes)


def _suits_quiz_engine(command: m.Command, view: View) -> bool:
    """A quiz-protocol engine takes bare words, so the client checks the role and the numbers."""
    if command.word not in m.QUIZ_WORDS or command.word not in m.WORDS_OF_ROLE[view.role]:
        return False
    piece_number = view.piece.n if view.piece else None
    offer_id = view.offer.id if view.offer else None
    return command.n in (None, piece_number) and command.offer in (None, offer_id)


def _what_engine_lacks(hello: m.Hello, welcome: m.Welcome | None) -> RefusedError | None:
    """Return the error for an engine that has seated us, but ignored what we asked for."""
    wants_duel = hello.duel not in (None, Duel.NONE)
    wants_boards = (hello.board or 1) > 1 or (hello.boards or 1) > 1
    has_versus = welcome is not None and bool(welcome.boards)
    if (wants_duel or wants_boards) and not has_versus:
        return RefusedError("no-versus", "It has no versus play, only one board.")
    if welcome is None and folded(hello.room or m.MAIN_ROOM) != m.MAIN_ROOM:
        return RefusedError("no-rooms", "It has no rooms, only one game.")
    return None


def _ignored_settings(hello: m.Hello, welcome: m.Welcome) -> str:
    """Name the settings that we asked for, and that the room does not have."""
    actual = vars(welcome) | {"duel": welcome.duel or Duel.NONE, "boards": welcome.boards or 1}
    ignored = []
    for name, wanted in hello.room_settings.items():
        if actual[name.replace("-", "_")] != wanted:
            ignored.append(name)
    return ", ".join(ignored)


def _hello_for_returning(hello: m.Hello, welcome: m.Welcome | None) -> m.Hello:
    """Return the HELLO for the next socket, which may lead to an engine that has lost our room."""
    if welcome is None:
        return replace(hello, token=None)
    if folded(welcome.room) != m.MAIN_ROOM:
        hello = hello.with_room_settings(welcome.room_settings)
    if hello.pause_after:  # This is a person, who may have looked away by then.
        hello = replace(hello, ready=False)
    return replace(hello, token=welcome.token, new=None)


def _rejoining_note(before: m.Welcome, after: m.Welcome | None, view: View) -> str:
    if after is None or before.engine != after.engine:
        if view.role != Role.PLAYER:
            return "The engine was restarted."
        if after and after.token == before.token and view.status.phase == Phase.PAUSED:
            return "The engine was restarted, and your game is back."
        return "The engine was restarted: the old game is gone."
    if before.token != after.token and after.role in SEATS:
        return "Reconnected, but the seat had been given up."
    return "Reconnected."
