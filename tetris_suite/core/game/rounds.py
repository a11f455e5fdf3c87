"""Who has won a round, for a room as it plays and for a replay as it is verified."""

from collections.abc import Collection, Mapping

from tetris_suite.core.game.game import Game
from tetris_suite.core.protocol.enums import Duel, Ending
from tetris_suite.core.rules.match_settings import MatchSettings

DRAW = 0
_STANDING = (None, Ending.STOPPED, Ending.TIME_UP)


def winner_of(
    match: MatchSettings, games: Mapping[int, Game], players: Collection[int]
) -> int | None:
    """A board, DRAW, or None while the round goes on.

    `games` are those that have started, by board. `players` are the boards that have not forfeited.
    """
    if len(players) < 2:
        return _only(players)
    if match.duel == Duel.TURNS:
        if len(games) < 2 or not (games[2].ending or games[2].score > games[1].score):
            return None
        return _highest(games)
    if finished := [board for board, game in games.items() if game.ending is Ending.FINISHED]:
        return _only(finished)
    standing = {board: game for board, game in games.items() if game.ending in _STANDING}
    if games and len(standing) < 2:
        return _only(standing)
    is_time_up = any(game.ending is Ending.TIME_UP for game in standing.values())
    return _highest(standing) if is_time_up else None


def _highest(games: Mapping[int, Game]) -> int:
    best = max(game.score for game in games.values())
    return _only([board for board, game in games.items() if game.score == best])


def _only(boards: Collection[int]) -> int:
    return min(boards) if len(boards) == 1 else DRAW
