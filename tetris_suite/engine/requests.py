"""Answers the requests of a listing connection: KICK, CLOSE and SCORES."""

import asyncio
import logging

from tetris_suite.engine.lobby import Lobby
from tetris_suite.protocol import messages as m
from tetris_suite.storage.scores import StoreError

log = logging.getLogger(__name__)

_USUAL_TOP = 10


def moderate(lobby: Lobby, request: m.Request, is_admin: bool) -> m.Done | m.Error:
    word, name, room = request.word, request.name, request.room
    if not is_admin:
        return m.Error("not-admin", f"{word} needs the admin password, in HELLO's admin field.")
    if not (target := name if word == "KICK" else room):
        return m.Error("bad-request", "Send, for example: KICK name=ann, or CLOSE room=red")
    count = lobby.kick(target, room) if word == "KICK" else lobby.close_room(target)
    if count:
        log.info("the admin %s %s", "removed" if word == "KICK" else "closed room", target)
    return m.Done(count)


async def scores(lobby: Lobby, request: m.Request) -> list[m.Answer | m.Error]:
    from tetris_suite.storage.score_list import ScoreList

    top = _USUAL_TOP if request.top is None else request.top
    if not (store := lobby.recorder and lobby.recorder.store):
        return [m.Error("no-scores", "This engine stores no scores.")]
    if not 1 <= top <= m.MAX_TOP:
        return [m.Error("bad-request", f"SCORES takes a top from 1 to {m.MAX_TOP}.")]

    def read() -> list[m.Answer]:
        return ScoreList.read(store, top, request.since, bool(request.best)).messages()

    try:
        lines = await asyncio.to_thread(read)
    except StoreError as error:
        log.warning("cannot list the scores: %s", error)
        return [m.Error("no-scores", "The scores cannot be read now. The engine's log says why.")]
    return [*lines, m.Done(len(lines))]
