"""`tetris host` starts an engine and its gateway, for a group."""

import contextlib
import os
import secrets
import signal
import socket
import time

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import (
    ADMIN_PASSWORD_VARIABLE,
    ADMIN_TICKET_VARIABLE,
    PASSWORD_VARIABLE,
)
from tetris_suite.cli import options
from tetris_suite.cli.commands.engine import EngineOptions, engine_options
from tetris_suite.cli.commands.web import gateway_options, say_how_to_join_shared, say_wall_link
from tetris_suite.cli.option_groups import load_dialect
from tetris_suite.cli.output import print_warning, say, say_listening
from tetris_suite.cli.sharing import ShareOptions, limits_through, secrets_for_engine
from tetris_suite.launcher.engines import start_engine, start_web_gateway
from tetris_suite.launcher.specs import GatewaySpec, SettingValues
from tetris_suite.launcher.supervisor import Supervisor
from tetris_suite.launcher.watchdog import GRACE
from tetris_suite.screens.links import admin_link, url_of
from tetris_suite.server.engine.hosting_secrets import HostingSecrets, Kept
from tetris_suite.server.engine.hosting_store import recent_hosting

_SECRET_BYTES = 8
_TIME_TO_FREE_PORT = GRACE + 0.5
_TRY_PORT_EVERY = 0.05


@click.command("host")
@options.listen_options(host=sockets.ALL_INTERFACES)
@options.web_port_option
@gateway_options
@engine_options
def command(
    host: str,
    port: int,
    web_port: int | None,
    sharing: ShareOptions,
    url: str | None,
    gateway_limits: SettingValues,
    engine: EngineOptions,
) -> None:
    """Start both servers, say how to reach them, and wait until we are stopped or one fails."""
    # A mistake in either file is reported once, and not by each child.
    engine.checked_config()
    load_dialect(engine.dialect)
    sharing.check(url)
    if sharing.is_on and not options.was_given("host"):
        host = sockets.LOOPBACK

    listener = _open_engine_port(host, port)
    hosting = secrets_for_engine(listener, engine.recording)
    page_listener = _open_page_port(host, web_port, hosting)

    printer = sharing.links_with(engine.password, hosting)
    password = printer.password
    admin_password, ticket = _admin_secrets(hosting)
    engine_env = {PASSWORD_VARIABLE: password or "", ADMIN_PASSWORD_VARIABLE: admin_password}
    gateway_env = {**engine_env, ADMIN_TICKET_VARIABLE: ticket}

    engine_host, engine_port = sockets.address_of(listener)
    link = url or url_of(*sockets.address_of(page_listener))
    gateway = GatewaySpec(
        engine_host,
        engine_port,
        host=host,
        url=url,
        limits=gateway_limits,
        dialect=engine.dialect,
        has_own_engine=True,
    )

    # Like the engine, we run until we are stopped, so that is success.
    _take_signals_for_ctrl_c()
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        say_listening(listener)
        tunnel = None
        if sharing.is_on:
            tunnel = stack.enter_context(sharing.tunnel_to(page_listener, url, printer=printer))
            limits = limits_through(tunnel, gateway_limits)
            gateway = gateway._replace(share_file=tunnel.file.path, limits=limits)

        supervisor = stack.enter_context(Supervisor(shows_logs=True))
        start_engine(supervisor, listener, engine.spec(), engine_env)
        start_web_gateway(supervisor, page_listener, gateway, gateway_env)
        if tunnel:
            say_how_to_join_shared(printer, tunnel.state, own_url=link)
        else:
            printer.say_qr_code(link)
            _say_how_to_join(link, engine_host, engine_port, has_password=bool(password))
            say_wall_link(printer, link)
        _say_how_to_moderate(link, engine_port, admin_password, ticket)
        if ended := supervisor.next_exit():
            raise ended.failure()


def _open_engine_port(host: str, port: int) -> socket.socket:
    if recent_hosting(port):
        return _listen_once_free(host, port)
    return sockets.listen(host, port)


def _open_page_port(host: str, given: int | None, hosting: HostingSecrets) -> socket.socket:
    """Open the page's port. If we may choose, it is the one that the hosting's pages still try."""
    kept = hosting.read(Kept.WEB_PORT) or ""
    last_port = int(kept) if kept.isdigit() and int(kept) < 2**16 else None
    if last_port and given == last_port:
        return _listen_once_free(host, last_port)
    if last_port and not given:
        with contextlib.suppress(TetrisError):
            return _listen_once_free(host, last_port)
        print_warning(f"the page's last port, {last_port}, is taken. Everyone needs the new link.")
    listener = sockets.listen_by_default(host, given, sockets.DEFAULT_WEB_PORT)
    _, port = sockets.address_of(listener)
    hosting.write(Kept.WEB_PORT, str(port))
    return listener


def _listen_once_free(host: str, port: int) -> socket.socket:
    """Open a port that a server of ours may hold for a moment yet, if its host was just killed."""
    deadline = time.monotonic() + _TIME_TO_FREE_PORT
    while time.monotonic() < deadline:
        with contextlib.suppress(sockets.PortBusyError):
            return sockets.listen(host, port)
        time.sleep(_TRY_PORT_EVERY)
    return sockets.listen(host, port)


def _admin_secrets(hosting: HostingSecrets) -> tuple[str, str]:
    """Return the admin password, and the ticket in the admin's first link.

    A user who sets their own password may be sending our output to a log, and so gets no ticket.
    """
    if own_password := os.environ.get(ADMIN_PASSWORD_VARIABLE):
        hosting.give_way_to(Kept.ADMIN_PASSWORD, own_password)
        return own_password, ""
    return hosting.made_up(Kept.ADMIN_PASSWORD, _new_secret), _new_secret()


def _new_secret() -> str:
    return secrets.token_hex(_SECRET_BYTES)


def _take_signals_for_ctrl_c() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # Under nohup, SIGHUP stays ignored.
            signal.signal(number, signal.default_int_handler)


def _say_how_to_join(url: str, host: str, port: int, has_password: bool) -> None:
    public_host = sockets.public_host(host)
    join = join_command(public_host or host, port, elsewhere=bool(public_host))
    say(f"From a phone or a browser: {url}", f"From a terminal: {join}")
    say(*sockets.other_hosts_note(host))
    if has_password:
        say("Each needs the password.")


def _say_how_to_moderate(url: str, port: int, admin_password: str, ticket: str) -> None:
    if not ticket:
        say(f"To moderate: {url}wall#admin, with {ADMIN_PASSWORD_VARIABLE}")
        return
    rooms_command = "tetris rooms"
    if port != sockets.DEFAULT_PORT:
        rooms_command += f" --port {port}"
    say(
        f"To moderate, for you alone: {admin_link(url, ticket)}",
        "That link works once. Each time that one is used, a new one is printed here.",
        f"Or, with {ADMIN_PASSWORD_VARIABLE}={admin_password} set: {rooms_command} --kick NAME",
    )
