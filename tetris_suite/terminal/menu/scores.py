"""The score tables, one at a time, with a chart of the user's latest games."""

from collections.abc import Sequence
from functools import cache, partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.login import login_name
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.records.games import ScoreTable, StoredGame
from tetris_suite.records.ranking import Group
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.rounds import Standing
from tetris_suite.records.score_list import ScoreList
from tetris_suite.records.score_text import title, who
from tetris_suite.records.scores import ScoreStore
from tetris_suite.screens.durations import format_duration
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.screen import Menu, Panel, Row, Screen, Shortcut

_TOP = 10
_CHART_GAMES, _CHART_HEIGHT = 26, 3


class Scores(Screen):
    verb = "watch"
    when_empty = "No scores yet. Play a game. One that you join is stored on its host's machine."

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        store = ScoreStore(data_folder())
        store.add_unsaved()
        with store.reading() as reader:
            self._tables, self._standings = ScoreList.read(reader, _TOP, groups=[Group.PEOPLE])
        self._count = len(self._tables) + bool(self._standings)
        user = Person.host(menu.config.preferences.name or login_name() or "")

        def progress(index: int) -> list[StoredGame]:
            with store.reading() as reader:
                return reader.progress(self._tables[index][0], user, _CHART_GAMES)

        self._progress = cache(progress)
        self._show(0)

    def _show(self, index: int) -> None:
        self._index, self.cursor = index % (self._count or 1), 0
        if self._index < len(self._tables):
            table = self._tables[self._index][0]
            self._progress(self._index)  # An error is shown now, and not while drawing.
            first, second = ("Time", "Score") if table.is_race else ("Score", "Time")
            self.title, self.headings = title(table), ("", "Name", first, "Lines", "Date", second)
        elif self._standings:
            self.title, self.headings = "Matches", ("Name", "Won", "Lost", "Rounds")
        else:
            self.title = "Scores"

    def rows(self) -> list[Row]:
        if self._index == len(self._tables):
            return [_standing_row(standing) for standing in self._standings]
        table, games = self._tables[self._index]
        return [_row(table, place, game) for place, game in enumerate(games, 1)]

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("left", "", partial(self._show, self._index - 1)),
            Shortcut("right", "", partial(self._show, self._index + 1)),
            Shortcut("left right", f"table {self._index + 1} of {self._count}"),
        ] * (self._count > 1)

    def panel(self, style: Style) -> Panel | None:
        if self._index == len(self._tables):
            return None
        is_race, games = self._tables[self._index][0].is_race, self._progress(self._index)
        values = [g.time_ms if is_race else g.score for g in games if _has_result(is_race, g)]
        if not values:
            return None
        best, last = (min if is_race else max)(values), values[-1]
        bars = _chart(values, style)
        labels = [
            f"{name} {format_duration(value, exact=True) if is_race else value}"
            for name, value in (("best", best), ("last", last))
        ]
        what = f"last {len(values)} {'times' if is_race else 'scores'}"
        return Panel(
            f"Your {what if len(values) > 1 else 'progress'}",
            [*bars, [(style.frame, style.dot.join(labels))]],
        )


def _has_result(is_race: bool, game: StoredGame) -> bool:
    return not is_race or game.reason == Ending.FINISHED


def _standing_row(standing: Standing) -> Row:
    wins, losses, *rounds = map(str, standing.counts)
    return Row([who(standing.label, standing.bot), wins, losses, "-".join(rounds)])


def _row(table: ScoreTable, place: int, game: StoredGame) -> Row:
    time = format_duration(game.time_ms, exact=table.is_race)
    time = time if _has_result(table.is_race, game) else "unfinished"
    first, second = (time, str(game.score)) if table.is_race else (str(game.score), time)
    cells = [str(place), who(game.label, game.bot), first, str(game.rows), game.date[:10], second]
    if game.replay and (ReplayFolder(data_folder()).folder / game.replay).is_file():
        return Row(cells, command=["replay", game.replay])
    return Row(cells, enter=_no_replay)


def _no_replay() -> None:
    raise TetrisError("That game's replay is no longer kept.")


def _chart(values: Sequence[int], style: Style) -> list[Line]:
    """A bar for each value, from zero."""
    marks = " .:#" if style.ascii else " ▁▂▃▄▅▆▇█"
    steps, width = len(marks) - 1, min(_CHART_GAMES // len(values), 3)
    heights = [max(1, round(v * steps * _CHART_HEIGHT / max(*values, 1))) for v in values]
    rows = (
        "".join(marks[max(0, min(height - row * steps, steps))] * width for height in heights)
        for row in reversed(range(_CHART_HEIGHT))
    )
    return [[(style.accent, row.ljust(_CHART_GAMES))] for row in rows]
