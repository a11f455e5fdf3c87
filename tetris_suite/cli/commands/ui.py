import contextlib
import getpass

import click

from tetris_suite.cli import options
from tetris_suite.cli.advice import advice_on_errors
from tetris_suite.cli.output import say
from tetris_suite.client import ConnectionLostError, connect
from tetris_suite.client.view import Link
from tetris_suite.protocol.enums import ROLES, SEATS, Phase
from tetris_suite.ui.capabilities import has_utf8, require_terminal
from tetris_suite.ui.console import Console
from tetris_suite.ui.invitations import Invitations
from tetris_suite.ui.style import Style
from tetris_suite.ui.terminal import Terminal
from tetris_suite.ui.wording import exit_summary


@click.command("ui")
@click.option(
    "--role",
    type=click.Choice([*map(str, ROLES), "both"], case_sensitive=False),
    default="player",
    show_default=True,
    help="`both` is the player and the chooser at one keyboard.",
)
@options.address_options
@options.room_option
@options.password_option
@options.shared(options.CONSOLE, options.DIALECT)
# For the launcher: the engine's listening address, the pane's number, and opening on the help.
@click.option("--listening", hidden=True)
@click.option("--pane", default=0, hidden=True)
@click.option("--open-help", is_flag=True, hidden=True)
def command(
    role: str,
    host: str,
    port: int,
    room: str | None,
    password: str | None,
    listening: str | None,
    pane: int,
    open_help: bool,
) -> None:
    preferences, dialect = options.load_config().preferences, options.load_dialect()
    require_terminal()

    same_game = [*([f"--room={room}"] if room else []), *options.forwarded(options.DIALECT)]
    invitations = Invitations(host, port, same_game, listening, bool(password))
    name = preferences.name or _login_name()
    # Only a quit says BYE. After anything else, the player can come back to the game.
    with advice_on_errors(host, port), contextlib.ExitStack() as stack:
        clients = []
        for seat in SEATS if role == "both" else (role,):
            client = connect(
                host, port, seat, name=name, room=room, password=password, dialect=dialect
            )
            stack.callback(client.close)
            clients.append(client)
        main = clients[0]
        console = Console(clients, preferences, Style(preferences, has_utf8()), invitations, pane)
        stack.callback(lambda: say(*exit_summary(main.view)))
        if open_help:
            console.open_help()
        try:
            with Terminal() as terminal:
                console.run(terminal)
        except ConnectionLostError:
            if main.view.status.phase != Phase.OVER:  # After the game, the host may well go.
                raise
        if main.view.link == Link.CLOSED and not main.view.extended:
            say("Game over: the engine closed the connection.")
        for client in clients:
            client.leave()


def _login_name() -> str | None:
    try:
        return getpass.getuser()[:32]
    except (KeyError, OSError):
        return None
