"""Addresses, and opening a port."""

import contextlib
import errno
import ipaddress
import resource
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
"""By this, `tetris host` gives its gateway the token in the first link for the admin."""


class PortBusyError(TetrisError):
    pass


def format_address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def parse_address(text: str) -> tuple[str, int | None]:
    """HOST, HOST:PORT or [IPV6]:PORT. Raises ValueError."""
    host, colon, port = text.rpartition(":")
    if not colon or (":" in host and not host.endswith("]")) or text.endswith("]"):
        return text.strip("[]"), None
    if not (port.isascii() and port.isdigit() and int(port) <= 65535):
        raise ValueError(f"{port!r} is not a port from 0 to 65535")
    return host.strip("[]"), int(port)


def is_wildcard(host: str) -> bool:
    return host in (ALL_INTERFACES, "::")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_this_machine(peer: str, own: str) -> bool:
    """Tell from the addresses of a connection's two ends whether both are on this machine."""
    return peer.removeprefix("::ffff:") in (own.removeprefix("::ffff:"), LOOPBACK)


def network_of(address: str) -> str:
    """Name what counts as one address in a limit. One IPv6 user has a whole /64."""
    address = address.removeprefix("::ffff:")
    try:
        return str(ipaddress.IPv6Network(f"{address}/64", strict=False))
    except ValueError:
        return address


def local_host(host: str) -> str:
    """Where this machine reaches a server that listens on `host`."""
    return {ALL_INTERFACES: LOOPBACK, "::": "::1"}.get(host, host)


def public_host(host: str) -> str | None:
    """Where other machines reach a server that listens on `host`, if they can."""
    if not is_wildcard(host):
        return None if is_loopback(host) else host
    return next(iter(own_addresses()), None) or socket.gethostname()


def other_hosts_note(host: str) -> list[str]:
    """Give the line, if any, that names the addresses which `public_host` passed over."""
    others = own_addresses()[1:] if is_wildcard(host) else []
    if not others:
        return []
    return [f"If that address fails, this machine also has: {', '.join(others)}"]


def listen(host: str, port: int) -> socket.socket:
    where = format_address(host, port)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        _refuse_overlap(str(address[0]), port)
        both = host == "::" and socket.has_dualstack_ipv6()
        return socket.create_server(address, family=family, backlog=4096, dualstack_ipv6=both)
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
    """Without a `port`: on the usual one, or on a free one if that is busy."""
    try:
        return listen(host, usual if port is None else port)
    except PortBusyError:
        if port is None:
            return listen(host, 0)
        raise


def _refuse_overlap(host: str, port: int) -> None:
    """macOS lets 0.0.0.0 and one address share a port, which would split clients between them.

    Binding to the other address finds that out. A trial connection would take a seat.
    """
    if is_wildcard(host):
        others = [LOOPBACK, ALL_INTERFACES, *own_addresses(), *["::1"] * (host == "::")]
    else:
        others = [] if sys.platform == "linux" or ":" in host else [ALL_INTERFACES]
    for other in others if port else ():
        try:
            family = socket.AF_INET6 if ":" in other else socket.AF_INET
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind((other, port))
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise


def address_of(listener: socket.socket) -> tuple[str, int]:
    host, port, *_ = listener.getsockname()
    return host, port


def raise_descriptor_limit(wanted: int) -> None:
    """Shells start with as few as 256."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def check_destination(to_host: str, to_port: int, own_host: str, own_port: int, name: str) -> None:
    """For --to. A trial connection would use up a seat, so this only looks at the address."""
    try:
        found = socket.getaddrinfo(to_host, to_port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise TetrisError(f"cannot find the host {to_host!r}. Check --to.") from None
    if to_port != own_port:
        return
    for family, _, _, _, (address, *_) in found:
        host = local_host(str(address))
        covered = own_host == "::" or (is_wildcard(own_host) and family == socket.AF_INET)
        if host == own_host or (covered and _is_ours(family, host)):
            raise TetrisError(
                f"--to {format_address(to_host, to_port)} is the {name} itself. "
                f"Give the {name} a --port other than the engine's."
            )


def _is_ours(family: socket.AddressFamily, host: str) -> bool:
    try:
        with socket.socket(family) as probe:
            probe.bind((host, 0))
    except OSError:
        return False
    return True
