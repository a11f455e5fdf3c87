"""An outside bot's process, and the JSON lines of the Tetris Bot Protocol on its pipes."""

import contextlib
import json
import os
import select
import time
from collections.abc import Sequence
from typing import Any

from tetris_suite.base.errors import TetrisError
from tetris_suite.launcher.supervisor import Supervisor

START_TIME, ANSWER_TIME = 8, 5
"""Seconds. An engine drops a client that is silent for eight."""
_QUIT_TIME = 0.5
_MAX_BYTES, _MAX_LINES = 2**20, 1000
"""Of all that it writes between two answers."""
_QUOTED = 60


def fault(what: str) -> TetrisError:
    return TetrisError(f"the TBP bot {what}. Check its command, and try it by itself.")


class TbpProcess:
    """It has a process group of its own, as some bots signal theirs. Methods raise TetrisError."""

    def __init__(self, supervisor: Supervisor, command: Sequence[str]) -> None:
        (its_input, self._input), (self._output, its_output) = os.pipe(), os.pipe()
        try:
            self._child = supervisor.start("TBP bot", command, {}, pipes=(its_input, its_output))
        finally:
            os.close(its_input)
            os.close(its_output)
        os.set_blocking(self._input, False)
        self._unread = b""
        self._bytes = self._lines = 0
        name = self.receive("info", START_TIME).get("name")
        self.name = name if isinstance(name, str) and name.strip() else "tbp-bot"
        self.send("rules", randomizer="unknown")
        self.receive("ready", START_TIME)

    def send(self, kind: str, **fields: object) -> None:
        data = json.dumps({"type": kind, **fields}).encode() + b"\n"
        while data:
            if not select.select([], [self._input], [], ANSWER_TIME)[1]:
                raise fault(f"has read nothing for {ANSWER_TIME} s")
            try:
                data = data[os.write(self._input, data) :]
            except BrokenPipeError:
                raise self._ended() from None

    def ask(self, question: str, answer: str) -> dict[str, Any]:
        """What it wrote before the question cannot be the answer."""
        while self._next_message(0) is not None:
            pass
        self.send(question)
        return self.receive(answer, ANSWER_TIME)

    def receive(self, kind: str, seconds: float) -> dict[str, Any]:
        """Other types are ignored, as the protocol says."""
        end = time.monotonic() + seconds
        while (message := self._next_message(max(0, end - time.monotonic()))) is not None:
            if message.get("type") == "error":
                raise fault(f"cannot play: {str(message.get('reason'))[:_QUOTED]}")
            if message.get("type") == kind:
                self._bytes = self._lines = 0
                return message
        raise fault(f"sent no {kind} in {seconds:g} s")

    def close(self) -> None:
        """Some bots take the end of their input, without `quit`, for a failure."""
        with contextlib.suppress(OSError):
            os.write(self._input, b'{"type": "quit"}\n')
        self._child.wait(_QUIT_TIME)
        os.close(self._input)
        os.close(self._output)

    def _next_message(self, seconds: float) -> dict[str, Any] | None:
        end = time.monotonic() + seconds
        while True:
            if self._bytes > _MAX_BYTES or self._lines > _MAX_LINES:
                raise fault("floods its output")
            if b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                self._lines += 1
                if line.strip():
                    return self._parsed(line)
            elif not select.select([self._output], [], [], max(0, end - time.monotonic()))[0]:
                return None
            elif data := os.read(self._output, 65536):
                self._unread += data
                self._bytes += len(data)
            else:
                raise self._ended()

    def _parsed(self, line: bytes) -> dict[str, Any]:
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(line), dict):
                return message
        raise fault(f"wrote {line[:_QUOTED].decode(errors='replace')!r}, which is no JSON object")

    def _ended(self) -> TetrisError:
        if not self._child.wait(1):
            return fault("has closed its input or output")
        return TetrisError(" ".join([str(self._child.failure()), *self._child.output(lines=1)]))
