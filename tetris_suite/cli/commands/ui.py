"""`tetris ui` runs the console, in one seat of any engine."""

import socket

import click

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
from tetris_suite.core.protocol.enums import ROLES, Role
from tetris_suite.launcher.specs import BOTH_ROLES, ConsoleSpec, SettingValues
from tetris_suite.terminal.console.capabilities import require_terminal
from tetris_suite.terminal.console.session import run_console

_ROLE_NAMES = [role.value for role in ROLES] + [BOTH_ROLES]
_DESCRIPTORS = click.IntRange(3, 2**31 - 1)
"""The descriptors below 3 are the standard streams."""


@click.command("ui")
@click.option(
    "--role",
    type=click.Choice(_ROLE_NAMES, case_sensitive=False),
    default=Role.PLAYER.value,
    show_default=True,
    help="`both` is the player and the chooser at one keyboard.",
)
@options.address_options
@room_options()
@options.password_option
@console_options
@dialect_options
# Only our own commands give the rest. ConsoleSpec says what each is for.
@click.option("--socket", "descriptor", type=_DESCRIPTORS, hidden=True)
@click.option("--listening", hidden=True)
@click.option("--web-url", hidden=True)
@click.option("--pane", type=int, hidden=True)
@click.option("--open-help", is_flag=True, hidden=True)
@click.option("--fills-all-seats", is_flag=True, hidden=True)
@click.option("--two-players", is_flag=True, hidden=True)
def command(
    role: str,
    host: str,
    port: int,
    room: RoomOptions,
    password: str | None,
    console: SettingValues,
    config_file: str | None,
    dialect: SettingValues,
    descriptor: int | None,
    listening: str | None,
    web_url: str | None,
    pane: int | None,
    open_help: bool,
    fills_all_seats: bool,
    two_players: bool,
) -> None:
    """Run the console until its user quits."""
    config = load_config(config_file, room.settings, console)
    loaded_dialect = load_dialect(dialect)
    room.check()
    require_terminal()
    connection = _socket_at(descriptor)

    spec = ConsoleSpec(
        role=role,
        host=host,
        port=port,
        room=room.name,
        board=room.board,
        dialect=dialect,
        new_room=room.settings,
        listening=listening,
        web_url=web_url,
        pane=pane,
        open_help=open_help,
        fills_all_seats=fills_all_seats,
        two_players=two_players,
    )
    with advice_on_errors(host, port):
        run_console(
            spec,
            config.preferences,
            loaded_dialect,
            password=password,
            say=say,
            connection=connection,
        )


def _socket_at(descriptor: int | None) -> socket.socket | None:
    """Return the connection that `tetris join` has handed over, if it has."""
    if descriptor is None:
        return None
    try:
        return socket.socket(fileno=descriptor)
    except OSError:
        raise click.UsageError(f"--socket {descriptor} is not an open socket.") from None
