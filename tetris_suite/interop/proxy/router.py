"""Connects each client to the engine, in the order that gives it the right seat."""

import asyncio
import contextlib
import itertools
import os
from typing import NamedTuple

from tetris_suite.base.sockets import format_address
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.dialect import Dialect
from tetris_suite.core.protocol.enums import SEATS, Role
from tetris_suite.interop.proxy.connections import ClientLink, EngineLink, Streams
from tetris_suite.interop.proxy.trace import Trace

_GREETING_TIME = 2.0
_CONNECT_TIME = 5.0
# An engine with a thread for each connection could seat two quick ones in either order.
_SEATING_TIME = 0.1


class ProxyConfig(NamedTuple):
    host: str
    port: int
    engine_dialect: Dialect
    client_dialect: Dialect


class Router:
    def __init__(self, config: ProxyConfig, trace: Trace) -> None:
        self._config = config
        self._trace = trace
        self._numbers = itertools.count(1)
        self._engines: dict[EngineLink, asyncio.Task[None]] = {}
        # So that the engine sees joins and leaves in the order in which they happened.
        self._seating_lock = asyncio.Lock()

    async def serve_client(self, streams: Streams) -> None:
        """See one client through, from its arrival until it has gone."""
        client = ClientLink(streams, next(self._numbers), self._trace, self._config.client_dialect)
        if self._config.client_dialect.greeting_names_role:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GREETING_TIME):
                    while not (client.wanted_role or client.words or client.has_gone):
                        await client.listen()
        if not client.has_gone:
            await asyncio.gather(self._admit(client), self._follow(client))
            if client.engine:
                await client.engine.drain()
            async with self._seating_lock:
                await self._free_seats()
        client.end()

    async def _admit(self, client: ClientLink) -> None:
        async with self._seating_lock:
            await self._free_seats()
            await self._seat(client)

    async def _follow(self, client: ClientLink) -> None:
        while not client.has_gone:
            await client.listen()
            self._forward(client)

    async def _free_seats(self) -> None:
        while engine := next((engine for engine in self._engines if engine.client.has_gone), None):
            engine.end()
            await self._engines[engine]  # The engine has seen it go once it closes its own end.

    async def _seat(self, client: ClientLink) -> None:
        by_name = self._config.engine_dialect.greeting_names_role
        engine = self._engine_in(client.wanted_role)
        if engine and not by_name and engine.client.wanted_role not in (None, engine.seat):
            # The engine seats by order, and gave this seat to a client that wants another.
            early = engine.reassign(client)
            client.note(f"takes the {engine.seat}'s seat from #{early.number}")
            await self._seat(early)
        else:
            free = next((seat for seat in SEATS if not self._engine_in(seat)), Role.SPECTATOR)
            await self._connect(client, (by_name and client.wanted_role) or free)
        self._forward(client)

    def _engine_in(self, seat: Role | None) -> EngineLink | None:
        return next((link for link in self._engines if seat in SEATS and link.seat == seat), None)

    async def _connect(self, client: ClientLink, seat: Role) -> None:
        host, port, dialect, _ = self._config
        try:
            streams = await asyncio.wait_for(asyncio.open_connection(host, port), _CONNECT_TIME)
        except OSError as error:
            cause = os.strerror(error.errno).lower() if error.errno else "no answer"
            where = format_address(host, port)
            client.note(f"refused: no engine at {where} ({cause}). Start it, or check --to.")
            client.end()
            return
        engine = EngineLink(streams, self._trace, dialect, seat, client)
        self._engines[engine] = asyncio.create_task(self._relay(engine))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(engine.heard.wait(), _SEATING_TIME)
        client.note(f"joined as {engine.seat}")

    async def _relay(self, engine: EngineLink) -> None:
        await engine.relay()
        del self._engines[engine]
        engine.note("is disconnected")
        engine.end()
        engine.client.end()

    def _forward(self, client: ClientLink) -> None:
        if client.engine:
            words, client.words = client.words, []
            for word in words:
                if self._may_send(client.engine, word):
                    client.has_moved |= word in m.MOVES
                    client.engine.send(word)

    def _may_send(self, engine: EngineLink, word: str) -> bool:
        """A strict engine hangs up on another seat's word."""
        if word in m.WORDS_OF_ROLE[engine.seat]:
            return True
        # The player may have joined the engine directly, which makes our first client the chooser.
        is_sure = engine.seat_is_sure or engine.client.has_moved
        return engine.seat == Role.PLAYER and not is_sure and not self._engine_in(Role.CHOOSER)
