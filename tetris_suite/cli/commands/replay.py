import os
import re
from pathlib import Path

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.fitted_table import fitted_table
from tetris_suite.cli.output import say
from tetris_suite.core.game.game import Game
from tetris_suite.core.game.replay_format import ReplayError, RoundReplay
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.records.replay_summary import ReplaySummary, round_result, summarize
from tetris_suite.terminal.console.capabilities import require_terminal
from tetris_suite.terminal.console.preferences import STYLE_SETTINGS
from tetris_suite.terminal.replay.timeline import verify, verify_round


@click.command("replay")
@click.argument("file", required=False, metavar="[NUMBER|FILE]")
@click.option("--list", "listing", is_flag=True, help="List the saved replays, newest first.")
@click.option("--verify", is_flag=True, help="Play it without a terminal, and check its score.")
@options.shared(STYLE_SETTINGS, [options.CONFIG])
def command(file: str | None, listing: bool, verify: bool) -> None:
    replays = ReplayFolder(data_folder())
    if listing:
        if file or verify:
            raise click.UsageError("--list takes no NUMBER, no FILE and no --verify.")
        click.echo(_listing(replays))
        return
    path = _numbered(1, replays) if file is None else _find(file, replays)
    try:
        (_verify if verify else _watch)(path)
    except ReplayError as error:
        raise TetrisError(f"{path} {error}.") from None


def _find(name: str, replays: ReplayFolder) -> Path:
    # Unlike Path's methods, these raise no error for a name that is too long.
    if not os.path.exists(name) and os.path.exists(replays.folder / name):
        return replays.folder / name
    if re.fullmatch("[0-9]{1,99}", name) and not os.path.isfile(name):
        return _numbered(int(name), replays)
    return Path(name)


def _numbered(number: int, replays: ReplayFolder) -> Path:
    if not (paths := replays.newest_first()):
        raise TetrisError(f"no {_none_yet(replays)}")
    if not 1 <= number <= len(paths):
        raise TetrisError(
            f"there is no replay {number}: the latest is 1, and the oldest is {len(paths)}. "
            f"To list them: {program()} replay --list"
        )
    return paths[number - 1]


def _none_yet(replays: ReplayFolder) -> str:
    return f"replays yet in {replays.folder}. Play a game first: {program()} play"


def _listing(replays: ReplayFolder) -> str:
    rows: list[tuple[object, ...]] = []
    for number, path in enumerate(replays.newest_first(), 1):
        try:
            summary = summarize(path)
        except TetrisError:
            summary = ReplaySummary("", "", "", 0, 0, "unreadable")
        rows.append((number, *summary, path.name))
    if not rows:
        return f"No {_none_yet(replays)}"
    headings = ("#", "Date", "Player", "Game", "Score", "Lines", "Ending", "File")
    listing = fitted_table(headings, rows, ("Player", "Game", "Ending"), optional="File")
    return (
        f"{listing}\n\nTo watch one: {program()} replay NUMBER\nThe files are in {replays.folder}"
    )


def _verify(file: Path) -> None:
    replay = read_replay(file)
    if isinstance(replay, RoundReplay):
        games, mismatch = verify_round(replay)
        for board, game in games.items():
            name = replay.header.boards[board].player
            say(f"board {board}, {name}: {_counts(game)}, attack {game.garbage.attack}")
        is_whole, length = replay.winner is not None, max(game.now for game in games.values())
        verdict = f"This is the result that was recorded: {round_result(replay)}."
    else:
        game, mismatch = verify(replay)
        click.echo(_counts(game))
        is_whole, length = bool(replay.ending), replay.length
        verdict = "This is the score that was recorded."
    if mismatch:
        raise TetrisError(f"{file} does not verify: {mismatch}. It has been changed or damaged.")
    if not is_whole:
        verdict = f"The replay is cut off after {length / 1e6:.1f} s; it is right so far."
    click.echo(printable(verdict))


def _counts(game: Game) -> str:
    return f"score {game.score}, lines {game.lines}, level {game.level}, pieces {game.pieces}"


def _watch(file: Path) -> None:
    preferences, replay = options.load_config().preferences, read_replay(file)
    require_terminal(", or use --verify")

    from tetris_suite.screens.wording import exit_summary
    from tetris_suite.terminal.console.terminal import Terminal
    from tetris_suite.terminal.replay.viewer import Viewer

    terminal = Terminal(preferences)
    viewer = Viewer(replay, terminal.style, preferences.bindings)
    with terminal:
        viewer.run(terminal)
    if isinstance(replay, RoundReplay):
        say(f"Round {replay.header.number}: {round_result(replay)}.")
    else:
        say(*exit_summary(viewer.playback.view), *["The replay is cut off."] * (not replay.ending))
