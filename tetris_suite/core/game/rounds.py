"""Who has won a round, and in what order the others came, for a room and a replay alike."""

from collections.abc import Collection, Mapping

from tetris_suite.core.game.game import Game
from tetris_suite.core.protocol.enums import Duel, Ending
from tetris_suite.core.rules.match_settings import MatchSettings
from tetris_suite.core.rules.modes import MODES

DRAW = 0
"""In place of the winning board, this means that nobody won."""
_STANDING = (None, Ending.STOPPED, Ending.TIME_UP)
"""A board whose game has one of these endings was not knocked out."""


def winner_of(
    match: MatchSettings, games: Mapping[int, Game], players: Collection[int]
) -> int | None:
    """Return the board that has won, or DRAW, or None while the round goes on.

    `games` are those that have started, by board. `players` are the boards that have not forfeited.
    """
    if len(players) < 2:
        return _only(players)
    if match.duel == Duel.TURNS:
        return _winner_of_turns(games)

    for game in games.values():
        if game.ending:
            return _winner_after_an_ending(games)
    return None


def places_in(
    match: MatchSettings, games: Mapping[int, Game], winner: int | None
) -> tuple[int, ...]:
    """Give each board's place in a round. Boards that did equally well share one.

    After the winner come the boards that still stand, by the figure that the mode is played for,
    and then the others, by how long they lasted. So a board's place is settled once it is out.
    """

    def merit(board: int) -> tuple[bool, bool, int]:
        game = games.get(board)
        if match.duel == Duel.TURNS:
            return board == winner, False, 0
        if game is None:
            return board == winner, False, -1
        if game.ending in (*_STANDING, Ending.FINISHED):
            return board == winner, True, _progress(game)
        return board == winner, False, game.now

    merits = [merit(board) for board in range(1, match.boards + 1)]
    return tuple(1 + len([other for other in merits if other > own]) for own in merits)


def _progress(game: Game) -> int:
    mode = MODES[game.settings.mode]
    if game.left_to_dig is not None:
        return -game.left_to_dig
    if mode.goal_lines:
        return min(game.lines, mode.goal_lines)
    return game.score if mode.is_won_by_score else 0


def _winner_after_an_ending(games: Mapping[int, Game]) -> int | None:
    finished = [board for board, game in games.items() if game.ending is Ending.FINISHED]
    if finished:
        return _only(finished)
    standing = {board: game for board, game in games.items() if game.ending in _STANDING}
    if len(standing) < 2:
        return _only(standing)
    if any(game.ending is Ending.TIME_UP for game in standing.values()):
        return _highest_score(standing)
    return None


def _winner_of_turns(games: Mapping[int, Game]) -> int | None:
    """Board 2 plays second. The round is decided once it has passed board 1's score, or ended."""
    if len(games) < 2:
        return None
    if games[2].ending or games[2].score > games[1].score:
        return _highest_score(games)
    return None


def _highest_score(games: Mapping[int, Game]) -> int:
    best = max(game.score for game in games.values())
    return _only([board for board, game in games.items() if game.score == best])


def _only(boards: Collection[int]) -> int:
    """Return the one board among these, or DRAW if there are none or several."""
    return min(boards) if len(boards) == 1 else DRAW
