"""Addresses, and opening a port."""

import errno
import ipaddress
import socket

from tetris_suite.base.errors import TetrisError

DEFAULT_PORT = 7023
LOOPBACK = "127.0.0.1"
ALL_INTERFACES = "0.0.0.0"
PASSWORD_VARIABLE = "TETRIS_PASSWORD"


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


def local_host(host: str) -> str:
    """Where this machine reaches a server that listens on `host`."""
    return {ALL_INTERFACES: LOOPBACK, "::": "::1"}.get(host, host)


def public_host(host: str) -> str | None:
    """Where other machines reach a server that listens on `host`, if they can."""
    if not is_wildcard(host):
        return None if is_loopback(host) else host
    import psutil

    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name.startswith(("docker", "br-", "virbr", "veth", "bridge", "vmnet")), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not entry.address.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda entry: entry[0])[1] if found else socket.gethostname()


def listen(host: str, port: int) -> socket.socket:
    where = format_address(host, port)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE)
        family, _, _, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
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


def address_of(listener: socket.socket) -> tuple[str, int]:
    host, port, *_ = listener.getsockname()
    return host, port
