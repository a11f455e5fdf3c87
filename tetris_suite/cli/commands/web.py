"""`tetris web` runs the gateway for browsers. `tetris host` has its options too, and starts one."""

import os
import sys

import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import as_keywords, dialect_options, limit_options, load_dialect
from tetris_suite.cli.output import say, say_listening
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.screens.links import invitation_link, qr_lines, url_of
from tetris_suite.terminal.console.capabilities import colour_bits, has_utf8
from tetris_suite.web.config import GATEWAY_SETTINGS, GatewayConfig, GatewayLimits

gateway_options = options.combined(
    options.url_option,
    limit_options("gateway_limits", GATEWAY_SETTINGS, usual=GatewayLimits()),
)


@click.command("web")
@click.option(
    "--to",
    type=options.AddressType("HOST:PORT"),
    default=sockets.format_address(sockets.LOOPBACK, sockets.DEFAULT_PORT),
    show_default=True,
    help="The engine.",
)
@options.listen_options(port=sockets.DEFAULT_WEB_PORT)
@options.password_option
@gateway_options
@dialect_options
@click.option("--listen-fd", type=int, hidden=True)  # See GatewaySpec.
def command(
    to: tuple[str, int],
    host: str,
    port: int,
    password: str | None,
    url: str | None,
    gateway_limits: SettingValues,
    dialect: SettingValues,
    listen_fd: int | None,
) -> None:
    """Serve the page until a signal stops us."""
    from tetris_suite.web.server import serve

    engine_host, engine_port = to
    config = GatewayConfig(
        engine_host=engine_host,
        engine_port=engine_port,
        dialect=load_dialect(dialect),
        password=password,
        admin_password=os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE) or None,
        public_url=url,
        limits=GatewayLimits(**as_keywords(gateway_limits)),
        admin_ticket=os.environ.get(sockets.ADMIN_TICKET_VARIABLE),
    )
    listener = options.open_listener(host, port, listen_fd)
    own_host, own_port = sockets.address_of(listener)
    sockets.check_destination(engine_host, engine_port, own_host, own_port, name="gateway")
    link = url or url_of(own_host, own_port)

    def announce() -> None:
        say_listening(listener)
        if listen_fd is not None:  # The launcher says the rest.
            return
        say(f"From a phone or a browser: {link}", f"For a projector: {link}wall")
        if not url:
            say(*sockets.other_hosts_note(own_host))
        if url or sockets.public_host(own_host):
            say_qr_code(link, password)
        else:
            say("Only this machine can connect. --host 0.0.0.0 lets others in.")

    serve(listener, config, host=host, url=link, on_ready=announce)


def say_qr_code(url: str, password: str | None) -> None:
    """Print the page's address as a QR code, unless the terminal could not show it."""
    if not (sys.stdout and sys.stdout.isatty()):
        password = None  # This output may be a log.
    elif not has_utf8():
        return
    lines = qr_lines(invitation_link(url, password))
    say(*lines, white_on_black=colour_bits() > 1)
