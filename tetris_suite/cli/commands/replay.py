"""`tetris replay` lists recorded games, shows one, or checks one."""

import os
import re
from contextlib import closing
from pathlib import Path

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.base.text import printable
from tetris_suite.cli.fitted_table import fitted_table
from tetris_suite.cli.option_groups import config_option, forced_ascii, load_config, setting_options
from tetris_suite.cli.output import say
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.replay_format import Replay, ReplayError, RoundReplay
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.launcher.specs import SettingValues, option_words
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import ReplaySummary, read_replay, round_result, summarize
from tetris_suite.replays import timeline
from tetris_suite.terminal.console.capabilities import require_terminal
from tetris_suite.terminal.console.preferences import STYLE_SETTINGS

_HEADINGS = ("#", "Date", "Player", "Game", "Score", "Lines", "Ending", "File")
_UNREADABLE = ReplaySummary(date="", players="", game="", score=0, lines=0, result="unreadable")


@click.command("replay")
@click.argument("file", required=False, metavar="[NUMBER|FILE]")
@click.option("--list", "lists", is_flag=True, help="List the saved replays, newest first.")
@click.option("--verify", is_flag=True, help="Play it without a terminal, and check its score.")
@setting_options("style", STYLE_SETTINGS)
@config_option()
def command(
    file: str | None, lists: bool, verify: bool, style: SettingValues, config_file: str | None
) -> None:
    """List the replays, or find one and show or verify it."""
    replays = ReplayFolder(data_folder())
    if lists:
        if file or verify:
            raise click.UsageError("--list takes no NUMBER, no FILE and no --verify.")
        _print_list(replays)
        return
    path = _find(file, replays)
    try:
        if verify:
            _verify(path)
        else:
            _watch(path, config_file, style)
    except ReplayError as error:
        raise TetrisError(f"{path} {error}.") from None


# Finding and listing


def _find(name: str | None, replays: ReplayFolder) -> Path:
    """Return the replay with this path, name or number, or else the latest."""
    if name is None:
        return _numbered(1, replays)
    # Unlike Path's methods, those of os.path raise no error for a name that is too long.
    if not os.path.exists(name) and os.path.exists(replays.folder / name):
        return replays.folder / name
    if re.fullmatch("[0-9]{1,99}", name) and not os.path.isfile(name):
        return _numbered(int(name), replays)
    return Path(name)


def _numbered(number: int, replays: ReplayFolder) -> Path:
    paths = replays.newest_first()
    if not paths:
        raise TetrisError(f"no replays yet in {replays.folder}. {_play_first()}")
    if not 1 <= number <= len(paths):
        raise TetrisError(
            f"there is no replay {number}: the latest is 1, and the oldest is {len(paths)}. "
            f"To list them: {program()} replay --list"
        )
    return paths[number - 1]


def _play_first() -> str:
    return f"Play a game first: {program()} play"


def _print_list(replays: ReplayFolder) -> None:
    rows = []
    for number, path in enumerate(replays.newest_first(), start=1):
        rows.append(_row(number, path))
    if not rows:
        click.echo(f"No replays yet in {replays.folder}. {_play_first()}")
        return
    click.echo(
        fitted_table(_HEADINGS, rows, shortened=["Player", "Game", "Ending"], optional="File")
    )
    click.echo(f"\nTo watch one: {program()} replay NUMBER\nThe files are in {replays.folder}")


def _row(number: int, path: Path) -> list[object]:
    try:
        summary = summarize(path)
    except TetrisError:
        summary = _UNREADABLE
    return [
        number,
        summary.date,
        summary.players,
        summary.game,
        summary.score,
        summary.lines,
        summary.result,
        path.name,
    ]


# Verifying


def _verify(path: Path) -> None:
    replay = read_replay(path)
    if isinstance(replay, RoundReplay):
        verdict = _verify_round(replay, path)
    else:
        verdict = _verify_game(replay, path)
    click.echo(printable(verdict))


def _verify_game(replay: Replay, path: Path) -> str:
    """Play a game again, print its counts, and return the verdict."""
    game, mismatch = timeline.verify(replay)
    click.echo(_counts(game))
    _refuse_mismatch(mismatch, path)
    if not replay.ending:
        return _right_so_far(replay.length)
    return "This is the score that was recorded."


def _verify_round(replay: RoundReplay, path: Path) -> str:
    """Play a round again, print each board's counts, and return the verdict."""
    games, mismatch = timeline.verify_round(replay)
    for board, game in games.items():
        name = replay.header.boards[board].player
        say(f"board {board}, {name}: {_counts(game)}, attack {game.garbage.attack}")
    _refuse_mismatch(mismatch, path)
    if replay.winner is None:
        return _right_so_far(max(game.now for game in games.values()))
    return f"This is the result that was recorded: {round_result(replay)}."


def _counts(game: Game) -> str:
    return f"score {game.score}, lines {game.lines}, level {game.level}, pieces {game.pieces}"


def _refuse_mismatch(mismatch: str | None, path: Path) -> None:
    if mismatch:
        raise TetrisError(f"{path} does not verify: {mismatch}. It has been changed or damaged.")


def _right_so_far(game_time: int) -> str:
    return f"The replay is cut off after {game_time / SECOND:.1f} s; it is right so far."


# Watching


def _watch(path: Path, config_file: str | None, style: SettingValues) -> None:
    """Show a replay. Whenever the user takes over, play that game, and then come back."""
    preferences = load_config(config_file, style).preferences
    replay = read_replay(path)
    require_terminal(", or use --verify")

    from tetris_suite.bots.thinker import Thinker
    from tetris_suite.screens.result_wording import exit_summary
    from tetris_suite.terminal.console.terminal import Terminal
    from tetris_suite.terminal.replay.viewer import Viewer

    viewer = Viewer(replay, preferences.bindings)
    with closing(Thinker()) as thinker:
        while True:
            with Terminal(preferences) as terminal:
                take_over = viewer.run(terminal, thinker)
            if take_over is None:
                break
            options = {
                "from": os.path.abspath(path),
                "at": f"{take_over.time / SECOND:.6f}",
                "from-board": take_over.board,
                "config": config_file,
                **style,
                **forced_ascii(),
            }
            if problems := _play_on(options):
                viewer.tell("Playing on", problems)

    if isinstance(replay, RoundReplay):
        say(f"Round {replay.header.number}: {round_result(replay)}.")
        return
    say(*exit_summary(viewer.viewing.playback.view))
    if not replay.ending:
        say("The replay is cut off.")


def _play_on(options: SettingValues) -> list[str]:
    """Run `tetris play` with these options, and return what went wrong."""
    from tetris_suite.launcher.on_terminal import run_on_terminal
    from tetris_suite.launcher.supervisor import exit_on_signals

    exit_on_signals()  # The game is our child, and must end with us.
    return run_on_terminal(["play", *option_words(options)])
