"""Starts an engine, or its gateway, on a port.

For our own servers, the launcher opens the port itself and hands the socket over. A busy port is
then reported before anything starts, and clients can connect while the server is still loading.
Another team's engine can only be told a port's number, so we have to wait until it listens there.
"""

import contextlib
import socket
from collections.abc import Iterator

from tetris_suite.base.errors import LaunchError
from tetris_suite.base.sockets import LOOPBACK, address_of, local_host
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.readiness import await_listening
from tetris_suite.launcher.specs import NO_RECORD_VARIABLE, EngineSpec, GatewaySpec
from tetris_suite.launcher.supervisor import Env, Supervisor

TEST_ENV = {NO_RECORD_VARIABLE: "1"}
"""A game with this environment is only a test, and so is not stored."""

_SPARE_PORTS = range(20000, 32000)
"""Neither Linux nor macOS hands out ports as low as these."""


def start_engine(
    supervisor: Supervisor, listener: socket.socket, spec: EngineSpec, env: Env
) -> Child:
    """Start our engine, and hand the listener over to it."""
    with listener:
        fd = listener.fileno()
        argv = spec._replace(listen_fd=fd).argv()
        command = commands.own(*argv, reports=not supervisor.shows_logs)
        others = [] if spec.seats_fd is None else [spec.seats_fd]
        return supervisor.start_server("engine", command, env, fd, saves=True, other_fds=others)


def start_web_gateway(
    supervisor: Supervisor, listener: socket.socket, spec: GatewaySpec, env: Env
) -> Child:
    """Start the gateway, and hand the listener over to it."""
    with listener:
        fd = listener.fileno()
        command = commands.own(*spec._replace(listen_fd=fd).argv())
        return supervisor.start_server("web gateway", command, env, listener=fd, saves=False)


def start_foreign(
    supervisor: Supervisor, listener: socket.socket, template: str, env: Env
) -> tuple[Child, str]:
    """Close the listener, and start another team's engine on its port.

    Once the engine listens, return it with the address that it chose.
    """
    with listener:
        host, port = address_of(listener)
    engine = supervisor.start("engine", commands.foreign(template, host, port), env)
    return engine, await_listening(engine, port)


def start_for_test(supervisor: Supervisor, template: str) -> tuple[Child, tuple[str, int]]:
    """Start another team's engine on a free port. Once it listens, return it with its address."""
    with _spare_port() as port:
        engine = supervisor.start("engine", commands.foreign(template, LOOPBACK, port), TEST_ENV)
        host = local_host(await_listening(engine, port))
    return engine, (host, port)


@contextlib.contextmanager
def _spare_port() -> Iterator[int]:
    """Find a free TCP port, and keep it free for an engine that has yet to bind it.

    A port from the system could be handed to another program meanwhile, so this picks from a range
    that the system does not use. It holds the UDP port of the same number as a sign to our other
    checks, which may be picking at the same time.
    """
    import random

    for _ in _SPARE_PORTS:
        port = random.choice(_SPARE_PORTS)
        with socket.socket(type=socket.SOCK_DGRAM) as claim:
            try:
                claim.bind((LOOPBACK, port))
                with socket.socket() as probe:
                    probe.bind((LOOPBACK, port))
            except OSError:
                continue
            yield port
            return
    raise LaunchError("found no free port for the engine. Close some programs, and try again.")
