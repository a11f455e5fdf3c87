"""Groups of options that several commands share. Each group reaches a command as one argument.

Most are made from a table of settings, so that an option, its help and its key in config.toml
cannot disagree. Such a group arrives as a dict of only the options that the user gave, which can be
laid over config.toml, or put in a spec for a child:

    @click.command("engine")
    @setting_options("game", GAME)
    @config_option()
    def command(game: SettingValues, config_file: str | None) -> None:
        config = load_config(config_file, game)

The others arrive as a NamedTuple, which also checks that its options agree with each other.
"""

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from tetris_suite.base.destination import Destination
from tetris_suite.base.setting_types import Choice, Number, Setting, Switch, Text, spell
from tetris_suite.base.sockets import DEFAULT_PORT, LOOPBACK
from tetris_suite.bots.skills import STYLES, USUAL_THINK, Pace
from tetris_suite.cli.options import (
    PORTS,
    CheckedType,
    Decorator,
    DestinationType,
    checked,
    combined,
    output_option,
    password_option,
    with_password,
    with_port,
)
from tetris_suite.core.protocol.enums import ROOM_SETTINGS
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS, MAX_BOARDS, SOLO
from tetris_suite.core.rules.modes import DIG, MODES
from tetris_suite.core.rules.settings import GAME_SETTINGS, SEED, Settings
from tetris_suite.launcher.specs import NO_RECORD_VARIABLE, SettingValues
from tetris_suite.terminal.console.preferences import CONSOLE_SETTINGS, Preferences

if TYPE_CHECKING:
    from tetris_suite.core.protocol.dialect import Dialect
    from tetris_suite.terminal.config.settings_file import Config

GAME = (*GAME_SETTINGS, *MATCH_SETTINGS, SEED)
"""GAME has all the settings that decide an engine's games."""

DIALECT_SETTINGS = (
    Setting("dialect", Text(), "The other program's dialect file, or the built-in `text`"),
    Setting("eol", Choice(("lf", "crlf", "none")), "The line ending in the quiz protocol"),
    Setting("bottom-row", Number(1, 2, whole=True), "The lowest row's number in the quiz protocol"),
)

THINK = Setting("think", Number(0, 5), "Seconds that a TBP bot gets for each piece")
BOT_SETTINGS = (
    Setting("style", Choice(STYLES), "What our bot plays for"),
    Setting("tbp", Text(), "Let this Tetris Bot Protocol bot choose the places"),
    THINK,
)

_METAVARS = {
    "countdown": "SECONDS",
    "dialect": "FILE",
    "garbage-delay": "SECONDS",
    "name": "NAME",
    "name2": "NAME",
    "pieces": "LETTERS",
    "soft-drop": "SPEED",
    "tbp": "CMD",
    "think": "SECONDS",
}
_DEFAULTS_IN_HELP = {
    **Settings().values(),
    **SOLO.values(),
    **Preferences().values(),
    "first-to": "2, or 1 in a duel in turns",
    "countdown": "3 in a match, else 0",
    "lock-delay": "the time to fall one row",
    "style": "attack in a room with garbage, dig in a dig, else survive",
    "think": USUAL_THINK,
}


# Making a group


def gathered(argument: str, build: Callable[..., object], names: Sequence[str]) -> Decorator:
    """Replace a command's arguments of these names by one, which `build` makes from them."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(function)
        def with_group(**arguments: Any) -> None:
            members = {name: arguments.pop(name) for name in names}
            arguments[argument] = build(**members)
            function(**arguments)

        return with_group

    return decorate


def setting_options(
    argument: str, settings: Sequence[Setting], defaults: Mapping[str, object] | None = None
) -> Decorator:
    """Add an option for each setting, and pass those that were given as this one argument.

    `defaults` are only for the help, where it should differ from the usual.
    """

    def given(**values: object) -> SettingValues:
        by_option = {setting.name: values[setting.attribute] for setting in settings}
        return _with_implied_mode(
            {name: value for name, value in by_option.items() if value is not None}
        )

    names = [setting.attribute for setting in settings]
    return combined(_options_for(settings, defaults), gathered(argument, given, names))


def _with_implied_mode(given: SettingValues) -> SettingValues:
    """Take --dig to ask for that mode, in which alone it means anything."""
    if "dig" not in given:
        return given
    mode = given.get("mode", DIG.name)
    if not MODES[mode].digs:
        raise click.UsageError(f"--dig is for --mode {DIG.name}, not --mode {mode}; drop one.")
    return {**given, "mode": mode}


def limit_options(argument: str, settings: Sequence[Setting], usual: object) -> Decorator:
    """Add `setting_options` for a server's limits, whose defaults are the fields of `usual`."""
    defaults = {setting.name: getattr(usual, setting.attribute) for setting in settings}
    return setting_options(argument, settings, defaults)


def as_keywords(given: SettingValues) -> dict[str, Any]:
    """Return these settings by their names in Python, such as `max_rate` for `max-rate`."""
    return {name.replace("-", "_"): value for name, value in given.items()}


def _options_for(
    settings: Sequence[Setting], defaults: Mapping[str, object] | None = None
) -> Decorator:
    in_help = {**_DEFAULTS_IN_HELP, **(defaults or {})}
    return combined(*[_option_for(setting, in_help.get(setting.name)) for setting in settings])


def _option_for(setting: Setting, default: object) -> Decorator:
    """Make a setting's option. Its value is None unless it is given, whatever the help says."""
    name = setting.name
    about = _help_for(setting, default)
    if not isinstance(setting.kind, Switch):
        metavar = _METAVARS.get(name)
        return click.option(
            f"--{name}", type=CheckedType(setting.kind), metavar=metavar, help=about
        )
    if setting not in GAME_SETTINGS:
        return click.option(f"--{name}/--no-{name}", default=None, help=about)

    # The rules spell a switch `on` or `off`, so it takes those as well as standing alone.
    switch_on = click.option(
        f"--{name}",
        type=CheckedType(setting.kind),
        is_flag=False,
        flag_value="on",
        metavar="[on|off]",
        help=about,
    )
    # This one only sets the value of the other, so the later of the two wins.
    switch_off = click.option(
        f"--no-{name}", setting.attribute, flag_value="off", expose_value=False, hidden=True
    )
    return combined(switch_on, switch_off)


def _help_for(setting: Setting, default: object) -> str:
    about = f"{setting.help}."
    if setting.name == "mode":
        for mode in MODES.values():
            about += f" {mode.name}: {mode.about}"
    notes = []
    if isinstance(setting.kind, Number) and setting is not SEED:
        notes.append(f"{spell(setting.kind.low)} to {spell(setting.kind.high)}")
    if default is not None:
        notes.append(f"default: {spell(default)}")
    if not notes:
        return about
    return f"{about}  [{'; '.join(notes)}]"


# config.toml


def config_option(default_in_help: str | None = None) -> Decorator:
    """Add --config, which is passed as `config_file`."""
    about = "Read this file in place of your config.toml."
    if default_in_help:
        about += f"  [default: {default_in_help}]"
    return click.option("--config", "config_file", metavar="FILE", help=about)


def load_config(config_file: str | None, *groups: SettingValues) -> "Config":
    """Read this file, or else the user's config.toml, and lay these options over it."""
    from tetris_suite.terminal.config.settings_file import SETTINGS, load

    given: dict[str, Any] = {}
    for group in groups:
        given |= {name: value for name, value in group.items() if name in SETTINGS}
    _check_match(given)
    if config_file is None:
        return load(None, given)
    return load(Path(config_file).expanduser(), given)


def _check_match(given: SettingValues) -> None:
    """Refuse options that contradict each other, before config.toml can be blamed for it."""
    try:
        SOLO.updated(given).check_mode(given.get("mode"))
    except ValueError as error:
        raise click.UsageError(str(error)) from None


# The console

console_options = combined(setting_options("console", CONSOLE_SETTINGS), config_option())


def forced_ascii() -> SettingValues:
    """Return the setting that a console needs if our terminal lacks UTF-8.

    Under the C locale, Python has changed the environment that would tell a child so.
    """
    from tetris_suite.terminal.console.capabilities import has_utf8

    return {} if has_utf8() else {"ascii": True}


# The dialect

dialect_options = setting_options("dialect", DIALECT_SETTINGS)


def load_dialect(given: SettingValues) -> "Dialect":
    """Return the dialect that --dialect names, with --eol and --bottom-row laid over it."""
    from dataclasses import replace

    from tetris_suite.core.protocol.dialect import Dialect

    changes = as_keywords(given)
    dialect = Dialect()
    if "dialect" in changes:
        from tetris_suite.cli.dialect_file import read_dialect

        dialect = read_dialect(changes.pop("dialect"))
    return replace(dialect, **changes)


# The engine to join


def _destination(host: Destination, port: int, password: str | None) -> Destination:
    return with_password(with_port(host, port), password)


destination_options = combined(
    click.option(
        "--host",
        type=DestinationType("HOST[:PORT]"),
        default=LOOPBACK,
        show_default=True,
        help="The engine's machine, or a link to its game.",
    ),
    checked("--port", PORTS, default=DEFAULT_PORT, about="The engine's port."),
    password_option,
    gathered("destination", _destination, ["host", "port", "password"]),
)
"""This decorator adds a client's --host, --port and --password, passed as `destination`."""


# The room to join


class RoomOptions(NamedTuple):
    """RoomOptions say where a client sits."""

    name: str | None
    board: int | None
    settings: SettingValues
    """The client asks for these if it creates the room."""

    def at(self, destination: Destination) -> "RoomOptions":
        """Return these options laid over a link's. Raise UsageError if they can make no room."""
        _check_match(self.settings)
        if self.settings and self.name is None and destination.room is None:
            raise click.UsageError(
                f"--{min(self.settings)} is for a room that you create; add --room NAME."
            )
        if self.name is not None:  # The rest of the link is about another room.
            return self
        settings = {**destination.new_room, **self.settings}
        return RoomOptions(destination.room, self.board or destination.board, settings)


def room_options() -> Decorator:
    """Add --room, --board and the settings of a new room, which are passed as `room`."""

    def build(room: str | None, board: int | None, new_room: SettingValues) -> RoomOptions:
        return RoomOptions(name=room, board=board, settings=new_room)

    settings = [_for_new_room(setting) for setting in GAME if setting.name in ROOM_SETTINGS]
    return combined(
        click.option("--room", metavar="NAME", help="Join this room, creating it if need be."),
        checked(
            "--board",
            Number(1, MAX_BOARDS, whole=True),
            default=None,
            about="The board to sit at or follow.  [default: the first that is free]",
        ),
        setting_options("new_room", settings, dict.fromkeys(ROOM_SETTINGS, "the engine's")),
        gathered("room", build, ["room", "board", "new_room"]),
    )


def _for_new_room(setting: Setting) -> Setting:
    uncapitalized = setting.help[0].lower() + setting.help[1:]
    return setting._replace(help=f"For a new --room: {uncapitalized}")


# Recording


class RecordOptions(NamedTuple):
    """RecordOptions say what an engine stores of its games."""

    record: Path | None
    no_record: bool

    @property
    def file_name(self) -> str | None:
        """Return the name of the file that gets a copy of the replay, if there is one."""
        return None if self.record is None else str(self.record)

    def check(self) -> None:
        """Raise UsageError if the replay could not be saved, or would replace a file."""
        if self.record is None:
            return
        if self.no_record:
            raise click.UsageError("--record and --no-record contradict each other; drop one.")
        if os.path.exists(self.record) and os.path.getsize(self.record):
            raise click.UsageError(f"--record: {self.record} already exists; name a new file.")


record_options = combined(
    output_option("--record", "Save the replay here too."),
    click.option(
        "--no-record",
        is_flag=True,
        help=f"Store neither replay nor score, as {NO_RECORD_VARIABLE}=1 does.",
    ),
    gathered("recording", RecordOptions, RecordOptions._fields),
)


def environment_says_no_record() -> bool:
    """Say whether this game is only a test, and so must leave nothing in the user's folders."""
    return os.environ.get(NO_RECORD_VARIABLE, "").lower() not in ("", "0", "false")


# A bot that plays


class BotOptions(NamedTuple):
    """BotOptions say how our bot plays, or which outside bot plays in its place."""

    style: str | None = None
    tbp: str | None = None
    think: float | None = None

    def check(self, has_player_bot: bool, remedy: str) -> None:
        """Raise UsageError if an option would have no effect. `remedy` is for want of a bot."""
        given = [name for name, value in self._asdict().items() if value is not None]
        if given and not has_player_bot:
            raise click.UsageError(f"--{given[0]} is for a bot that plays; {remedy}.")
        if "tbp" in given and "style" in given:
            raise click.UsageError("--style is for our own bot, which --tbp replaces; drop one.")
        if "think" in given and "tbp" not in given:
            raise click.UsageError("--think is for an outside bot; add --tbp 'CMD'.")


bot_options = combined(_options_for(BOT_SETTINGS), gathered("bot", BotOptions, BotOptions._fields))


def checked_pace(ctx: click.Context, param: click.Parameter, pace: str | None) -> str | None:
    """Check the value of --pace, but keep it as it was typed, as a BotSpec holds it."""
    if pace is not None:
        CheckedType(Pace()).convert(pace, param, ctx)
    return pace
