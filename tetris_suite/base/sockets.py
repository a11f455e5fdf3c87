"""Addresses, and opening a port.

Nothing here tries a port by connecting to it. An engine seats clients in the order in which they
connect, so a trial connection would take a seat.
"""

import errno
import ipaddress
import socket
import sys

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.interfaces import own_addresses

DEFAULT_PORT = 7023
DEFAULT_WEB_PORT = 7080
LOOPBACK = "127.0.0.1"
ALL_INTERFACES = "0.0.0.0"
PASSWORD_VARIABLE = "TETRIS_PASSWORD"
ADMIN_PASSWORD_VARIABLE = "TETRIS_ADMIN_PASSWORD"
ADMIN_TICKET_VARIABLE = "TETRIS_ADMIN_TICKET"
"""`tetris host` gives its gateway the token of the admin's first link in this variable."""

_IPV6_LOOPBACK = "::1"
_ALL_IPV6_INTERFACES = "::"
_IPV4_AS_IPV6 = "::ffff:"
"""A socket that takes both families shows an IPv4 address with this prefix."""
_HIGHEST_PORT = 65535
_BACKLOG = 4096


class PortBusyError(TetrisError):
    """Another program is listening on the port."""


def format_address(host: str, port: int) -> str:
    """Write HOST:PORT, with brackets around an IPv6 address."""
    if ":" in host:
        return f"[{host}]:{port}"
    return f"{host}:{port}"


def parse_address(text: str) -> tuple[str, int | None]:
    """Read HOST, HOST:PORT or [IPV6]:PORT. Raise ValueError for a port that is wrong."""
    host, colon, port = text.rpartition(":")
    is_only_ipv6 = text.endswith("]") or (":" in host and not host.endswith("]"))
    if not colon or is_only_ipv6:
        return text.strip("[]"), None
    if not (port.isascii() and port.isdigit() and int(port) <= _HIGHEST_PORT):
        raise ValueError(f"{port!r} is not a port from 0 to {_HIGHEST_PORT}")
    return host.strip("[]"), int(port)


def is_wildcard(host: str) -> bool:
    """Tell whether listening on `host` means listening on every address of this machine."""
    return host in (ALL_INTERFACES, _ALL_IPV6_INTERFACES)


def is_loopback(host: str) -> bool:
    """Tell whether only this machine can reach `host`."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_this_machine(peer: str, own: str) -> bool:
    """Tell from the addresses of a connection's two ends whether both are on this machine."""
    return peer.removeprefix(_IPV4_AS_IPV6) in (own.removeprefix(_IPV4_AS_IPV6), LOOPBACK)


def network_of(address: str) -> str:
    """Name what counts as one address in a limit. One IPv6 user has a whole /64."""
    address = address.removeprefix(_IPV4_AS_IPV6)
    try:
        return str(ipaddress.IPv6Network(f"{address}/64", strict=False))
    except ValueError:
        return address


def local_host(host: str) -> str:
    """Return the address at which this machine reaches a server that listens on `host`."""
    if host == ALL_INTERFACES:
        return LOOPBACK
    if host == _ALL_IPV6_INTERFACES:
        return _IPV6_LOOPBACK
    return host


def public_host(host: str) -> str | None:
    """Return the address at which others reach a server that listens on `host`, if they can."""
    if is_loopback(host):
        return None
    if not is_wildcard(host):
        return host
    addresses = own_addresses()
    return addresses[0] if addresses else socket.gethostname()


def other_hosts_note(host: str) -> list[str]:
    """Give the line, if any, that names the addresses which `public_host` passed over."""
    if not is_wildcard(host):
        return []
    others = own_addresses()[1:]
    if not others:
        return []
    return [f"If that address fails, this machine also has: {', '.join(others)}"]


def listen(host: str, port: int) -> socket.socket:
    """Open a port, where 0 is any free one. Raise a TetrisError if that fails."""
    where = format_address(host, port)
    try:
        return _open_port(host, port)
    except (socket.gaierror, UnicodeError):
        raise TetrisError(
            f"cannot listen on {where}: no such host. Use 127.0.0.1 for this machine alone, "
            "or 0.0.0.0 to let others in."
        ) from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise PortBusyError(
                f"cannot listen on {where}: the port is already in use. Stop the program that "
                "has it, or choose another port (--port 0, or HOST:0, takes a free one)."
            ) from None
        if error.errno == errno.EACCES:
            problem = "permission denied. Choose a port above 1023."
        elif error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
            problem = "that is not an address of this machine. Use 0.0.0.0 for all of them."
        else:
            problem = f"{error.strerror}. Try another address or port."
        raise TetrisError(f"cannot listen on {where}: {problem}") from None


def listen_by_default(host: str, port: int | None, usual: int) -> socket.socket:
    """Open `port`. If none was given, open the usual one, or a free one if that is busy."""
    if port is not None:
        return listen(host, port)
    try:
        return listen(host, usual)
    except PortBusyError:
        return listen(host, 0)


def _open_port(host: str, port: int) -> socket.socket:
    found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
    # A name such as `localhost` may have both families, and every client can reach IPv4.
    ipv4 = [entry for entry in found if entry[0] == socket.AF_INET]
    family, _, _, _, address = (ipv4 or found)[0]
    if port:
        _refuse_overlap(str(address[0]), port)
    takes_both = host == _ALL_IPV6_INTERFACES and socket.has_dualstack_ipv6()
    return socket.create_server(address, family=family, backlog=_BACKLOG, dualstack_ipv6=takes_both)


def _overlapping_hosts(host: str) -> list[str]:
    """List the addresses whose clients a server on `host` could also get."""
    if host == ALL_INTERFACES:
        return [LOOPBACK, ALL_INTERFACES, *own_addresses()]
    if host == _ALL_IPV6_INTERFACES:
        return [LOOPBACK, ALL_INTERFACES, *own_addresses(), _IPV6_LOOPBACK]
    if sys.platform == "linux" or ":" in host:
        return []
    return [ALL_INTERFACES]


def _refuse_overlap(host: str, port: int) -> None:
    """Raise EADDRINUSE if another server has this port on an address that overlaps ours.

    macOS lets 0.0.0.0 and one address share a port, which would split the clients between them.
    """
    for other in _overlapping_hosts(host):
        try:
            family = socket.AF_INET6 if ":" in other else socket.AF_INET
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((other, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise


def address_of(listener: socket.socket) -> tuple[str, int]:
    """Return the host and the port on which a socket listens."""
    host, port, *_ = listener.getsockname()
    return host, port


def check_destination(to_host: str, to_port: int, own_host: str, own_port: int, name: str) -> None:
    """Refuse a --to that cannot be found, or that leads back to the server called `name`."""
    try:
        found = socket.getaddrinfo(to_host, to_port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise TetrisError(f"cannot find the host {to_host!r}. Check --to.") from None
    if to_port != own_port:
        return
    for family, _, _, _, (address, *_) in found:
        host = local_host(str(address))
        takes_all_of_family = own_host == _ALL_IPV6_INTERFACES or (
            own_host == ALL_INTERFACES and family == socket.AF_INET
        )
        if host == own_host or (takes_all_of_family and _is_ours(family, host)):
            raise TetrisError(
                f"--to {format_address(to_host, to_port)} is the {name} itself. "
                f"Give the {name} a --port other than the engine's."
            )


def _is_ours(family: socket.AddressFamily, host: str) -> bool:
    """Tell whether an address is this machine's. Only such an address can be bound."""
    try:
        with socket.socket(family) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True
