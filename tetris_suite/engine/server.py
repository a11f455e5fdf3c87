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
from tetris_suite.engine.acceptor import Door
from tetris_suite.engine.limits import Limits
from tetris_suite.engine.lobby import Lobby
from tetris_suite.engine.password import Gate
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.room.room import House
from tetris_suite.rules.settings import Settings
from tetris_suite.storage.recorder import Archive

log = logging.getLogger(__name__)


class Plan(NamedTuple):
    settings: Settings
    seed: int | None
    players: int
    dialect: Dialect
    limits: Limits
    password: str | None
    archive: Archive | None


def serve(listener: socket.socket, plan: Plan, on_ready: Callable[[], None]) -> None:
    handler = StderrLog()
    logging.basicConfig(level=logging.INFO, handlers=[handler], format="%(message)s")
    _raise_descriptor_limit(plan.limits.max_connections + 64)
    if plan.settings.width > 10:
        log.warning("warning: columns past J are outside the quiz; classic clients may miss them")
    if plan.settings.height == 99 and plan.dialect.bottom_row == 2:
        log.warning("warning: the top row would be row 100, so classic clients are not sent it")
    if plan.dialect.lines and not plan.dialect.line_ending:
        log.warning("warning: the dialect's lines are not sent, as it has no line ending")
    asyncio.run(_serve(listener, plan, on_ready))
    if plan.archive:
        plan.archive.finish(1.2)  # We promise to exit within two seconds.
    handler.worker.finish(0.2)


async def _serve(listener: socket.socket, plan: Plan, on_ready: Callable[[], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # For nohup.
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    house = House(
        plan.settings,
        new_seed=lambda: secrets.randbits(48) if plan.seed is None else plan.seed,
        new_token=lambda: secrets.token_hex(16),
        engine_id=secrets.token_hex(4),
        players=plan.players,
        dialect=plan.dialect,
    )
    lobby = Lobby(house, plan.limits, plan.archive)
    door = Door(listener, lobby, Gate(plan.password) if plan.password else None)
    on_ready()
    gc_tuning.settle()
    await stop.wait()
    door.close()
    lobby.close()


def _raise_descriptor_limit(wanted: int) -> None:
    """Shells start with as few as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
