import os
import shutil
import socket
from collections.abc import Sequence
from pathlib import Path

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.bots.skills import SKILLS, Pace
from tetris_suite.cli import options
from tetris_suite.cli.bot_options import BOT_SETTINGS, bot_options, check_bot_options
from tetris_suite.cli.output import print_warning, say
from tetris_suite.cli.seat_commands import BOT, KEYBOARD, NOBODY, REMOTE, SeatCommands
from tetris_suite.cli.versus_options import opponents, solo_options
from tetris_suite.core.protocol.enums import ROLES, SEATS, Role
from tetris_suite.core.rules.match_settings import MATCH_SETTINGS
from tetris_suite.core.rules.settings import GAME_SETTINGS, SEED
from tetris_suite.launcher import engines
from tetris_suite.launcher.local_game import LocalGame
from tetris_suite.launcher.supervisor import Supervisor, exit_on_signals
from tetris_suite.terminal.config.settings_file import Config
from tetris_suite.terminal.console.bindings import bind_two_players
from tetris_suite.terminal.console.capabilities import has_utf8, require_terminal
from tetris_suite.terminal.console.preferences import CONSOLE_SETTINGS

_WARNING = "warning: "
_BESIDE_WELL = 19
_SECTIONS = {
    "Who plays": ("versus", "player", "chooser", "skill", "pace", "style", "tbp", "think"),
    "The game": [setting.name for setting in (*GAME_SETTINGS, SEED)],
    "Matches": [setting.name for setting in MATCH_SETTINGS],
    "Screen and keys": [*(setting.name for setting in CONSOLE_SETTINGS), "panes"],
    "Friends on other machines": ("web", "web-port", "url", "listen", "password"),
    "Other teams' programs": [
        *(f"{part}-cmd" for part in ("engine", *ROLES)),
        *(setting.name for setting in options.DIALECT),
    ],
    "Files": ("config", "record", "no-record"),
}


class _InSections(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {
            param.opts[-1].lstrip("-"): record
            for param in self.get_params(ctx)
            if (record := param.get_help_record(ctx))
        }
        sections = {title: list(map(records.pop, names)) for title, names in _SECTIONS.items()}
        for title, section in (sections | {"Other": list(records.values())}).items():
            with formatter.section(title):
                formatter.write_dl(section)


def _program_options(function: options.F) -> options.F:
    for part in reversed(("engine", *ROLES)):
        text = f"Another team's {part}, with {{host}} and {{port}} filled in."
        function = options.program_option(f"--{part}-cmd", text)(function)
    return function


def _checked_pace(ctx: click.Context, param: click.Parameter, pace: str | None) -> str | None:
    """It goes on to the bots as it was typed."""
    if pace is not None:
        options.Checked(Pace()).convert(pace, param, ctx)
    return pace


@click.command("play", cls=_InSections)
@click.option(
    "--versus",
    type=click.Choice([BOT, KEYBOARD, REMOTE], case_sensitive=False),
    help="Play a match against bots, someone at this keyboard, or friends on other machines.",
)
@click.option(
    "--player",
    type=click.Choice([KEYBOARD, BOT, REMOTE], case_sensitive=False),
    help="Who moves the pieces: you, a bot, or a friend while you choose.  [default: keyboard]",
)
@click.option(
    "--chooser",
    type=click.Choice([NOBODY, KEYBOARD, REMOTE, BOT], case_sensitive=False),
    help="Who picks each next piece: nobody, someone at this keyboard, a friend, or a bot.",
)
@click.option(
    "--skill",
    type=click.Choice(SKILLS, case_sensitive=False),
    help="The bots' skill.  [default: normal]",
)
@click.option(
    "--pace",
    metavar="N|max",
    callback=_checked_pace,
    help="Keys a second.  [default: 8; in a match, by skill]",
)
@bot_options
@click.option("--panes", is_flag=True, help="Show the consoles side by side, in tmux.")
@click.option(
    "--listen",
    type=options.Address("HOST[:PORT]"),
    help="Let other machines join, on this address.",
)
@click.option("--web", is_flag=True, help="Let browsers and phones join too, by a QR code.")
@options.web_port_option
@options.url_option
@options.shared(options.GAME, options.CONSOLE, options.DIALECT)
@options.record_options
@options.password_option
@_program_options
def command(
    versus: str | None,
    player: str | None,
    chooser: str | None,
    skill: str | None,
    pace: str | None,
    panes: bool,
    listen: tuple[str, int | None] | None,
    web: bool,
    web_port: int | None,
    url: str | None,
    record: Path | None,
    no_record: bool,
    password: str | None,
    **templates: str | None,
) -> None:
    foreign = {name.removesuffix("_cmd"): t for name, t in templates.items() if t is not None}
    engine_template = foreign.pop("engine", None)
    config = options.load_config()
    if options.given(options.DIALECT):
        options.load_dialect()
    options.check_record_options(record, no_record)
    _check_seats(player, chooser, foreign, panes)
    solo = solo_options(player, chooser, foreign, panes)
    versus, boards = opponents(versus, options.given(MATCH_SETTINGS), config.match, solo)
    if versus == KEYBOARD:
        _check_shared_keyboard(player, foreign, config)
    if (skill or pace) and BOT not in (player, chooser, versus):
        raise click.UsageError(
            "--skill and --pace need a bot; add --chooser bot, --player bot or --versus bot."
        )
    check_bot_options(BOT in (player, versus), "add --player bot or --versus bot")
    if panes and not shutil.which("tmux"):
        raise TetrisError(_without_tmux())
    if (web_port is not None or url) and not web:
        raise click.UsageError(f"{'--url' if url else '--web-port'} is for the page; add --web.")
    listener = _listen(listen, has_friend := REMOTE in (player, chooser, versus))
    host, port = sockets.address_of(listener)
    require_terminal(", or use `match` for a game between programs")
    web_host = listen[0] if listen else sockets.ALL_INTERFACES
    page = web and sockets.listen_by_default(web_host, web_port, sockets.DEFAULT_WEB_PORT)

    # The dialect is for whichever of our programs talks to another team's.
    dialect = options.forwarded(options.DIALECT)
    for_clients = dialect if engine_template is not None else []
    for_bots = [f"--{name}={value}" for name, value in (("skill", skill), ("pace", pace)) if value]
    # Another team's engine may start at once, with no waiting screen to show the invitation on.
    invite = ["--open-help"] * (has_friend and engine_template is not None)
    seating = SeatCommands(
        player or KEYBOARD,
        chooser,
        foreign,
        _panes_that_fit(config.settings.width) if panes else 0,
        [
            *options.forwarded(options.CONSOLE),
            *invite,
            *(_web_options(page, url) if page else ()),
            *for_clients,
            *["--ascii"] * (not has_utf8()),
        ],
        [*for_bots, *options.forwarded([SEED]), *for_clients],
        versus,
        boards,
        options.forwarded(BOT_SETTINGS),
    )
    env = {sockets.PASSWORD_VARIABLE: password or ""}
    admin_password = os.environ.get(sockets.ADMIN_PASSWORD_VARIABLE, "")
    env_of_servers = env | {sockets.ADMIN_PASSWORD_VARIABLE: admin_password}

    if password and foreign and engine_template is None:
        print_warning("quiz-protocol programs cannot send a password; unset it for them.")

    exit_on_signals()
    with Supervisor() as supervisor:
        if engine_template is None:
            for_engine = [*options.forwarded(options.GAME), *dialect, *["--no-record"] * no_record]
            for_engine += [f"--boards={boards}"]
            for_engine += ["--players=2"] if seating.has_chooser else []
            for_engine += [f"--record={record}"] if record else []
            engine = engines.start_ours(supervisor, listener, for_engine, env_of_servers)
        else:
            _warn_of_unused(
                [*options.given(GAME_SETTINGS, MATCH_SETTINGS), *["record"] * bool(record)]
            )
            engine, host = engines.start_foreign(supervisor, listener, engine_template, env)
        game = LocalGame(supervisor, engine, engine_template is not None, port, env)
        if page:
            for_gateway = [f"--host={web_host}", *for_clients]
            if url:
                for_gateway.append(f"--url={url}")
            game.gateway = engines.start_gateway(
                supervisor, page, (host, port), for_gateway, env_of_servers
            )
        last_output = game.run(seating.seats(host, port), panes)
    say(*last_output)
    for line in engine.output(lines=None):
        if _WARNING in line:
            print_warning(line.partition(_WARNING)[2])


def _check_seats(
    player: str | None, chooser: str | None, foreign: dict[str, str], panes: bool
) -> None:
    for role, who in zip(SEATS, (player, chooser), strict=True):
        options.check_one_occupant(role, who, foreign.get(role))
    if Role.PLAYER in foreign and chooser == KEYBOARD and not panes:
        raise click.UsageError(
            "--player-cmd takes the whole terminal; add --panes to choose from the same keyboard."
        )


def _check_shared_keyboard(player: str | None, foreign: dict[str, str], config: Config) -> None:
    if player == BOT or Role.PLAYER in foreign:
        raise click.UsageError(
            "--versus keyboard is for two people; to play a bot, use --versus bot."
        )
    try:
        bind_two_players(config.preferences.bindings, config.preferences.shared_keyboard)
    except ValueError as error:
        raise TetrisError(f"{config.path}: {error}, under [keys].") from None


def _listen(address: tuple[str, int | None] | None, for_friend: bool) -> socket.socket:
    if address is None and not for_friend:
        return sockets.listen(sockets.LOOPBACK, 0)
    host, port = address or (sockets.ALL_INTERFACES, None)
    return sockets.listen_by_default(host, port, sockets.DEFAULT_PORT)


def _web_options(listener: socket.socket, url: str | None) -> list[str]:
    from tetris_suite.screens.links import url_of

    return [f"--web-url={url or url_of(*sockets.address_of(listener))}"]


def _panes_that_fit(grid_width: int) -> int:
    columns = os.get_terminal_size(1).columns or 80
    return max(1, (columns + 1) // (2 * grid_width + _BESIDE_WELL + 1))


def _warn_of_unused(names: Sequence[str]) -> None:
    if names:
        unused = ", ".join(f"--{name}" for name in names)
        print_warning(f"{unused} cannot reach an --engine-cmd engine.")


def _without_tmux() -> str:
    return (
        "--panes needs tmux. Install it (brew install tmux, sudo dnf install tmux, or sudo apt "
        f"install tmux), or type these in three terminals: `{program()} engine --players 2`, "
        f"`{program()} ui`, `{program()} ui --role chooser`"
    )
