"""Run a console from start to end: take its seats, show its room, and leave.

Only a quit sends BYE, which ends the player's game. After anything else, such as a closed terminal
or a signal, the connections are just closed, so the game is paused and its player can come back.
"""

import contextlib
import os
from collections.abc import Callable
from dataclasses import replace

from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import login_name
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.client import Client, ConnectionLostError, Dialect, RefusedError
from tetris_suite.client.liveness import KEEPALIVE, PAUSE_AFTER
from tetris_suite.client.prediction import Predict
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import SEATS, ErrorCode, Phase, Role
from tetris_suite.core.protocol.messages import MAIN_ROOM, Hello
from tetris_suite.launcher.share_file import ShareFile
from tetris_suite.launcher.specs import BOTH_ROLES, ConsoleSpec
from tetris_suite.screens.result_wording import exit_summary
from tetris_suite.terminal.console.bindings import bind_two_players
from tetris_suite.terminal.console.console import Console, Launch
from tetris_suite.terminal.console.controls import Controls
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.room_switcher import RoomSwitcher
from tetris_suite.terminal.console.saved_seat import SavedSeat
from tetris_suite.terminal.console.shared_link import SharedLink
from tetris_suite.terminal.console.terminal import Terminal

_CONSOLE_ID_BYTES = 8


def run_console(
    spec: ConsoleSpec,
    destination: Destination,
    preferences: Preferences,
    dialect: Dialect,
    *,
    say: Callable[..., None],
    transport: Transport | None = None,
) -> None:
    """Run a console until its user quits. Raise ClientError if it cannot join, or loses the engine.

    `say` prints the lines that are left in the scrollback. `transport` is an open connection to
    the engine, to be used for the first seat.
    """
    with contextlib.ExitStack() as stack:
        session = _ConsoleSession(spec, destination, preferences, dialect, transport, stack)
        terminal = Terminal(preferences)
        stack.callback(lambda: say(*exit_summary(session.main.view)))
        try:
            session.run(terminal)
        except ConnectionLostError:
            view = session.main.view
            if view.status.phase != Phase.OVER and not view.stopped:  # Otherwise nothing is amiss.
                raise
        view = session.main.view
        if view.link == Link.CLOSED and not view.extended:
            say("Game over: the engine closed the connection.")
        session.leave()


class _ConsoleSession:
    """A session holds one console's seats. Making it takes them, and `stack` closes them."""

    def __init__(
        self,
        spec: ConsoleSpec,
        destination: Destination,
        preferences: Preferences,
        dialect: Dialect,
        transport: Transport | None,
        stack: contextlib.ExitStack,
    ) -> None:
        self._spec = spec
        self._destination = destination
        self._preferences = preferences
        self._dialect = dialect
        self._unused_transport = transport
        self._stack = stack
        self._own_hello = Hello(
            Role.SPECTATOR,
            name=preferences.name or login_name(),
            password=destination.password,
            keepalive=KEEPALIVE,
            person=key_for(Purpose.PERSON, destination.host, destination.port),
        )
        """Who we are, without a room."""
        self._bindings = [preferences.bindings]
        if spec.two_players:
            self._bindings = bind_two_players(preferences.bindings, preferences.shared_keyboard)
        self._seats = [self._take_seats(hello) for hello in self._hellos()]
        """Each person's connections."""

        self._rooms = None
        # In `tetris play` the arrows may be another pane's moves, and there is one game to watch.
        if spec.role == Role.SPECTATOR and not spec.listening:
            self._rooms = RoomSwitcher(self.main, join=self._watch)
            if not spec.new_room:
                self._rooms.check_name()

    @property
    def main(self) -> Client:
        """Return the first person's first connection."""
        return self._seats[0][0]

    def run(self, terminal: Terminal) -> None:
        """Show the room, and then each other one that a spectator goes to."""
        console = self._console(self._spec.room, terminal)
        if self._spec.open_help:
            console.open_help()
        with terminal:
            try:
                console.run(terminal)
                self._follow_room_changes(terminal)
            except SystemExit:
                # A host cannot come back, as the engine ends with this console. BYE goes while the
                # terminal still catches signals, since the launcher is about to send one.
                if self._spec.listening:
                    self.leave()
                raise

    def leave(self) -> None:
        """Give the seats up. Two at one keyboard have both quit, so neither forfeits."""
        if not self._spec.two_players:
            for client in self._seats[0]:
                client.leave()

    def _follow_room_changes(self, terminal: Terminal) -> None:
        while self._rooms and self._rooms.client is not self.main:
            self._seats = [[self._rooms.client]]
            room = self.main.view.room
            if room == MAIN_ROOM:
                room = None
            self._console(room, terminal).run(terminal)

    def _hellos(self) -> list[Hello]:
        """Return a HELLO for each person at the keyboard."""
        hello = replace(self._own_hello, room=self._spec.room, board=self._spec.board)
        if self._spec.makes_room:
            hello = replace(hello, new=True)
        hello = hello.with_room_settings(self._spec.new_room)
        if not self._spec.two_players:
            return [hello]
        first = replace(hello, console=os.urandom(_CONSOLE_ID_BYTES).hex())
        return [first, replace(first, name=self._preferences.name2, board=2, new=None)]

    def _take_seats(self, hello: Hello) -> list[Client]:
        """Join as one person, who may need a chooser's seat besides a player's."""
        wants_both = self._spec.role == BOTH_ROLES
        role = Role.PLAYER if wants_both else Role(self._spec.role or Role.PLAYER)
        first = self._join(hello, role)
        view = first.view
        if view.duel and view.role == Role.PLAYER:
            chooser = first.join_as_chooser()
            self._stack.callback(chooser.close)
            return [first, chooser]
        if wants_both:
            own_board = view.board_number if view.boards > 1 else None
            return [first, self._join(replace(hello, board=own_board, new=None), Role.CHOOSER)]
        return [first]

    def _watch(self, room: str) -> Client:
        return self._join(replace(self._own_hello, room=room), Role.SPECTATOR)

    def _join(self, hello: Hello, role: Role) -> Client:
        hello = replace(hello, role=role)
        if role is Role.PLAYER:
            hello = replace(hello, pause_after=PAUSE_AFTER)
        # The launcher's engine ends with its console, so there is nothing to come back to.
        if role not in SEATS or self._spec.listening:
            return self._connect(hello, saved=None)

        saved = SavedSeat(self._destination, self._spec.room, role)
        self._stack.callback(saved.close)
        if not hello.new:  # A token would lead back into an old room of that name.
            hello = replace(hello, token=saved.token)
        # Without the file, a reserved seat would shut out its own player after a closed terminal.
        if role is Role.PLAYER and saved.is_usable:
            hello = replace(hello, reserve=True)
        try:
            return self._connect(hello, saved)
        except RefusedError as error:
            if error.code != ErrorCode.SEAT_TAKEN or not saved.is_in_use:
                raise
            advice = "You have another console for it: go back to that one, with fg if need be."
            raise TetrisError(f"{error} {advice}") from None

    def _connect(self, hello: Hello, saved: SavedSeat | None) -> Client:
        transport = self._unused_transport or Transport(self._destination)
        self._unused_transport = None
        predict = Predict.KEYS_AND_FALLS if self._preferences.predict else Predict.NOTHING
        on_message = saved.note if saved else None
        client = Client(
            transport, hello, self._dialect, reconnect=True, on_message=on_message, predict=predict
        )
        self._stack.callback(client.close)
        self._destination = transport.destination  # It may have turned out to be a web port.
        return client

    def _console(self, room: str | None, terminal: Terminal) -> Console:
        spec = self._spec
        style = terminal.style
        shared = None
        if spec.share_file:
            share_file = ShareFile(spec.share_file)
            shared = SharedLink(share_file, self._destination.password, copy=terminal.copy)
        invitations = Invitations(
            self._destination,
            room=room,
            options=[f"--{name}={value}" for name, value in spec.dialect.items()],
            listening=spec.listening,
            web=spec.web_url,
            shared=shared,
        )
        people = [
            Controls(clients, bindings, self._preferences, style, invitations, self._rooms)
            for clients, bindings in zip(self._seats, self._bindings, strict=True)
        ]
        for person in people:
            self._stack.callback(person.hints.close)
        launch = Launch(
            pane=spec.pane or 0, is_host=bool(spec.listening), fills_all_seats=spec.fills_all_seats
        )
        return Console(people, self._preferences, style, launch)
