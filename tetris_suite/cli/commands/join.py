import os
import select
import socket
import time
from typing import NoReturn

import click

from tetris_suite.base.command_hints import short_address
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import DEFAULT_PORT, PASSWORD_VARIABLE
from tetris_suite.cli import options
from tetris_suite.cli.output import is_reporting_to_parent
from tetris_suite.client import ClientError
from tetris_suite.client.transport import Transport
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.core.protocol.enums import ROLES
from tetris_suite.launcher import commands
from tetris_suite.launcher.supervisor import environment_for_child
from tetris_suite.terminal.console.capabilities import has_utf8, require_terminal
from tetris_suite.terminal.menu import app, memory
from tetris_suite.terminal.menu.lobby import Lobby
from tetris_suite.terminal.menu.room_watcher import RoomWatcher
from tetris_suite.terminal.menu.screen import Menu

_MARKER_WAIT = 1.5


@click.command("join")
@click.argument("address", type=options.Address("HOST[:PORT]"), metavar="HOST[:PORT]")
@click.option("--room", metavar="NAME", help="Start with this room selected.")
@click.option(
    "--role",
    type=click.Choice([*map(str, ROLES)], case_sensitive=False),
    help="Take this seat at once, without the list of rooms.",
)
@options.password_option
@options.shared(options.CONSOLE, options.DIALECT)
def command(
    address: tuple[str, int | None], room: str | None, role: str | None, password: str | None
) -> None:
    host, port = address[0], address[1] or DEFAULT_PORT
    options.load_config()
    options.load_dialect()
    require_terminal(", or use `rooms` for a list")
    for_console = options.forwarded(options.CONSOLE, options.DIALECT)
    console = ["ui", "--host", host, "--port", str(port), *for_console]
    console += [f"--room={room}"] * bool(room) + [f"--role={role}"] * bool(role)

    watcher = RoomWatcher(host, port, password)
    try:
        transport = Transport(host, port)
        memory.remember_address(short_address(host, port))
        assert transport.socket
        # In the quiz protocol seats go by order of arrival, so this connection has to be the one.
        if role or not _sends_marker(transport.socket):
            transport.socket.set_inheritable(True)
            _become([*console, f"--socket={transport.socket.fileno()}"], password)
        watcher.look(transport)
    except ClientError as error:
        raise TetrisError(f"{error} Check the address, and that the game has begun.") from None
    if not (watcher.rooms or watcher.needs_password):  # It has one game, and lists no rooms.
        _become(console, password)
    app.run(Lobby(Menu(options.given(options.CONSOLE)), watcher, room, for_console))


def _sends_marker(connection: socket.socket) -> bool:
    """It leaves the bytes unread."""
    end = time.monotonic() + _MARKER_WAIT
    while select.select([connection], [], [], max(0, end - time.monotonic()))[0]:
        try:
            first = connection.recv(len(MARKER), socket.MSG_PEEK)
        except OSError:
            break
        if not first or first == MARKER or not MARKER.startswith(first) or time.monotonic() > end:
            return first == MARKER
        time.sleep(0.01)  # The rest is on its way.
    return False


def _become(arguments: list[str], password: str | None) -> NoReturn:
    words = commands.own(
        *arguments, *["--ascii"] * (not has_utf8()), reports=is_reporting_to_parent()
    )
    os.execve(words[0], words, environment_for_child({PASSWORD_VARIABLE: password or ""}))
