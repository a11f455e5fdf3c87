"""Runs a proxy until it is told to stop."""

import asyncio
import signal
import socket
from collections.abc import Callable
from contextlib import closing

from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.log import logging_to_stderr
from tetris_suite.proxy.router import ProxyConfig, Router
from tetris_suite.proxy.trace import Trace


def serve(
    listener: socket.socket, config: ProxyConfig, trace: bool, on_ready: Callable[[], None]
) -> None:
    _check_address(config, *sockets.address_of(listener))
    with logging_to_stderr(timestamps=False), closing(Trace(trace)) as tracer:
        asyncio.run(_serve(listener, Router(config, tracer), on_ready))


async def _serve(listener: socket.socket, router: Router, on_ready: Callable[[], None]) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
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


def _check_address(config: ProxyConfig, own_host: str, own_port: int) -> None:
    """A trial connection would use up a seat, so this only looks at the address."""
    try:
        found = socket.getaddrinfo(config.host, config.port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise TetrisError(f"cannot find the host {config.host!r}. Check --to.") from None
    if config.port != own_port:
        return
    for family, _, _, _, (address, *_) in found:
        host = sockets.local_host(str(address))
        covered = own_host == "::" or (sockets.is_wildcard(own_host) and family == socket.AF_INET)
        if host == own_host or (covered and _is_ours(family, host)):
            raise TetrisError(
                f"--to {sockets.format_address(config.host, config.port)} is the proxy itself. "
                "Give the proxy a --port other than the engine's."
            )


def _is_ours(family: socket.AddressFamily, host: str) -> bool:
    try:
        with socket.socket(family) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True
