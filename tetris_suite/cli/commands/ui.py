import contextlib
import os
import socket
from dataclasses import replace

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.login import login_name
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import (
    RoomOptions,
    console_options,
    dialect_options,
    load_config,
    load_dialect,
    room_options,
)
from tetris_suite.cli.output import advice_on_errors, say
from tetris_suite.client import Client, ConnectionLostError, Dialect, RefusedError
from tetris_suite.client.liveness import KEEPALIVE, PAUSE_AFTER
from tetris_suite.client.prediction import Predict
from tetris_suite.client.transport import Transport
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import ROLES, SEATS, Phase, Role
from tetris_suite.core.protocol.messages import MAIN_ROOM, Hello
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.screens.result_wording import exit_summary
from tetris_suite.terminal.console.bindings import bind_two_players
from tetris_suite.terminal.console.capabilities import require_terminal
from tetris_suite.terminal.console.console import Console, Launch
from tetris_suite.terminal.console.controls import Controls
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.room_switcher import RoomSwitcher
from tetris_suite.terminal.console.saved_seat import SavedSeat
from tetris_suite.terminal.console.terminal import Terminal


@click.command("ui")
@click.option(
    "--role",
    type=click.Choice([*map(str, ROLES), "both"], case_sensitive=False),
    default="player",
    show_default=True,
    help="`both` is the player and the chooser at one keyboard.",
)
@options.address_options
@room_options()
@options.password_option
@console_options
@dialect_options
# These are for the launcher. The first is the address on which its engine listens.
@click.option("--listening", hidden=True)
@click.option("--web-url", hidden=True)
@click.option("--pane", default=0, hidden=True)
@click.option("--open-help", is_flag=True, hidden=True)
@click.option("--fills-all-seats", is_flag=True, hidden=True)
@click.option("--two-players", is_flag=True, hidden=True)
@click.option("--socket", "descriptor", type=click.IntRange(3, 2**31 - 1), hidden=True)
def command(
    role: str,
    host: str,
    port: int,
    room: RoomOptions,
    console: SettingValues,
    config_file: str | None,
    dialect: SettingValues,
    password: str | None,
    listening: str | None,
    web_url: str | None,
    pane: int,
    open_help: bool,
    fills_all_seats: bool,
    two_players: bool,
    descriptor: int | None,
) -> None:
    preferences = load_config(config_file, room.settings, console).preferences
    loaded_dialect = load_dialect(dialect)
    room.check()
    settings, room_name = room.settings, room.name
    require_terminal()
    handed_over = [_socket_at(descriptor)] if descriptor else []

    name = preferences.name or login_name()
    key = key_for(Purpose.PERSON, host, port)
    own = Hello(Role.SPECTATOR, name=name, password=password, keepalive=KEEPALIVE, person=key)
    hello = replace(own, room=room_name, board=room.board).with_room_settings(settings)
    hellos, bindings = [hello], [preferences.bindings]
    if two_players:
        first = replace(hello, console=os.urandom(8).hex())
        hellos = [first, replace(first, name=preferences.name2, board=2)]
        bindings = bind_two_players(preferences.bindings, preferences.shared_keyboard)

    # Only a quit says BYE. After anything else, the player can come back to the game.
    with advice_on_errors(host, port), contextlib.ExitStack() as stack:

        def join(hello: Hello, seat: Role) -> Client:
            # The launcher's engine ends with its console, so there is nothing to come back to.
            saved = (
                SavedSeat(host, port, room_name, seat) if seat in SEATS and not listening else None
            )
            transport = Transport(host, port, handed_over.pop() if handed_over else None)
            client = _join(transport, hello, seat, loaded_dialect, saved, preferences.predict)
            return stack.enter_context(contextlib.closing(client))

        def take_seats(hello: Hello) -> list[Client]:
            first = join(hello, Role.PLAYER if role == "both" else Role(role))
            if first.view.duel and first.view.role == Role.PLAYER:
                return [first, stack.enter_context(contextlib.closing(first.join_as_chooser()))]
            if role != "both":
                return [first]
            own_board = first.view.board_number if first.view.boards > 1 else None
            return [first, join(replace(hello, board=own_board), Role.CHOOSER)]

        def watch(other_room: str) -> Client:
            return join(replace(own, room=other_room), Role.SPECTATOR)

        def console_for(room: str | None) -> Console:
            same_game = [
                *([f"--room={room}"] if room else []),
                *(f"--{k}={v}" for k, v in dialect.items()),
            ]
            invitations = Invitations(host, port, same_game, listening, password, web_url)
            people = [
                Controls(clients, keys, preferences, terminal.style, invitations, rooms)
                for clients, keys in zip(seats, bindings, strict=True)
            ]
            launch = Launch(pane, bool(listening), fills_all_seats)
            return Console(people, preferences, terminal.style, launch)

        seats = [take_seats(hello) for hello in hellos]
        main, terminal = seats[0][0], Terminal(preferences)
        # In `tetris play` the arrows may be another pane's moves, and there is one game to watch.
        rooms = RoomSwitcher(main, watch) if role == Role.SPECTATOR and not listening else None
        if rooms and not settings:
            rooms.check_name()
        shown = console_for(room_name)
        stack.callback(lambda: say(*exit_summary(main.view)))
        if open_help:
            shown.open_help()

        def leave() -> None:
            # On a shared keyboard both have quit, so neither forfeits to the other.
            for client in [] if two_players else seats[0]:
                client.leave()

        try:
            with terminal:
                shown.run(terminal)
                while rooms and rooms.client is not main:
                    main = seats[0][0] = rooms.client
                    room_name = None if main.view.room == MAIN_ROOM else main.view.room
                    console_for(room_name).run(terminal)
        except SystemExit:
            if listening:  # A host cannot come back: the engine ends with this console.
                leave()
            raise
        except ConnectionLostError:
            if main.view.status.phase != Phase.OVER:  # After the game, the host may well go.
                raise
        if main.view.link == Link.CLOSED and not main.view.extended:
            say("Game over: the engine closed the connection.")
        leave()


def _join(
    transport: Transport,
    hello: Hello,
    role: Role,
    dialect: Dialect,
    saved: SavedSeat | None,
    predicts: bool,
) -> Client:
    predict = Predict.KEYS_AND_FALLS if predicts else Predict.NOTHING
    hello = replace(hello, role=role, pause_after=PAUSE_AFTER if role is Role.PLAYER else None)
    if not saved:
        return Client(transport, hello, dialect, True, predict=predict)
    # Without the file, a reserved seat would shut out its own player after a closed terminal.
    reserves = role is Role.PLAYER and saved.is_usable
    hello = replace(hello, token=saved.token, reserve=reserves or None)
    try:
        return Client(transport, hello, dialect, True, saved.note, predict=predict)
    except RefusedError as error:
        if error.code != "seat-taken" or not saved.is_in_use:
            raise
        advice = "You have another console for it: go back to that one, with fg if need be."
        raise TetrisError(f"{error} {advice}") from None


def _socket_at(descriptor: int) -> socket.socket:
    """`tetris join` hands over its connection, as a quiz-protocol engine seats by order."""
    try:
        return socket.socket(fileno=descriptor)
    except OSError:
        raise click.UsageError(f"--socket {descriptor} is not an open socket.") from None
