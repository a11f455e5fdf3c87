import os
import socket
from pathlib import Path

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command
from tetris_suite.base.paths import data_folder
from tetris_suite.cli import options
from tetris_suite.cli.engine_options import checked_config, engine_options
from tetris_suite.cli.output import say, say_listening
from tetris_suite.server.engine.limits import LIMIT_SETTINGS, Limits
from tetris_suite.server.engine.server import ServerConfig, serve


@click.command("engine")
@options.listen_options()
@engine_options
# The launcher opens the port itself, so that the engine and the console can start side by side.
@click.option("--listen-fd", type=int, hidden=True)
def command(
    host: str,
    port: int,
    players: int,
    record: Path | None,
    no_record: bool,
    public_scores: bool,
    password: str | None,
    listen_fd: int | None,
) -> None:
    loaded, dialect = checked_config(players, record, no_record), options.load_dialect()
    no_record = no_record or options.environment_says_no_record()
    config = ServerConfig(
        loaded.settings,
        loaded.match,
        options.given(options.GAME).get("seed"),
        players,
        dialect,
        Limits(**options.as_keywords(LIMIT_SETTINGS)),
        password,
        os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE),
        folder=None if no_record else data_folder(),
        record=record,
        has_public_scores=public_scores,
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
        lines += sockets.other_hosts_note(host)
    else:
        lines.append("Only this machine can connect. --host 0.0.0.0 lets others in.")
    if boards > 1:
        lines.append(f"A match starts when {boards} players have joined.")
    if has_password:
        lines.append(f"Each needs the password: --password, or {sockets.PASSWORD_VARIABLE}.")
    return lines
