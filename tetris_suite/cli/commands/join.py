"""`tetris join` shows an engine's rooms, or goes straight into its game if it has only one."""

import os
from typing import NoReturn

import click

from tetris_suite.base.command_hints import short_address
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import DEFAULT_PORT, PASSWORD_VARIABLE
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import (
    console_options,
    dialect_options,
    forced_ascii,
    load_config,
    load_dialect,
)
from tetris_suite.cli.output import is_reporting_to_parent
from tetris_suite.client import ClientError
from tetris_suite.client.transport import Transport
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.launcher import commands
from tetris_suite.launcher.specs import ConsoleSpec, SettingValues
from tetris_suite.launcher.supervisor import environment_for_child
from tetris_suite.terminal.console.capabilities import require_terminal
from tetris_suite.terminal.menu import app, memory
from tetris_suite.terminal.menu.lobby import LobbyScreen
from tetris_suite.terminal.menu.room_watcher import RoomWatcher
from tetris_suite.terminal.menu.screen import Menu


@click.command("join")
@click.argument("address", type=options.AddressType("HOST[:PORT]"), metavar="HOST[:PORT]")
@click.option("--room", metavar="NAME", help="Start with this room selected.")
@click.option(
    "--role",
    type=click.Choice(ROLES, case_sensitive=False),
    help="Take this seat at once, without the list of rooms.",
)
@options.password_option
@console_options
@dialect_options
def command(
    address: options.HostAndPort,
    room: str | None,
    role: Role | None,
    password: str | None,
    console: SettingValues,
    config_file: str | None,
    dialect: SettingValues,
) -> None:
    """Connect, and then open the lobby or become a console."""
    # A mistake in either file is reported now, before we take a seat.
    load_config(config_file, console)
    load_dialect(dialect)
    require_terminal(", or use `rooms` for a list")

    host = address.host
    port = address.port or DEFAULT_PORT
    in_any_room = ConsoleSpec(
        host=host, port=port, config=config_file, settings=console, dialect=dialect
    )
    as_asked = in_any_room._replace(role=role, room=room or None)
    watcher = RoomWatcher(host, port, password)
    try:
        transport = Transport(host, port)
        memory.remember_address(short_address(host, port))
        if role or not transport.peek_is_extended():
            _become_console(_with_connection(as_asked, transport), password)
        watcher.look(transport)
    except ClientError as error:
        raise TetrisError(f"{error} Check the address, and that the game has begun.") from None

    has_only_one_game = not watcher.rooms and not watcher.needs_password
    if has_only_one_game:
        _become_console(as_asked, password)
    menu = Menu(console, config_file=config_file)
    app.run(LobbyScreen(menu, watcher, console=in_any_room, room=room))


def _with_connection(console: ConsoleSpec, transport: Transport) -> ConsoleSpec:
    """Hand our connection over. In the quiz protocol it has already taken the first free seat."""
    assert transport.socket
    transport.socket.set_inheritable(True)
    return console._replace(socket=transport.socket.fileno())


def _become_console(console: ConsoleSpec, password: str | None) -> NoReturn:
    """Replace this process by `tetris ui`."""
    console = console._replace(settings={**console.settings, **forced_ascii()})
    command = commands.own(*console.argv(), reports=is_reporting_to_parent())
    os.execve(command[0], command, environment_for_child({PASSWORD_VARIABLE: password or ""}))
