"""Playing on, piece after piece, until a case has seen what it needs."""

from collections.abc import Callable
from contextlib import suppress

from tetris_suite.core.protocol.enums import Role
from tetris_suite.interop.check.case import BrokenRuleError, InconclusiveError, SkipError
from tetris_suite.interop.check.engine import measure, planner, play
from tetris_suite.interop.check.engine.connections import TIMEOUT, EngineConnection
from tetris_suite.interop.check.engine.game import Game, GameLostError
from tetris_suite.interop.check.engine.geometry import top
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.evidence import side_by_side

_MOST_PIECES = 150
_PERIODS_KEPT = 20
_MOST_GAMES_LOST = 6


def ready(harness: EngineHarness) -> Game:
    """A game with a piece in the air, on a grid that has been measured."""
    game = harness.play()
    measure.width(game)
    measure.floor(game)
    play.take(game)
    return game


def fresh(harness: EngineHarness, rows: int = 8) -> Game:
    """A game whose piece has these rows to fall, or as many as a new one has."""
    game = harness.play()
    piece = play.take(game)
    if game.clearance < rows and top(piece) < game.grid.ceiling - 2:
        if game.grid.floor is None or game.grid.width is None:
            play.steer_to(game, 0)
            play.await_next(game)
        else:
            place(game)
        play.take(game)
    return game


def place(game: Game) -> None:
    """Play the piece to where it helps to fill rows."""
    _compare_watchers(game)
    measure.later_period(game)
    play.try_rotations(game)
    play.aim(game, planner.tidy(game))
    play.land(game)


def play_until(
    harness: EngineHarness,
    is_seen: Callable[[], object],
    aim: str,
    style: Callable[[Game], None] = place,
) -> None:
    """`aim` ends the sentence "The checker could not"."""
    games_lost = 0
    for _ in range(_MOST_PIECES):
        if is_seen():
            return
        try:
            style(ready(harness))
        except GameLostError as reason:
            games_lost += 1
            if games_lost == _MOST_GAMES_LOST and not is_seen():
                raise SkipError(f"The checker could not {aim}: {reason}.") from None
        except InconclusiveError:
            continue
    raise SkipError(f"The checker could not {aim} in {_MOST_PIECES} pieces.")


def play_on(harness: EngineHarness, is_seen: Callable[[], object]) -> None:
    """For a closer look than the verdict needs, if that leaves time for the later cases."""
    if not harness.is_quick:
        harness.periods_kept += _PERIODS_KEPT
        with suppress(SkipError):
            play_until(harness, is_seen, "")


def _compare_watchers(game: Game) -> None:
    def astray() -> list[EngineConnection]:
        board = game.player.stream.board
        return [link for link in game.watchers if not link.closed and link.stream.board != board]

    game.wait(TIMEOUT, lambda: not astray())
    for link in astray():
        what = f"The {link.who}'s board did not follow the player's."
        game.findings.record(f"{link.who}-sees", unlike(game, link, what))
        game.watchers.remove(link)


def unlike(game: Game, link: EngineConnection, what: str) -> BrokenRuleError:
    boards = side_by_side(game.player.stream.board, link.stream.board, game.grid.width or 10)
    return BrokenRuleError(what, boards, traffic=game.links.traffic(Role.PLAYER, link.who))
