"""This module shows the score tables, each with a chart of the user's latest games.

After the last table comes one more page, with everyone's record in matches.
"""

from collections.abc import Sequence
from functools import partial

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.names import login_name
from tetris_suite.base.paths import data_folder
from tetris_suite.base.text import format_duration
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.enums import Ending
from tetris_suite.records.games import Group, MatchRecord, ScoreTable, StoredGame, title, who
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.score_list import ListedTable, ScoreList
from tetris_suite.records.scores import ScoreStore
from tetris_suite.terminal.console.canvas import Line
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.menu.game_form import with_usual_look
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen, Shortcut, SidePanel

_GAMES_IN_A_TABLE = 10
_CHART_WIDTH = 26
"""The chart has this many columns, and so shows at most this many games."""
_CHART_HEIGHT = 3
_WIDEST_BAR = 3


class ScoresScreen(MenuScreen):
    """This screen shows one table. The arrows go to the others, and Enter watches a game."""

    title = "Scores"
    verb = "watch"
    when_empty = "No scores yet. Play a game. One that you join is stored on its host's machine."

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self._store = ScoreStore(data_folder())
        self._store.add_set_aside()
        with self._store.reading() as reader:
            scores = ScoreList.read(reader, top=_GAMES_IN_A_TABLE, groups=[Group.PEOPLE])
        self._tables: list[ListedTable] = scores.tables
        self._match_records = scores.standings
        self._page_count = len(self._tables)
        if self._match_records:
            self._page_count += 1
        self._page = 0
        self._own_games: list[StoredGame] = []
        """The chart shows the user's latest games in the present table."""
        if self._page_count:
            self._turn_to(0)

    def rows(self) -> list[MenuRow]:
        listed = self._shown_table
        if listed is None:
            return [_match_record_row(record) for record in self._match_records]
        places = zip(listed.table.ranks_of(listed.games), listed.games, strict=True)
        return [_game_row(self.menu, listed.table, place, game) for place, game in places]

    def shortcuts(self) -> list[Shortcut]:
        if self._page_count < 2:
            return []
        return [
            Shortcut("left", label="", action=partial(self._turn_to, self._page - 1)),
            Shortcut("right", label="", action=partial(self._turn_to, self._page + 1)),
            Shortcut("left right", f"table {self._page + 1} of {self._page_count}"),
        ]

    def panel(self, style: Style) -> SidePanel | None:
        listed = self._shown_table
        if listed is None:
            return None
        return _progress_panel(listed.table, self._own_games, style)

    @property
    def _shown_table(self) -> ListedTable | None:
        """This is None on the page of matches."""
        return self._tables[self._page] if self._page < len(self._tables) else None

    def _turn_to(self, page: int) -> None:
        page %= self._page_count
        if page < len(self._tables):
            table = self._tables[page].table
            # Reading comes first, so that a failure leaves the old page whole.
            self._own_games = self._read_own_games(table)
            self.title = title(table)
            if table.is_race:
                self.headings = ("", "Name", "Time", "Lines", "Date", "Score")
            else:
                self.headings = ("", "Name", "Score", "Lines", "Date", "Time")
        else:
            self.title = "Matches"
            self.headings = ("Name", "Won", "Lost", "Rounds")
        self._page = page
        self.cursor = 0

    def _read_own_games(self, table: ScoreTable) -> list[StoredGame]:
        user = Person.host(self.menu.config.preferences.name or login_name() or "")
        with self._store.reading() as reader:
            return reader.progress(table, user, _CHART_WIDTH)


def _match_record_row(record: MatchRecord) -> MenuRow:
    rounds = f"{record.rounds_won}-{record.rounds_lost}-{record.rounds_drawn}"
    return MenuRow([who(record.label, record.bot), str(record.wins), str(record.losses), rounds])


def _game_row(menu: Menu, table: ScoreTable, place: int | None, game: StoredGame) -> MenuRow:
    """Return a game's row. The figure by which the table is ranked comes before the other."""
    name = who(game.label, game.bot)
    score = str(game.score)
    day, _, _time_of_day = game.date.partition("T")
    time = format_duration(game.time_ms, exact=table.is_race)
    if table.is_race:
        rank = str(place)
        if place is None:
            rank = ""
            time = "unfinished"
        cells = [rank, name, time, str(game.rows), day, score]
    else:
        cells = [str(place), name, score, str(game.rows), day, time]

    if game.replay and (ReplayFolder(data_folder()).folder / game.replay).is_file():
        command = with_usual_look(["replay", game.replay], menu.config, table.rules)
        return MenuRow(cells, command=command)
    return MenuRow(cells, on_enter=_say_replay_is_gone)


def _say_replay_is_gone() -> None:
    raise TetrisError("That game's replay is no longer kept.")


def _progress_panel(table: ScoreTable, games: list[StoredGame], style: Style) -> SidePanel | None:
    """Return a chart of these games' times or scores, with the best and the last below it."""
    if table.is_race:
        values = [game.time_ms for game in games if game.reason == Ending.FINISHED]
    else:
        values = [game.score for game in games]
    if not values:
        return None

    if table.is_race:
        what = "times"
        best = format_duration(min(values), exact=True)
        last = format_duration(values[-1], exact=True)
    else:
        what = "scores"
        best = str(max(values))
        last = str(values[-1])
    heading = f"Your last {len(values)} {what}" if len(values) > 1 else "Your progress"
    caption = [(style.frame, f"best {best}{style.dot}last {last}")]
    return SidePanel(heading, [*_chart(values, style), caption])


def _chart(values: Sequence[int], style: Style) -> list[Line]:
    """Draw a bar for each value, from zero. The largest fills the chart's height."""
    # Each mark fills one step more of a character than the one before it.
    marks = " .:#" if style.ascii else " ▁▂▃▄▅▆▇█"
    steps_in_a_line = len(marks) - 1
    steps_in_all = steps_in_a_line * _CHART_HEIGHT
    largest = max(*values, 1)
    heights = [max(1, round(value * steps_in_all / largest)) for value in values]
    bar_width = min(_CHART_WIDTH // len(values), _WIDEST_BAR)

    lines: list[Line] = []
    for line in reversed(range(_CHART_HEIGHT)):
        steps_below = line * steps_in_a_line
        text = ""
        for height in heights:
            filled = max(0, min(height - steps_below, steps_in_a_line))
            text += marks[filled] * bar_width
        lines.append([(style.accent, text.ljust(_CHART_WIDTH))])
    return lines
