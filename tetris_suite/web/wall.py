"""Every room's boards and the best scores, for any number of pages."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from itertools import islice

from tetris_suite.client import ClientError, View
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Ending, Feature, Role
from tetris_suite.screens.durations import format_duration
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.room_wording import is_occupied
from tetris_suite.screens.scene import Scene
from tetris_suite.web import frames
from tetris_suite.web.directory import Directory, has_feature
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import EngineLink
from tetris_suite.web.page_socket import PageSocket, to_json

# Small batches, so that a player's key never waits long behind one.
_BATCH_EVERY, _ROOMS_A_BATCH, _JOINS_AT_ONCE = 0.04, 10, 2
_SCORES_EVERY, _TOP = 3, 10
_NO_ACTIONS: frozenset[str] = frozenset()


class _Room:
    def __init__(self) -> None:
        self.link: EngineLink | None = None
        self.joining: asyncio.Task[None] | None = None
        self.shown: View | None = None
        self.lost: tuple[str, ...] = ()
        """The players whose seats are kept."""
        self.data: frames.Json | None = None
        self._boards, self._match = frames.Boards(), MatchScenes()

    def show(self, view: View) -> None:
        page = frames.WORDING.waiting_page(view, _NO_ACTIONS)
        notice = page or frames.WORDING.notice(view, _NO_ACTIONS)
        boards = self._boards.of(self._match.apply(Scene(view, ""), {}, time.monotonic()))
        if self.lost and view.boards == 1:
            boards[1]["name"] = self.lost[0]
        self.shown = view
        self.data = {
            "width": view.width,
            "height": view.height,
            "notice": notice and notice.title,
            "boards": [boards[number] for number in sorted(boards)],
        }

    def close(self) -> None:
        if self.joining:
            self.joining.cancel()
        if self.link:
            self.link.close()


class Wall:
    """It watches only rooms in which someone has a seat, and only while a page is open.

    Any connection to a quiz-protocol engine may take a seat, so there it shows `visitors_view`.
    """

    def __init__(
        self, engine: Engine, directory: Directory, visitors_view: Callable[[], View | None]
    ) -> None:
        self._engine, self._directory, self._visitors_view = engine, directory, visitors_view
        self._pages: set[PageSocket] = set()
        self._rooms: dict[str, _Room] = {}
        self._changed: dict[str, None] = {}
        """In the order in which they are to be sent."""
        self._tables: list[frames.Json] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._joins = asyncio.Semaphore(_JOINS_AT_ONCE)
        self._key = secrets.token_hex(12)
        """Without a key, removing a guest who is called `wall` would keep us out."""
        self._scores_are_stale = asyncio.Event()
        directory.on_rooms = self._follow_rooms

    def add(self, page: PageSocket) -> None:
        if not self._pages:
            self._tasks = [
                asyncio.create_task(job()) for job in (self._send_rooms, self._poll_scores)
            ]
        self._pages.add(page)
        rooms = {name: room.data for name, room in self._rooms.items() if room.data}
        page.send({"rooms": [*rooms.items()], "tables": self._tables})

    def remove(self, page: PageSocket) -> None:
        self._pages.discard(page)
        if not self._pages:
            for task in self._tasks:
                task.cancel()
            for room in self._rooms.values():
                room.close()
            self._rooms, self._changed, self._tables = {}, {}, []

    def refresh_scores(self) -> None:
        self._scores_are_stale.set()

    def _follow_rooms(self) -> None:
        """Only on a fresh list, as joining a room that has gone would make it again."""
        if not (self._pages and (lister := self._directory.link)):
            return
        wanted = {room.name: room for room in self._directory.rooms if is_occupied(room)}
        for name, room in list(self._rooms.items()):
            if name not in wanted or not (room.joining or (room.link and not room.link.is_closed)):
                self._rooms.pop(name).close()
                self._changed[name] = None
        for name in wanted.keys() - self._rooms.keys():
            room = self._rooms[name] = _Room()
            room.joining = asyncio.create_task(self._join(name, room, lister.password))
        for name, room in self._rooms.items():
            if room.lost != (lost := wanted[name].reserved or ()):
                room.lost, room.shown, self._changed[name] = lost, None, None

    async def _join(self, name: str, room: _Room, password: str | None) -> None:
        hello = m.Hello(Role.SPECTATOR, name="wall", room=name, password=password, person=self._key)
        with contextlib.suppress(ClientError):  # The next list tries again.
            async with self._joins:
                room.link = await self._engine.join(hello, None)
            room.link.on_change = partial(self._changed.__setitem__, name, None)
            self._changed[name] = None
        room.joining = None

    async def _send_rooms(self) -> None:
        while True:
            await asyncio.sleep(_BATCH_EVERY)
            news = [] if self._directory.link else self._visitors_room()
            for name in [*islice(self._changed, _ROOMS_A_BATCH)]:
                del self._changed[name]
                if not (room := self._rooms.get(name)):
                    news.append((name, None))
                elif room.link and not room.link.is_closed and room.link.view is not room.shown:
                    room.show(room.link.view)
                    news.append((name, room.data))
            if news:
                self._send({"rooms": news})

    def _visitors_room(self) -> list[tuple[str, frames.Json | None]]:
        view, room = self._visitors_view(), self._rooms.setdefault(m.MAIN_ROOM, _Room())
        if view is room.shown:
            return []
        room.shown = room.data = None
        if view:
            room.show(view)
        return [(m.MAIN_ROOM, room.data)]

    async def _poll_scores(self) -> None:
        while True:
            self._scores_are_stale.clear()
            if (link := self._directory.link) and has_feature(link, Feature.SCORES):
                midnight = int(time.mktime(date.today().timetuple()))
                request = m.ScoresRequest(top=_TOP, since=midnight, best=True, hosting=True)
                with contextlib.suppress(ClientError):  # The directory tells the pages.
                    answer = await link.ask(request)
                    if (tables := _tables(answer)) != self._tables:
                        self._tables = tables
                        self._send({"tables": tables})
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SCORES_EVERY):
                    await self._scores_are_stale.wait()

    def _send(self, message: frames.Json) -> None:
        text = to_json(message)
        for page in self._pages:
            page.send_json(text)


def _tables(answer: list[m.EngineMessage]) -> list[frames.Json]:
    tables: list[tuple[str, list[frames.Json]]] = []
    wins = []
    for line in answer:
        match line:
            case m.Table(title):
                tables.append((title.removesuffix(", no chooser"), []))
            case m.Score() if tables:
                is_timed = line.reason == Ending.FINISHED
                figure = format_duration(line.time_ms, exact=True) if is_timed else str(line.score)
                tables[-1][1].append(_row(line, figure))
            case m.Standing() if line.wins or line.losses:
                wins.append(_row(line, f"{line.wins}-{line.losses}"))
    tables = [("matches won and lost", wins[:_TOP])] * bool(wins) + tables
    return [{"title": title, "rows": rows} for title, rows in tables]


def _row(line: m.Score | m.Standing, figure: str) -> frames.Json:
    return {"label": line.label or line.name, "isBot": bool(line.bot), "figure": figure}
