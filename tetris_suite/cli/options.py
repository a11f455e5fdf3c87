"""Single options that several commands have, and the types of their values."""

import os
import re
import socket
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import click
from click.core import ParameterSource

from tetris_suite.base import sockets
from tetris_suite.base.destination import Destination, is_link
from tetris_suite.base.setting_types import Choice, Kind, Number
from tetris_suite.base.sockets import DEFAULT_PORT, DEFAULT_WEB_PORT, LOOPBACK, PASSWORD_VARIABLE
from tetris_suite.cli.output import print_warning

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

PORTS = Number(1, 65535, whole=True)
_PORTS_OR_ANY = Number(0, 65535, whole=True)


def combined(*decorators: Decorator) -> Decorator:
    """Make one decorator of several, as if they were written above a command in this order."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


# Values that are checked as a setting is


class CheckedType(click.ParamType[Any]):
    """This type checks an option's value just as it would be checked in config.toml."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self.name = "n" if isinstance(kind, Number) else "text"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str | None:
        if isinstance(self._kind, Choice):
            return f"[{'|'.join(self._kind.names)}]"
        return None

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._kind.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def checked(
    name: str, kind: Kind, default: object, about: str, metavar: str | None = None
) -> Decorator:
    """Add an option that takes a value of this kind."""
    return click.option(
        name,
        type=CheckedType(kind),
        default=default,
        show_default=True,
        metavar=metavar,
        help=about,
    )


# Addresses


class HostAndPort(NamedTuple):
    """A HostAndPort is an address as the user gave it, perhaps without its port."""

    host: str
    port: int | None


class AddressType(click.ParamType[HostAndPort]):
    """This type reads an address in a form such as `[HOST:]PORT`, where HOST is optional."""

    def __init__(self, form: str) -> None:
        self.name = form

    def convert(self, value: str, param: object, ctx: object) -> HostAndPort:
        if is_link(value):  # It is not repeated, as it may hold a password.
            raise click.BadParameter(f"it takes {self.name}, such as 127.0.0.1:7023, not a link")
        is_only_port = value.isdigit()
        text = f":{value}" if is_only_port else value
        try:
            host, port = sockets.parse_address(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None
        if self.name == "HOST:PORT" and host and port:
            return HostAndPort(host, port)
        if self.name == "[HOST:]PORT" and port is not None:
            return HostAndPort(host or LOOPBACK, port)
        if self.name == "HOST[:PORT]" and not is_only_port:
            return HostAndPort(host or sockets.ALL_INTERFACES, port)
        raise click.BadParameter(f"{value!r} is not {self.name}, such as 127.0.0.1:7023")


class DestinationType(click.ParamType[Destination]):
    """This type reads a link, or else an engine's address in a form that `AddressType` knows."""

    def __init__(self, form: str) -> None:
        self.name = f"{form}|LINK"
        self._address = AddressType(form)

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name

    def convert(self, value: str, param: object, ctx: object) -> Destination:
        if not is_link(value):
            host, port = self._address.convert(value, param, ctx)
            return Destination(host, port or DEFAULT_PORT)
        try:
            return Destination.of(value)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None


def was_given(argument: str) -> bool:
    """Say whether this argument of the running command is on its command line."""
    source = click.get_current_context().get_parameter_source(argument)
    return source is ParameterSource.COMMANDLINE


def with_password(destination: Destination, password: str | None) -> Destination:
    """Add the value of `password_option`. A link's own goes before one from the environment."""
    given = password if was_given("password") else None
    return destination.with_password(given, usual=password)


def with_port(destination: Destination, port: int | None) -> Destination:
    """Add the value of --port, if that was given."""
    if port is None or not was_given("port"):
        return destination
    if destination.url:
        raise click.UsageError("a link has its own port; drop --port.")
    return destination._replace(port=port)


def listen_options(host: str = LOOPBACK, port: int = DEFAULT_PORT) -> Decorator:
    """Add a server's --host and --port, with these defaults."""

    def without_brackets(ctx: click.Context, param: click.Parameter, given: str) -> str:
        return given.strip("[]")

    return combined(
        click.option(
            "--host",
            default=host,
            show_default=True,
            callback=without_brackets,
            help="The address to listen on; 0.0.0.0 or :: lets other machines in.",
        ),
        checked("--port", _PORTS_OR_ANY, default=port, about="0 takes a free one."),
    )


def open_listener(host: str, port: int, listen_fd: int | None) -> socket.socket:
    """Listen where `listen_options` say, unless the launcher has handed a socket over."""
    if listen_fd is None:
        return sockets.listen(host, port)
    return socket.socket(fileno=listen_fd)


password_option = click.option(
    "--password",
    envvar=PASSWORD_VARIABLE,
    help=f"The engine's password. {PASSWORD_VARIABLE} keeps it out of `ps`.",
)

web_port_option = checked(
    "--web-port",
    _PORTS_OR_ANY,
    default=None,
    about=f"The page's port.  [default: {DEFAULT_WEB_PORT}, or a free one if that is busy]",
)


def _checked_url(ctx: click.Context, param: click.Parameter, url: str | None) -> str | None:
    """Return the page's address with a slash at its end, so that a path can be added."""
    if url is None:
        return None
    if not _is_plain_url(url):
        raise click.BadParameter(f"{url!r} is not an address such as https://example.org/tetris/")
    return url.removesuffix("/") + "/"


def _is_plain_url(url: str) -> bool:
    """Say whether this is a web address without a user, a query or a fragment."""
    if not url.isascii() or not re.fullmatch(r"https?://[^\s?#@]+", url, re.IGNORECASE):
        return False
    try:
        parts = urlsplit(url)
        _ = parts.port  # Reading the port checks it.
    except ValueError:
        return False
    return bool(parts.hostname)


url_option = click.option(
    "--url",
    callback=_checked_url,
    metavar="URL",
    help="The page's address for others, if not an IP address: https://example.org/tetris/",
)


# Files and programs


def output_option(name: str, about: str) -> Decorator:
    """Add an option for a file to be written later. It is checked now, before work can be lost."""
    return click.option(
        name, type=click.Path(path_type=Path), callback=_checked_output, metavar="FILE", help=about
    )


def _checked_output(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    if path is None:
        return None
    if str(path) == "-":
        raise click.BadParameter("it takes a file, not -; /dev/stdout is one")
    if not _can_write(path):
        raise click.BadParameter(f"cannot write {path}; name a file in a folder that exists")
    return path


def _can_write(path: Path) -> bool:
    if os.path.exists(path):
        return not os.path.isdir(path) and os.access(path, os.W_OK)
    return os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)


def program_option(name: str, about: str, metavar: str = "CMD") -> Decorator:
    """Add an option for another team's command. Given twice, it warns, which Click would not."""

    def last(ctx: click.Context, param: click.Parameter, commands: tuple[str, ...]) -> str | None:
        if not commands:
            return None
        if len(commands) > 1:
            print_warning(f"{name} takes one program, so only the last one given is used.")
        return commands[-1]

    about += " {python} is the suite's Python."
    return click.option(name, multiple=True, callback=last, metavar=metavar, help=about)


def check_one_occupant(role: str, ours: str | None, command: str | None) -> None:
    """Raise UsageError if both --ROLE and --ROLE-cmd were given."""
    if ours and command is not None:
        raise click.UsageError(f"--{role} and --{role}-cmd both fill that seat; drop one.")
