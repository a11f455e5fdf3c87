"""Gives visitors the hosting's scores and replays.

All of it comes from the engine, on a listing connection that is opened for that one visitor. So the
engine decides what they may see, as it does for any guest, and it may be on another machine.

`score_tables` puts the scores into words. `replay_files` fetches a replay within the limits, and
`replay_pages` shows it.
"""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from tetris_suite.client import RefusedError
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode, Feature
from tetris_suite.web.engine import Engine
from tetris_suite.web.engine_link import AsyncEngineLink
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import PageMessage, PageRefusalError, RefusalCode
from tetris_suite.web.page_socket import PageSocket
from tetris_suite.web.passwords import PasswordGuard
from tetris_suite.web.replay_files import ReplayFiles
from tetris_suite.web.replay_pages import ReplayPages
from tetris_suite.web.replay_turns import ReplayFile
from tetris_suite.web.score_tables import GAMES_LISTED, scores_news

_ANSWERS_AT_ONCE = 2
"""A key waits for one read of each answer that is on its way."""
_LONGEST_WAIT = 40
_LACKS = {
    Feature.SCORES: (ErrorCode.NO_SCORES, "This game server does not list scores."),
    Feature.REPLAYS: (ErrorCode.NO_REPLAY, "This game server does not give out replays."),
}


class Records:
    """The records are behind the game's password. A refusal is ClientError or PageRefusalError."""

    def __init__(self, engine: Engine, guard: PasswordGuard) -> None:
        self._engine = engine
        self._guard = guard
        self._answers = asyncio.Semaphore(_ANSWERS_AT_ONCE)
        self._files = ReplayFiles()
        self._replay_pages = ReplayPages()

    async def serve_scores(
        self, page: PageSocket, opening: PageMessage, messages: AsyncIterator[PageMessage]
    ) -> None:
        """Send a page the scores as they are now."""
        async with self._asking(page.visitor, opening.raw_text("password"), Feature.SCORES) as link:
            has_replays = link.core.has_feature(Feature.REPLAYS)
            reply = await link.ask(m.ScoresRequest(top=GAMES_LISTED, hosting=True))
        for news in scores_news(reply.result().lines, has_replays=has_replays):
            page.send(news)
            await asyncio.sleep(0)  # Players' keys come between the tables.
        async for _ in messages:
            pass  # The page asks for nothing more, but reading is how its pongs arrive.

    async def serve_replay(
        self, page: PageSocket, opening: PageMessage, messages: AsyncIterator[PageMessage]
    ) -> None:
        """Show a page the replay that it names, and follow its controls."""
        name = opening.raw_text("name") or ""
        async with self.replay(name, page.visitor, opening.raw_text("password")) as file:
            with self._replay_pages.showing(page, file):
                async for message in messages:
                    self._replay_pages.control(page, message)

    @contextlib.asynccontextmanager
    async def replay(
        self, name: str, visitor: Visitor, password: str | None
    ) -> AsyncIterator[ReplayFile]:
        """Fetch a replay's file, which counts as open until the block ends."""
        self._files.admit(name, visitor)
        async with self._asking(visitor, password, Feature.REPLAYS) as link:
            file = await self._files.fetch(link, name, visitor)
        with self._files.holding(visitor, size=len(file.text)):
            yield file

    def close(self) -> None:
        """End the process that plays the replays."""
        self._replay_pages.close()

    @contextlib.asynccontextmanager
    async def _asking(
        self, visitor: Visitor, password: str | None, feature: Feature
    ) -> AsyncIterator[AsyncEngineLink]:
        """Open a listing connection for a visitor, to an engine that has this feature."""
        with self._guard.trying(visitor, password):
            if not await self._engine.is_extended():
                raise RefusedError(*_LACKS[feature])
            link = await self._engine.join_for_listing(password=password, visitor=visitor)
        with contextlib.closing(link):
            if not link.core.has_feature(feature):
                raise RefusedError(*_LACKS[feature])
            try:
                async with asyncio.timeout(_LONGEST_WAIT), self._answers:
                    yield link
            except TimeoutError:
                text = "The game server is slow to answer. Try again."
                raise PageRefusalError(RefusalCode.ENGINE_FAILED, text) from None
