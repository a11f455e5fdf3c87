"""Keeps a tunnel open from the internet to the gateway, by running a service's program.

A thread starts the program, and follows what it prints. Whenever the address changes, or stops or
starts to work, the thread writes that to a `ShareFile` for the gateway and the consoles.

Until the tunnel first works, any failure is the command's error. After that there are games to
keep going, so the program is started again for as long as it takes. That is done when it ends, and
also when it has gone for half a minute without a working address.

Each run has a Supervisor of its own, so the program cannot outlive this process, however that ends.
"""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from queue import Empty, Queue
from urllib.parse import urlsplit

from tetris_suite.base.destination import Destination
from tetris_suite.base.errors import LaunchError, TetrisError
from tetris_suite.launcher.child import Child
from tetris_suite.launcher.output import deaf_to_signals, plain_lines
from tetris_suite.launcher.share_file import ShareFile, ShareState
from tetris_suite.launcher.supervisor import Supervisor
from tetris_suite.web.tunnel_services import TunnelService

# In seconds.
OPENING_TIME = 30
_TIME_TO_FAIL = 1
"""A program whose address was given, and that has run for this long, is taken to work."""
_LOOK_EVERY = 0.1
_LONGEST_STEP = 1
_FIRST_RETRY = 0.5
_LONGEST_RETRY = 15
"""A program that has run for longer than this is started again after the shortest wait."""

_LONGEST_LINE = 16384
_LONGEST_QUOTE = 160


class Announcements:
    """This class reads one run of a service's program, and knows whether its address works."""

    def __init__(self, service: TunnelService) -> None:
        self.url = service.url
        self._service = service
        self._is_connected = service.connects is None
        self._unended_line = b""

    @property
    def working_url(self) -> str | None:
        return self.url if self._is_connected else None

    def feed(self, output: bytes) -> None:
        """Take in more of the program's output. Half a line could hold half an address."""
        lines, _, rest = (self._unended_line + output).replace(b"\r", b"\n").rpartition(b"\n")
        self._unended_line = rest[-_LONGEST_LINE:]
        for line in plain_lines(lines):
            self._read(line)

    def _read(self, line: str) -> None:
        service = self._service
        if service.connects and service.connects.search(line):
            self._is_connected = True
        elif service.disconnects and service.disconnects.search(line):
            self._is_connected = False
        announcement = service.announces.search(line)
        if announcement and (service.renames or not self.url):
            with contextlib.suppress(ValueError):
                self.url = Destination.of(announcement[1]).url


class Tunnel:
    """A tunnel is a context manager. Entering it waits for its address, or raises TetrisError.

    `seat` is as in `ShareState`. The tunnel's thread calls `on_change` with the old state and the
    new one, for each change after the first.
    """

    def __init__(
        self,
        service: TunnelService,
        *,
        seat: str = "",
        on_change: Callable[[ShareState, ShareState], None] | None = None,
    ) -> None:
        self.service = service
        self.state = ShareState(seat=seat, address_headers=service.address_headers)
        self._on_change = on_change
        self._opening: Future[None] = Future()
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._keep_open, daemon=True)
        self._folder = tempfile.TemporaryDirectory(prefix="tetris-share-")
        self.file = ShareFile(os.path.join(self._folder.name, "share.json"))

    def __enter__(self) -> "Tunnel":
        self._thread.start()
        try:
            self._opening.result()
        except BaseException:
            self._close()
            raise
        return self

    def __exit__(self, *error: object) -> None:
        self._close()

    def _close(self) -> None:
        self._closing.set()
        self._thread.join()
        self._folder.cleanup()

    def _keep_open(self) -> None:
        retry_after = _FIRST_RETRY
        while not self._closing.is_set():
            started_at = time.monotonic()
            try:
                self._run_program()
            except (TetrisError, OSError) as error:
                if not self._opening.done():
                    self._opening.set_exception(error)
                    return
            if time.monotonic() - started_at > _LONGEST_RETRY:
                retry_after = _FIRST_RETRY
            with deaf_to_signals():
                self._closing.wait(retry_after)
            retry_after = min(2 * retry_after, _LONGEST_RETRY)

    def _run_program(self) -> None:
        """Run the program until we are closing. Raise LaunchError if it fails before that."""
        output: Queue[bytes] = Queue()
        with Supervisor() as supervisor:
            program = supervisor.start(
                "tunnel", self.service.command, self.service.env, on_output=output.put
            )
            with deaf_to_signals():
                self._follow(program, output)

    def _follow(self, program: Child, output: Queue[bytes]) -> None:
        announcements = Announcements(self.service)
        seconds_running = seconds_down = 0.0
        looked_at = time.monotonic()
        while not self._closing.is_set():
            with contextlib.suppress(Empty):
                announcements.feed(output.get(timeout=_LOOK_EVERY))
            # The time for which we were stopped, as by Ctrl-Z, does not count against the program.
            now = time.monotonic()
            step = min(now - looked_at, _LONGEST_STEP)
            looked_at = now
            seconds_running += step

            is_unproved = self.service.url is not None and seconds_running < _TIME_TO_FAIL
            url = None if program.has_ended or is_unproved else announcements.working_url
            self._publish(url)
            seconds_down = 0 if url else seconds_down + step
            if program.has_ended:
                raise self._failure(program, f"ended with status {program.status}")
            if seconds_down > OPENING_TIME:
                raise self._failure(program, f"gave no working link in {OPENING_TIME} s")

    def _publish(self, working_url: str | None) -> None:
        before = self.state
        if working_url:
            carrier = self.service.carrier or f"Whoever runs {urlsplit(working_url).hostname}"
            state = before._replace(url=working_url, is_up=True, carrier=carrier)
        else:
            state = before._replace(is_up=False)
        if state == before:
            return
        self.file.write(state)
        self.state = state
        if not self._opening.done():
            self._opening.set_result(None)
        elif self._on_change:
            self._on_change(before, state)

    def _failure(self, program: Child, what_it_did: str) -> LaunchError:
        name = os.path.basename(self.service.command[0])
        problem = f"cannot share the game: {name} {what_it_did}"
        for last_line in program.output(lines=1):
            problem += f", and last said: {last_line[-_LONGEST_QUOTE:].removesuffix('.')}"
        has_crashed_at_start = program.has_traceback and not self._opening.done()
        output = program.crash().lines if has_crashed_at_start else ()
        return LaunchError(f"{problem}. {self.service.advice}", output)
