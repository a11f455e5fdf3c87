import os
import socket

import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.gateway_options import gateway_options, say_qr_code
from tetris_suite.cli.output import say, say_listening
from tetris_suite.screens.links import url_of
from tetris_suite.web.config import GATEWAY_SETTINGS, GatewayConfig, GatewayLimits


@click.command("web")
@click.option(
    "--to",
    type=options.Address("HOST:PORT"),
    default=sockets.format_address(sockets.LOOPBACK, sockets.DEFAULT_PORT),
    show_default=True,
    help="The engine.",
)
@options.listen_options(port=sockets.DEFAULT_WEB_PORT)
@options.password_option
@gateway_options
@options.shared(options.DIALECT)
@click.option("--listen-fd", type=int, hidden=True)
def command(
    to: tuple[str, int],
    host: str,
    port: int,
    password: str | None,
    url: str | None,
    listen_fd: int | None,
) -> None:
    from tetris_suite.web.server import serve

    admin_password = os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE) or None
    ticket = os.environ.get(sockets.ADMIN_TICKET_VARIABLE)
    limits = GatewayLimits(**options.as_keywords(GATEWAY_SETTINGS))
    config = GatewayConfig(
        *to, options.load_dialect(), password, admin_password, url, limits, ticket
    )
    listener = sockets.listen(host, port) if listen_fd is None else socket.socket(fileno=listen_fd)
    address = sockets.address_of(listener)
    sockets.check_destination(*to, *address, "gateway")
    own_url = url or url_of(*address)

    def announce() -> None:
        say_listening(listener)
        if listen_fd is not None:
            return
        say(f"From a phone or a browser: {own_url}", f"For a projector: {own_url}wall")
        if not url:
            say(*sockets.other_hosts_note(address[0]))
        if url or sockets.public_host(address[0]):
            say_qr_code(own_url, password)
        else:
            say("Only this machine can connect. --host 0.0.0.0 lets others in.")

    serve(listener, config, host, own_url, announce)
