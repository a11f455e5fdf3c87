import os
import socket
from pathlib import Path

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.cli.output import say, say_listening
from tetris_suite.engine.limits import LIMIT_SETTINGS, Limits
from tetris_suite.engine.server import ServerConfig, serve
from tetris_suite.storage.recorder import Recorder

_LIMIT_DEFAULTS = {s.name: getattr(Limits(), s.attribute) for s in LIMIT_SETTINGS}


@click.command("engine")
@options.listen_options
@options.checked(
    "--players",
    Number(1, 2, whole=True),
    1,
    "With 2, a game waits for the chooser too.",
    metavar="[1|2]",
)
@options.shared(options.GAME, options.DIALECT)
@options.record_options
@options.password_option
@options.shared(LIMIT_SETTINGS, defaults=_LIMIT_DEFAULTS)
# The launcher opens the port itself, so that the engine and the console can start side by side.
@click.option("--listen-fd", type=int, hidden=True)
def command(
    host: str,
    port: int,
    players: int,
    record: Path | None,
    no_record: bool,
    password: str | None,
    listen_fd: int | None,
) -> None:
    loaded, dialect = options.load_config(), options.load_dialect()
    if players == 2 and loaded.match.boards > 1:
        raise click.UsageError(
            "--players 2 waits for one board's chooser, but a match waits for its players; "
            "drop it, or add --boards 1."
        )
    options.check_record_options(record, no_record)
    no_record |= os.environ.get(options.NO_RECORD_VARIABLE, "").lower() not in ("", "0", "false")
    folder = None if no_record else data_folder()
    limits = {name.replace("-", "_"): v for name, v in options.given(LIMIT_SETTINGS).items()}
    config = ServerConfig(
        loaded.settings,
        loaded.match,
        options.given(options.GAME).get("seed"),
        players,
        dialect,
        Limits(**limits),
        password,
        os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE),
        Recorder(folder, record) if folder or record else None,
    )
    listener = sockets.listen(host, port) if listen_fd is None else socket.socket(fileno=listen_fd)

    def announce() -> None:
        say_listening(listener)
        if listen_fd is None:
            say(*_how_to_join(*sockets.address_of(listener), bool(password), loaded.match.boards))

    serve(listener, config, announce)


def _how_to_join(host: str, port: int, has_password: bool, boards: int) -> list[str]:
    lines = [f"To join from this machine: {join_command(sockets.local_host(host), port)}"]
    if public := sockets.public_host(host):
        lines.append(f"To join from another machine: {join_command(public, port, elsewhere=True)}")
    else:
        lines.append("Only this machine can connect. --host 0.0.0.0 lets others in.")
    if boards > 1:
        lines.append(f"A match starts when {boards} players have joined.")
    if has_password:
        lines.append(f"Each needs the password: --password, or {sockets.PASSWORD_VARIABLE}.")
    return lines
