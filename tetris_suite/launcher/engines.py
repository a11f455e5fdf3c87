"""Starting an engine on a port that we have opened."""

import socket
from collections.abc import Mapping, Sequence

from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Part
from tetris_suite.launcher.readiness import await_listening
from tetris_suite.launcher.supervisor import Crew

ON_TRIAL = {"TETRIS_NO_RECORD": "1", "TETRIS_PASSWORD": ""}
"""The environment of a game that is only a test: nothing is stored, and no one is shut out."""


def start_ours(
    crew: Crew, listener: socket.socket, options: Sequence[str], env: Mapping[str, str]
) -> Part:
    """It takes the listener over, so clients can connect at once, while it starts."""
    with listener:
        fd = listener.fileno()
        return crew.start(
            "engine", commands.own("engine", f"--listen-fd={fd}", *options), env, [fd]
        )


def start_foreign(crew: Crew, listener: socket.socket, template: str) -> tuple[Part, str]:
    """Returns once it listens, with the address that it chose."""
    with listener:
        host, port, *_ = listener.getsockname()
    engine = crew.start("engine", commands.foreign(template, host, port))
    return engine, await_listening(engine, port)
