"""`serve` puts an engine together, runs it until it is stopped, and saves what is unsaved."""

import asyncio
import contextlib
import secrets
import signal
import socket
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from tetris_suite.base.log import logging_to_stderr, warn_user
from tetris_suite.base.process import (
    STOP_SIGNALS,
    raise_descriptor_limit,
    resume_collection,
    stop_event,
)
from tetris_suite.base.sockets import address_of
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.messages import MAIN_ROOM
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.continuing import TakenGame
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine import first_game
from tetris_suite.server.engine.acceptor import Acceptor
from tetris_suite.server.engine.first_game import Continue, PlayOn
from tetris_suite.server.engine.hosting import Hosting
from tetris_suite.server.engine.hosting_file import HostingFile
from tetris_suite.server.engine.hosting_store import private_folder
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.engine.restoring import Restorer
from tetris_suite.server.engine.room_files import RoomFiles
from tetris_suite.server.engine.session import ClientSession
from tetris_suite.server.room.config import RoomConfig

if TYPE_CHECKING:
    from tetris_suite.server.engine.arena_sessions import ArenaSeats

_DESCRIPTORS_FOR_FILES = 64
_QUIZ_COLUMNS = 10
_HIGHEST_QUIZ_ROW = 99


class ServerConfig(NamedTuple):
    """An engine is started with these settings."""

    settings: Settings
    match: MatchSettings
    seed: int | None
    """Every game gets this seed. With None, each gets a random one."""
    players: int
    dialect: Dialect
    limits: Limits
    password: str | None
    admin_password: str | None
    folder: Path | None
    """Scores and automatic replays are saved here. With None, they are not saved."""
    record: Path | None
    """The user has asked for a replay in this file."""
    has_public_scores: bool
    """Guests may see the scores of earlier hostings too."""
    first_game: Continue | PlayOn | None = None
    """`main` starts with this game, whose settings then replace the engine's."""
    keeps_main: bool = True
    """`main` is restored after a restart. That is not wanted of an engine for just one game."""
    arena: "ArenaSeats | None" = None
    """The engine plays one game for the arena, and its own port is only for watching."""


def serve(listener: socket.socket, config: ServerConfig, on_ready: Callable[[], None]) -> None:
    """Make this process an engine until a signal stops it. Call `on_ready` once it is up."""

    async def until_signal() -> None:
        stop = stop_event()
        on_ready()
        resume_collection()
        await stop.wait()
        _ignore_stop_signals()

    raise_descriptor_limit(config.limits.max_connections + _DESCRIPTORS_FOR_FILES)
    with logging_to_stderr(timestamps=True):
        run_engine(listener, config, until_signal)


def run_engine(
    listener: socket.socket, config: ServerConfig, until_stopped: Callable[[], Awaitable[None]]
) -> None:
    """Serve games on this socket until `until_stopped` returns, and then save what is unsaved."""
    _warn_of_what_quiz_clients_miss(config)
    _, port = address_of(listener)
    hosting_file = HostingFile(port, records_games=config.folder is not None)
    recorder = None
    if config.folder or config.record:
        recorder = Recorder(config.folder, config.record, hosting_file.hosting.id)

    async def serve_clients() -> None:
        room_files = None
        if recorder and recorder.archive:
            folder = private_folder(port, hosting_file.hosting) / "rooms"
            room_files = RoomFiles(
                folder, recorder.archive.saver.wait_for_queue, keeps_main=config.keeps_main
            )
        lobby = _make_lobby(config, recorder, hosting_file.hosting, room_files)
        hosting_file.start()
        restorer = None
        if recorder and recorder.archive and room_files:
            recorder.archive.unfinished.start_settling()
            restorer = Restorer(lobby, room_files, recorder)
        if config.arena:
            from tetris_suite.server.engine.arena_sessions import ArenaChannel, WatcherSession

            acceptor = Acceptor(listener, lobby, WatcherSession)
            ArenaChannel(config.arena, lobby, acceptor)
        else:
            acceptor = Acceptor(listener, lobby, partial(ClientSession, restorer=restorer))
        await until_stopped()
        acceptor.close()
        lobby.close()

    with contextlib.ExitStack() as stack:
        stack.callback(hosting_file.finish)
        if recorder:
            stack.callback(recorder.finish)
        asyncio.run(serve_clients())


def _warn_of_what_quiz_clients_miss(config: ServerConfig) -> None:
    bottom_row = config.dialect.bottom_row or 1
    top_row = bottom_row + config.settings.height - 1
    if config.settings.width > _QUIZ_COLUMNS:
        warn_user("columns past J are outside the quiz; other clients may miss them")
    if top_row > _HIGHEST_QUIZ_ROW:
        warn_user("the top row would be row 100, which the quiz protocol cannot send")
    if config.dialect.lines and not config.dialect.line_ending:
        warn_user("the dialect's lines are not sent, as it has no line ending")


def _make_lobby(
    config: ServerConfig, recorder: Recorder | None, hosting: Hosting, room_files: RoomFiles | None
) -> Lobby:
    """Make the lobby, with any first game on the board of `main`. Raise TetrisError."""
    first = first_game.load(config.first_game, recorder) if config.first_game else None
    if first:
        rebuilt = first.rebuilt if isinstance(first, TakenGame) else first
        config = config._replace(settings=rebuilt.game.settings)
    lobby = Lobby(
        asyncio.get_running_loop(),
        _room_config(config),
        config.limits,
        recorder,
        password=_check_for(config.password),
        admin_password=_check_for(config.admin_password),
        hosting=hosting,
        room_files=room_files,
        has_public_scores=config.has_public_scores,
    )
    if first:
        main = lobby.room(MAIN_ROOM)
        game = main.reopened(first) if isinstance(first, TakenGame) else main.played_on(first)
        main.start_with(game, lobby.member_ids)
    return lobby


def _room_config(config: ServerConfig) -> RoomConfig:
    def new_seed() -> int:
        return secrets.randbits(48) if config.seed is None else config.seed

    return RoomConfig(
        config.settings,
        new_seed=new_seed,
        new_token=lambda: secrets.token_hex(16),
        new_match_id=lambda: secrets.token_hex(8),
        engine_id=secrets.token_hex(4),
        players=config.players,
        dialect=config.dialect,
        match=config.match,
    )


def _check_for(password: str | None) -> PasswordCheck | None:
    return PasswordCheck(password) if password else None


def _ignore_stop_signals() -> None:
    """See that a second Ctrl-C cannot cut the saving short."""
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().remove_signal_handler(number)
        signal.signal(number, signal.SIG_IGN)
