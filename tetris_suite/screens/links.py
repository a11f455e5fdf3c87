"""The gateway's address, as a link and as a QR code."""

from functools import lru_cache
from urllib.parse import quote

from tetris_suite.base import sockets

QUIET_ZONE = 2
"""Light modules around a code. The standard's four would not fit a terminal of 24 rows."""


def url_of(host: str, port: int) -> str:
    """Where others reach a gateway that listens there; or only this machine, if they cannot."""
    return f"http://{sockets.format_address(sockets.public_host(host) or host, port)}/"


def invitation_link(url: str, password: str | None) -> str:
    """A browser sends no fragment to a server, so the password reaches no log."""
    return f"{url}#password={quote(password, safe='', errors='replace')}" if password else url


def admin_link(url: str, ticket: str) -> str:
    return f"{url}wall#admin={ticket}"


@lru_cache(maxsize=64)
def qr_code(link: str) -> tuple[str, ...]:
    """Rows in which `1` is a dark module. There are none if the link is too long."""
    import segno

    try:
        code = segno.make_qr(link, error="l")
    except segno.DataOverflowError:
        return ()
    return tuple("".join(map(str, row)) for row in code.matrix_iter(border=QUIET_ZONE))


def qr_lines(link: str) -> list[str]:
    """For a terminal, two rows to a line. The blocks are the light modules."""
    rows = qr_code(link)
    pairs = zip(rows[::2], (*rows[1::2], "0" * len(rows)), strict=False)
    return ["".join("█▀▄ "[int(a + b, 2)] for a, b in zip(*pair, strict=True)) for pair in pairs]
