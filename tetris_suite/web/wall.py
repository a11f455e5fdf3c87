"""The wall, for a projector: every room's boards, and the best scores of the day.

However many pages show the wall, the gateway watches each room once, as a spectator, and sends them
all the same messages. It watches only rooms in which someone has a seat, so that it keeps none from
being removed, and only while a page is open.

The wall shares one thread with every player's keys. So a room that changes is only marked, and a
task sends the marked rooms a few at a time. With many rooms the wall gets slower, but no key does.

A quiz-protocol engine is not joined at all, as any connection to it may take a seat. The wall then
shows what one of the gateway's visitors sees.
"""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable
from datetime import date
from itertools import islice
from typing import NamedTuple

from tetris_suite.client import ClientError, RoomInfo, View
from tetris_suite.client.listing import ReplyLine
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import Feature, Role
from tetris_suite.screens.match_scene import MatchScenes
from tetris_suite.screens.room_wording import is_occupied
from tetris_suite.screens.scene import Scene
from tetris_suite.screens.stats import mode_of
from tetris_suite.web import frames, wall_tables
from tetris_suite.web.directory import Directory
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import AsyncEngineLink
from tetris_suite.web.messages import Json, to_json
from tetris_suite.web.page_socket import PageSocket

_BATCH_INTERVAL = 0.04
_ROOMS_PER_BATCH = 10
_JOINS_AT_ONCE = 2
_SCORES_INTERVAL = 3
_LEADERBOARD_SIZE = 200
"""Every pupil of a large class has a line."""
_NOT_DRAWN = frozenset({"next", "held", "stats", "decides", "offer", "wins"})
"""Only a large board shows these parts."""


class _RoomNews(NamedTuple):
    """A room is sent to the page as a pair. `data` is None for a room that has gone."""

    name: str
    data: Json | None


class _WatchedRoom:
    """A watched room has a spectator's link, and keeps what the pages were last sent of it."""

    def __init__(self) -> None:
        self.joining: asyncio.Task[None] | None = None
        self.link: AsyncEngineLink | None = None
        self.absent_players: tuple[str, ...] = ()
        """The engine keeps a seat for each of these."""
        self.shown_view: View | None = None
        self.data: Json | None = None
        self.scores: list[wall_tables.LiveScore] = []
        """These can be among the leaders. A score that was reached with undo cannot."""
        self._boards = frames.BoardEncoder()
        self._match_scenes = MatchScenes()

    @property
    def view(self) -> View | None:
        """The view is None before the room has been joined, and after its link has closed."""
        if self.link is None or self.link.is_closed:
            return None
        return self.link.view

    def show(self, view: View | None) -> None:
        """Make `data` describe this view."""
        self.shown_view = view
        self.scores = []
        if view is None:
            self.data = None
            return
        scene = self._match_scenes.apply(Scene(view, label=""), {}, time.monotonic())
        boards = self._boards.boards_in(scene)
        if self.absent_players and view.boards == 1:
            boards[1]["name"] = self.absent_players[0]
        if not mode_of(view).is_practice:
            for each in (scene, *scene.others):
                name = str(boards[each.view.board_number]["name"])
                self.scores.append(wall_tables.LiveScore(name, each.view.status.score or 0))
        self.data = {
            "width": view.width,
            "height": view.height,
            "notice": frames.room_notice(view),
            "boards": [_bare(boards[number]) for number in sorted(boards)],
        }

    def close(self) -> None:
        """Stop watching the room."""
        if self.joining:
            self.joining.cancel()
        if self.link:
            self.link.close()


class Wall:
    """The wall follows the directory's rooms. On a quiz-protocol engine it shows `quiz_view()`."""

    def __init__(
        self, engine: Engine, directory: Directory, *, quiz_view: Callable[[], View | None]
    ) -> None:
        self._engine = engine
        self._directory = directory
        self._quiz_view = quiz_view
        self._pages: set[PageSocket] = set()
        self._tasks: list[asyncio.Task[None]] = []

        self._rooms: dict[str, _WatchedRoom] = {}
        self._marked: dict[str, None] = {}
        """The keys are an ordered set: the rooms that have changed, in the order of sending."""
        self._join_slots = asyncio.Semaphore(_JOINS_AT_ONCE)
        self._person_key = secrets.token_hex(12)
        """Without a key of its own, the wall would be kept out with any guest called `wall`."""
        directory.on_rooms = self._follow_rooms

        self._hosts_room: RoomInfo | None = None
        """The first room has the settings that the host gave, which are those of the lesson."""
        self._stored_scores: list[ReplyLine] = []
        self._tables: list[Json] = []
        self._scores_are_stale = asyncio.Event()

    def add(self, page: PageSocket) -> None:
        """Send a page the whole wall, and every change after that."""
        if not self._pages:
            self._tasks = [
                asyncio.create_task(self._keep_sending_rooms()),
                asyncio.create_task(self._keep_sending_scores()),
            ]
        self._pages.add(page)
        rooms = [_RoomNews(name, room.data) for name, room in self._rooms.items() if room.data]
        page.send({"rooms": rooms, "tables": self._tables})

    def remove(self, page: PageSocket) -> None:
        """Forget a page. After the last one, the wall leaves every room."""
        self._pages.discard(page)
        if self._pages:
            return
        for task in self._tasks:
            task.cancel()
        for room in self._rooms.values():
            room.close()
        self._rooms.clear()
        self._marked.clear()
        self._stored_scores = []
        self._tables = []

    def refresh_scores(self) -> None:
        """Ask for the scores at once, as after the admin has removed someone."""
        self._scores_are_stale.set()

    def _send_to_all(self, message: Json) -> None:
        text = to_json(message)
        for page in self._pages:
            page.send_json(text)

    # Joining and leaving rooms

    def _follow_rooms(self, listed: list[RoomInfo]) -> None:
        """Watch the occupied rooms of a fresh list. Joining from an old one could remake a room."""
        if not self._pages:
            return
        self._hosts_room = listed[0] if listed else None
        occupied = {info.name: info for info in listed if is_occupied(info)}
        for name, room in list(self._rooms.items()):
            is_lost = room.view is None and not room.joining
            if is_lost or name not in occupied:
                room.close()
                del self._rooms[name]
                self._mark(name)

        for name, info in occupied.items():
            room = self._rooms.get(name) or self._start_watching(name)
            absent_players = info.reserved or ()
            if room.absent_players != absent_players:
                room.absent_players = absent_players
                room.shown_view = None
                self._mark(name)

    def _start_watching(self, name: str) -> _WatchedRoom:
        room = _WatchedRoom()
        hello = m.Hello(
            Role.SPECTATOR,
            name="wall",
            room=name,
            password=self._directory.password,
            person=self._person_key,
        )
        room.joining = asyncio.create_task(self._join(name, room, hello))
        self._rooms[name] = room
        return room

    async def _join(self, name: str, room: _WatchedRoom, hello: m.Hello) -> None:
        # After a failure, the next list of rooms finds the room lost, and it is tried again.
        with contextlib.suppress(ClientError):
            async with self._join_slots:
                room.link = await self._engine.join(hello)
            room.link.on_change = lambda: self._mark(name)
            self._mark(name)
        room.joining = None

    def _mark(self, name: str) -> None:
        self._marked[name] = None

    # Sending

    async def _keep_sending_rooms(self) -> None:
        while True:
            await asyncio.sleep(_BATCH_INTERVAL)
            news = []
            if not self._directory.link:
                news += self._news_of_quiz_game()
            news += self._news_of_marked_rooms()
            if news:
                self._send_to_all({"rooms": news})

    def _news_of_marked_rooms(self) -> list[_RoomNews]:
        news = []
        batch = list(islice(self._marked, _ROOMS_PER_BATCH))
        for name in batch:
            del self._marked[name]
            room = self._rooms.get(name)
            if room is None:
                news.append(_RoomNews(name, data=None))
            elif room.view and room.view is not room.shown_view:
                room.show(room.view)
                news.append(_RoomNews(name, room.data))
        return news

    def _news_of_quiz_game(self) -> list[_RoomNews]:
        view = self._quiz_view()
        room = self._rooms.setdefault(m.MAIN_ROOM, _WatchedRoom())
        if view is room.shown_view:
            return []
        room.show(view)
        return [_RoomNews(m.MAIN_ROOM, room.data)]

    async def _keep_sending_scores(self) -> None:
        while True:
            self._scores_are_stale.clear()
            # If the engine has gone, the directory tells the pages.
            with contextlib.suppress(ClientError):
                await self._read_stored_scores()
            self._send_tables()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SCORES_INTERVAL):
                    await self._scores_are_stale.wait()

    async def _read_stored_scores(self) -> None:
        link = self._directory.link
        if not (link and link.core.has_feature(Feature.SCORES)):
            return
        midnight = int(time.mktime(date.today().timetuple()))
        request = m.ScoresRequest(top=_LEADERBOARD_SIZE, since=midnight, best=True, hosting=True)
        reply = await link.ask(request)
        self._stored_scores = reply.lines

    def _send_tables(self) -> None:
        live = [score for room in self._rooms.values() for score in room.scores]
        tables = wall_tables.leaderboard(self._stored_scores, live, self._hosts_room)
        if tables != self._tables:
            self._tables = tables
            self._send_to_all({"tables": tables})


def _bare(board: Json) -> Json:
    return {name: part for name, part in board.items() if name not in _NOT_DRAWN}
