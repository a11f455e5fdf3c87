"""A HELLO can make a room in which its player plays on from one of the hosting's replays."""

import asyncio

from tetris_suite.base.files import MEBIBYTE
from tetris_suite.core.game.rebuilding import RebuiltGame, play_on
from tetris_suite.core.game.replay_format import ReplayError, parse
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Role
from tetris_suite.records.archive import Archive
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.scores import StoreError
from tetris_suite.records.visible_replays import NO_SUCH_REPLAY, visible_replay
from tetris_suite.server.engine.lobby import Lobby
from tetris_suite.server.engine.score_requests import selection_for
from tetris_suite.server.room.member import RefusalError

_LARGEST = 2 * MEBIBYTE
"""Rebuilding a game shares the processor with those that are running, so it has to be short."""


def is_asked_for(hello: m.Hello, lobby: Lobby) -> bool:
    """Tell whether this HELLO is to make a room from a replay. One with a token is returning."""
    if not (hello.replay and hello.role is Role.PLAYER and hello.room) or hello.token:
        return False
    return lobby.find(hello.room) is None


async def rebuilt_game(hello: m.Hello, lobby: Lobby) -> RebuiltGame:
    """Rebuild the game at the moment that a HELLO names, or raise RefusalError."""
    if not (lobby.recorder and lobby.recorder.archive):
        raise RefusalError(ErrorCode.NO_REPLAY, NO_SUCH_REPLAY)
    selection = selection_for(lobby, m.ScoresRequest(), is_admin=False)
    async with lobby.score_searches:
        return await asyncio.to_thread(_rebuild, lobby.recorder.archive, selection, hello)


def _rebuild(archive: Archive, selection: Selection, hello: m.Hello) -> RebuiltGame:
    try:
        text = visible_replay(archive, selection, hello.replay or "")
        if text is None:
            raise RefusalError(ErrorCode.NO_REPLAY, NO_SUCH_REPLAY)
        if len(text) > _LARGEST:
            raise ReplayError("is too long to play on from here")
        return play_on(parse(text), hello.at or 0, hello.replay_board)
    except ReplayError as error:
        raise RefusalError(ErrorCode.NO_REPLAY, f"The replay {error}.") from None
    except StoreError:
        raise RefusalError(ErrorCode.NO_REPLAY, "The replays cannot be read now.") from None
