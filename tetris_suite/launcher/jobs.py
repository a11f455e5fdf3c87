"""Runs commands a few at a time, and keeps their results so that a later run can resume."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV
from tetris_suite.launcher.supervisor import Supervisor

RESULT = "result.json"
_RECORD = "done.json"
_POLL = 0.05


class Job(NamedTuple):
    folder: Path
    """Its own, from `JobRunner.folder`. The command writes a JSON object to RESULT in it."""
    command: Sequence[str]
    cwd: Path
    inputs: object = None
    """Whatever else its result depends on, in a form that JSON can hold."""


class Outcome(NamedTuple):
    result: dict[str, Any]
    error: str | None = None
    """Why there is no result."""
    is_resumed: bool = False


class _Running(NamedTuple):
    job: Job
    child: Child
    deadline: float
    cleanup: ExitStack


class JobRunner:
    """It has the folder `jobs` in `out` to itself until it is closed."""

    def __init__(self, out: Path, at_once: int, time_limit: float) -> None:
        self.root = Path(os.path.realpath(out), "jobs")
        self._at_once = at_once
        self._time_limit = time_limit
        self._version = version("tetris-suite")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._lock = (self.root / "lock").open("w")
        except OSError as error:
            raise TetrisError(
                f"cannot write in {out}: {error.strerror}. Name another folder."
            ) from None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.close()
            raise TetrisError(f"another run is using {out}. Wait, or name another.") from None

    def close(self) -> None:
        self._lock.close()

    def folder(self, *names: str) -> Path:
        """The hash keeps apart names that differ only in letter case or punctuation."""
        words = [re.sub(r"[^a-z0-9]+", "-", name.lower())[:24].strip("-") for name in names]
        return self.root / "-".join([*filter(None, words), _hash(names)[:8]])

    def run(
        self,
        jobs: Iterable[Job],
        on_end: Callable[[Job, Outcome], object],
        on_tick: Callable[[Sequence[Job]], object] = lambda running: None,
    ) -> None:
        waiting = iter(jobs)
        running: list[_Running] = []
        try:
            while True:
                while len(running) < self._at_once and (job := next(waiting, None)):
                    if outcome := self._resumed(job):
                        on_end(job, outcome)
                        continue
                    try:
                        running.append(self._start(job))
                    except LaunchError as error:
                        on_end(job, Outcome({}, str(error)))
                if not running:
                    return
                running[0].child.wait(_POLL)
                on_tick([one.job for one in running])
                for one in running.copy():
                    if one.child.status is not None or time.monotonic() > one.deadline:
                        running.remove(one)
                        on_end(one.job, self._finish(one))
        finally:
            for one in running:
                one.cleanup.close()

    def _start(self, job: Job) -> _Running:
        if job.folder.exists():
            shutil.rmtree(job.folder)
        job.folder.mkdir()
        with ExitStack() as cleanup:
            supervisor = cleanup.enter_context(Supervisor())
            child = supervisor.start("job", job.command, TEST_ENV, cwd=job.cwd)
            return _Running(job, child, time.monotonic() + self._time_limit, cleanup.pop_all())

    def _finish(self, running: _Running) -> Outcome:
        job, child, _, cleanup = running
        is_late = child.status is None
        cleanup.close()
        if is_late:
            what = f"It took over {self._time_limit:g} s. Give a longer --time-limit if it is slow."
            outcome = Outcome({}, "\n".join([what, *child.output()]))
        elif result := read_json(job.folder / RESULT):
            outcome = Outcome(result)
        else:
            # This is not kept, as the cause may be the machine's, such as a shutdown.
            return Outcome({}, "\n".join(child.output()) or str(child.failure()))
        record = {"key": self._key(job), "result": outcome.result, "error": outcome.error}
        write_text(job.folder / _RECORD, json.dumps(record))
        return outcome

    def _resumed(self, job: Job) -> Outcome | None:
        match read_json(job.folder / _RECORD):
            case {"key": key, "result": dict(result), "error": error} if key == self._key(job):
                return Outcome(result, error, is_resumed=True)
        return None

    def _key(self, job: Job) -> str:
        cwd = None if job.cwd == job.folder else str(job.cwd)  # So that a run can be moved.
        return _hash([self._version, self._time_limit, job.command, cwd, job.inputs])


def files_named(command: str, folder: Path) -> list[list[int]]:
    """For a job's inputs: what shows that a file which this command names has changed."""
    with suppress(ValueError):  # The job reports a command that cannot be read.
        paths = [folder / os.path.expanduser(word) for word in shlex.split(command)]
        return [
            [s.st_size, s.st_mtime_ns, s.st_mode]
            for s in map(os.stat, filter(os.path.isfile, paths))
        ]
    return []


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def read_json(path: Path) -> Any:
    """None for a file that is missing or half written."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
