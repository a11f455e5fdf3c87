"""Who a connection is, from its two ends and its HELLO."""

import hashlib
from typing import NamedTuple

from tetris_suite.base.sockets import is_this_machine, network_of
from tetris_suite.base.user_key import Purpose, is_own_key
from tetris_suite.core.game.person import GUEST_NAME, Origin, Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.server.engine.addresses import Address, Route
from tetris_suite.server.engine.live_room import Visitor
from tetris_suite.server.room.member import RefusalError

_LONGEST_NAME_IN_BYTES = 400
"""Eleven names of this size, percent-encoded, still fit in one ROOM line."""
_LONGEST_ADDRESS = 50


class Ends(NamedTuple):
    """The two ends of a connection: the client's, and our own."""

    host: str
    port: int
    own_host: str
    own_port: int

    @property
    def address(self) -> tuple[str, Route]:
        is_local = is_this_machine(self.host, self.own_host)
        return network_of(self.host), Route.LOCAL if is_local else Route.NETWORK

    def is_own_users(self, key: str | None, purpose: Purpose) -> bool:
        """Tell whether this key comes from a program of the user who runs this engine."""
        is_local = is_this_machine(self.host, self.own_host)
        return is_local and is_own_key(key, purpose, self.own_host, self.own_port)


def address_behind_gateway(hello: m.Hello, ends: Ends) -> tuple[str, Route] | None:
    """Anyone can send the field `address`, so it is believed only from our own gateway."""
    if not ends.is_own_users(hello.gateway, Purpose.GATEWAY):
        return None
    if hello.address:
        return hello.address[:_LONGEST_ADDRESS], Route.BROWSER
    return "the gateway", Route.GATEWAY


def origin_of(address: Address) -> Origin:
    return Origin.LOCAL if address.route is Route.LOCAL else Origin.GUEST


def person_of(hello: m.Hello, ends: Ends, address: Address) -> Person:
    name = " ".join((hello.name or "").split()) or GUEST_NAME
    if ends.is_own_users(hello.person, Purpose.PERSON):
        return Person.host(name)
    return Person.called(name, hello.person)._replace(origin=origin_of(address))


def visitor_of(hello: m.Hello, address: Address) -> Visitor:
    key = hashlib.sha256(hello.person.encode()).hexdigest() if hello.person else None
    return Visitor(address.name, address.is_trusted, key)


def check_names(hello: m.Hello, longest: int) -> None:
    for name in filter(None, (hello.name, hello.room, hello.bot)):
        if len(name) > longest:
            raise RefusalError("bad-hello", f"A name may be {longest} characters at most.")
        if len(name.encode()) > _LONGEST_NAME_IN_BYTES:
            why = f"A name may be {_LONGEST_NAME_IN_BYTES} bytes at most, in UTF-8."
            raise RefusalError("bad-hello", why)
