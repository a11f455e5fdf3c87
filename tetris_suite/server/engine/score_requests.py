"""Answers SCORES, from a thread, so that games go on and are saved meanwhile."""

import asyncio
import logging
import threading

from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.extended_codec import encode
from tetris_suite.records.score_reader import Selection
from tetris_suite.records.scores import StoreError
from tetris_suite.server.engine.lobby import Lobby

log = logging.getLogger(__name__)

_USUAL_TOP = 10
_LONGEST_SEARCH = 30


async def scores(lobby: Lobby, request: m.ScoresRequest, is_admin: bool) -> list[bytes]:
    """Return the lines of the answer. Cancelling this stops the search."""
    from tetris_suite.records.score_list import ScoreList

    top = _USUAL_TOP if request.top is None else request.top
    if not (store := lobby.recorder and lobby.recorder.store):
        return _error("no-scores", "This engine stores no scores.")
    if not 1 <= top <= m.MAX_TOP:
        return _error("bad-request", f"SCORES takes a top from 1 to {m.MAX_TOP}.")
    is_unwanted = threading.Event()

    def read(selection: Selection) -> list[bytes]:
        with store.reading(selection, is_unwanted.is_set) as reader:
            lines = ScoreList.read(reader, top).messages()
        return [encode([line]) for line in (*lines, m.Done(len(lines)))]

    try:
        async with asyncio.timeout(_LONGEST_SEARCH), lobby.score_lists:
            return await asyncio.to_thread(read, _selection(lobby, request, is_admin))
    except TimeoutError:
        return _error("no-scores", f"The scores were not found in {_LONGEST_SEARCH} s. Try again.")
    except StoreError as error:
        log.warning("cannot list the scores: %s", error)
        return _error("no-scores", "The scores cannot be read now. The engine's log says why.")
    finally:
        is_unwanted.set()


def _selection(lobby: Lobby, request: m.ScoresRequest, is_admin: bool) -> Selection:
    hosting = lobby.hosting
    sees_history = (is_admin or lobby.has_public_scores) and not request.hosting
    return Selection(
        since=request.since,
        one_each=bool(request.best),
        hosting=None if sees_history else hosting.id,
        removed=None if is_admin else frozenset(hosting.removed),
        labels={person.id: person.label for person in hosting.people.values()},
    )


def _error(code: str, text: str) -> list[bytes]:
    return [encode([m.Error(code, text)])]
