"""The engine works out who a client is from the two ends of its connection, and from its HELLO.

A client can write anything in HELLO, so two claims have to be proved: that it is the host, and that
it is our gateway speaking for a browser. The proof is a key derived from the secret of the user who
runs the engine, and it is accepted only from this machine.
"""

import hashlib
from typing import NamedTuple

from tetris_suite.base.sockets import is_this_machine, network_of
from tetris_suite.base.user_key import Purpose, is_own_key
from tetris_suite.core.game.person import GUEST_NAME, Origin, Person
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.server.engine.addresses import Address, Route
from tetris_suite.server.room.member import RefusalError

_LONGEST_NAME_IN_BYTES = 400
"""Eleven names of this size, percent-encoded, still fit in one ROOM line."""
_LONGEST_ADDRESS = 50


class Ends(NamedTuple):
    """A connection has two ends: the client's, and our own."""

    host: str
    port: int
    own_host: str
    own_port: int

    @property
    def is_local(self) -> bool:
        return is_this_machine(self.host, self.own_host)

    @property
    def address(self) -> Address:
        """The connection is counted at this address, until a gateway gives another."""
        route = Route.LOCAL if self.is_local else Route.NETWORK
        return Address(network_of(self.host), route)

    def is_own_users(self, key: str | None, purpose: Purpose) -> bool:
        """Tell whether this key comes from a program of the user who runs this engine."""
        return self.is_local and is_own_key(key, purpose, self.own_host, self.own_port)


class Tenant(NamedTuple):
    """A tenant is whom a room is counted against, in the limits on rooms."""

    address_name: str
    is_trusted: bool
    key_hash: str | None
    """The hash is the same whatever name the client gives. A client without a key has none."""


def address_behind_gateway(hello: m.Hello, ends: Ends) -> Address | None:
    """Return the address that our own gateway is connecting for, or None for any other client."""
    if not ends.is_own_users(hello.gateway, Purpose.GATEWAY):
        return None
    if hello.address:
        return Address(hello.address[:_LONGEST_ADDRESS], Route.BROWSER)
    return Address("the gateway", Route.GATEWAY)


def origin_of(address: Address) -> Origin:
    """Return the origin of a client at this address who is not the host."""
    return Origin.LOCAL if address.route is Route.LOCAL else Origin.GUEST


def person_of(hello: m.Hello, ends: Ends, address: Address) -> Person:
    """Return the person who has sent this HELLO."""
    words_of_name = (hello.name or "").split()
    name = " ".join(words_of_name) or GUEST_NAME
    if ends.is_own_users(hello.person, Purpose.PERSON):
        return Person.host(name)
    return Person.called(name, key=hello.person)._replace(origin=origin_of(address))


def tenant_of(hello: m.Hello, address: Address) -> Tenant:
    """Return whom this client's rooms are counted against."""
    key_hash = None
    if hello.person:
        key_hash = hashlib.sha256(hello.person.encode()).hexdigest()
    return Tenant(address.name, address.is_trusted, key_hash)


def check_names(hello: m.Hello, longest: int) -> None:
    """Raise RefusalError if the name of the client, its room or its bot is too long."""
    for name in (hello.name, hello.room, hello.bot):
        if not name:
            continue
        if len(name) > longest:
            raise RefusalError(ErrorCode.BAD_HELLO, f"A name may be {longest} characters at most.")
        if len(name.encode()) > _LONGEST_NAME_IN_BYTES:
            why = f"A name may be {_LONGEST_NAME_IN_BYTES} bytes at most, in UTF-8."
            raise RefusalError(ErrorCode.BAD_HELLO, why)
