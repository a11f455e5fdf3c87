"""`tetris engine` runs the server. `tetris host` has its options too, and starts one."""

import os
import socket
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command
from tetris_suite.base.paths import data_folder
from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.cli.first_game_options import FirstGameOptions, first_game_options
from tetris_suite.cli.option_groups import (
    GAME,
    RecordOptions,
    as_keywords,
    config_option,
    dialect_options,
    environment_says_no_record,
    gathered,
    limit_options,
    load_config,
    load_dialect,
    record_options,
    setting_options,
)
from tetris_suite.cli.output import is_reporting_to_parent, say, say_listening
from tetris_suite.launcher.reports import warning_report
from tetris_suite.launcher.specs import EngineSpec, SettingValues
from tetris_suite.server.engine.limits import LIMIT_SETTINGS, Limits
from tetris_suite.terminal.config.settings_file import Config

if TYPE_CHECKING:
    from tetris_suite.server.engine.arena_sessions import ArenaSeats


class EngineOptions(NamedTuple):
    """EngineOptions are all that decides how an engine behaves, apart from its address."""

    players: int
    game: SettingValues
    config_file: str | None
    dialect: SettingValues
    recording: RecordOptions
    password: str | None
    public_scores: bool
    limits: SettingValues

    def checked_config(self) -> Config:
        """Return config.toml with these options laid over it, once they are seen to agree."""
        config = load_config(self.config_file, self.game)
        if self.players == 2 and config.match.boards > 1:
            raise click.UsageError(
                "--players 2 waits for one board's chooser, but a match waits for its players; "
                "drop it, or add --boards 1."
            )
        self.recording.check()
        return config

    def spec(self) -> EngineSpec:
        """Return the spec of a child with these options."""
        return EngineSpec(
            config=self.config_file,
            settings=self.game,
            limits=self.limits,
            dialect=self.dialect,
            players=self.players,
            record=self.recording.file_name,
            no_record=self.recording.no_record,
            public_scores=self.public_scores,
        )


engine_options = options.combined(
    options.checked(
        "--players",
        Number(1, 2, whole=True),
        default=1,
        about="With 2, a game waits for the chooser too.",
        metavar="[1|2]",
    ),
    setting_options("game", GAME),
    config_option(),
    dialect_options,
    record_options,
    options.password_option,
    click.option(
        "--public-scores",
        is_flag=True,
        help="Let everyone list all of this machine's scores, not only those of this hosting.",
    ),
    limit_options("limits", LIMIT_SETTINGS, usual=Limits()),
    gathered("engine", EngineOptions, EngineOptions._fields),
)


@click.command("engine")
@options.listen_options()
@engine_options
@first_game_options(hidden=True)
@click.option("--new-main", is_flag=True, hidden=True)  # `tetris play` asks for a new game.
@click.option("--listen-fd", type=int, hidden=True)  # See EngineSpec.
@click.option("--seats", hidden=True)
@click.option("--seats-fd", type=int, hidden=True)
def command(
    host: str,
    port: int,
    engine: EngineOptions,
    first_game: FirstGameOptions,
    new_main: bool,
    listen_fd: int | None,
    seats: str | None,
    seats_fd: int | None,
) -> None:
    """Serve games until a signal stops us."""
    from tetris_suite.server.engine.server import ServerConfig, serve

    config = engine.checked_config()
    stores_nothing = engine.recording.no_record or environment_says_no_record()
    folder = None if stores_nothing else data_folder()
    server_config = ServerConfig(
        settings=config.settings,
        match=config.match,
        seed=engine.game.get("seed"),
        players=engine.players,
        dialect=load_dialect(engine.dialect),
        limits=Limits(**as_keywords(engine.limits)),
        password=engine.password,
        admin_password=os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE),
        folder=folder,
        record=engine.recording.record,
        has_public_scores=engine.public_scores,
        first_game=first_game.wish(),
        keeps_main=not new_main,
    )
    if seats and seats_fd is not None:
        arena = _arena_seats(seats, seats_fd, usual_dialect=engine.dialect)
        server_config = server_config._replace(arena=arena)
    listener = options.open_listener(host, port, listen_fd)

    def announce() -> None:
        say_listening(listener)
        if listen_fd is None:  # Otherwise the launcher does this.
            _say_how_to_join(listener, config.match.boards, has_password=bool(engine.password))

    with _reporting_warnings():
        serve(listener, server_config, on_ready=announce)


def _arena_seats(seats: str, descriptor: int, usual_dialect: SettingValues) -> "ArenaSeats":
    from tetris_suite.core.protocol.seat_channel import read_plans
    from tetris_suite.server.engine.arena_sessions import ArenaSeats

    plans = read_plans(seats)
    dialects = [
        load_dialect({"dialect": plan.dialect} if plan.dialect else usual_dialect) for plan in plans
    ]
    return ArenaSeats(socket.socket(fileno=descriptor), plans, dialects)


@contextmanager
def _reporting_warnings() -> Iterator[None]:
    """Report the engine's warnings if the parent has asked, as then nobody sees our log."""
    if not is_reporting_to_parent():
        yield
        return
    from tetris_suite.base.log import LineWriter, user_log

    def report(record: object) -> bool:
        writer.write(warning_report(vars(record)["problem"]))
        return True  # The record goes on to the log too.

    # A line writer never blocks a game, even while the parent is stopped.
    with closing(LineWriter(descriptor=sys.stderr.fileno())) as writer:
        user_log.addFilter(report)
        yield


def _say_how_to_join(listener: socket.socket, boards: int, has_password: bool) -> None:
    host, port = sockets.address_of(listener)
    say(f"To join from this machine: {join_command(sockets.local_host(host), port)}")
    if public_host := sockets.public_host(host):
        say(f"To join from another machine: {join_command(public_host, port, elsewhere=True)}")
        say(*sockets.other_hosts_note(host))
    else:
        say("Only this machine can connect. --host 0.0.0.0 lets others in.")
    if boards > 1:
        say(f"A match starts when {boards} players have joined.")
    if has_password:
        say(f"Each needs the password: --password, or {sockets.PASSWORD_VARIABLE}.")
