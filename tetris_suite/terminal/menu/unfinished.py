"""This module lists the games that the user can continue, the last to be played first."""

from tetris_suite.base.paths import data_folder
from tetris_suite.records.unfinished import ContinuableGame, continuable_games
from tetris_suite.terminal.menu.game_form import with_usual_look
from tetris_suite.terminal.menu.screen import Menu, MenuRow, MenuScreen


class UnfinishedScreen(MenuScreen):
    """This screen has a row for each unfinished game, and Enter continues it."""

    title = "Unfinished games"
    verb = "continue"
    headings = ("Started", "Game", "Score", "Lines", "Player")
    when_empty = "No game is left to continue."

    def __init__(self, menu: Menu) -> None:
        super().__init__(menu)
        self.games = continuable_games(data_folder())

    def refresh(self) -> None:
        self.games = continuable_games(data_folder())
        self.cursor = 0  # The game that was just left is now the first.

    def rows(self) -> list[MenuRow]:
        rows = []
        for game in self.games:
            facts = facts_of(game)
            cells = [facts[heading] for heading in self.headings]
            rows.append(MenuRow(cells, command=self.command_for(game)))
        return rows

    def command_for(self, game: ContinuableGame) -> list[str]:
        """Return the command that continues a game, with the keys and colours for its rules."""
        return with_usual_look(["play", "--continue", game.name], self.menu.config, game.rules)


def facts_of(game: ContinuableGame) -> dict[str, str]:
    """Return what the menu says of a game, by label."""
    day, _, time = game.date.partition("T")
    return {
        "Game": f"{game.rules} {game.mode}",
        "Score": str(game.score),
        "Lines": str(game.lines),
        "Started": f"{day} {time[: len('HH:MM')]}",
        "Player": game.who.player.name,
    }
