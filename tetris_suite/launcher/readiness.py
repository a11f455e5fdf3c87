"""Tells when another team's program has begun to listen, or has connected; and which are ours.

The usual way to test a server is to connect to it. But a quiz-protocol engine seats its clients in
order of arrival, so a trial connection would take the player's seat. These functions ask the system
which sockets the program has open instead.
"""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from typing import Any

from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher.child import Child

PATIENCE = 20.0
"""A program has this many seconds to listen or to connect."""

_LOOK_EVERY = 0.03
"""A look reads the whole table of processes, so looking more often would slow the child down."""
_OUR_PROGRAM = {"tetris", "tetris_suite"}
_ENGINE_COMMANDS = {"engine", "tournament"}


def await_listening(engine: Child, port: int, seconds: float = PATIENCE) -> str:
    """Wait until an engine listens on this port, and return its address, perhaps a wildcard."""
    for _ in _looks_during(seconds):
        for entry in _sockets_of(engine.pid):
            if entry.status == "LISTEN" and entry.laddr.port == port:
                return str(entry.laddr.ip)
        if engine.has_ended:
            raise engine.failure("before it listened")
    raise LaunchError(
        f"the {engine.name} did not listen on port {port} within {seconds:g} s. "
        "Put {port} in its command where it takes the port.",
        engine.crash().lines,
    )


def await_connected(
    name: str,
    pid: int,
    port: int,
    has_ended: Callable[[], bool],
    seconds: float = PATIENCE,
    connections: int = 1,
) -> None:
    """Wait until a client has made this many connections to the port, or has ended."""
    for _ in _looks_during(seconds):
        if len(ports_connected_to(pid, port)) >= connections or has_ended():
            return
    raise LaunchError(
        f"the {name} did not connect to port {port} within {seconds:g} s. "
        "Put {host} and {port} in its command."
    )


def is_our_engine_listening(port: int) -> bool:
    """Tell whether a process of this suite's, with the extended protocol, listens on this port."""
    import psutil

    for process in psutil.process_iter(["cmdline"]):
        words = {os.path.basename(word) for word in process.info["cmdline"] or ()}
        if words & _OUR_PROGRAM and words & _ENGINE_COMMANDS:
            with contextlib.suppress(psutil.Error):
                for entry in process.net_connections("tcp"):
                    if entry.status == "LISTEN" and entry.laddr.port == port:
                        return True
    return False


def ports_connected_to(pid: int, port: int) -> set[int]:
    """Return the ports from which a process and its descendants are connected to this one."""
    entries = _sockets_of(pid)
    return {entry.laddr.port for entry in entries if entry.raddr and entry.raddr.port == port}


def _looks_during(seconds: float) -> Iterator[None]:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        yield
        time.sleep(_LOOK_EVERY)


def _sockets_of(pid: int) -> list[Any]:
    """Return the TCP sockets of a process and of its descendants, as it may be only a script."""
    import psutil

    found: list[Any] = []
    with contextlib.suppress(psutil.Error):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):  # It has just ended.
                found += process.net_connections("tcp")
    return found
