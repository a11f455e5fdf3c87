"""The `tetris` command: finds the subcommand, and turns every expected failure into one line."""

import gc
import importlib
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.process import defer_collection, import_asyncio_without_tls
from tetris_suite.cli.output import abandon_stdout, print_error, report_to_parent
from tetris_suite.launcher import reports

_SECTIONS = {
    "Playing": {
        "play": "Play a game: starts an engine (the server) and joins it.",
        "join": "Play, choose or watch on another machine, by its link or address.",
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
        "example": "Write an example engine, client or bot into this folder.",
        "check": "Test any team's engine or client against the quiz.",
        "match": "Play a series of games between programs.",
        "tournament": "Rank a class's bots: alone, in versus or in duels.",
        "proxy": "Let any team's client use another dialect's engine, or a link.",
    },
}
_SUMMARIES = {**_SECTIONS["Playing"], **_SECTIONS["Hosting"], **_SECTIONS["Testing"]}
_HIDDEN_COMMANDS = ("game",)

_SUCCESS = 0
_FAILURE = 1
_WRONG_USAGE = 2
_INTERRUPTED = 130
_USE_ASYNCIO_WITHOUT_TLS = ("engine", "ui")
"""A game waits for these two to start. The console has asyncio only through prompt_toolkit."""


class _LazyGroup(click.Group):
    """A lazy group imports only the command that runs, to keep start-up quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES and cmd_name not in _HIDDEN_COMMANDS:
            return None
        if cmd_name in _USE_ASYNCIO_WITHOUT_TLS:
            import_asyncio_without_tls()
        module = importlib.import_module(f"{__package__}.commands.{cmd_name}")
        command: click.Command = module.command
        command.help = _SUMMARIES.get(cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(len(name) for name in _SUMMARIES)
        for title, summaries in _SECTIONS.items():
            rows = [(name.ljust(width), summary) for name, summary in summaries.items()]
            with formatter.section(title):
                formatter.write_dl(rows)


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
    if _has_terminal():
        _open_menu()
    else:
        click.echo(ctx.get_help())


def _has_terminal() -> bool:
    from tetris_suite.terminal.console.capabilities import require_terminal

    try:
        require_terminal()
    except TetrisError:
        return False
    return True


def _open_menu() -> None:
    import_asyncio_without_tls()
    from tetris_suite.terminal.menu import app
    from tetris_suite.terminal.menu.home import Home
    from tetris_suite.terminal.menu.screen import Menu

    app.run(Home(Menu()))


def main() -> NoReturn:
    """Set this process up, run its command line, and exit."""
    if sys.getfilesystemencoding() == "ascii":
        # No name or path with an accent could be read from a command line, or put on one.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    defer_collection()
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    status = run(sys.argv[1:])
    gc.freeze()  # Python would otherwise search all that was imported for garbage as it exits.
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Run `tetris ARGUMENTS`, print its error if it fails, and return its exit status."""
    try:
        status = tetris.main(arguments, prog_name="tetris", standalone_mode=False)
        if sys.stdout:
            sys.stdout.flush()  # A full disk must show here, and not as Python exits.
        return status or _SUCCESS
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return _SUCCESS
    except click.UsageError as error:
        print_error(_usage_message(error))
        return _WRONG_USAGE
    except click.ClickException as error:
        print_error(error.format_message())
        return error.exit_code
    except TetrisError as error:
        print_error(str(error), error.output)
        return _FAILURE
    except (click.Abort, KeyboardInterrupt):
        return _INTERRUPTED
    except BrokenPipeError:
        os._exit(_FAILURE)  # The reader has gone, and an ordinary exit would write once more.
    except OSError as error:
        abandon_stdout()
        print_error(_system_message(error))
        return _FAILURE


def _usage_message(error: click.UsageError) -> str:
    """Put Click's complaint on one line, with the command that gives help."""
    from tetris_suite.base.command_hints import program

    message = " ".join(error.format_message().split())
    if not message.endswith((".", "?", ")")):
        message += "."
    command = program()
    if error.ctx:
        command += error.ctx.command_path.removeprefix("tetris")
    return f"{message} See: {command} --help"


def _system_message(error: OSError) -> str:
    cause = str(error.strerror or error)
    if error.filename:
        cause = f"{error.filename}: {cause}"
    return f"{cause}. Check the disk, its permissions and the system's limits."
