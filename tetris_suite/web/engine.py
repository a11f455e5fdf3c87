"""The one engine that a gateway dials."""

import asyncio
import contextlib
from dataclasses import replace

from tetris_suite.base.sockets import format_address
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.client import UnreachableError
from tetris_suite.client.connection import ClientCore
from tetris_suite.client.liveness import CONNECT_TIME, KEEPALIVE
from tetris_suite.client.states import State
from tetris_suite.client.view import Link
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.diffs import MARKER
from tetris_suite.web.config import GatewayConfig
from tetris_suite.web.engine_link import EngineLink, EngineSocket
from tetris_suite.web.limits import Visitor

_FIRST_BYTES_TIME = 1.5
_SPARE_TIME = 60


class Engine:
    """Its methods raise ClientError."""

    def __init__(self, config: GatewayConfig) -> None:
        self._config = config
        self._address = format_address(config.engine_host, config.engine_port)
        self._is_extended: bool | None = None
        self._spare: EngineSocket | None = None
        self._looking = asyncio.Lock()

    async def is_extended(self) -> bool:
        """A quiz-protocol engine seats by order of arrival, so it is dialled only once for this.

        That connection then goes to the next visitor who joins.
        """
        async with self._looking:
            loop = asyncio.get_running_loop()
            if self._is_extended is None:
                spare = self._spare = await self._open()
                loop.call_later(_SPARE_TIME, spare.close_if_unused)
                end, early = loop.time() + _FIRST_BYTES_TIME, spare.early
                while len(early) < len(MARKER) and MARKER.startswith(early) and loop.time() < end:
                    await asyncio.sleep(0.005)
                self._is_extended = early.startswith(MARKER)
        return self._is_extended or bool(self._spare and self._spare.early.startswith(MARKER))

    async def join(
        self, hello: m.Hello, visitor: Visitor | None, reconnects: bool = False
    ) -> EngineLink:
        """Join for a visitor, or for the gateway itself.

        This returns once the engine has sent the game, or has been silent for a while.
        """
        socket, now = await self._open(), asyncio.get_running_loop().time()
        hello = replace(hello, keepalive=KEEPALIVE)
        if socket.is_local:  # An engine elsewhere would not believe us, so it is not told.
            key = key_for(Purpose.GATEWAY, *socket.peer)
            hello = replace(hello, gateway=key, address=visitor.address if visitor else None)
        core = ClientCore(self._address, hello, self._config.dialect, reconnects, now)
        link = EngineLink(core, socket, self._dial, hello.password)
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_FIRST_BYTES_TIME):
                    await link.until(lambda: core.state is not State.OPENING)
            await link.until(lambda: core.view.link != Link.CONNECTING or not core.deadline)
        except BaseException:
            link.close()
            raise
        self._is_extended = link.view.extended if link.view.link != Link.CONNECTING else False
        return link

    async def _open(self) -> EngineSocket:
        spare, self._spare = self._spare, None
        if spare and not spare.transport.is_closing():
            return spare
        try:
            return await self._dial()
        except (OSError, UnicodeError):
            raise UnreachableError(f"no engine at {self._address}.") from None

    async def _dial(self) -> EngineSocket:
        where = self._config.engine_host, self._config.engine_port
        async with asyncio.timeout(CONNECT_TIME):
            return (await asyncio.get_running_loop().create_connection(EngineSocket, *where))[1]
