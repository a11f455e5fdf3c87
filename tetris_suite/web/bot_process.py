"""Runs one bot for the gateway, as a `tetris bot` at a low priority.

A bot can end in two ways, which differ in what becomes of its seat:

- It is *dismissed*, by SIGINT. It says BYE, and the seat is free at once.
- Its input closes, as it does however the gateway ends. It then says nothing, so the engine keeps
  its seat and its match, and a bot of the same name can take them up after a restart.

A Supervisor would give each bot a session of its own, and on Linux a session gets a fair share of
the processor whatever its priority.
"""

import asyncio
import contextlib
import logging
import os
import signal
from asyncio.subprocess import DEVNULL, PIPE, Process

from tetris_suite.base.process import lower_priority
from tetris_suite.base.sockets import PASSWORD_VARIABLE
from tetris_suite.launcher import commands, crashes
from tetris_suite.launcher.output import KeptOutput
from tetris_suite.launcher.specs import REMOVED_STATUS, BotSpec
from tetris_suite.launcher.supervisor import environment_for_child

log = logging.getLogger(__name__)

_TIME_TO_LEAVE = 3


class BotProcess:
    """A bot's process lasts for as long as `run` does. Cancelling that keeps its seat."""

    def __init__(self, spec: BotSpec, password: str | None) -> None:
        self.is_dismissed = False
        self._spec = spec
        self._password = password
        self._process: Process | None = None

    @property
    def was_removed(self) -> bool:
        """The bot has ended because a player or the admin has removed it, now or earlier."""
        return self._process is not None and self._process.returncode == REMOVED_STATUS

    async def run(self) -> str | None:
        """Start the bot, and wait for its end. If it has failed, return why."""
        try:
            process = await asyncio.create_subprocess_exec(
                *commands.own(*self._spec.argv(), reports=True),
                env=environment_for_child({PASSWORD_VARIABLE: self._password or ""}),
                stdin=PIPE,
                stdout=DEVNULL,
                stderr=PIPE,
                process_group=0,  # A Ctrl-C that is meant for the host must not dismiss it.
            )
        except (OSError, ValueError):
            return "The host's machine cannot start it. Tell the host."
        self._process = process
        lower_priority(process.pid)
        if self.is_dismissed:
            self._signal(signal.SIGKILL)
        try:
            return await self._failure_of(process)
        finally:
            self._signal(signal.SIGKILL)
            await process.wait()

    def dismiss(self) -> None:
        """Have the bot give up its seat, and end."""
        self.is_dismissed = True
        self._signal(signal.SIGINT)
        asyncio.get_running_loop().call_later(_TIME_TO_LEAVE, self._signal, signal.SIGKILL)

    def _signal(self, number: int) -> None:
        if self._process and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process.pid, number)

    async def _failure_of(self, process: Process) -> str | None:
        assert process.stderr
        output = KeptOutput(sends_reports=True)
        async for line in process.stderr:
            output.add(line)
        status = await process.wait()
        if output.reports.error:
            return f'It reported: "{output.reports.error}"'
        if status in (0, REMOVED_STATUS):
            return None
        # A bot that is dismissed as it loads is interrupted or killed, which is no crash.
        if not self.is_dismissed:
            await _log_crash(output.whole())
        return "Its process has stopped."


async def _log_crash(output: bytes) -> None:
    crash = await asyncio.to_thread(crashes.record, "bot", output)
    # The log drops lines that come in a flood, so the one that names the file is first.
    log.warning("a bot has crashed: %s %s", crash.error_line, crash.file_note)
    for line in crash.excerpt:
        log.warning("  %s", line)
