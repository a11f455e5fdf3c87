"""Runs a proxy until it is told to stop."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing

from tetris_suite.base import sockets
from tetris_suite.base.log import logging_to_stderr
from tetris_suite.base.signals import stop_event
from tetris_suite.interop.proxy.router import ProxyConfig, Router
from tetris_suite.interop.proxy.trace import Trace


def serve(
    listener: socket.socket, config: ProxyConfig, trace: bool, on_ready: Callable[[], None]
) -> None:
    sockets.check_destination(config.host, config.port, *sockets.address_of(listener), "proxy")
    with logging_to_stderr(timestamps=False), closing(Trace(trace)) as tracer:
        asyncio.run(_serve(listener, Router(config, tracer), on_ready))


async def _serve(listener: socket.socket, router: Router, on_ready: Callable[[], None]) -> None:
    stop = stop_event()
    tasks: set[asyncio.Task[None]] = set()

    def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Given a coroutine, start_server would print a traceback when it is cancelled at exit.
        task = asyncio.create_task(router.serve_client((reader, writer)))
        tasks.add(task)
        task.add_done_callback(tasks.discard)

    server = await asyncio.start_server(admit, sock=listener)
    on_ready()
    await stop.wait()
    server.close()
