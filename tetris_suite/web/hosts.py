"""Which requests are meant for this gateway, and whom they come from."""

import contextlib
import ipaddress
import socket
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web

from tetris_suite.base.sockets import is_loopback, network_of

_DEFAULT_PORTS = {"http": 80, "https": 443}
_PRIVATE_DOMAINS = ("local", "lan", "home", "home.arpa", "internal", "localdomain", "localhost")
"""Nobody on the internet can own a name under these."""
_RESOLVER_SETTINGS = Path("/etc/resolv.conf")


class Hosts:
    """`listening` is the address as the user gave it. `public_url` is a reverse proxy's."""

    def __init__(self, listening: str, public_url: str | None) -> None:
        self._public_origin = _origin(public_url) if public_url else None
        machine = socket.gethostname().lower()
        self._names = {listening.lower(), machine}
        self._names |= {f"{machine.partition('.')[0]}.{domain}" for domain in _search_domains()}
        self._names |= {self._public_origin[1]} if self._public_origin else set()

    def is_ours(self, request: web.Request) -> bool:
        """In DNS rebinding, a stranger's name leads here. An IP address cannot be made to."""
        if not (origin := _origin(f"http://{request.headers.get('Host', '')}")):
            return False
        name = origin[1].removesuffix(".")
        is_private = "." not in name or name.endswith(tuple(f".{d}" for d in _PRIVATE_DOMAINS))
        return name in self._names or is_private or _is_ip_address(name)

    def is_same_origin(self, request: web.Request) -> bool:
        """A browser always sends Origin. Any other program could send whichever it liked."""
        if (header := request.headers.get("Origin")) is None:
            return True
        if not (origin := _origin(header)):
            return False
        return origin in (self._public_origin, _origin(f"{origin[0]}://{request.headers['Host']}"))

    def visitors_address(self, request: web.Request) -> str:
        """Only a proxy that we were told of, on this machine, is believed."""
        address = (request.remote or "").removeprefix("::ffff:")
        if self._public_origin and is_loopback(address):
            forwarded = ",".join(request.headers.getall("X-Forwarded-For", ()))
            last = forwarded.rpartition(",")[2].strip().removeprefix("::ffff:")
            address = last if _is_ip_address(last) else address
        return network_of(address)


def _search_domains() -> list[str]:
    """List the domains of the local network, such as a router's `fritz.box` or a school's own."""
    domains = []
    with contextlib.suppress(OSError):
        for line in _RESOLVER_SETTINGS.read_text(errors="replace").lower().splitlines():
            if line.startswith(("search", "domain")):
                domains += [domain.removesuffix(".") for domain in line.split()[1:]]
    return domains


def _origin(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        if parts.hostname and parts.scheme in _DEFAULT_PORTS and "@" not in parts.netloc:
            return parts.scheme, parts.hostname, parts.port or _DEFAULT_PORTS[parts.scheme]
    except ValueError:
        pass
    return None


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True
