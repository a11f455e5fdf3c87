"""Starting an engine on a port that we have opened."""

import socket
from collections.abc import Sequence

from tetris_suite.base.sockets import address_of
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.readiness import await_listening
from tetris_suite.launcher.supervisor import Env, Supervisor

TEST_ENV = {"TETRIS_NO_RECORD": "1", "TETRIS_PASSWORD": ""}
"""The environment of a game that is only a test: nothing is stored, and no one is shut out."""


def start_ours(
    supervisor: Supervisor, listener: socket.socket, options: Sequence[str], env: Env
) -> Child:
    """It takes the listener over, so clients can connect at once, while it starts."""
    with listener:
        fd = listener.fileno()
        return supervisor.start(
            "engine", commands.own("engine", f"--listen-fd={fd}", *options), env, [fd]
        )


def start_foreign(
    supervisor: Supervisor, listener: socket.socket, template: str, env: Env
) -> tuple[Child, str]:
    """Returns once it listens, with the address that it chose."""
    with listener:
        host, port = address_of(listener)
    engine = supervisor.start("engine", commands.foreign(template, host, port), env)
    return engine, await_listening(engine, port)
