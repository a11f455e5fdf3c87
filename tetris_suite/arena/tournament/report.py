"""Show a tournament as a table for the terminal, as a leaderboard for the wall, and as files."""

from collections.abc import Iterable, Sequence
from importlib.resources import files
from itertools import combinations
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

from tetris_suite.arena.results import Forfeit
from tetris_suite.arena.tournament.schedule import TournamentKind
from tetris_suite.arena.tournament.standings import (
    Showing,
    TeamStanding,
    TournamentGame,
    leads,
    round_robin_standing,
    round_robin_standings,
    scores_by_seed,
    solo_standings,
)
from tetris_suite.base.reports import Html, tag, write_reports
from tetris_suite.core.protocol import messages as m

_MOST_TIES_NAMED = 10
_GAME_HEADINGS = ("Teams", "Seed", "Winner", "Score", "Lines", "Ending", "Replay")
_FOR_BROKEN_BOT = {Showing.NEVER_FINISHED: "never finished", Showing.NEVER_PLAYED: "never played"}


class TournamentReport:
    """A report shows the games so far. `planned` counts those that are still to come too."""

    def __init__(
        self, kind: str, names: Sequence[str], games: Sequence[TournamentGame], planned: int
    ) -> None:
        self._kind = kind
        self._games = games
        self._planned = planned
        self._is_solo = kind == TournamentKind.SOLO
        if self._is_solo:
            self.standings = solo_standings(names, games)
        else:
            self.standings = round_robin_standings(names, games)

    def rows(self) -> list[list[object]]:
        """Return the standings as the rows of a table, which go under `headings`."""
        return [self._cells(standing) for standing in self.standings]

    def leaderboard(self, is_final: bool) -> list[m.Answer]:
        """Return the standings as the answer to SCORES, which is what the wall reads."""
        figures = "mean score" if self._is_solo else "won-drawn-lost"
        when = "Final standings" if is_final else "Standings"
        placings = [m.Placing(each.rank, each.name, self._figure(each)) for each in self.standings]
        return [m.Ranking(f"{when}: {figures}", final=is_final), *placings]

    def write(self, out: Path) -> None:
        """Write the page, the CSV and the JSON in the folder `out`."""
        title = f"{self._kind.capitalize()} tournament"
        page = [
            tag("p", f"{len(self._games)} of {self._planned} games have been played."),
            *self._standings_section(),
            *self._cross_table_section(),
            tag("h2", "Games"),
            _table("games", _GAME_HEADINGS, map(_game_cells, self._games)),
        ]
        rows = [TeamStanding._fields, *map(_csv_row, self.standings)]
        content = {
            "game": self._kind,
            "standings": [standing._asdict() for standing in self.standings],
            "games": [_game_json(game) for game in self._games],
        }
        style = files(__package__).joinpath("page.css").read_text("utf-8")
        write_reports(out, title, body=page, rows=rows, content=content, style=style)

    def _figure(self, standing: TeamStanding) -> str:
        if self._is_solo:
            return f"{standing.value:.0f}"
        return _counts(standing)

    def headings(self) -> list[str]:
        """Return the headings of the standings' columns."""
        if self._is_solo:
            return ["Rank", "Team", "Games", "Mean score", "95% interval"]
        return ["Rank", "Team", "Won", "Drawn", "Lost", "Share", "95% interval"]

    def _cells(self, standing: TeamStanding) -> list[object]:
        counts: list[object]
        if self._is_solo:
            counts = [standing.games]
            form = ".0f"
        else:
            counts = [standing.wins, standing.draws, standing.losses]
            form = ".0%"
        interval = "unknown"
        if standing.showing is not Showing.PLAYED:
            interval = _FOR_BROKEN_BOT[standing.showing]
        elif standing.low is not None:
            interval = f"{standing.low:{form}} to {standing.high:{form}}"
        return [standing.rank, standing.name, *counts, f"{standing.value:{form}}", interval]

    def notes(self) -> list[str]:
        """Return the sentences that go below the standings."""
        notes = self._sentences_on_ties()
        unwon = [game for game in self._games if not all(map(game.counts_for, game.teams))]
        if unwon:
            notes.append(
                f"In {len(unwon)} of the rounds, an earlier release stopped at a forfeit, so "
                "nobody has won them. Give another --out to play afresh."
            )
        return notes

    def _sentences_on_ties(self) -> list[str]:
        ties = [
            f"{one.name} and {other.name} cannot be told apart."
            for one, other in combinations(self.standings, 2)
            if other.name in one.tied_with and one.showing is Showing.PLAYED
        ]
        if not ties:
            return []
        sentences = ties[:_MOST_TIES_NAMED]
        if len(ties) > _MOST_TIES_NAMED:
            sentences.append(f"Nor can {len(ties) - _MOST_TIES_NAMED} more pairs.")
        sentences.append("More --games would narrow the intervals.")
        return sentences

    def _standings_section(self) -> list[Html]:
        full_scale = 1.0
        if self._is_solo:
            full_scale = max(standing.high or standing.value for standing in self.standings) or 1
        rows = []
        for standing in self.standings:
            cells = [str(cell) for cell in self._cells(standing)]
            rows.append([*cells, _error_bar(standing, full_scale)])
        return [
            tag("h2", "Standings"),
            _table("standings", [*self.headings(), ""], rows),
            tag("p", " ".join(self.notes())),
        ]

    def _cross_table_section(self) -> list[Html]:
        # A column is too narrow for a name, so it has the number of that team's row.
        names = [standing.name for standing in self.standings]
        headings = [""]
        rows = []
        for number, name in enumerate(names, start=1):
            headings.append(tag("span", str(number), title=name))
            own_games = [game for game in self._games if name in game.teams]
            cells = [self._cross_table_cell(name, other, own_games) for other in names]
            rows.append([tag("span", tag("small", str(number)), f" {name}"), *cells])
        about = "mean lead in score over" if self._is_solo else "wins, draws and losses against"
        return [
            tag("h2", "Cross table"),
            tag("p", f"Each row has that team's {about} the team with the column's number."),
            _table("cross", headings, rows),
        ]

    def _cross_table_cell(self, name: str, other: str, own_games: Sequence[TournamentGame]) -> str:
        if name == other:
            return ""
        if self._is_solo:
            by_seed = leads(scores_by_seed(name, own_games), scores_by_seed(other, self._games))
            lead = fmean(by_seed) if by_seed else 0
            return _marked(f"{lead:+.0f}", lead, about=f"{name} v {other}")
        standing = round_robin_standing(name, [game for game in own_games if other in game.teams])
        lead = (standing.wins or 0) - (standing.losses or 0)
        return _marked(_counts(standing), lead, about=f"{name} v {other}")


def _counts(standing: TeamStanding) -> str:
    return f"{standing.wins}-{standing.draws}-{standing.losses}"


def _csv_row(standing: TeamStanding) -> list[object]:
    cells = standing._asdict()
    cells["tied_with"] = "; ".join(standing.tied_with)
    return list(cells.values())


def _game_json(game: TournamentGame) -> dict[str, object]:
    result = game.result
    return {
        "teams": game.teams,
        "seed": result.seed,
        "winner": game.winner,
        "losers": game.losers,
        "reason": result.reason,
        "detail": result.detail,
        "scores": game.scores,
        "rows": [board.lines for board in result.boards],
        "pieces": [board.pieces for board in result.boards],
        "replay": game.replay,
    }


def _game_cells(game: TournamentGame) -> list[str]:
    result = game.result
    if game.winner is not None:
        winner = game.winner
    elif game.is_draw:
        winner = "draw"
    elif len(game.teams) > 1:
        winner = "nobody"
    else:
        winner = ""
    scores = " : ".join(str(score) for score in game.scores)
    lines = " : ".join(str(board.lines) for board in result.boards)
    forfeits = [_forfeit_note(game, forfeit) for forfeit in result.forfeits]
    ending = tag("div", result.reason, *forfeits)
    replay = ""
    if game.replay:
        replay = tag("a", "file", href=quote(game.replay))
    return [" v ".join(game.teams), str(result.seed), winner, scores, lines, ending, replay]


def _forfeit_note(game: TournamentGame, forfeit: Forfeit) -> Html:
    """Return what a team did, which opens to show what it wrote."""
    text = f"{game.teams[forfeit.board - 1]}: {forfeit.detail or forfeit.reason}"
    if not forfeit.output:
        return tag("small", text)
    return tag("details", tag("summary", text), tag("pre", "\n".join(forfeit.output)))


def _marked(text: str, lead: float, about: str) -> Html:
    """Return a cell of the cross table, in the colour for a team that leads by this much."""
    if lead > 0:
        colour = "good"
    elif lead < 0:
        colour = "bad"
    else:
        colour = "fair"
    return tag("span", text, class_=f"mark {colour}", title=about)


def _error_bar(standing: TeamStanding, full_scale: float) -> Html:
    """Return a point at the team's value, on a bar that spans its interval."""
    low = standing.value if standing.low is None else standing.low
    high = standing.value if standing.high is None else standing.high

    def percent(value: float) -> float:
        return 100 * value / full_scale

    span = tag("i", style=f"left: {percent(low):.1f}%; right: {100 - percent(high):.1f}%")
    point = tag("b", style=f"left: {percent(standing.value):.1f}%")
    return tag("div", span, point, class_="bar")


def _table(css_class: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """Return a table in which the first cell of each row is that row's heading."""
    heading_cells = [tag("th", heading) for heading in headings]
    body_rows = []
    for first, *rest in rows:
        cells = [tag("td", cell) for cell in rest]
        body_rows.append(tag("tr", tag("th", first), *cells))
    head = tag("thead", tag("tr", *heading_cells))
    body = tag("tbody", *body_rows)
    return tag("div", tag("table", head, body, class_=css_class), class_="card")
