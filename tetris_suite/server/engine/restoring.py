"""A room from before a restart is restored when a client first asks for it.

The client's HELLO waits meanwhile, as a game has to be read and rebuilt. Nothing else does.

Anyone who had a seat gets the room back. So does anyone else in the engine's first five minutes,
which is how long a seat would have been kept: otherwise a spectator who came back first would take
the room's name for an empty one. After that, a stranger gets a new room. A request for the list of
rooms in those minutes asks for them all, as people who have lost their link look for theirs there.

`main` is different, as it always exists, and is what every program that knows no rooms gets. It is
restored only for someone who had a seat, and only if the engine still has the same settings and
nobody else has begun to use it.
"""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import folded
from tetris_suite.core.game.game import Action
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.records.continuing import TakenGame
from tetris_suite.records.recorder import Recorder
from tetris_suite.server.engine.identity import Tenant
from tetris_suite.server.engine.live_room import LiveRoom
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.room_files import RoomFiles, RoomRecord
from tetris_suite.server.room.member import RefusalError
from tetris_suite.server.room.room import Room
from tetris_suite.server.room.saved import SavedRoom
from tetris_suite.server.room.seating import RECONNECT_TIME

log = logging.getLogger(__name__)

_NOBODY = Tenant(address_name="", is_trusted=True, key_hash=None)
"""A room that is restored counts against nobody, until a player sits down in it."""


class Restorer:
    """A restorer brings the rooms in an engine's files back into its lobby."""

    def __init__(self, lobby: Lobby, files: RoomFiles, recorder: Recorder) -> None:
        self._lobby = lobby
        self._files = files
        self._recorder = recorder
        self._open_to_all_until = lobby.loop.time() + RECONNECT_TIME / SECOND
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._restoring_all: asyncio.Task[None] | None = None

    def may_have_room_for(self, hello: m.Hello) -> bool:
        """Tell whether this HELLO has to wait for `restore`."""
        return self._files.has_earlier(_key_of(hello))

    def restore_all_soon(self) -> None:
        """Start to restore every room that anyone may ask for, one after another."""
        if self._restoring_all is None and self._files.has_any_earlier:
            self._restoring_all = self._lobby.loop.create_task(self._restore_all())

    @property
    def _is_open_to_all(self) -> bool:
        return self._lobby.loop.time() < self._open_to_all_until

    async def _restore_all(self) -> None:
        with contextlib.suppress(RefusalError):  # The engine has all the rooms that it may.
            for name in await asyncio.to_thread(self._files.names_of_earlier):
                if self._is_open_to_all:
                    await self._restore(folded(name), had_seat=lambda room: False)

    async def restore(self, hello: m.Hello, person: Person) -> None:
        """Restore the room that a HELLO names, if it is to be. Raise RefusalError at a limit."""
        await self._restore(_key_of(hello), had_seat=lambda room: room.knows(hello.token, person))

    async def _restore(self, key: str, had_seat: Callable[[SavedRoom], bool]) -> None:
        async with self._turns[key]:
            if not self._files.has_earlier(key):
                return
            record = await asyncio.to_thread(self._files.read_earlier, key)
            if key == m.MAIN_ROOM:
                if record and had_seat(record.room) and self._is_main_free_for(record):
                    await self._restore_main(record)
            elif record and (had_seat(record.room) or self._is_open_to_all):
                await self._restore_other(record)
            else:
                self._files.take_over(key)
                self._files.delete(key)

    def _is_main_free_for(self, record: RoomRecord) -> bool:
        room = self._lobby.room(m.MAIN_ROOM).room
        has_same_game = record.settings == room.config.settings
        return has_same_game and record.match == room.config.match and room.is_untouched

    async def _restore_main(self, record: RoomRecord) -> None:
        taken = await self._take_game(record)
        if self._is_main_free_for(record):
            self._restore_into(self._lobby.room(m.MAIN_ROOM), record, taken)
        elif taken:  # Someone has sat down while the game was being rebuilt.
            journal = self._recorder.reopen_journal(m.MAIN_ROOM, taken, announcer=None)
            taken.rebuilt.game.advance(taken.rebuilt.game.now, Action.QUIT)
            journal.close(taken.note.who, is_given_up=False)

    async def _restore_other(self, record: RoomRecord) -> None:
        lobby = self._lobby
        lobby.make_way_for(_NOBODY)
        taken = await self._take_game(record)
        config = lobby.config._replace(settings=record.settings, match=record.match)
        live = lobby.room(record.name, config)
        live.maker = record.maker
        self._restore_into(live, record, taken)

    async def _take_game(self, record: RoomRecord) -> TakenGame | None:
        if not (record.replay and self._recorder.archive):
            return None
        try:
            return await asyncio.wrap_future(self._recorder.archive.unfinished.take(record.replay))
        except TetrisError as error:
            log.info("%s: restored without its game: %s", record.name, error)
            return None

    def _restore_into(self, live: LiveRoom, record: RoomRecord, taken: TakenGame | None) -> None:
        self._files.take_over(folded(record.name))
        game = live.reopened(taken) if taken else None
        live.run(lambda room: room.restore(record.room, game, self._lobby.member_ids))
        live.run(self._send_away_removed)
        log.info("%s: restored from before the restart", live.room.name)

    def _send_away_removed(self, room: Room) -> None:
        """Catch up on anyone whom the admin has removed since the restart."""
        removed = self._lobby.hosting.removed
        room.contest.hide_names(removed)
        room.remove([member for member in room.occupants if member.person.id in removed], why="")


def _key_of(hello: m.Hello) -> str:
    return folded(hello.room or "") or m.MAIN_ROOM
