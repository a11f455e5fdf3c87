"""What to start: a spec for each of our programs that another one starts.

A spec is a frozen description of one process. Its `argv()` is the only place that spells that
program's options, so a command builds specs and hands them on:

    >>> BotSpec(role=Role.CHOOSER, port=7023, skill="hard").argv()
    ['bot', '--role', 'chooser', '--port', '7023', '--skill', 'hard']

The words are those that follow `tetris`, as a person would type them. `commands.own` makes a whole
command line of them. A field that is left at its default adds no word, so the program uses its own
default. No spec holds a password, which would show in `ps`: that goes in the environment.

The specs are NamedTuples, as importing dataclasses would delay every launch.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from tetris_suite.base.setting_types import spell
from tetris_suite.base.sockets import format_address, local_host
from tetris_suite.core.protocol.enums import Role

SettingValues = Mapping[str, Any]
"""Settings are held by the names of their options, as in `{"first-to": 3, "kicks": False}`."""

NO_SETTINGS: SettingValues = {}

Port = int | str
"""A port is a number, or "{port}" in a command that is filled in later."""

NO_RECORD_VARIABLE = "TETRIS_NO_RECORD"
"""A process that has this variable is only a test, and leaves nothing in the user's folders."""

REMOVED_STATUS = 3
"""A gateway's bot exits with this if it has been removed, or is kept out for that reason."""

BOTH_ROLES = "both"
"""A console with this role is the player and the chooser at one keyboard."""


class EngineSpec(NamedTuple):
    """An EngineSpec describes a `tetris engine`."""

    port: Port | None = None
    config: str | None = None
    """The engine reads this file in place of the user's config.toml."""
    settings: SettingValues = NO_SETTINGS
    """The settings are those of the game and of the match, and the seed."""
    limits: SettingValues = NO_SETTINGS
    dialect: SettingValues = NO_SETTINGS
    players: int | None = None
    record: str | None = None
    no_record: bool = False
    public_scores: bool = False
    first_game: SettingValues = NO_SETTINGS
    """These options name a game to continue, or a replay to play on from."""
    listen_fd: int | None = None
    """The engine takes over this open socket, and opens no port of its own."""
    seats: str | None = None
    """The engine plays one game for the arena, with these seats: see `protocol.seat_channel`."""
    seats_fd: int | None = None
    """The arena passes its entrants' connections over this open socket."""

    def argv(self) -> list[str]:
        """Return the words that follow `tetris`."""
        options = {
            "port": self.port,
            "config": self.config,
            **self.settings,
            **self.limits,
            **self.dialect,
            "players": self.players,
            "record": self.record,
            **self.first_game,
            "listen-fd": self.listen_fd,
            "seats": self.seats,
            "seats-fd": self.seats_fd,
        }
        flags = {"no-record": self.no_record, "public-scores": self.public_scores}
        return ["engine", *option_words(options), *_flag_words(flags)]


class ConsoleSpec(NamedTuple):
    """A ConsoleSpec describes a `tetris ui`."""

    role: str | None = None
    """The role is a Role, or BOTH_ROLES."""
    host: str | None = None
    """The host may be a link, without its password."""
    port: Port | None = None
    room: str | None = None
    board: int | None = None
    config: str | None = None
    settings: SettingValues = NO_SETTINGS
    """The settings are the console's own, such as its keys and its theme."""
    dialect: SettingValues = NO_SETTINGS
    new_room: SettingValues = NO_SETTINGS
    """The console asks for these settings if it creates its room."""
    makes_room: bool = False
    """The console is refused if its room is there already."""

    # The rest are for a console that `tetris play` starts.
    listening: str | None = None
    """The engine that was started for this console listens on this address."""
    web_url: str | None = None
    share_file: str | None = None
    """The game is shared, and this `ShareFile` has its link."""
    pane: int | None = None
    """Panes count from 1, on the left."""
    open_help: bool = False
    fills_all_seats: bool = False
    """Nobody is expected from elsewhere, so the console invites nobody."""
    two_players: bool = False

    def argv(self) -> list[str]:
        """Return the words that follow `tetris`."""
        options = {
            "role": self.role,
            "host": self.host,
            "port": self.port,
            "room": self.room,
            "board": self.board,
            "config": self.config,
            **self.settings,
            **self.dialect,
            **self.new_room,
            "listening": self.listening,
            "web-url": self.web_url,
            "share-file": self.share_file,
            "pane": self.pane,
        }
        flags = {
            "new": self.makes_room,
            "open-help": self.open_help,
            "fills-all-seats": self.fills_all_seats,
            "two-players": self.two_players,
        }
        return ["ui", *option_words(options), *_flag_words(flags)]


class BotSpec(NamedTuple):
    """A BotSpec describes a `tetris bot`."""

    role: Role = Role.PLAYER
    host: str | None = None
    port: Port | None = None
    room: str | None = None
    board: int | None = None
    name: str | None = None
    skill: str | None = None
    pace: str | None = None
    """The pace is a number of keys a second, or "max"."""
    seed: int | None = None
    style: str | None = None
    tbp: str | None = None
    """This command starts an outside bot, which chooses the places."""
    think: float | None = None
    dialect: SettingValues = NO_SETTINGS
    stay: bool = False
    """The bot keeps its seat after game over."""
    concedes: bool = False
    """Once every person is out of a round, the bot gives it up unless it leads."""
    is_for_gateway: bool = False
    """The bot plays for a visitor, and not as its user. It ends when its input closes."""

    def argv(self) -> list[str]:
        """Return the words that follow `tetris`."""
        options = {
            "role": self.role,
            "host": self.host,
            "port": self.port,
            "room": self.room,
            "board": self.board,
            "name": self.name,
            "skill": self.skill,
            "pace": self.pace,
            "seed": self.seed,
            "style": self.style,
            "tbp": self.tbp,
            "think": self.think,
            **self.dialect,
        }
        flags = {"stay": self.stay, "concede": self.concedes, "for-gateway": self.is_for_gateway}
        return ["bot", *option_words(options), *_flag_words(flags)]


class GatewaySpec(NamedTuple):
    """A GatewaySpec describes a `tetris web`."""

    engine_host: str
    """The engine listens on this address, which may be a wildcard."""
    engine_port: int
    host: str | None = None
    """The user asked for the page on this host."""
    url: str | None = None
    limits: SettingValues = NO_SETTINGS
    dialect: SettingValues = NO_SETTINGS
    share_file: str | None = None
    """A tunnel leads to the gateway, and this `ShareFile` has its address."""
    has_own_engine: bool = False
    """The engine is ours, and is run by the same user."""
    listen_fd: int | None = None
    """The gateway takes over this open socket, and opens no port of its own."""

    def argv(self) -> list[str]:
        """Return the words that follow `tetris`."""
        options = {
            "to": format_address(local_host(self.engine_host), self.engine_port),
            "host": self.host,
            "url": self.url,
            **self.limits,
            **self.dialect,
            "share-file": self.share_file,
            "listen-fd": self.listen_fd,
        }
        return ["web", *option_words(options), *_flag_words({"own-engine": self.has_own_engine})]


class ProxySpec(NamedTuple):
    """A ProxySpec describes a `tetris proxy`. Each dialect is a file, or a built-in name."""

    engine_host: str
    engine_port: int
    port: Port | None = None
    engine_dialect: str | None = None
    client_dialect: str | None = None

    def argv(self) -> list[str]:
        """Return the words that follow `tetris`."""
        options = {
            "to": format_address(self.engine_host, self.engine_port),
            "port": self.port,
            "engine-dialect": self.engine_dialect,
            "client-dialect": self.client_dialect,
        }
        return ["proxy", *option_words(options)]


def option_words(options: SettingValues) -> list[str]:
    """Spell out options as a person would type them. A value of None is left out.

    >>> option_words({"level": 5, "kicks": True, "grid": False, "room": None, "seed": -1})
    ['--level', '5', '--kicks', '--no-grid', '--seed=-1']
    """
    words = []
    for name, value in options.items():
        if value is None:
            continue
        if value is True:
            words.append(f"--{name}")
        elif value is False:
            words.append(f"--no-{name}")
        elif spell(value).startswith("-"):  # By itself, the value would look like an option.
            words.append(f"--{name}={spell(value)}")
        else:
            words += [f"--{name}", spell(value)]
    return words


def _flag_words(flags: Mapping[str, bool]) -> list[str]:
    return [f"--{name}" for name, is_set in flags.items() if is_set]
