"""The `tetris` command: finds the subcommand, and turns every expected failure into one line."""

import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from tetris_suite.base import gc_tuning
from tetris_suite.base.errors import TetrisError
from tetris_suite.cli.output import abandon_stdout, print_error, report_to_parent
from tetris_suite.launcher import reports

_GROUPS = {
    "Playing": {
        "play": "Play a game: starts an engine (the server) and joins it.",
        "join": "See the games on another machine, and play, choose or watch.",
        "ui": "Take one seat on an engine, ours or another team's.",
        "scores": "List the best games of this machine, or of an engine elsewhere.",
        "replay": "Watch a recorded game: the last one, number N, or a file.",
        "config": "Show the settings in force, and where each came from.",
    },
    "Hosting": {
        "host": "Run games for a group, who join from terminals, browsers and phones.",
        "engine": "Run games for people and bots to join.",
        "web": "Let browsers and phones play on any engine.",
        "rooms": "List an engine's rooms, close one, or remove someone.",
        "bot": "Let the computer play or choose, on any engine.",
    },
    "Testing": {
        "check": "Test any team's engine or client against the quiz.",
        "match": "Play a series of games between programs.",
        "tournament": "Rank a class's bots: alone, in versus or in duels.",
        "proxy": "Translate between an engine and clients of another dialect.",
    },
}
_COMMANDS = {name: about for group in _GROUPS.values() for name, about in group.items()}
_JOB_COMMAND = "game"
_USAGE_STATUS = 2


class _LazyGroup(click.Group):
    """Imports only the command that runs, to keep start-up quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in (*_COMMANDS, _JOB_COMMAND):
            return None
        module = importlib.import_module(f"{__package__}.commands.{cmd_name}")
        command: click.Command = module.command
        command.help = _COMMANDS.get(cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for title, group in _GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), about) for name, about in group.items()])


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="tetris-suite")
@click.option(reports.OPTION, "has_parent", is_flag=True, hidden=True)
@click.pass_context
def tetris(ctx: click.Context, has_parent: bool) -> None:
    """Terminal Tetris for players, a piece chooser and spectators. Alone, it opens the menu.

    "The quiz" is Perl Quiz of the Week #23, whose rules and protocol are the default.
    """
    if has_parent:
        report_to_parent()
    if ctx.invoked_subcommand:
        return
    from tetris_suite.terminal.console.capabilities import require_terminal

    try:
        require_terminal()
    except TetrisError:
        click.echo(ctx.get_help())
        return
    from tetris_suite.terminal.menu.app import run
    from tetris_suite.terminal.menu.home import Home
    from tetris_suite.terminal.menu.screen import Menu

    run(Home(Menu()))


def main() -> NoReturn:
    if sys.getfilesystemencoding() == "ascii":
        # No name or path with an accent could be read from a command line, or put on one.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc_tuning.defer_collection()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    try:
        status = tetris.main(prog_name="tetris", standalone_mode=False)
        if sys.stdout:
            sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        status = 0
    except click.UsageError as error:
        _fail(_usage_message(error), _USAGE_STATUS)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except TetrisError as error:
        _fail(str(error), 1, error.output)
    except (click.Abort, KeyboardInterrupt):
        status = 130
    except BrokenPipeError:
        os._exit(1)
    except OSError as error:
        abandon_stdout()
        cause = ": ".join(str(part) for part in (error.filename, error.strerror or error) if part)
        _fail(f"{cause}. Check the disk, its permissions and the system's limits.", 1)
    sys.exit(status or 0)


def _usage_message(error: click.UsageError) -> str:
    from tetris_suite.base.command_hints import program

    path = error.ctx.command_path.split()[1:] if error.ctx else []
    message = " ".join(error.format_message().split())
    stop = "" if message.endswith((".", "?", ")")) else "."
    return f"{message}{stop} See: {' '.join([program(), *path])} --help"


def _fail(message: str, status: int, output: Sequence[str] = ()) -> NoReturn:
    print_error(message, output)
    sys.exit(status)
