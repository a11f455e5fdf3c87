"""`tetris ui` runs the console, in one seat of any engine."""

import click

from tetris_suite.base.destination import Destination
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import (
    RoomOptions,
    console_options,
    destination_options,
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


@click.command("ui")
@click.option(
    "--role",
    type=click.Choice(_ROLE_NAMES, case_sensitive=False),
    default=Role.PLAYER.value,
    show_default=True,
    help="`both` is the player and the chooser at one keyboard.",
)
@destination_options
@room_options()
@click.option("--new", "makes_room", is_flag=True, help="Make the --room, or fail if it exists.")
@console_options
@dialect_options
# Only our own commands give the rest. ConsoleSpec says what each is for.
@click.option("--listening", hidden=True)
@click.option("--web-url", hidden=True)
@click.option("--share-file", hidden=True)
@click.option("--pane", type=int, hidden=True)
@click.option("--open-help", is_flag=True, hidden=True)
@click.option("--fills-all-seats", is_flag=True, hidden=True)
@click.option("--two-players", is_flag=True, hidden=True)
def command(
    role: str,
    destination: Destination,
    room: RoomOptions,
    makes_room: bool,
    console: SettingValues,
    config_file: str | None,
    dialect: SettingValues,
    listening: str | None,
    web_url: str | None,
    share_file: str | None,
    pane: int | None,
    open_help: bool,
    fills_all_seats: bool,
    two_players: bool,
) -> None:
    """Run the console until its user quits."""
    config = load_config(config_file, room.settings, console)
    loaded_dialect = load_dialect(dialect)
    room = room.at(destination)
    if makes_room and room.name is None:
        raise click.UsageError("--new is for a room that you create; add --room NAME.")
    require_terminal()
    if destination.role and not options.was_given("role"):
        role = destination.role

    spec = ConsoleSpec(
        role=role,
        room=room.name,
        board=room.board,
        dialect=dialect,
        new_room=room.settings,
        makes_room=makes_room,
        listening=listening,
        web_url=web_url,
        share_file=share_file,
        pane=pane,
        open_help=open_help,
        fills_all_seats=fills_all_seats,
        two_players=two_players,
    )
    with advice_on_errors(destination):
        run_console(spec, destination, config.preferences, loaded_dialect, say=say)
