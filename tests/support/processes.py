"""Running the real commands."""

import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from tetris_suite.cli.main import main

ROOT = Path(__file__).parents[2]
TETRIS = [sys.executable, "-m", "tetris_suite"]
PATIENCE = 30
STILL = ("--gravity", "3600")
"""Engine options under which nothing moves by itself."""


def tetris(*arguments, **keywords):
    """Run one command to its end."""
    keywords = {"stdin": subprocess.DEVNULL, "timeout": 90, **keywords}
    return subprocess.run(
        [*TETRIS, *map(str, arguments)], capture_output=True, text=True, **keywords
    )


def tetris_in_process(*arguments):
    """The same, but far quicker. It suits a command that only reads, prints and ends."""
    argv = ["tetris", *map(str, arguments)]
    with (
        CliRunner().isolation() as (stdout, stderr, _),
        mock.patch.object(sys, "argv", argv),
        mock.patch("gc.set_threshold"),
    ):
        with pytest.raises(SystemExit) as ending:
            main()
        sys.stdout.flush()
        sys.stderr.flush()
        output = stdout.getvalue().decode(), stderr.getvalue().decode()
    return subprocess.CompletedProcess(argv, ending.value.code, *output)


def error_line(result):
    """The one line that a failed command has to give."""
    assert result.returncode != 0, result.stdout
    lines = result.stderr.splitlines()
    assert len(lines) == 1, result.stderr
    return lines[0]


def eventually(probe, what="the condition"):
    """The first true value of `probe`, for things that announce themselves in no other way."""
    end = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < end, f"waited in vain for {what}"
        time.sleep(0.01)
    return value


class Server:
    """`tetris engine`, `web` or `host`."""

    def __init__(self, log_path, command, *options, port=0, **keywords):
        self._log_path = log_path
        with log_path.open("wb") as log:
            self.process = subprocess.Popen(
                [*TETRIS, command, "--port", str(port), *map(str, options)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                **keywords,
            )
        self.first_line = self.process.stdout.readline()
        assert self.first_line.startswith("listening on "), self.log
        self.port = int(self.first_line.rpartition(":")[2])

    @property
    def log(self):
        return self._log_path.read_text()

    def wait_for_log(self, text):
        eventually(lambda: text in self.log, f"{text!r} in the log")

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdout.close()
