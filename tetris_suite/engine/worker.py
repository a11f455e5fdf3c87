"""A thread for work that may block. Unlike an executor's, it cannot hold up the exit."""

import threading
from collections.abc import Callable
from queue import SimpleQueue


class Worker:
    def __init__(self) -> None:
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._jobs.qsize()

    def submit(self, job: Callable[[], object]) -> None:
        """The job must not raise."""
        self._jobs.put(job)

    def finish(self, seconds: float) -> None:
        """Wait for the jobs so far, for this long at most."""
        done = threading.Event()
        self.submit(done.set)
        done.wait(seconds)

    def _run(self) -> None:
        while True:
            self._jobs.get()()
