"""Learns from a child's own sockets that it is ready. A trial connection would take a seat."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import Any

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import Child

PATIENCE = 20.0


def await_listening(engine: Child, port: int, seconds: float = PATIENCE) -> str:
    """Returns the address that it listens on, which may be a wildcard."""
    for _ in _polling(seconds):
        for entry in _sockets(engine.pid):
            if entry.status == "LISTEN" and entry.laddr.port == port:
                return str(entry.laddr.ip)
        if engine.status is not None:
            raise engine.failure("before it listened")
    raise LaunchError(
        f"the {engine.name} did not listen on port {port} within {seconds:g} s. "
        "Put {port} in its command where it takes the port.",
        engine.output(),
    )


def await_connected(
    name: str,
    pid: int,
    port: int,
    has_ended: Callable[[], bool],
    seconds: float = PATIENCE,
    connections: int = 1,
) -> None:
    """Returns once the process has connected to the port, or has ended."""
    for _ in _polling(seconds):
        made = {e.laddr for e in _sockets(pid) if e.raddr and e.raddr.port == port}
        if has_ended() or len(made) >= connections:
            return
    raise LaunchError(
        f"the {name} did not connect to port {port} within {seconds:g} s. "
        "Put {host} and {port} in its command."
    )


def _polling(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield
        time.sleep(0.01)


def _sockets(pid: int) -> list[Any]:
    import psutil

    found: list[Any] = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            with contextlib.suppress(psutil.Error):
                found += process.net_connections("tcp")
    return found
