"""The options that share a game by a public link, and what a server prints of that link."""

import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import RecordOptions, environment_says_no_record, gathered
from tetris_suite.cli.output import print_warning, say
from tetris_suite.launcher.share_file import ShareState
from tetris_suite.launcher.specs import SettingValues

if TYPE_CHECKING:
    from tetris_suite.server.engine.hosting_secrets import HostingSecrets
    from tetris_suite.web.tunnel import Tunnel

_PASSWORD_CHARACTERS = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"
"""A chat may drop punctuation from the end of a link, and a reader may mistake l, I, 1, O and 0."""
_PASSWORD_LENGTH = 16
"""This is 93 bits. A much longer link's QR code would not fit in 24 rows."""


class ShareOptions(NamedTuple):
    """ShareOptions say whether to open a tunnel to the gateway, and with which program."""

    share: bool
    share_cmd: str | None

    @property
    def is_on(self) -> bool:
        return self.share or self.share_cmd is not None

    def check(self, url: str | None) -> None:
        """Raise UsageError if --url cannot be the tunnel's address."""
        if url and self.share and self.share_cmd is None:
            raise click.UsageError("--share gets its own address; drop --url, or add --share-cmd.")

    def links_with(
        self, given_password: str | None, hosting: "HostingSecrets | None" = None
    ) -> "LinkPrinter":
        """Return the printer of the game's links, with its password. A shared game has one."""
        from tetris_suite.server.engine.hosting_secrets import HostingSecrets, Kept

        hosting = hosting or HostingSecrets()
        if given_password:
            hosting.give_way_to(Kept.PASSWORD, given_password)
        if given_password or not self.is_on:
            return LinkPrinter(given_password)
        return LinkPrinter(hosting.made_up(Kept.PASSWORD, _new_password), is_made_up=True)

    @contextmanager
    def tunnel_to(
        self,
        page: socket.socket,
        url: str | None,
        *,
        seat: str = "",
        printer: "LinkPrinter | None" = None,
    ) -> Iterator["Tunnel"]:
        """Keep a tunnel open to the gateway that will listen on this socket.

        This waits until the tunnel has an address, or raises TetrisError.
        """
        from tetris_suite.web.tunnel import Tunnel
        from tetris_suite.web.tunnel_services import own_service, usual_service

        listening, port = sockets.address_of(page)
        host = sockets.local_host(listening)
        if self.share_cmd is None:
            service = usual_service(host, port)
            say(f"Opening a tunnel through {service.carrier}...")
        else:
            service = own_service(self.share_cmd, host, port, url)
            say("Opening your tunnel...")
        on_change = printer.say_change if printer else None
        with Tunnel(service, seat=seat, on_change=on_change) as tunnel:
            yield tunnel


share_options = options.combined(
    click.option(
        "--share",
        is_flag=True,
        help="Let friends anywhere join by a link, through Cloudflare or localhost.run.",
    ),
    options.program_option(
        "--share-cmd", "Share through this tunnel program instead, with {port} filled in."
    ),
    gathered("sharing", ShareOptions, ShareOptions._fields),
)


def _new_password() -> str:
    import secrets

    return "".join(secrets.choice(_PASSWORD_CHARACTERS) for _ in range(_PASSWORD_LENGTH))


def secrets_for_engine(listener: socket.socket, recording: RecordOptions) -> "HostingSecrets":
    """Return the secrets of the hosting that our engine is about to run on this socket."""
    from tetris_suite.server.engine.hosting_secrets import HostingSecrets

    if recording.no_record or environment_says_no_record():
        return HostingSecrets()
    _, port = sockets.address_of(listener)
    return HostingSecrets.for_new_engine(port, on_problem=warn_of_lost_secrets)


def warn_of_lost_secrets(problem: str) -> None:
    """Say that the secrets of a hosting cannot be kept."""
    print_warning(f"pages may not recover from a restart: {problem}")


def limits_through(tunnel: "Tunnel", given: SettingValues) -> SettingValues:
    """Return a gateway's limits, by which it can say that it is full before its tunnel is."""
    if tunnel.service.most_visitors is None:
        return given
    return {"max-visitors": tunnel.service.most_visitors, **given}


class LinkPrinter(NamedTuple):
    """A printer shows a server's links on stdout.

    That may be a log, so a password of the user's own is shown only on a terminal. One that we have
    made up is shown in any case, as nobody could know it otherwise.
    """

    password: str | None
    is_made_up: bool = False

    def link_to(self, url: str) -> str:
        """Return a link to this address, with the password if that may be shown."""
        from tetris_suite.screens.links import invitation_link

        return invitation_link(url, self.password if self._shows_password else None)

    def say_qr_code(self, url: str) -> None:
        """Print a link as a QR code, unless the terminal could not show it."""
        from tetris_suite.screens.links import qr_lines
        from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8

        if has_utf8() or not _is_on_terminal():
            say(*qr_lines(self.link_to(url)), white_on_black=colour_bits() > 1)

    def say_shared_link(self, state: ShareState) -> None:
        """Print a shared game's link, on a line of its own."""
        say("Send this link. It opens in a browser, or with: tetris join 'LINK'")
        say(self.link_to(state.invitation_url))
        if not self._shows_password:
            say("Each needs the password.")
        say(state.warning)

    def say_change(self, before: ShareState, state: ShareState) -> None:
        """Say what has become of a shared game's link."""
        from tetris_suite.screens import links

        if not state.is_up:
            say(f"{links.LINK_IS_DOWN} The games go on.")
        elif state.url == before.url:
            say(links.LINK_IS_BACK)
        else:
            self.say_qr_code(state.invitation_url)
            say(links.LINK_HAS_CHANGED)
            self.say_shared_link(state)

    @property
    def _shows_password(self) -> bool:
        return self.is_made_up or _is_on_terminal()


def _is_on_terminal() -> bool:
    return bool(sys.stdout and sys.stdout.isatty())
