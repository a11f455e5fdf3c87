"""Keeps an engine's list of rooms up to date, from a thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tetris_suite.client import ClientError, RoomInfo
from tetris_suite.client.room_list import RoomList
from tetris_suite.client.transport import Transport

_EVERY, _RETRY = 0.5, 2


class RoomWatcher:
    def __init__(self, host: str, port: int, password: str | None) -> None:
        self.host, self.port, self.password = host, port, password
        self.rooms: list[RoomInfo] = []
        self.problem = ""
        self.needs_password = False

    def look(self, transport: Transport | None = None) -> None:
        """Once, now. Raises ClientError, except for a wrong password."""
        try:
            with RoomList(transport or Transport(self.host, self.port), self.password) as rooms:
                self.rooms, self.needs_password = rooms.fetch(), False
        except ClientError as error:
            self.needs_password = error.code == "bad-password"
            if not self.needs_password:
                raise

    @contextmanager
    def watching(self, on_change: Callable[[], None]) -> Iterator[None]:
        stop = Event()
        # A daemon, so that leaving need not wait for an engine that does not answer.
        Thread(target=self._watch, args=(stop, on_change), daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _watch(self, stop: Event, on_change: Callable[[], None]) -> None:
        def note(rooms: list[RoomInfo], problem: str = "") -> None:
            if (rooms, problem) != (self.rooms, self.problem) and not stop.is_set():
                self.rooms, self.problem = rooms, problem
                on_change()

        while not stop.is_set():
            if self.needs_password:  # Wrong guesses are limited, so only the user makes them.
                stop.wait(_EVERY)
                continue
            try:
                with RoomList(Transport(self.host, self.port), self.password) as rooms:
                    while not stop.is_set():
                        note(rooms.fetch())
                        stop.wait(_EVERY)
            except ClientError as error:
                self.needs_password = error.code == "bad-password"
                note([], "The engine has gone." if error.code == "unreachable" else str(error))
                stop.wait(_RETRY)
