"""Lets a gateway that is stopping tell its visitors why, so that none blames their network.

A launcher stops the gateway first, and its engine a moment later. If the gateway left at once, the
engine's last words would reach no page, and no console that has joined by a link.
"""

import asyncio
import contextlib
from collections.abc import Callable, Collection

from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.web.messages import PageRefusalError
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.program_socket import ProgramSocket

# Together these must be well within the launcher's `watchdog.GRACE`.
_TIME_FOR_ENGINE = 0.7
_TIME_FOR_PAGES = 0.2
_LOOK_EVERY = 0.01
_STOPPED = "The host has stopped the game server."


async def see_off(
    websockets: Collection[PageSocket | ProgramSocket],
    *,
    stops_with_engine: bool,
    has_live_seats: Callable[[], bool],
) -> None:
    """Pass on the end of an engine that stops too, and then tell every page that we are stopping.

    `websockets` are those that are open, and must lose each one as it ends.
    """

    def has_engine_stopped() -> bool:
        has_programs = any(isinstance(each, ProgramSocket) for each in websockets)
        return not (has_programs or has_live_seats())

    if stops_with_engine:
        await _wait_until(has_engine_stopped, _TIME_FOR_ENGINE)
    pages = [each for each in websockets if isinstance(each, PageSocket)]
    for page in pages:
        page.refuse(PageRefusalError(ErrorCode.STOPPED, _STOPPED))
    await _wait_until(lambda: not any(page.is_behind for page in pages), _TIME_FOR_PAGES)


async def _wait_until(condition: Callable[[], bool], seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while not condition():
                await asyncio.sleep(_LOOK_EVERY)
