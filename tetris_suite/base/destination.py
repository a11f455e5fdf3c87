"""Where a client finds its engine: at a TCP port, or behind the gateway that a link leads to.

A link is the address of a gateway's page, just as a browser would take it:

    https://example.org/tetris/?room=red&role=player#password=lemon

It comes by way of a chat and a shell, so it is read leniently. No message here repeats a link as it
was given, since that may hold a password.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK, format_address

_USUAL_PORTS = {"http": 80, "https": 443}
_PAGE_SCHEMES = {"http": "http", "https": "https", "ws": "http", "wss": "https"}
_PAGES = ("wall", "index.html", "engine")
"""A link that ends in one of these leads to the same gateway as it does without."""
_NUMBER_FIELDS = {"board": 99, "boards": 99, "first-to": 99, "dig": 1000}
"""Each field is given with the most that it may be."""
_WORD_FIELDS = ("role", "duel", "rules", "mode")
_WRAPPING = "'\"<> "
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")
_SHELL_ESCAPE = re.compile(r"\\([?=&#])")
"""zsh can add these backslashes as a link is pasted, even between quotes."""
_ESCAPED_FRAGMENT = re.compile("(?i)%23password(=|%3D)")
_EXAMPLE = "such as https://example.org/#password=lemon"


class Destination(NamedTuple):
    """A destination is all that a client needs in order to reach an engine and be let in."""

    host: str = LOOPBACK
    port: int = DEFAULT_PORT
    password: str | None = None
    url: str | None = None
    """For a link, this is the page's address up to its last slash. It holds no password."""
    seat: Mapping[str, str | int] = {}
    """A link may ask for a seat, by the fields of HELLO: `room`, `role`, `boards` and so on."""

    @classmethod
    def of(cls, host: str, port: int = DEFAULT_PORT) -> "Destination":
        """Read a host's name, or a link, which has a port of its own. Raises ValueError."""
        if is_link(host):
            return _read_link(host)
        return cls(host.strip("[]"), port)

    @property
    def address(self) -> str:
        """Return what a message calls this destination."""
        return self.url or format_address(self.host, self.port)

    @property
    def room(self) -> str | None:
        return str(self.seat["room"]) if "room" in self.seat else None

    @property
    def role(self) -> str | None:
        return str(self.seat["role"]) if "role" in self.seat else None

    @property
    def board(self) -> int | None:
        return int(self.seat["board"]) if "board" in self.seat else None

    @property
    def new_room(self) -> dict[str, str | int]:
        """Return the settings that the link gives for a room that does not exist yet."""
        place = ("room", "role", "board")
        return {name: value for name, value in self.seat.items() if name not in place}

    def with_password(self, given: str | None, usual: str | None) -> "Destination":
        """Return this with the password that was given, or else its link's, or else the usual.

        An empty one that was given means none at all.
        """
        password = (self.password or usual) if given is None else given
        return self._replace(password=password or None)

    def as_web_port(self) -> "Destination":
        """Return the link to a gateway that has turned out to be on this port."""
        return self._replace(url=f"http://{format_address(self.host, self.port)}/")

    def __repr__(self) -> str:
        return f"<Destination {self.address}>"  # A traceback or a log must not show the password.


def is_link(text: str) -> bool:
    """Tell a link from a host's name, which has none of these characters."""
    return any(character in text for character in "/?#")


def split_password(link: str) -> tuple[str, str | None]:
    """Return a link without its fragment, and the password that was in it."""
    link = _SHELL_ESCAPE.sub(r"\1", _LINE_BREAK.sub("", link).strip(_WRAPPING))
    # A mail program may have escaped the `#`, which would put the password in a request.
    link = _ESCAPED_FRAGMENT.sub("#password=", link)
    public_part, _, fragment = link.partition("#")
    for field in fragment.split("&"):
        name, _, value = field.partition("=")
        if name == "password" and value:
            return public_part, unquote(value)  # As on the page, a plus sign is no space.
    return public_part, None


def _read_link(text: str) -> Destination:
    link, password = split_password(text)
    try:
        parts = urlsplit(link if ":/" in link else f"//{link}")
        given_port = parts.port
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        raise ValueError(f"that link has a wrong host or port. Give one {_EXAMPLE}") from None
    # A gateway on a port of its own has no certificate, and one behind a proxy has.
    usual_scheme = "http" if given_port else "https"
    scheme = _PAGE_SCHEMES.get(parts.scheme or usual_scheme)
    if not scheme or not re.fullmatch(r"[\w.:%-]+", host) or "@" in parts.netloc:
        raise ValueError(f"that is not a link {_EXAMPLE}")

    port = given_port or _USUAL_PORTS[scheme]
    site = format_address(host, port).removesuffix(f":{_USUAL_PORTS[scheme]}")
    folders = [quote(name, safe="%+@:,=") for name in parts.path.split("/") if name]
    if folders and folders[-1] in _PAGES:
        folders.pop()
    url = "/".join([f"{scheme}://{site}", *folders, ""])
    return Destination(host, port, password, url, _seat_in(parts.query))


def _seat_in(query: str) -> dict[str, str | int]:
    """Read the fields of a link as the page does. The others, such as a tracker's, are ignored."""
    seat: dict[str, str | int] = {}
    for name, text in parse_qsl(query):
        value = text.strip()
        if not value:
            continue
        if name == "room":
            seat[name] = value
        elif name in _WORD_FIELDS:
            seat[name] = value.lower()
        elif name in _NUMBER_FIELDS:
            most = _NUMBER_FIELDS[name]
            if not re.fullmatch("[1-9][0-9]{0,3}", value) or int(value) > most:
                raise ValueError(f"that link's {name} is not a number from 1 to {most}")
            seat[name] = int(value)
    if seat.get("role") not in (None, "player", "chooser", "spectator"):
        raise ValueError("that link's role is not player, chooser or spectator")
    return seat
