"""A tournament as a page, as CSV and JSON, and as a table for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

from tetris_suite.arena.tournament.schedule import SOLO
from tetris_suite.arena.tournament.standings import (
    Game,
    Standing,
    round_robin_standings,
    solo_standings,
)
from tetris_suite.base.reports.markup import Html, tag
from tetris_suite.base.reports.report_files import write_reports
from tetris_suite.base.tables import table
from tetris_suite.core.protocol import messages as m

_TIES_TOLD = 10


class Report:
    """`planned` counts the games that are still to come too."""

    def __init__(
        self, kind: str, names: Sequence[str], games: Sequence[Game], planned: int
    ) -> None:
        self._kind, self._games, self._planned = kind, games, planned
        self._is_solo = kind == SOLO
        self.standings = (solo_standings if self._is_solo else round_robin_standings)(names, games)

    def lines(self) -> list[str]:
        rows = [self._cells(standing) for standing in self.standings]
        return [*table(self._headings, rows).split("\n"), *self._ties()]

    def leaderboard(self) -> list[m.Answer]:
        """As an engine would answer SCORES."""
        if not self._is_solo:
            return [m.Standing(s.wins or 0, s.losses or 0, 0, 0, 0, s.name) for s in self.standings]
        means = (m.Score("-", round(s.value), 0, 0, 0, 0, "-", "-", s.name) for s in self.standings)
        return [m.Table("mean score", "-", "-", "-"), *means]

    def write(self, out: Path) -> None:
        content = {
            "game": self._kind,
            "standings": [standing._asdict() for standing in self.standings],
            "games": [game._asdict() for game in self._games],
        }
        rows = [(*standing[:-1], "; ".join(standing.tied_with)) for standing in self.standings]
        title = f"{self._kind.capitalize()} tournament"
        write_reports(out, title, self._page(), [Standing._fields, *rows], content)

    @property
    def _headings(self) -> list[str]:
        counts = ["Games", "Mean score"] if self._is_solo else ["Won", "Drawn", "Lost", "Share"]
        return ["Rank", "Team", *counts, "95% interval"]

    def _cells(self, s: Standing) -> list[object]:
        form = ".0f" if self._is_solo else ".0%"
        counts = [s.games] if self._is_solo else [s.wins, s.draws, s.losses]
        interval = "unknown" if s.low is None else f"{s.low:{form}} to {s.high:{form}}"
        return [s.rank, s.name, *counts, f"{s.value:{form}}", interval]

    def _ties(self) -> list[str]:
        pairs = [(a, b) for a, b in combinations(self.standings, 2) if b.name in a.tied_with]
        lines = [f"{a.name} and {b.name} cannot be told apart." for a, b in pairs[:_TIES_TOLD]]
        lines += [f"Nor can {len(pairs) - _TIES_TOLD} more pairs."] * (len(pairs) > _TIES_TOLD)
        return lines + ["More --games would narrow the intervals."] * bool(pairs)

    def _page(self) -> Iterator[Html]:
        yield tag("p", f"{len(self._games)} of {self._planned} games have been played.")
        yield tag("h2", "Standings")
        top = max(standing.high or standing.value for standing in self.standings) or 1
        rows = (
            [*map(str, self._cells(standing)), _error_bar(standing, top if self._is_solo else 1)]
            for standing in self.standings
        )
        yield _table("standings", [*self._headings, ""], rows)
        yield tag("p", " ".join(self._ties()))
        yield tag("h2", "Cross table")
        names = [standing.name for standing in self.standings]
        about = "mean lead in score over" if self._is_solo else "wins, draws and losses against"
        yield tag("p", f"Each row has that team's {about} the team of each column.")
        crossed = ([name, *(self._against(name, other) for other in names)] for name in names)
        yield _table("grid", ["", *names], crossed)
        yield tag("h2", "Games")
        headings = ["Teams", "Seed", "Winner", "Score", "Lines", "Ending", "Replay"]
        yield _table("games", headings, map(_game_cells, self._games))

    def _against(self, name: str, other: str) -> str:
        if name == other:
            return ""
        if self._is_solo:
            ours, theirs = (
                {g.seed: g.scores[0] for g in self._games if g.teams == [who]}
                for who in (name, other)
            )
            lead = fmean([ours[seed] - theirs[seed] for seed in ours if seed in theirs] or [0])
            text = f"{lead:+.0f}"
        else:
            winners = [game.winner for game in self._games if {*game.teams} == {name, other}]
            wins, draws, losses = map(winners.count, (name, None, other))
            lead, text = wins - losses, f"{wins}-{draws}-{losses}"
        return tag("span", text, class_=f"mark {'good' if lead > 0 else 'bad' if lead else 'fair'}")


def _error_bar(standing: Standing, top: float) -> Html:
    def at(value: float | None) -> float:
        return 100 * (standing.value if value is None else value) / top

    ends = f"left: {at(standing.low):.1f}%; right: {100 - at(standing.high):.1f}%"
    point = tag("b", style=f"left: {at(standing.value):.1f}%")
    return tag("div", tag("i", style=ends), point, class_="bar")


def _game_cells(game: Game) -> list[str]:
    counts = (" : ".join(map(str, values)) for values in (game.scores, game.rows))
    ending = tag("span", game.reason, tag("small", f" {game.detail}"))
    replay = tag("a", "file", href=quote(game.replay)) if game.replay else ""
    winner = "draw" * (len(game.teams) > 1) if game.winner is None else game.winner
    return [" v ".join(game.teams), str(game.seed), winner, *counts, ending, replay]


def _table(kind: str, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    head = tag("thead", tag("tr", *(tag("th", heading) for heading in headings)))
    body = (
        tag("tr", tag("th", first), *(tag("td", cell) for cell in rest)) for first, *rest in rows
    )
    return tag("div", tag("table", head, tag("tbody", *body), class_=kind), class_="card")
