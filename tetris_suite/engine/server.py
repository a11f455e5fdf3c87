"""Runs an engine until it is told to stop."""

import asyncio
import contextlib
import logging
import resource
import secrets
import signal
import socket
from collections.abc import Callable
from typing import NamedTuple

from tetris_suite.base import gc_tuning
from tetris_suite.base.log import StderrLog
from tetris_suite.engine.acceptor import Acceptor
from tetris_suite.engine.limits import Limits
from tetris_suite.engine.lobby import Lobby
from tetris_suite.engine.password import PasswordCheck
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.room.room import RoomConfig
from tetris_suite.rules.settings import Settings
from tetris_suite.storage.recorder import Recorder

log = logging.getLogger(__name__)


class ServerConfig(NamedTuple):
    settings: Settings
    seed: int | None
    players: int
    dialect: Dialect
    limits: Limits
    password: str | None
    recorder: Recorder | None


def serve(listener: socket.socket, config: ServerConfig, on_ready: Callable[[], None]) -> None:
    handler = StderrLog()
    logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(message)s")
    _raise_descriptor_limit(config.limits.max_connections + 64)
    if config.settings.width > 10:
        log.warning("warning: columns past J are outside the quiz; other clients may miss them")
    if config.settings.height == 99 and config.dialect.bottom_row == 2:
        log.warning("warning: the top row would be row 100, which the quiz protocol cannot send")
    if config.dialect.lines and not config.dialect.line_ending:
        log.warning("warning: the dialect's lines are not sent, as it has no line ending")
    asyncio.run(_serve(listener, config, on_ready))
    if config.recorder:
        config.recorder.finish(1.2)  # We promise to exit within two seconds.
    handler.worker.finish(0.2)


async def _serve(
    listener: socket.socket, config: ServerConfig, on_ready: Callable[[], None]
) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # For nohup.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    rooms = RoomConfig(
        config.settings,
        new_seed=lambda: secrets.randbits(48) if config.seed is None else config.seed,
        new_token=lambda: secrets.token_hex(16),
        engine_id=secrets.token_hex(4),
        players=config.players,
        dialect=config.dialect,
    )
    password = PasswordCheck(config.password) if config.password else None
    lobby = Lobby(asyncio.get_running_loop(), rooms, config.limits, config.recorder, password)
    acceptor = Acceptor(listener, lobby)
    on_ready()
    gc_tuning.resume_collection()
    await stop.wait()
    acceptor.close()
    lobby.close()


def _raise_descriptor_limit(wanted: int) -> None:
    """Shells start with as few as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
