"""Runs an engine until it is told to stop."""

import asyncio
import logging
import secrets
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base import gc_tuning
from tetris_suite.base.log import logging_to_stderr
from tetris_suite.base.signals import STOP_SIGNALS, stop_event
from tetris_suite.base.sockets import address_of, raise_descriptor_limit
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine.acceptor import Acceptor
from tetris_suite.server.engine.hosting_file import HostingFile
from tetris_suite.server.engine.limits import Limits
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.password import PasswordCheck
from tetris_suite.server.room.config import RoomConfig

log = logging.getLogger(__name__)


class ServerConfig(NamedTuple):
    settings: Settings
    match: MatchSettings
    seed: int | None
    players: int
    dialect: Dialect
    limits: Limits
    password: str | None
    admin_password: str | None
    folder: Path | None
    """Where scores and automatic replays are saved, if they are."""
    record: Path | None
    has_public_scores: bool


def serve(listener: socket.socket, config: ServerConfig, on_ready: Callable[[], None]) -> None:
    raise_descriptor_limit(config.limits.max_connections + 64)
    with logging_to_stderr(timestamps=True):
        _warn_of_limits(config)
        port = address_of(listener)[1]
        kept = HostingFile(port, records_games=bool(config.folder))
        recorder = None
        if config.folder or config.record:
            recorder = Recorder(config.folder, config.record, kept.hosting.id)
        asyncio.run(_serve(listener, config, kept, recorder, on_ready))
        try:
            if recorder:
                recorder.finish()
        finally:
            kept.finish()


def _warn_of_limits(config: ServerConfig) -> None:
    if config.settings.width > 10:
        log.warning("warning: columns past J are outside the quiz; other clients may miss them")
    if config.settings.height == 99 and config.dialect.bottom_row == 2:
        log.warning("warning: the top row would be row 100, which the quiz protocol cannot send")
    if config.dialect.lines and not config.dialect.line_ending:
        log.warning("warning: the dialect's lines are not sent, as it has no line ending")


async def _serve(
    listener: socket.socket,
    config: ServerConfig,
    kept: HostingFile,
    recorder: Recorder | None,
    on_ready: Callable[[], None],
) -> None:
    stop = stop_event()
    rooms = RoomConfig(
        config.settings,
        new_seed=lambda: secrets.randbits(48) if config.seed is None else config.seed,
        new_token=lambda: secrets.token_hex(16),
        engine_id=secrets.token_hex(4),
        players=config.players,
        dialect=config.dialect,
        match=config.match,
    )
    lobby = Lobby(
        asyncio.get_running_loop(),
        rooms,
        config.limits,
        recorder,
        password=PasswordCheck(config.password) if config.password else None,
        admin_password=PasswordCheck(config.admin_password) if config.admin_password else None,
        hosting=kept.hosting,
        has_public_scores=config.has_public_scores,
    )
    kept.start()
    acceptor = Acceptor(listener, lobby)
    on_ready()
    gc_tuning.resume_collection()
    await stop.wait()
    acceptor.close()
    lobby.close()
    for number in STOP_SIGNALS:  # A second Ctrl-C must not cut the saving short.
        asyncio.get_running_loop().remove_signal_handler(number)
        signal.signal(number, signal.SIG_IGN)
