"""The one engine that a gateway dials: which protocol it has, and how to join it.

The only way to learn an engine's protocol is to connect. But a quiz-protocol engine seats its
clients in order of arrival, so that connection takes the player's seat, and may start the game. So
a lobby leaves an unknown engine alone, unless its visitor asks. When the gateway does have to
connect, it keeps that connection as a spare, for the next visitor who joins: closing it could end
the game, or lose the seat for good.
"""

import asyncio
import contextlib
from dataclasses import replace

from tetris_suite.base.sockets import format_address, is_loopback
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.client import UnreachableError
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.listing import listing_hello
from tetris_suite.client.liveness import CONNECT_TIME, KEEPALIVE
from tetris_suite.client.quiz_stream import DETECTION_TIME, is_extended_opening
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.launcher.readiness import is_our_engine_listening
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.engine_link import AsyncEngineLink, EngineSocket
from tetris_suite.web.limits import Visitor

_SPARE_KEPT_FOR = 60
_NO_GAME = "no-game"
"""An error has this code if the engine closed the connection before it had sent a game."""


class Engine:
    """This class opens every connection to the engine. Its methods raise ClientError."""

    def __init__(self, config: GatewayConfig) -> None:
        self._config = config
        self._address = format_address(config.engine_host, config.engine_port)
        self._is_extended: bool | None = None
        self._spare: EngineSocket | None = None
        self._detecting = asyncio.Lock()

    async def is_safe_to_ask(self) -> bool:
        """Tell whether `is_extended` can take nobody's seat, as the engine is known, or is ours."""
        config = self._config
        async with self._detecting:
            if self._is_extended is not None or config.has_own_engine():
                return True
            if not is_loopback(config.engine_host):
                return False
            return await asyncio.to_thread(is_our_engine_listening, config.engine_port)

    async def is_extended(self) -> bool:
        """Tell whether the engine has the extended protocol, connecting if that is not known."""
        async with self._detecting:
            if self._is_extended is None:
                self._is_extended = await self._detect_protocol()
        if self._spare and is_extended_opening(self._spare.early_bytes):
            return True  # A slow engine's marker may come after we have stopped waiting for it.
        return self._is_extended

    async def join(
        self, hello: m.Hello, *, visitor: Visitor | None = None, reconnects: bool = False
    ) -> AsyncEngineLink:
        """Join for a visitor, or else for the gateway itself.

        This returns once the engine has sent its game, or has been silent for a while, as a
        quiz-protocol engine is until it has two clients.
        """
        socket = await self.open()
        core = ClientCore(
            self._address,
            with_visitors_address(replace(hello, keepalive=KEEPALIVE), socket, visitor),
            self._config.dialect,
            reconnect=reconnects,
            now=asyncio.get_running_loop().time(),
        )
        link = AsyncEngineLink(core, socket, redial=self._dial)
        try:
            await _wait_until_joined(link)
        except BaseException:
            link.close()
            if self._is_extended and link.error and link.error.code == _NO_GAME:
                # An engine that is stopping drops the connections that it has yet to accept.
                raise UnreachableError(f"no engine at {self._address}.") from None
            raise
        self._is_extended = link.view.extended and link.view.link != Link.CONNECTING
        return link

    async def join_for_listing(
        self,
        *,
        password: str | None,
        admin_password: str | None = None,
        visitor: Visitor | None = None,
    ) -> AsyncEngineLink:
        """Join only to ask questions, without entering a room."""
        hello = listing_hello(password, admin=admin_password)
        return await self.join(hello, visitor=visitor)

    async def open(self) -> EngineSocket:
        """Return the spare connection if there is one, or else a new one."""
        spare = self._spare
        self._spare = None
        if spare and not spare.transport.is_closing():
            return spare
        try:
            return await self._dial()
        except (OSError, UnicodeError):
            raise UnreachableError(f"no engine at {self._address}.") from None

    async def _detect_protocol(self) -> bool:
        spare = self._spare = await self.open()
        asyncio.get_running_loop().call_later(_SPARE_KEPT_FOR, spare.close_if_unused)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(DETECTION_TIME):
                while is_extended_opening(spare.early_bytes) is None:
                    await spare.wait_for_bytes()
        # Only a quiz-protocol engine keeps its clients waiting in silence.
        return is_extended_opening(spare.early_bytes) is True

    async def _dial(self) -> EngineSocket:
        async with asyncio.timeout(CONNECT_TIME):
            _, socket = await asyncio.get_running_loop().create_connection(
                EngineSocket, self._config.engine_host, self._config.engine_port
            )
            if self._config.was_started_with_engine:
                await _wait_until_engine_is_up(socket)
        return socket


def with_visitors_address(hello: m.Hello, socket: EngineSocket, visitor: Visitor | None) -> m.Hello:
    """Add the visitor's address, for the engine's limits, and the key that makes it believed."""
    if not socket.is_local:
        return hello  # An engine on another machine cannot check the key.
    hello = replace(hello, gateway=key_for(Purpose.GATEWAY, socket.host, socket.port))
    if visitor:
        return replace(hello, address=visitor.address)
    return hello


async def _wait_until_engine_is_up(socket: EngineSocket) -> None:
    """Wait for our own engine's first bytes, so that it is not taken for a silent quiz engine.

    Its port is open while it is still loading, and after a restart the pages are there at once.
    """
    try:
        if not socket.early_bytes:
            await socket.wait_for_bytes()
    except BaseException:
        socket.transport.abort()
        raise


async def _wait_until_joined(link: AsyncEngineLink) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(DETECTION_TIME):
            await link.until(lambda: not link.core.is_silent)
    await link.until(lambda: not link.core.is_joining)
