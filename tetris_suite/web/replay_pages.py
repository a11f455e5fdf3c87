"""Shows replays on visitors' pages, without playing any of them in the gateway's own process.

Parsing a replay can take seconds, and a seek tens of milliseconds, for which no key may wait. So
one process at low priority plays them all (`replay_frames`), and it lasts only while some page has
a replay open. This side only passes controls to it, and its finished messages to the pages.
"""

import asyncio
import contextlib
import itertools
from collections import deque
from collections.abc import Iterator

from tetris_suite.bots.thinker import Thinker, ThinkingError
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.web.messages import MessageType, PageMessage, PageRefusalError, bad_message
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.replay_turns import Command, Control, ReplayFile, Turn, Wish, take_turn

_SHORTEST_TURN = 1 / 30
_CONTROLS_IN_A_TURN = 4
"""A page that sends more than this between two turns loses the oldest."""
_HAS_STOPPED = "The process that plays the replays has stopped."


class _OpenReplay:
    """An open replay keeps what its page wants of the next turn."""

    def __init__(self, number: int, file: ReplayFile) -> None:
        self.number = number
        self.file: ReplayFile | None = file
        self.controls: deque[Control] = deque(maxlen=_CONTROLS_IN_A_TURN)


class ReplayPages:
    """This class runs the turns, for as long as any page has a replay open."""

    def __init__(self) -> None:
        self._open: dict[PageSocket, _OpenReplay] = {}
        self._numbers = itertools.count()
        self._has_wish = asyncio.Event()
        self._thinker: Thinker | None = None
        self._turns: set[asyncio.Task[None]] = set()

    @contextlib.contextmanager
    def showing(self, page: PageSocket, file: ReplayFile) -> Iterator[None]:
        """Play a replay on a page, until the block ends."""
        self._open[page] = _OpenReplay(next(self._numbers), file)
        self._has_wish.set()
        if self._thinker is None:
            self._thinker = Thinker()
            turns = asyncio.create_task(self._take_turns(self._thinker))
            self._turns.add(turns)
            turns.add_done_callback(self._turns.remove)
        try:
            yield
        finally:
            self._open.pop(page, None)
            self._has_wish.set()

    def control(self, page: PageSocket, message: PageMessage) -> None:
        """Pass a page's control on, or raise PageRefusalError if the message is not one."""
        name = message.raw_text("command")
        if message.type != MessageType.CONTROL or name not in (None, *Command):
            raise bad_message("A replay has no such control.")
        command = Command(name) if name else None
        control = Control(command, message.number("position"), message.number("board"))
        if replay := self._open.get(page):
            replay.controls.append(control)
            self._has_wish.set()

    def close(self) -> None:
        """End the process."""
        for turns in self._turns:
            turns.cancel()
        if self._thinker:
            self._thinker.close()

    async def _take_turns(self, thinker: Thinker) -> None:
        loop = asyncio.get_running_loop()
        while self._open:
            started = loop.time()
            self._has_wish.clear()
            wishes = self._take_wishes()
            try:
                turn = await asyncio.wrap_future(thinker.submit(take_turn, wishes))
            except ThinkingError:
                turn = Turn(messages={}, endings=dict.fromkeys(wishes, _HAS_STOPPED), wait=0)
            await self._deliver(turn)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(turn.wait):
                    await self._has_wish.wait()
            await asyncio.sleep(started + _SHORTEST_TURN - loop.time())
        self._thinker = None
        await asyncio.to_thread(thinker.close)  # It waits for the process to end.

    def _take_wishes(self) -> dict[int, Wish]:
        wishes = {}
        for page, replay in self._open.items():
            wishes[replay.number] = Wish(replay.file, tuple(replay.controls), page.is_behind)
            replay.file = None
            replay.controls.clear()
        return wishes

    async def _deliver(self, turn: Turn) -> None:
        for page, replay in list(self._open.items()):
            if why := turn.endings.get(replay.number):
                self._open.pop(page, None)
                page.refuse(PageRefusalError(ErrorCode.NO_REPLAY, why))
            elif message := turn.messages.get(replay.number):
                page.send_json(message)
                await asyncio.sleep(0)  # Players' keys come between the pages.
