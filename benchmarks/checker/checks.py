"""Runs the checker on engines, and keeps the cores busy."""

import contextlib
import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from enum import StrEnum
from pathlib import Path

import psutil

from benchmarks.checker.world import GRAVITY

FOLDER = Path(__file__).parents[2] / ".bench" / "checker"
SECONDS = 300  # for one check
# A mutant may fill the memory, or outlive a checker that crashes. macOS refuses the memory limit.
# The limits are a script of their own: lines put before an engine's would undo its docstring.
RUN_WITH_LIMITS = f"""\
import contextlib, resource, runpy, signal
signal.alarm({SECONDS})
with contextlib.suppress(ValueError):
    resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
runpy.run_path("engine.py", run_name="__main__")
"""


class Outcome(StrEnum):
    FAILED = "failed a case"
    UNCHECKABLE = "could not be checked"
    PASSED = "passed"
    NO_VERDICT = "got no verdict"  # The checker itself crashed, hung or skipped everything.


CAUGHT = (Outcome.FAILED, Outcome.UNCHECKABLE)
Result = tuple[str, Outcome, float]  # the engine's name, and the seconds that it took


@contextlib.contextmanager
def checks(
    sources: dict[str, str], jobs: int, period: float = GRAVITY
) -> Iterator[Iterator[Result]]:
    stop, pool = threading.Event(), ThreadPoolExecutor(jobs)
    try:
        futures = [
            pool.submit(check, name, source, period, stop) for name, source in sources.items()
        ]
        yield (future.result() for future in as_completed(futures))
    finally:
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # A second Ctrl-C must wait.
        pool.shutdown(wait=False, cancel_futures=True)
        stop.set()
        pool.shutdown()
        signal.signal(signal.SIGINT, handler)


def check(name: str, source: str, period: float, stop: threading.Event) -> Result:
    folder, start = FOLDER / name, time.monotonic()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "engine.py").write_text(source)
    (folder / "limited.py").write_text(RUN_WITH_LIMITS)
    report = folder / "report.json"
    report.unlink(missing_ok=True)
    engine = shlex.join([sys.executable, "-I", "-S", "limited.py", "{port}", str(period)])
    status = run(["check", "engine", "--cmd", engine, "--json", report.name], folder, stop)
    return name, outcome(status, report), time.monotonic() - start


def outcome(status: int, report: Path) -> Outcome:
    """The status is not enough: a traceback also gives 1, and a wrong option 2."""
    try:
        verdicts = {case["verdict"] for case in json.loads(report.read_text())["cases"]}
    except (OSError, ValueError):
        return Outcome.NO_VERDICT
    if status == 2:
        return Outcome.UNCHECKABLE
    if status == 1 and "fail" in verdicts:
        return Outcome.FAILED
    return Outcome.PASSED if status == 0 and "pass" in verdicts else Outcome.NO_VERDICT


def run(arguments: list[str], folder: Path, stop: threading.Event) -> int:
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith(("XDG_", "TETRIS_"))
    }
    with (folder / "report.txt").open("w") as report:
        process = subprocess.Popen(
            [sys.executable, "-m", "tetris_suite", *arguments],
            cwd=folder,
            env=environment | {"HOME": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=report,
            stderr=report,
            start_new_session=True,  # Ctrl-C must not end it before its engines are listed.
        )
    end = time.monotonic() + SECONDS
    while process.poll() is None:
        if stop.wait(0.2) or time.monotonic() > end:
            kill_with_children(process)
    return process.returncode


def kill_with_children(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(process.pid)
        parent.suspend()  # so that it starts no more
        for child in parent.children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                child.kill()
    process.kill()
    process.wait()


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    loop = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(100_000))"
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count() or 1):
            process = subprocess.Popen([sys.executable, "-c", loop], start_new_session=True)
            stack.enter_context(process)
            stack.callback(process.kill)
        yield


def exit_with(main: Callable[[], bool]) -> None:
    """Run a benchmark, which any ending signal interrupts so that its engines are ended."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(0 if main() else 1)
    except KeyboardInterrupt:
        sys.exit(130)
