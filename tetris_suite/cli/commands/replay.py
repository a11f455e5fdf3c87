from pathlib import Path

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.base.tables import table
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.output import say
from tetris_suite.game.game import Game
from tetris_suite.game.replay_format import ReplayError, RoundReplay
from tetris_suite.replay.timeline import verify, verify_round
from tetris_suite.storage.replay_folder import ReplayFolder
from tetris_suite.storage.replay_reader import read_replay
from tetris_suite.storage.replay_summary import round_result, summarize
from tetris_suite.ui.capabilities import require_terminal
from tetris_suite.ui.preferences import STYLE_SETTINGS


@click.command("replay")
@click.argument("file", required=False, type=click.Path(path_type=Path))
@click.option("--list", "listing", is_flag=True, help="List the saved replays, newest first.")
@click.option("--verify", is_flag=True, help="Play it without a terminal, and check its score.")
@options.shared(STYLE_SETTINGS, [options.CONFIG])
def command(file: Path | None, listing: bool, verify: bool) -> None:
    replays = ReplayFolder(data_folder())
    nothing_yet = f"no replays yet in {replays.folder}. Play a game first: {program()} play"
    if listing:
        if file or verify:
            raise click.UsageError("--list takes no FILE and no --verify.")
        paths = replays.newest_first()
        if paths:
            click.echo(f"{_listing(paths)}\n\nThe files are in {replays.folder}")
        else:
            click.echo(nothing_yet[0].upper() + nothing_yet[1:])
        return
    if file is None:
        file = next(iter(replays.newest_first()), None)
    elif not file.exists() and (replays.folder / file).exists():
        file = replays.folder / file
    if file is None:
        raise TetrisError(nothing_yet)
    try:
        (_verify if verify else _watch)(file)
    except ReplayError as error:
        raise TetrisError(f"{file} {error}.") from None


def _listing(paths: list[Path]) -> str:
    rows: list[tuple[object, ...]] = []
    for path in paths:
        try:
            summary = summarize(path)
        except TetrisError:
            rows.append(("", "", "", 0, 0, "unreadable", path.name))
            continue
        rows.append((*summary, path.name))
    return table(("Date", "Player", "Game", "Score", "Lines", "Ending", "File"), rows)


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

    from tetris_suite.replay.viewer import Viewer
    from tetris_suite.ui.terminal import Terminal
    from tetris_suite.ui.wording import exit_summary

    terminal = Terminal(preferences)
    viewer = Viewer(replay, terminal.style, preferences.bindings)
    with terminal:
        viewer.run(terminal)
    if isinstance(replay, RoundReplay):
        say(f"Round {replay.header.number}: {round_result(replay)}.")
    else:
        say(*exit_summary(viewer.playback.view), *["The replay is cut off."] * (not replay.ending))
