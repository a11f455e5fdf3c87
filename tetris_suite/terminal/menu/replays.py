"""This module lists the saved replays, newest first."""

from functools import cache, partial
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.paths import data_folder
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import summarize
from tetris_suite.terminal.menu.game_form import with_usual_look
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen

_READ_AHEAD = 25
"""Only this many files on each side of the cursor are read. That is more than a window shows."""


class ReplaysScreen(MenuScreen):
    """This screen has a row for each replay, and Enter watches it."""

    title = "Replays"
    verb = "watch"
    headings = ("Date", "Game", "Score", "Result", "Player", "Lines")
    when_empty = "No replays yet. Each game that you play here is saved."

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._paths = ReplayFolder(data_folder()).newest_first()
        self._row_of = cache(partial(_read_row, menu))

    def refresh(self) -> None:
        # Playing on from a replay makes another, and the cursor should stay with the first.
        watched = self._paths[self.cursor]
        self._paths = ReplayFolder(data_folder()).newest_first()
        if watched in self._paths:
            self.cursor = self._paths.index(watched)

    def rows(self) -> list[MenuRow]:
        cursor = max(0, min(self.cursor, len(self._paths)))
        rows = []
        for index, path in enumerate(self._paths):
            if abs(index - cursor) <= _READ_AHEAD:
                rows.append(self._row_of(path))
            else:
                rows.append(MenuRow(cells=()))
        return rows


def _read_row(menu: Menu, path: Path) -> MenuRow:
    command = ["replay", path.name]
    try:
        replay = summarize(path)
    except TetrisError as error:
        return MenuRow(["", "", "", "unreadable"], str(error), command)
    _year, _, date = replay.date.partition("-")
    cells = [date, replay.game, str(replay.score), replay.result, replay.players, str(replay.lines)]
    counts = f"{replay.score} points, {replay.lines} lines"
    about = f"{replay.players}, {replay.game}: {counts}, {replay.result}."
    rules, _, _ = replay.game.partition(" ")
    return MenuRow(cells, about, with_usual_look(command, menu.config, rules))
