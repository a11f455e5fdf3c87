"""Gives each client a line to the engine, so that it gets the seat that it should have."""

import asyncio
import contextlib
import itertools
import os
from typing import NamedTuple

from tetris_suite.base.sockets import format_address
from tetris_suite.protocol import messages as m
from tetris_suite.protocol.dialect import Dialect
from tetris_suite.proxy.connections import Guest, Line, Streams
from tetris_suite.proxy.trace import Trace

_GREETING_TIME = 2.0
_CONNECT_TIME = 5.0
# An engine with a thread for each connection could seat two quick ones in either order.
_SEATING_TIME = 0.1


class Route(NamedTuple):
    host: str
    port: int
    engine_dialect: Dialect
    client_dialect: Dialect


class Switchboard:
    def __init__(self, route: Route, trace: Trace) -> None:
        self._route = route
        self._trace = trace
        self._numbers = itertools.count(1)
        self._lines: dict[Line, asyncio.Task[None]] = {}
        # First come, first served: the engine sees comings and goings in the order they happened.
        self._turn = asyncio.Lock()

    async def attend(self, streams: Streams) -> None:
        """See one client through, from its arrival until it has gone."""
        guest = Guest(streams, next(self._numbers), self._trace, self._route.client_dialect)
        if self._route.client_dialect.greeting_names_role:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GREETING_TIME):
                    while not (guest.wish or guest.words or guest.has_gone):
                        await guest.listen()
        if not guest.has_gone:
            await asyncio.gather(self._admit(guest), self._follow(guest))
            if guest.line:
                await guest.line.finish_speaking()
            async with self._turn:
                await self._free_seats()
        guest.end()

    async def _admit(self, guest: Guest) -> None:
        async with self._turn:
            await self._free_seats()
            await self._seat(guest)

    async def _follow(self, guest: Guest) -> None:
        while not guest.has_gone:
            await guest.listen()
            self._forward(guest)

    async def _free_seats(self) -> None:
        while line := next((line for line in self._lines if line.guest.has_gone), None):
            line.end()
            await self._lines[line]  # The engine has seen it go once it closes its own end.

    async def _seat(self, guest: Guest) -> None:
        by_name = self._route.engine_dialect.greeting_names_role
        line = self._line_in(guest.wish)
        if line and not by_name and line.guest.wish not in (None, line.seat):
            # The engine seats by order, and gave this seat to a guest that wants another.
            early = line.hand_over(guest)
            guest.note(f"takes the {line.seat}'s seat from #{early.number}")
            await self._seat(early)
        else:
            free = next((seat for seat in m.SEATS if not self._line_in(seat)), m.SPECTATOR)
            await self._dial(guest, guest.wish if guest.wish and by_name else free)
        self._forward(guest)

    def _line_in(self, seat: str | None) -> Line | None:
        return next((line for line in self._lines if seat in m.SEATS and line.seat == seat), None)

    async def _dial(self, guest: Guest, seat: str) -> None:
        host, port, dialect, _ = self._route
        try:
            streams = await asyncio.wait_for(asyncio.open_connection(host, port), _CONNECT_TIME)
        except OSError as error:
            cause = os.strerror(error.errno).lower() if error.errno else "no answer"
            where = format_address(host, port)
            guest.note(f"turned away: no engine at {where} ({cause}). Start it, or check --to.")
            guest.end()
            return
        line = Line(streams, self._trace, dialect, seat, guest)
        self._lines[line] = asyncio.create_task(self._relay(line))
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(line.heard.wait(), _SEATING_TIME)
        guest.note(f"joined as {line.seat}")

    async def _relay(self, line: Line) -> None:
        await line.relay()
        del self._lines[line]
        line.note("is disconnected")
        line.end()
        line.guest.end()

    def _forward(self, guest: Guest) -> None:
        if guest.line:
            words, guest.words = guest.words, []
            for word in words:
                if self._may_say(guest.line, word):
                    guest.has_steered |= word in m.MOVES
                    guest.line.say(word)

    def _may_say(self, line: Line, word: str) -> bool:
        """A strict engine hangs up on another seat's word."""
        if word in m.WORDS_OF_ROLE[line.seat]:
            return True
        # The player may have joined the engine directly, which makes our first guest the chooser.
        may_be_chooser = line.seat == m.PLAYER and not (line.seat_is_sure or line.guest.has_steered)
        return may_be_chooser and not self._line_in(m.CHOOSER)
