"""Options that several commands share.

They are not passed to a command as arguments. The functions here read them back, or spell them
out again for a child process.
"""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

import click

from tetris_suite.base import sockets
from tetris_suite.base.setting_types import Choice, Kind, Number, Setting, Switch, Text, spell
from tetris_suite.base.sockets import DEFAULT_PORT, DEFAULT_WEB_PORT, LOOPBACK, PASSWORD_VARIABLE
from tetris_suite.cli.output import print_warning
from tetris_suite.core.protocol.enums import ROOM_SETTINGS
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, MAX_BOARDS, SOLO
from tetris_suite.core.rules.settings import GAME_SETTINGS, SEED, Settings
from tetris_suite.terminal.console.preferences import (
    CONSOLE_SETTINGS,
    Preferences,
)

if TYPE_CHECKING:
    from tetris_suite.core.protocol.dialect import Dialect
    from tetris_suite.terminal.config.settings_file import Config

F = TypeVar("F", bound=Callable[..., Any])

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

NO_RECORD_VARIABLE = "TETRIS_NO_RECORD"

CONFIG = Setting("config", Text(), "Read this file in place of your config.toml")
GAME = (*GAME_SETTINGS, *MATCH_SETTINGS, SEED, CONFIG)
NEW_ROOM = tuple(setting for setting in GAME if setting.name in ROOM_SETTINGS)
CONSOLE = (*CONSOLE_SETTINGS, CONFIG)
DIALECT = (
    Setting("dialect", Text(), "The other program's dialect file, or the built-in `text`"),
    Setting("eol", Choice(("lf", "crlf", "none")), "The line ending in the quiz protocol"),
    Setting("bottom-row", Number(1, 2, whole=True), "The lowest row's number in the quiz protocol"),
)

_OWN_PORTS = Number(0, 65535, whole=True)
_METAVARS = {"config": "FILE", "dialect": "FILE", "pieces": "LETTERS", "name": "NAME"}
_METAVARS |= {"soft-drop": "SPEED", "tbp": "CMD", "think": "SECONDS"}
_METAVARS |= {"name2": "NAME", "countdown": "SECONDS", "garbage-delay": "SECONDS"}
_DEFAULTS = {
    **Settings().values(),
    **SOLO.values(),
    **Preferences().values(),
    "first-to": "2, or 1 in a duel in turns",
    "countdown": "3 in a match, else 0",
    "lock-delay": "the time to fall one row",
}


class Checked(click.ParamType[Any]):
    """A click type that checks a value as a config file's would be."""

    def __init__(self, kind: Kind) -> None:
        self._kind = kind
        self.name = "n" if isinstance(kind, Number) else "text"

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str | None:
        return f"[{'|'.join(self._kind.names)}]" if isinstance(self._kind, Choice) else None

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._kind.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


class Address(click.ParamType[tuple[str, int | None]]):
    """A host and a port, in a form such as `[HOST:]PORT`, whose brackets say what is optional."""

    def __init__(self, form: str) -> None:
        self.name = form

    def convert(self, value: str, param: object, ctx: object) -> tuple[str, int | None]:
        try:
            host, port = sockets.parse_address(f":{value}" if value.isdigit() else value)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None
        match self.name:
            case "HOST:PORT" if host and port:
                return host, port
            case "[HOST:]PORT" if port is not None:
                return host or LOOPBACK, port
            case "HOST[:PORT]" if not value.isdigit():
                return host or sockets.ALL_INTERFACES, port
        raise click.BadParameter(f"{value!r} is not {self.name}, such as 127.0.0.1:7023")


def combined(*decorators: Decorator) -> Decorator:
    """Make one decorator of several, as if they were written above a command in this order."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def shared(*tables: Iterable[Setting], defaults: dict[str, Any] | None = None) -> Callable[[F], F]:
    """Give a command an option for each of these settings. `defaults` are for its help."""

    def decorate(function: F) -> F:
        settings = {setting.name: setting for table in tables for setting in table}
        for setting in reversed(settings.values()):
            for option in _options(setting, {**_DEFAULTS, **(defaults or {})}.get(setting.name)):
                function = option(function)
        return function

    return decorate


def checked(name: str, kind: Kind, default: object, about: str, **more: Any) -> Callable[[F], F]:
    """An option that is passed to its command as an argument."""
    more |= {"type": Checked(kind), "default": default, "show_default": True}
    return click.option(name, help=about, **more)


def given(*tables: Iterable[Setting]) -> dict[str, Any]:
    """The values of those of these options that were on the command line."""
    values = click.get_current_context().meta.get(__name__, {})
    return {s.name: values[s.name] for table in tables for s in table if s.name in values}


def as_keywords(*tables: Iterable[Setting]) -> dict[str, Any]:
    """The same, by their names in Python."""
    return {name.replace("-", "_"): value for name, value in given(*tables).items()}


def forwarded(*tables: Iterable[Setting]) -> list[str]:
    """The same, as arguments for a child."""
    return [
        f"--{'' if value else 'no-'}{name}"
        if isinstance(value, bool)
        else f"--{name}={spell(value)}"
        for name, value in given(*tables).items()
    ]


def load_config() -> "Config":
    from tetris_suite.terminal.config.settings_file import load

    _check_match_options()
    options = given(GAME_SETTINGS, MATCH_SETTINGS, CONSOLE)
    path = options.pop("config", None)
    return load(None if path is None else Path(path).expanduser(), options)


def new_room_settings(room: str | None) -> dict[str, Any]:
    """What a client asks for in a room that it creates."""
    _check_match_options()
    values = given(NEW_ROOM)
    if values and room is None:
        raise click.UsageError(f"--{min(values)} is for a room that you create; add --room NAME.")
    return values


def _check_match_options() -> None:
    values = given(GAME)
    try:
        SOLO.updated(values).check_mode(values.get("mode"))
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def load_dialect() -> "Dialect":
    from dataclasses import replace

    from tetris_suite.core.protocol.dialect import Dialect

    options = given(DIALECT)
    dialect = Dialect()
    if "dialect" in options:
        from tetris_suite.cli.dialect_file import read_dialect

        dialect = read_dialect(options.pop("dialect"))
    return replace(dialect, **{name.replace("-", "_"): v for name, v in options.items()})


def address_options(function: F) -> F:
    """--host and --port, for a client."""
    ports = Number(1, 65535, whole=True)
    function = checked("--port", ports, DEFAULT_PORT, "The engine's port.")(function)
    return _host_option(function, LOOPBACK, "The engine's machine.")


def listen_options(host: str = LOOPBACK, port: int = DEFAULT_PORT) -> Callable[[F], F]:
    """--host and --port, for a server."""

    def decorate(function: F) -> F:
        function = checked("--port", _OWN_PORTS, port, "0 takes a free one.")(function)
        about = "The address to listen on; 0.0.0.0 or :: lets other machines in."
        return _host_option(function, host, about)

    return decorate


def web_port_option(function: F) -> F:
    about = f"The page's port.  [default: {DEFAULT_WEB_PORT}, or a free one if that is busy]"
    return checked("--web-port", _OWN_PORTS, None, about)(function)


def url_option(function: F) -> F:
    about = "The page's address for others, if not an IP address: https://example.org/tetris/"
    return click.option("--url", callback=_checked_url, metavar="URL", help=about)(function)


def _checked_url(ctx: click.Context, param: click.Parameter, url: str | None) -> str | None:
    if url is None:
        return None
    try:
        if (
            re.fullmatch(r"(?i)https?://[^\s?#@]+", url)
            and url.isascii()
            and urlsplit(url).hostname
        ):
            urlsplit(url).port  # noqa: B018 (it raises ValueError)
            return url.removesuffix("/") + "/"
    except ValueError:
        pass
    raise click.BadParameter(f"{url!r} is not an address such as https://example.org/tetris/")


def _host_option(function: F, default: str, about: str) -> F:
    return click.option(
        "--host",
        default=default,
        show_default=True,
        callback=lambda ctx, param, host: host.strip("[]"),
        help=about,
    )(function)


def output_option(name: str, about: str) -> Callable[[F], F]:
    """A file to be written later. It is checked now, before any work can be lost."""

    def check(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
        if path is None:
            return None
        if str(path) == "-":
            raise click.BadParameter("it takes a file, not -; /dev/stdout is one")
        may_create = os.path.isdir(path.parent) and os.access(path.parent, os.W_OK)
        may_write = os.access(path, os.W_OK) if os.path.exists(path) else may_create
        if os.path.isdir(path) or not may_write:
            raise click.BadParameter(f"cannot write {path}; name a file in a folder that exists")
        return path

    kind = click.Path(path_type=Path)
    return click.option(name, type=kind, callback=check, metavar="FILE", help=about)


def program_option(name: str, about: str, metavar: str = "CMD") -> Callable[[F], F]:
    """It takes one program. Click would drop all but the last in silence."""

    def last(ctx: click.Context, param: click.Parameter, commands: tuple[str, ...]) -> str | None:
        if len(commands) > 1:
            print_warning(f"{name} takes one program, so only the last one given is used.")
        return commands[-1] if commands else None

    return click.option(name, multiple=True, callback=last, metavar=metavar, help=about)


def password_option(function: F) -> F:
    return click.option(
        "--password",
        envvar=PASSWORD_VARIABLE,
        help=f"The engine's password. {PASSWORD_VARIABLE} keeps it out of `ps`.",
    )(function)


def room_options(function: F) -> F:
    """--room, --board, and the settings that `new_room_settings` reads."""
    for_new = [
        s._replace(help=f"For a new --room: {s.help[0].lower()}{s.help[1:]}") for s in NEW_ROOM
    ]
    function = shared(for_new, defaults=dict.fromkeys(ROOM_SETTINGS, "the engine's"))(function)
    about = "The board to sit at or follow.  [default: the first that is free]"
    function = checked("--board", Number(1, MAX_BOARDS, whole=True), None, about)(function)
    about = "Join this room, creating it if need be."
    return click.option("--room", metavar="NAME", help=about)(function)


def record_options(function: F) -> F:
    function = click.option(
        "--no-record",
        is_flag=True,
        help=f"Store neither replay nor score, as {NO_RECORD_VARIABLE}=1 does.",
    )(function)
    return output_option("--record", "Save the replay here too.")(function)


def environment_says_no_record() -> bool:
    return os.environ.get(NO_RECORD_VARIABLE, "").lower() not in ("", "0", "false")


def check_one_occupant(role: str, ours: str | None, command: str | None) -> None:
    if ours and command is not None:
        raise click.UsageError(f"--{role} and --{role}-cmd both fill that seat; drop one.")


def check_record_options(record: Path | None, no_record: bool) -> None:
    if record is None:
        return
    if no_record:
        raise click.UsageError("--record and --no-record contradict each other; drop one.")
    if os.path.exists(record) and os.path.getsize(record):
        raise click.UsageError(f"--record: {record} already exists; name a new file.")


def _options(setting: Setting, default: object) -> list[Callable[[F], F]]:
    name, kind = setting.name, setting.kind

    def keep(ctx: click.Context, param: click.Parameter, value: object) -> None:
        if value is not None:
            ctx.meta.setdefault(__name__, {})[name] = value

    notes = [f"{spell(kind.low)} to {spell(kind.high)}"] if isinstance(kind, Number) else []
    notes = [] if setting is SEED else notes
    notes += [] if default is None else [f"default: {spell(default)}"]
    text = f"{setting.help}." + (f"  [{'; '.join(notes)}]" if notes else "")
    common: dict[str, Any] = {"default": None, "expose_value": False, "callback": keep}
    if not isinstance(kind, Switch):
        metavar = _METAVARS.get(name)
        return [click.option(f"--{name}", type=Checked(kind), metavar=metavar, help=text, **common)]
    if setting not in GAME_SETTINGS:
        return [click.option(f"--{name}/--no-{name}", help=text, **common)]
    # The rules spell a switch `on` or `off`, so it takes those as well as standing alone.
    del common["default"]
    valued: dict[str, Any] = {**common, "is_flag": False, "flag_value": "on"}
    return [
        click.option(f"--no-{name}", flag_value=False, hidden=True, default=None, **common),
        click.option(f"--{name}", type=Checked(kind), metavar="[on|off]", help=text, **valued),
    ]
