"""Let the bot think in a process of its own, so that no key has to wait for it.

A thread of the caller's would hold the GIL as it searched. Python's own pool of processes outlives
a parent that is killed, and shares its terminal. So one thread passes each call to a child through
a pipe, and sleeps until the answer comes. The child ends when that pipe closes, which it does
however the parent ends.
"""

import contextlib
import pickle
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.process import lower_priority

T = TypeVar("T")

# The parent's own path finds this package, whether or not it is installed.
_CHILD = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_READ_SIZE = 4096


class ThinkingError(TetrisError):
    """The thinker's process could not start, or ended before it had answered."""


class Thinker:
    """A thinker makes calls in another process, one at a time. The first call starts that process.

    A `select` loop watches `answered`, and calls `acknowledge` before it looks at its futures.
    asyncio awaits `asyncio.wrap_future(future)`. Close the thinker before exiting, or Python waits
    for the calls that are left.
    """

    def __init__(self) -> None:
        self.answered, self._bell = socket.socketpair()
        """This socket turns readable whenever a future is done."""
        self.answered.setblocking(False)
        self._bell.setblocking(False)
        self._executor = ThreadPoolExecutor(max_workers=1, thread_name_prefix="thinker")
        self._child: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        self._lock = threading.Lock()
        """This keeps a child from starting while the thinker is being closed."""

    def submit(self, function: Callable[..., T], *arguments: object) -> Future[T]:
        """Queue a call of a module's function, and return at once. All of it must pickle.

        The future can be cancelled until its turn comes. It raises ThinkingError if the process
        fails, and the next call then starts another.
        """
        future = self._executor.submit(self._call, function, arguments)
        future.add_done_callback(self._ring)
        return future

    def acknowledge(self) -> None:
        """Make `answered` unreadable again, until the next future is done."""
        with contextlib.suppress(BlockingIOError):
            self.answered.recv(_READ_SIZE)

    def close(self) -> None:
        """End the process at once, and drop the calls that are left."""
        with self._lock:
            self._is_closed = True
            if self._child:
                self._child.kill()
        self._executor.shutdown(cancel_futures=True)
        self._discard_child()
        self.answered.close()
        self._bell.close()

    def _call(self, function: Callable[..., T], arguments: tuple[object, ...]) -> T:
        try:
            child = self._running_child()
            assert child.stdin
            assert child.stdout
            child.stdin.write(pickle.dumps((function, arguments)))
            child.stdin.flush()
            answer: T = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._discard_child()
            raise ThinkingError("the bot's process has stopped. Try again.") from error
        return answer

    def _running_child(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise ThinkingError("the bot has been told to stop.")
            if not self._child:
                self._child = subprocess.Popen(
                    [sys.executable, "-P", "-c", _CHILD, *sys.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                    # In a group of its own, it gets no Ctrl-C. A session of its own would, on
                    # Linux, get a fair share of the processor whatever its priority.
                    process_group=0,
                )
                lower_priority(self._child.pid)
            return self._child

    def _discard_child(self) -> None:
        with self._lock:
            child, self._child = self._child, None
        if child:
            # Leaving this context closes the pipes and waits for the process.
            with contextlib.suppress(OSError), child:
                child.kill()

    def _ring(self, future: Future[Any]) -> None:
        with contextlib.suppress(BlockingIOError):  # The socket is full, and so readable already.
            self._bell.send(b"!")


def serve() -> None:
    """Answer the parent's calls until its pipe closes. This is all that the child does."""
    while True:
        try:
            function, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        sys.stdout.buffer.write(pickle.dumps(function(*arguments)))
        sys.stdout.buffer.flush()
