import contextlib
import os
import secrets
import signal
from pathlib import Path

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command
from tetris_suite.base.sockets import (
    ADMIN_PASSWORD_VARIABLE,
    ADMIN_TICKET_VARIABLE,
    PASSWORD_VARIABLE,
)
from tetris_suite.cli import options
from tetris_suite.cli.engine_options import checked_config, engine_options
from tetris_suite.cli.gateway_options import gateway_options, say_qr_code
from tetris_suite.cli.output import say
from tetris_suite.launcher import engines
from tetris_suite.launcher.child import failure
from tetris_suite.launcher.supervisor import Supervisor
from tetris_suite.screens.links import admin_link, url_of
from tetris_suite.server.engine.limits import LIMIT_SETTINGS
from tetris_suite.web.config import GATEWAY_SETTINGS


@click.command("host")
@options.listen_options(host=sockets.ALL_INTERFACES)
@options.web_port_option
@gateway_options
@engine_options
def command(
    host: str,
    port: int,
    web_port: int | None,
    url: str | None,
    players: int,
    record: Path | None,
    no_record: bool,
    public_scores: bool,
    password: str | None,
) -> None:
    checked_config(players, record, no_record)
    options.load_dialect()
    given_admin = os.environ.get(ADMIN_PASSWORD_VARIABLE)
    admin = given_admin or secrets.token_hex(8)
    # Where the admin password is the user's own, this output may be a log, and so gets no link.
    ticket = "" if given_admin else secrets.token_hex(8)
    env = {PASSWORD_VARIABLE: password or "", ADMIN_PASSWORD_VARIABLE: admin}
    for_engine = options.forwarded(options.GAME, options.DIALECT, LIMIT_SETTINGS)
    for_engine += [f"--players={players}", *["--no-record"] * no_record]
    for_engine += [f"--record={record}"] if record else []
    if public_scores:
        for_engine.append("--public-scores")
    for_gateway = [f"--host={host}", *options.forwarded(GATEWAY_SETTINGS, options.DIALECT)]
    for_gateway += [f"--url={url}"] if url else []

    listener = sockets.listen(host, port)
    page = sockets.listen_by_default(host, web_port, sockets.DEFAULT_WEB_PORT)
    address, url = sockets.address_of(listener), url or url_of(*sockets.address_of(page))
    # Like the engine, it runs until it is stopped, so that is success.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # For nohup.
            signal.signal(number, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), Supervisor(shows_logs=True) as supervisor:
        engines.start_ours(supervisor, listener, for_engine, env)
        engines.start_gateway(
            supervisor, page, address, for_gateway, env | {ADMIN_TICKET_VARIABLE: ticket}
        )
        say(f"listening on {sockets.format_address(*address)}")
        say_qr_code(url, password)
        say(
            *_how_to_join(url, *address, bool(password)),
            *_how_to_moderate(url, address[1], admin, ticket),
        )
        if child := supervisor.next_exit():
            raise failure(child.name, child.status or 0, None)


def _how_to_join(url: str, host: str, port: int, has_password: bool) -> list[str]:
    public = sockets.public_host(host)
    join = join_command(public or host, port, elsewhere=bool(public))
    lines = [f"From a phone or a browser: {url}", f"From a terminal: {join}"]
    lines += sockets.other_hosts_note(host)
    if has_password:
        lines.append("Each needs the password.")
    return [*lines, f"For a projector: {url}wall"]


def _how_to_moderate(url: str, port: int, admin: str, ticket: str) -> list[str]:
    if not ticket:
        return [f"To moderate: {url}wall#admin, with {ADMIN_PASSWORD_VARIABLE}"]
    rooms = "tetris rooms" + f" --port {port}" * (port != sockets.DEFAULT_PORT)
    return [
        f"To moderate, for you alone: {admin_link(url, ticket)}",
        "That link works once. Each time that one is used, a new one is printed here.",
        f"Or, with {ADMIN_PASSWORD_VARIABLE}={admin} set: {rooms} --kick NAME",
    ]
