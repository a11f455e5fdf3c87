"""Run many commands, a few at a time, and keep their results so that a later run can resume.

A tournament's games and the interop matrix's checks take minutes or hours, and run other people's
programs. So each is a *job*: a process of its own, which can be ended with all that it has started.

Each job has a folder under `OUT/jobs`, in which its command writes `result.json`. When the command
has ended, the runner adds `done.json`, with that result and the job's *key*. The key is a hash of
all that the result depends on, which includes its programs' files: see `folder_watch`. A later run
skips a job whose folder has a record with the same key.

Users keep these folders, so the folders' names, the record and the key are a stored format. A
change to any of them makes every earlier run start afresh.
"""

import fcntl
import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.launcher import crashes, reports
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.engines import TEST_ENV
from tetris_suite.launcher.folder_scan import JOBS, LOCK, ProgramFiles
from tetris_suite.launcher.folder_watch import FolderWatch
from tetris_suite.launcher.supervisor import Supervisor

RESULT = "result.json"
_RECORD = "done.json"
_SECONDS_BETWEEN_LOOKS = 0.05
_LETTERS_OF_A_NAME = 24
_DIGITS_OF_THE_HASH = 8


class Job(NamedTuple):
    """A job is a command that writes a JSON object to the file RESULT in its folder."""

    folder: Path
    """Get this from `JobRunner.folder`. It is emptied before the command starts."""
    command: Sequence[str]
    cwd: Path
    inputs: Sequence[object] = ()
    """The result also depends on these, which can be anything that JSON can hold."""
    identity: Sequence[str] | None = None
    """The key has these words in place of the command, whose spelling is then free to change."""
    programs: Sequence[ProgramFiles] = ()
    """The job runs these, so a change in their files voids its result."""


class JobOutcome(NamedTuple):
    """An outcome is a job's result, or the reason why it has none."""

    result: dict[str, Any]
    error: str | None = None
    """This says why there is no result. It ends with the job's last output."""
    is_resumed: bool = False
    """An earlier run did the job."""
    reported: LaunchError | None = None
    """The job reported this as it failed, if its command is from `commands.own(reports=True)`."""
    error_line: str = ""
    """If the job crashed, this is the line of the error that best says why."""


class _RunningJob(NamedTuple):
    """A running job has a supervisor of its own, which `cleanup` closes to end its processes."""

    job: Job
    key: str
    child: Child
    deadline: float
    cleanup: ExitStack

    @property
    def must_finish(self) -> bool:
        return self.child.has_ended or time.monotonic() > self.deadline


class JobRunner:
    """A runner has the folder `jobs` in `out` to itself, until it is closed.

    It runs `at_once` jobs at a time, and gives each `time_limit` seconds. It will `say` which file
    of a program has changed. The `ignored` files, such as the roster, belong to no program. If
    `out` is not kept for a later run, no files are watched, and a crash is saved elsewhere.
    """

    def __init__(
        self,
        out: Path,
        at_once: int,
        time_limit: float,
        say: Callable[[str], object] = lambda line: None,
        ignored: Sequence[Path] = (),
        is_kept: bool = True,
    ) -> None:
        self.root = Path(os.path.realpath(out), JOBS)
        listings = self.root / "folders"
        unwatched = [] if listings.exists() else list(self.root.glob(f"*/{_RECORD}"))
        old_results = [record.stat().st_mtime_ns for record in unwatched]
        self.watch = FolderWatch(listings, ignored, say, old_results)
        self._is_kept = is_kept
        self._at_once = at_once
        self._time_limit = time_limit
        self._version = version("tetris-suite")
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            self._lock = (self.root / LOCK).open("w")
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
        """Let another run use the folder."""
        self._lock.close()

    def folder(self, *names: str) -> Path:
        """Return the folder for the job with these names, which can be any text."""
        words = []
        for name in names:
            word = re.sub(r"[^a-z0-9]+", "-", name.lower())[:_LETTERS_OF_A_NAME].strip("-")
            if word:
                words.append(word)
        # The hash keeps apart names that differ only in what was just taken out.
        words.append(_hash(names)[:_DIGITS_OF_THE_HASH])
        return self.root / "-".join(words)

    def run(
        self,
        jobs: Iterable[Job],
        on_end: Callable[[Job, JobOutcome], object],
        on_tick: Callable[[Sequence[Job]], object] = lambda running: None,
    ) -> None:
        """Run the jobs, and call `on_end` for each, even if an earlier run did it.

        `on_tick` is given the running jobs many times a second. If either raises, or the user
        interrupts, the running jobs are ended and the finished ones are kept.
        """
        waiting = iter(jobs)
        running: list[_RunningJob] = []
        try:
            self._start_more(waiting, running, on_end)
            while running:
                running[0].child.wait(_SECONDS_BETWEEN_LOOKS)
                on_tick([one.job for one in running])
                for one in running.copy():
                    if one.must_finish:
                        running.remove(one)
                        on_end(one.job, self._finish(one))
                self._start_more(waiting, running, on_end)
        finally:
            for one in running:
                one.cleanup.close()
            self.watch.catch_up()

    def forget(self, job: Job) -> None:
        """Have the next run do this job again, whatever has changed by then."""
        (job.folder / _RECORD).unlink(missing_ok=True)

    def _start_more(
        self,
        waiting: Iterator[Job],
        running: list[_RunningJob],
        on_end: Callable[[Job, JobOutcome], object],
    ) -> None:
        """Take jobs from `waiting` until `running` is full."""
        while len(running) < self._at_once:
            job = next(waiting, None)
            if job is None:
                return
            if not self._is_kept:
                job = job._replace(programs=())
            earlier = self._earlier_outcome(job)
            if earlier:
                on_end(job, earlier)
                continue
            try:
                running.append(self._start(job))
            except LaunchError as error:
                on_end(job, JobOutcome({}, error=str(error)))

    def _start(self, job: Job) -> _RunningJob:
        if job.folder.exists():
            shutil.rmtree(job.folder)
        job.folder.mkdir()
        with ExitStack() as cleanup:
            self.watch.begin(job.programs)
            cleanup.callback(self.watch.end, job.programs)
            # The key is made now, so that an edit while the job runs voids its result.
            key = self._key(job)
            supervisor = cleanup.enter_context(Supervisor())
            env = dict(TEST_ENV)
            if self._is_kept:
                env[crashes.FOLDER_VARIABLE] = str(job.folder)
            child = supervisor.start("job", job.command, env, cwd=job.cwd)
            deadline = time.monotonic() + self._time_limit
            return _RunningJob(job, key, child, deadline, cleanup.pop_all())

    def _finish(self, running: _RunningJob) -> JobOutcome:
        """End the job's processes, and record its outcome if another run would give the same."""
        job = running.job
        child = running.child
        is_late = not child.has_ended
        running.cleanup.close()
        crash_folder = job.folder if self._is_kept else None
        if is_late:
            what = f"It took over {self._time_limit:g} s. Give a longer --time-limit if it is slow."
            error = "\n".join([what, *child.crash(crash_folder).lines])
            return _record(running, JobOutcome({}, error=error))
        result = read_json(job.folder / RESULT)
        if result:
            return _record(running, JobOutcome(result))
        # A crash is not recorded, because its cause may be the machine's, such as a shutdown.
        crash = child.crash(crash_folder)
        error = "\n".join(crash.lines) or str(child.failure())
        return JobOutcome(
            {}, error, reported=child.reports.error, error_line=crash.error_line or error
        )

    def _earlier_outcome(self, job: Job) -> JobOutcome | None:
        match read_json(job.folder / _RECORD):
            case {"key": key, "result": dict(result), "error": error} if key == self._key(job):
                return JobOutcome(result, error, is_resumed=True)
        return None

    def _key(self, job: Job) -> str:
        # Whether a command reports its errors has no bearing on its result.
        words = [word for word in job.identity or job.command if word != reports.OPTION]
        # A job's own folder is left out, so that a run can be moved.
        cwd = None if job.cwd == job.folder else str(job.cwd)
        editions = [self.watch.editions(program) for program in job.programs]
        return _hash([self._version, self._time_limit, words, cwd, editions, *job.inputs])


def _record(running: _RunningJob, outcome: JobOutcome) -> JobOutcome:
    record = {"key": running.key, "result": outcome.result, "error": outcome.error}
    write_text(running.job.folder / _RECORD, json.dumps(record))
    return outcome


def read_json(path: Path) -> Any:
    """Return what a JSON file holds, or None if it is missing or half written."""
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        return None


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
