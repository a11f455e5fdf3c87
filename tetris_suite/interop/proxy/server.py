"""Running a proxy until it is told to stop."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing

from tetris_suite.base import sockets
from tetris_suite.base.log import logging_to_stderr
from tetris_suite.base.process import stop_event
from tetris_suite.interop.proxy.connections import Trace
from tetris_suite.interop.proxy.router import ProxyConfig, Router


def serve(
    listener: socket.socket, config: ProxyConfig, trace: bool, on_ready: Callable[[], None]
) -> None:
    """Take clients on this socket until a signal comes. With `trace`, print every byte."""
    own_host, own_port = sockets.address_of(listener)
    sockets.check_destination(config.host, config.port, own_host, own_port, name="proxy")
    with logging_to_stderr(timestamps=False), closing(Trace(shows_bytes=trace)) as tracer:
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
