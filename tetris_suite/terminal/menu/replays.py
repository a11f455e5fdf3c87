"""The saved replays, newest first."""

from functools import cache
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_summary import summarize
from tetris_suite.terminal.menu.screen import Menu, Row, Screen

_READ_AHEAD = 25


class Replays(Screen):
    title = "Replays"
    verb = "watch"
    headings = ("Date", "Game", "Score", "Result", "Player", "Lines")
    when_empty = "No replays yet. Each game that you play here is saved."

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._paths = ReplayFolder(data_folder()).newest_first()
        self._row = cache(_row)

    def rows(self) -> list[Row]:
        """Only the files near the cursor are read."""
        cursor = max(0, min(self.cursor, len(self._paths)))
        return [
            self._row(path) if abs(at - cursor) <= _READ_AHEAD else Row(())
            for at, path in enumerate(self._paths)
        ]


def _row(path: Path) -> Row:
    command = ["replay", path.name]
    try:
        date, players, game, score, lines, result = summarize(path)
    except TetrisError as error:
        return Row(["", "", "", "unreadable"], str(error), command)
    about = f"{players}, {game}: {score} points, {lines} lines, {result}."
    return Row([date[5:], game, str(score), result, players, str(lines)], about, command)
