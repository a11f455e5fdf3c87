"""A program that takes a seat in a series of games."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tetris_suite.base.sockets import LOOPBACK
from tetris_suite.core.protocol.enums import Role
from tetris_suite.launcher import commands
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV
from tetris_suite.launcher.supervisor import Supervisor


class Entrant(NamedTuple):
    """One of our bots, by its skill; another program, by its command; or a TBP bot, by its."""

    skill: str | None = None
    template: str | None = None
    tbp: str | None = None
    options: Sequence[str] = ()
    """For `tetris bot`."""
    folder: str = os.curdir

    def start(self, supervisor: Supervisor, role: Role, port: int, seed: int) -> Child:
        """Raises LaunchError."""
        if self.template is not None:
            command = commands.foreign(self.template, LOOPBACK, port)
        else:
            which = f"--skill={self.skill}" if self.tbp is None else f"--tbp={self.tbp}"
            options = f"--role={role} --pace=max --seed={seed} --port={port}".split()
            command = commands.own("bot", which, *options, *self.options, cwd=self.folder)
        return supervisor.start(role, command, TEST_ENV, cwd=Path(self.folder))
