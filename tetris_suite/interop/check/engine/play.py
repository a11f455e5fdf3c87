"""Playing on, piece after piece and game after game, until a case has seen what it needs."""

from collections.abc import Callable
from contextlib import suppress

from tetris_suite.interop.check.case import InconclusiveError, SkipError
from tetris_suite.interop.check.engine import measure, planner, steering
from tetris_suite.interop.check.engine.game import FollowedGame, GameLostError
from tetris_suite.interop.check.engine.geometry import bottom, left, right, top
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.target import SHORT_WAIT, TIMEOUT, GameLink
from tetris_suite.interop.check.logged_socket import Condition

ROOM_TO_THE_LEFT = 2

_PIECES_FOR_ROOM = 3
_ROWS_FOR_ODD_WORDS = 14
_MOST_PIECES = 200
_MOST_GAMES_LOST = 12
_PERIODS_KEPT = 20
_ROWS_OF_NEW_PIECE = 2


def measured_game(harness: EngineHarness) -> FollowedGame:
    """Return a game with a piece in the air, on a grid whose width and floor are known."""
    game = harness.play()
    measure.width(game)
    measure.floor(game)
    steering.take(game)
    return game


def game_with_room(harness: EngineHarness, rows: int = 8) -> FollowedGame:
    """Return a game whose piece has this many rows to fall, or as many as a new piece has."""
    game = harness.play()
    piece = steering.take(game)
    is_new = top(piece) >= game.grid.ceiling - _ROWS_OF_NEW_PIECE
    if game.clearance >= rows or is_new:
        return game
    if game.grid.floor is None or game.grid.width is None:
        steering.steer_to(game, column=0)
        steering.await_next(game)
    else:
        place_tidily(game)
    steering.take(game)
    return game


def game_with_room_sideways(harness: EngineHarness) -> FollowedGame:
    """Return a game whose piece has two free columns to its left, and one to its right."""
    for _ in range(_PIECES_FOR_ROOM):
        width = measure.width(game_with_room(harness, rows=4))
        game = game_with_room(harness, rows=_ROWS_FOR_ODD_WORDS)
        piece_width = right(game.piece) - left(game.piece) + 1
        last_column = width - piece_width - 1
        if last_column >= ROOM_TO_THE_LEFT:
            column = max(left(game.piece), ROOM_TO_THE_LEFT + 1)  # The wall may be at fault.
            steering.steer_to(game, min(column, last_column))
            return game
        place_tidily(game)
    raise SkipError("The grid is too narrow for it.")


def await_reading(game: FollowedGame) -> None:
    """Wait until the engine has had its chance to read what was sent, which may have no answer.

    A fall shows that the engine is being run, as a mere wait would not on a busy machine.
    """
    game.wait(SHORT_WAIT / 4)
    row = bottom(game.taken_piece())
    game.wait(TIMEOUT, lambda: bottom(game.taken_piece()) < row)


def place_tidily(game: FollowedGame) -> None:
    """Play the piece to where it helps to fill rows, and try whatever can be tried on the way."""
    _compare_watchers(game)
    measure.later_period(game)
    steering.try_rotations(game)
    steering.aim(game, planner.tidy(game))
    steering.land(game)


def play_until(
    harness: EngineHarness,
    is_seen: Condition,
    aim: str,
    place: Callable[[FollowedGame], None] = place_tidily,
) -> None:
    """Play each piece with `place` until the condition holds, or skip the case if it never does.

    `aim` ends the sentence "The checker could not".
    """
    games_lost = 0
    for _ in range(_MOST_PIECES):
        if is_seen():
            return
        try:
            place(measured_game(harness))
        except GameLostError as reason:
            games_lost += 1
            if games_lost == _MOST_GAMES_LOST and not is_seen():
                raise SkipError(f"The checker could not {aim}: {reason}.") from None
        except InconclusiveError:
            continue
    raise SkipError(f"The checker could not {aim} in {_MOST_PIECES} pieces.")


def play_on(harness: EngineHarness, is_seen: Condition) -> None:
    """Play for a closer look than the verdict needs, if that leaves time for the later cases."""
    harness.periods_kept += _PERIODS_KEPT
    with suppress(SkipError):
        play_until(harness, lambda: is_seen() or not harness.has_spare_time, aim="look closer")


def _compare_watchers(game: FollowedGame) -> None:
    """Fail `chooser-sees` or `spectator-sees` if that link's board is no longer the player's."""

    def astray() -> list[GameLink]:
        board = game.player.stream.board
        return [link for link in game.watchers if not link.closed and link.stream.board != board]

    game.wait(TIMEOUT, lambda: not astray())
    for link in astray():
        what = f"The {link.who}'s board did not follow the player's."
        game.findings.record(f"{link.who}-sees", game.unlike_board(link, what))
        game.watchers.remove(link)
