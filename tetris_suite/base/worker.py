"""A thread for work that may block. Unlike an executor's, it cannot delay the exit."""

import threading
from collections.abc import Callable
from queue import SimpleQueue


class Worker:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        return self._jobs.qsize()

    def submit(self, job: Callable[[], object]) -> None:
        """The job must not raise."""
        self._jobs.put(job)

    def finish(self, seconds: float) -> bool:
        """Take no more jobs, and wait for those so far. Returns whether they were done in time."""
        self._jobs.put(None)
        self._thread.join(seconds)
        return not self._thread.is_alive()

    def _run(self) -> None:
        while job := self._jobs.get():
            job()
