"""This module writes the gateway's address as a link, and as a QR code."""

from functools import lru_cache
from urllib.parse import quote

from tetris_suite.base import sockets

LINK_IS_DOWN = "The link is down. Opening it again..."
LINK_IS_BACK = "The link works again."
LINK_HAS_CHANGED = "The link has changed: send the new one."

QUIET_ZONE = 2
"""A code has this many light squares round it. The standard's four would not fit 24 rows."""
_MASK = 2
"""Any of the eight masks can be read. Trying them all takes three times as long as the rest."""
_DARK = "1"
_LIGHT = "0"
# A terminal draws light on dark, so the blocks are the light squares.
_CHARACTER_FOR_UPPER_AND_LOWER = {
    (_LIGHT, _LIGHT): "█",
    (_LIGHT, _DARK): "▀",
    (_DARK, _LIGHT): "▄",
    (_DARK, _DARK): " ",
}


def url_of(host: str, port: int) -> str:
    """Return the address at which others reach a gateway that listens on this host and port.

    If no other machine can reach it, the address works on this one alone.
    """
    reachable_host = sockets.public_host(host) or host
    return f"http://{sockets.format_address(reachable_host, port)}/"


def room_link(url: str, room: str) -> str:
    """Return the address of one room, at the gateway that is at `url`. It names no seat."""
    return f"{url}?room={quote(room, safe='', errors='replace')}"


def invitation_link(url: str, password: str | None) -> str:
    """Return a link that lets a guest in, with the password if there is one."""
    if not password:
        return url
    # A browser sends no fragment to a server, so the password reaches no log.
    escaped = quote(password, safe="", errors="replace")
    return f"{url}#password={escaped}"


def admin_link(url: str, ticket: str) -> str:
    """Return the link that opens the wall with the host's controls."""
    return f"{url}wall#admin={ticket}"


@lru_cache(maxsize=64)
def qr_code(link: str) -> tuple[str, ...]:
    """Return a QR code as rows in which `1` is dark. A link that is too long gives no rows."""
    import segno

    try:
        code = segno.make_qr(link, error="l", mask=_MASK)
    except segno.DataOverflowError:
        return ()
    return tuple("".join(map(str, row)) for row in code.matrix_iter(border=QUIET_ZONE))


def qr_lines(link: str) -> list[str]:
    """Return a QR code for a terminal, with two of its rows on each line."""
    rows = list(qr_code(link))
    if len(rows) % 2:
        rows.append(_LIGHT * len(rows[0]))
    lines = []
    for upper, lower in zip(rows[::2], rows[1::2], strict=True):
        pairs = zip(upper, lower, strict=True)
        lines.append("".join(_CHARACTER_FOR_UPPER_AND_LOWER[pair] for pair in pairs))
    return lines
