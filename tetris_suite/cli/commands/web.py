"""`tetris web` runs the gateway for browsers. `tetris host` has its options too, and starts one."""

import contextlib
import os

import click

from tetris_suite.base import sockets
from tetris_suite.cli import options
from tetris_suite.cli.option_groups import as_keywords, dialect_options, limit_options, load_dialect
from tetris_suite.cli.output import say, say_listening
from tetris_suite.cli.sharing import (
    LinkPrinter,
    ShareOptions,
    limits_through,
    share_options,
    warn_of_lost_secrets,
)
from tetris_suite.launcher.share_file import ShareFile, ShareState
from tetris_suite.launcher.specs import SettingValues
from tetris_suite.screens.links import url_of
from tetris_suite.web.config import GATEWAY_SETTINGS, GatewayConfig, GatewayLimits

gateway_options = options.combined(
    share_options,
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
# Only our own commands give the rest. GatewaySpec says what each is for.
@click.option("--share-file", hidden=True)
@click.option("--own-engine", is_flag=True, hidden=True)
@click.option("--listen-fd", type=int, hidden=True)
def command(
    to: tuple[str, int],
    host: str,
    port: int,
    password: str | None,
    sharing: ShareOptions,
    url: str | None,
    gateway_limits: SettingValues,
    dialect: SettingValues,
    share_file: str | None,
    own_engine: bool,
    listen_fd: int | None,
) -> None:
    """Serve the page until a signal stops us."""
    from tetris_suite.server.engine.hosting_file import is_own_engines_port
    from tetris_suite.server.engine.hosting_secrets import HostingSecrets
    from tetris_suite.web.server import serve

    engine_host, engine_port = to
    loaded_dialect = load_dialect(dialect)
    sharing.check(url)
    hosting = HostingSecrets()
    if own_engine or sockets.is_loopback(engine_host):
        hosting = HostingSecrets.of_engine_on(engine_port, on_problem=warn_of_lost_secrets)
    printer = sharing.links_with(password, hosting)
    listener = options.open_listener(host, port, listen_fd)
    own_host, own_port = sockets.address_of(listener)
    sockets.check_destination(engine_host, engine_port, own_host, own_port, name="gateway")
    link = url or url_of(own_host, own_port)

    def announce() -> None:
        if tunnel:
            say_how_to_join_shared(printer, tunnel.state, own_url=link)
            return
        say_listening(listener)
        if listen_fd is not None:  # The launcher says the rest.
            return
        say(f"From a phone or a browser: {link}")
        say_wall_link(printer, link)
        if not url:
            say(*sockets.other_hosts_note(own_host))
        if url or sockets.public_host(own_host):
            printer.say_qr_code(link)
        else:
            say("Only this machine can connect. --host 0.0.0.0 or --share lets others in.")

    with contextlib.ExitStack() as stack:
        tunnel = None
        if sharing.is_on:
            say_listening(listener)
            tunnel = stack.enter_context(sharing.tunnel_to(listener, url, printer=printer))
            share_file = tunnel.file.path
            gateway_limits = limits_through(tunnel, gateway_limits)
        config = GatewayConfig(
            engine_host=engine_host,
            engine_port=engine_port,
            dialect=loaded_dialect,
            password=printer.password,
            admin_password=os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE) or None,
            public_url=url,
            limits=GatewayLimits(**as_keywords(gateway_limits)),
            admin_ticket=os.environ.get(sockets.ADMIN_TICKET_VARIABLE),
            private_folder=hosting.folder,
            share_file=ShareFile(share_file) if share_file else None,
            was_started_with_engine=own_engine,
            has_own_engine=lambda: own_engine or is_own_engines_port(engine_port),
        )
        serve(listener, config, host=host, url=link, on_ready=announce)


def say_how_to_join_shared(printer: LinkPrinter, state: ShareState, own_url: str) -> None:
    """Print a shared gateway's links. The wall's is at `own_url`, which cannot change."""
    printer.say_qr_code(state.invitation_url)
    printer.say_shared_link(state)
    say_wall_link(printer, own_url)


def say_wall_link(printer: LinkPrinter, url: str) -> None:
    """Print the wall's link, which has the password unless we may be writing to a log."""
    say(f"For a projector: {printer.link_to(f'{url}wall')}")
