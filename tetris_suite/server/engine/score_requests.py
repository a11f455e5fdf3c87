"""SCORES and REPLAY are answered from a thread, so that games go on and are saved meanwhile."""

import asyncio
import logging
import threading
from functools import partial

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.records.archive import Archive
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.scores import ScoreStore, StoreError
from tetris_suite.records.visible_replays import NO_SUCH_REPLAY, visible_replay
from tetris_suite.server.engine.lobby import Lobby

log = logging.getLogger(__name__)

_USUAL_TOP = 10
_PART_SIZE = 1300
"""This many characters fit in a line, even if each takes 12 bytes when it is percent-encoded."""
_LONGEST_SEARCH = 30
"""A search is given up after this many seconds."""


async def answer(lobby: Lobby, request: m.StoreRequest, *, is_admin: bool) -> list[bytes]:
    """Return the lines of the answer. Cancelling this stops the search."""
    archive = lobby.recorder.archive if lobby.recorder else None
    if not archive:
        return _error(ErrorCode.NO_SCORES, "This engine stores no scores.")
    if isinstance(request, m.ReplayRequest):
        selection = selection_for(lobby, m.ScoresRequest(), is_admin=is_admin)
        search = partial(_find_replay, archive, selection, request.name or "")
    else:
        top = _USUAL_TOP if request.top is None else request.top
        if not 1 <= top <= m.MAX_TOP:
            return _error(ErrorCode.BAD_REQUEST, f"SCORES takes a top from 1 to {m.MAX_TOP}.")
        search = partial(
            _search, archive.store, selection_for(lobby, request, is_admin=is_admin), top
        )

    # A thread cannot be cancelled, so the search is told when to give up.
    is_unwanted = threading.Event()
    try:
        async with asyncio.timeout(_LONGEST_SEARCH), lobby.score_searches:
            return await asyncio.to_thread(search, is_unwanted)
    except TimeoutError:
        why = f"The scores were not found in {_LONGEST_SEARCH} s. Try again."
        return _error(ErrorCode.NO_SCORES, why)
    except StoreError as error:
        log.warning("cannot list the scores: %s", error)
        why = "The scores cannot be read now. The engine's log says why."
        return _error(ErrorCode.NO_SCORES, why)
    finally:
        is_unwanted.set()


def selection_for(lobby: Lobby, request: m.ScoresRequest, *, is_admin: bool) -> Selection:
    """Return which games this client may see. A guest sees only this hosting's."""
    hosting = lobby.hosting
    sees_history = (is_admin or lobby.has_public_scores) and not request.hosting
    return Selection(
        since=request.since,
        one_each=bool(request.best),
        hosting=None if sees_history else hosting.id,
        removed=None if is_admin else frozenset(hosting.removed),
        labels={person.id: person.label for person in hosting.people.values()},
    )


def _search(
    store: ScoreStore, selection: Selection, top: int, is_unwanted: threading.Event
) -> list[bytes]:
    # Few engines are ever asked for scores, so this import is kept out of their start.
    from tetris_suite.records.score_list import ScoreList

    with store.reading(selection, is_unwanted.is_set) as reader:
        lines = ScoreList.read(reader, top).messages()
    return [encode([line]) for line in (*lines, m.Done(len(lines)))]


def _find_replay(
    archive: Archive, selection: Selection, name: str, is_unwanted: threading.Event
) -> list[bytes]:
    text = visible_replay(archive, selection, name, is_unwanted.is_set)
    if text is None:
        return _error(ErrorCode.NO_REPLAY, NO_SUCH_REPLAY)
    parts = [m.Part(text[at : at + _PART_SIZE]) for at in range(0, len(text), _PART_SIZE)]
    return [*(encode([part]) for part in parts), encode([m.Done(len(parts))])]


def _error(code: ErrorCode, text: str) -> list[bytes]:
    return [encode([m.Error(code, text)])]
