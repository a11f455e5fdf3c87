"""Run an outside bot's process, and exchange the Tetris Bot Protocol's messages with it.

Each message is one JSON object on one line, on the bot's standard input or output. The bot is
somebody else's program, and may hang, crash, flood its output or write anything. So every read and
write has a time limit, and every fault becomes a TetrisError that says what the bot did.
"""

import contextlib
import json
import os
import select
import time
from collections.abc import Sequence
from typing import Any

from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.launcher.supervisor import Supervisor

START_SECONDS = 8
ANSWER_SECONDS = 5
"""Our own process is silent while it waits, and an engine drops a client after eight seconds."""
_QUIT_SECONDS = 0.5
_EXIT_SECONDS = 1

# A bot that writes more than this between two answers is flooding its output.
_MOST_BYTES = 2**20
_MOST_LINES = 1000

_READ_SIZE = 65536
_CHARACTERS_QUOTED = 60
_DEFAULT_NAME = "tbp-bot"


def fault(what: str, output: Sequence[str] = ()) -> TetrisError:
    """Return the error for an outside bot that has done this, such as "floods its output"."""
    return LaunchError(f"the TBP bot {what}. Check its command, and try it by itself.", output)


class TbpProcess:
    """A TBP process is a running outside bot, which has introduced itself.

    It is in a process group of its own, because some bots signal their whole group as they quit.
    """

    def __init__(self, supervisor: Supervisor, command: Sequence[str]) -> None:
        its_input, self._to_bot = os.pipe()
        self._from_bot, its_output = os.pipe()
        try:
            self._child = supervisor.start("TBP bot", command, {}, pipes=(its_input, its_output))
        finally:
            os.close(its_input)
            os.close(its_output)
        os.set_blocking(self._to_bot, False)
        self._unread = b""
        self._bytes_since_answer = 0
        self._lines_since_answer = 0

        self.name = _name_in(self._receive("info", START_SECONDS))

    @property
    def pid(self) -> int:
        return self._child.pid

    def send(self, kind: str, **fields: object) -> None:
        """Send the bot a message of this type."""
        unsent = json.dumps({"type": kind, **fields}).encode() + b"\n"
        while unsent:
            _, writable, _ = select.select([], [self._to_bot], [], ANSWER_SECONDS)
            if not writable:
                raise self._fault(f"has read nothing for {ANSWER_SECONDS} s")
            try:
                written = os.write(self._to_bot, unsent)
            except BrokenPipeError:
                raise self._error_for_closed_pipe() from None
            unsent = unsent[written:]

    def ask(self, question: str, answer: str, **fields: object) -> dict[str, Any]:
        """Send a message of the type `question`, and return the next one of the type `answer`."""
        # Whatever the bot wrote before the question cannot be the answer.
        while self._next_message(deadline=time.monotonic()) is not None:
            pass
        self.send(question, **fields)
        return self._receive(answer, ANSWER_SECONDS)

    def close(self) -> None:
        """Tell the bot to quit, because some take the end of their input for a failure."""
        with contextlib.suppress(OSError):
            os.write(self._to_bot, b'{"type": "quit"}\n')
        self._child.wait(_QUIT_SECONDS)
        os.close(self._to_bot)
        os.close(self._from_bot)

    def _receive(self, kind: str, seconds: float) -> dict[str, Any]:
        """Return the next message of this type. The protocol says to ignore unknown types."""
        deadline = time.monotonic() + seconds
        while True:
            message = self._next_message(deadline)
            if message is None:
                raise self._fault(f"sent no {kind} in {seconds:g} s")
            if message.get("type") == "error":
                reason = str(message.get("reason"))
                raise self._fault(f"cannot play: {reason[:_CHARACTERS_QUOTED]}")
            if message.get("type") == kind:
                self._bytes_since_answer = 0
                self._lines_since_answer = 0
                return message

    def _next_message(self, deadline: float) -> dict[str, Any] | None:
        """Return the next message, or None if no whole one has come by the deadline."""
        while True:
            if self._bytes_since_answer > _MOST_BYTES or self._lines_since_answer > _MOST_LINES:
                raise self._fault("floods its output")
            if b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                self._lines_since_answer += 1
                if line.strip():
                    return self._parse_line(line)
            elif not self._read_more(deadline):
                return None

    def _read_more(self, deadline: float) -> bool:
        """Wait for more of the bot's output, and return whether any came by the deadline."""
        seconds = max(0, deadline - time.monotonic())
        readable, _, _ = select.select([self._from_bot], [], [], seconds)
        if not readable:
            return False
        data = os.read(self._from_bot, _READ_SIZE)
        if not data:
            raise self._error_for_closed_pipe()
        self._unread += data
        self._bytes_since_answer += len(data)
        return True

    def _error_for_closed_pipe(self) -> TetrisError:
        if not self._child.wait(_EXIT_SECONDS):
            return self._fault("has closed its input or output")
        return self._child.failure()

    def _fault(self, what: str) -> TetrisError:
        return fault(what, self._child.crash().lines)

    def _parse_line(self, line: bytes) -> dict[str, Any]:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict):
            quoted = line[:_CHARACTERS_QUOTED].decode(errors="replace")
            raise self._fault(f"wrote {quoted!r}, which is no JSON object")
        return message


def _name_in(info: dict[str, Any]) -> str:
    name = info.get("name")
    if isinstance(name, str) and name.strip():
        return name
    return _DEFAULT_NAME
