"""The cases for game over, which must come at the top, and no sooner.

The quiz protocol has no word for it. An engine may close the connection, say so in a line of its
own, wipe the board or just stop. So these cases leave the model behind at the top, and watch.
"""

from contextlib import suppress
from functools import partial

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.shapes import shape_of
from tetris_suite.interop.check.case import Cases, Finding, InconclusiveError, SkipError
from tetris_suite.interop.check.engine import planner, steering
from tetris_suite.interop.check.engine.facts import GAME_OVER
from tetris_suite.interop.check.engine.findings import QUIZ_HEIGHT
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    Cells,
    airborne,
    left,
    right,
    top,
)
from tetris_suite.interop.check.engine.harness import OBSERVER, EngineHarness
from tetris_suite.interop.check.engine.play import measured_game, play_until
from tetris_suite.interop.check.engine.target import SHORT_WAIT, TIMEOUT, GameLink
from tetris_suite.interop.check.logged_socket import changes

CASES = Cases[EngineHarness]()

_MOST_PIECES = 30
_STACKS_AT_TOP_TO_FAIL = 3
_CHANGES_PAST_THE_TOP = 8
_PERIODS_TO_MOVE_ON = 2.2
_SECONDS_OF_SLACK = 0.7
_MOST_NEW_CELLS = 40
"""A board that gains this many cells has been painted over, as some engines do at game over."""


@CASES.add("The game goes on until the stack is at the top", needs=["stacking"])
def game_goes_on(harness: EngineHarness) -> None:
    """Blocks keep coming until one of them touches the top of the grid."""
    seen = harness.findings.seen
    aim = "build to the row below the top"
    play_until(harness, lambda: seen.has_played_below_top, aim, place=_build_tower)


@CASES.add("A locked cell in the top row ends the game", needs=["game-goes-on"])
def top_row(harness: EngineHarness) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid, in any column."""
    findings = harness.findings
    if not harness.has_connected:
        harness.play()
    findings.require_classic()
    play_to_top_row(harness)
    fault = findings.seen.play_past_top
    if findings.ending or not fault:
        return Finding()
    is_stated_top = findings.welcome.get("height") == str(findings.grid.ceiling + 1)
    if findings.grid.rows_used >= QUIZ_HEIGHT or is_stated_top:
        raise fault
    return Finding.dialect(f"{fault} The grid may have rows above those that were used.")


@CASES.add("The game ends when the stack reaches the top", needs=["stacking"])
def game_over(harness: EngineHarness) -> Finding:
    """The game is finished when one of the blocks touches the top of the grid."""
    if harness.findings.ending:
        return harness.findings.ending
    seen = harness.findings.seen
    game = measured_game(harness)
    with suppress(InconclusiveError):
        _build_under_spawn(game)
    for _ in range(_MOST_PIECES):
        if ending := _await_end(game):
            return ending
        cells = game.player.stream.cells
        if top(cells) >= game.grid.ceiling and not airborne(cells):
            seen.stacks_at_top += 1
        if seen.stacks_at_top >= _STACKS_AT_TOP_TO_FAIL:
            below_top = frozenset((x, y) for x, y in cells if y < game.grid.ceiling)
            what = "The stack reached the top row, but pieces kept coming."
            raise game.fault(what, expected=below_top)
    raise SkipError("The checker could not build a stack to the top.")


def play_to_top_row(harness: EngineHarness) -> None:
    """Lock a piece in the highest row that has been used, and note whether the game ends."""
    findings = harness.findings
    play_until(
        harness,
        lambda: findings.ending or findings.seen.play_past_top,
        "lock a piece in a top corner",
        place=partial(_build_tower, into_top_row=True),
    )


def _build_tower(game: FollowedGame, into_top_row: bool = False) -> None:
    """Add the piece to a tower by the wall, where it is in no new piece's way."""
    seen = game.findings.seen
    ceiling = game.grid.ceiling
    if top(game.stack) == ceiling - 1 and not seen.has_played_below_top:
        seen.has_played_below_top = game.press(Word.LEFT) or game.press(Word.RIGHT)
        if not into_top_row:
            return
    highest = ceiling if into_top_row else ceiling - 1
    steering.aim(game, planner.tower(game, highest))
    resting = game.grid.dropped(game.taken_piece(), game.stack)
    stack = game.grid.cleared(game.stack | resting)
    if into_top_row and top(stack) >= ceiling and not planner.crowds_spawn(game, stack):
        steering.lower(game, clearance=0)
        if game.piece == resting:
            _judge_lock_in_top_row(game, stack)
    else:
        steering.land(game)


def _judge_lock_in_top_row(game: FollowedGame, stack: Cells) -> None:
    findings = game.findings
    findings.ending = _await_end(game, stack)
    if not findings.ending and stack <= game.player.stream.cells:
        what = "A piece was locked in the top row, but the game went on."
        findings.seen.play_past_top = game.fault(what, expected=stack)


def _build_under_spawn(game: FollowedGame) -> None:
    """Stand pieces on each other in the middle, until one would land where the next spawns."""
    while True:
        piece = steering.take(game)
        middle = (left(piece) + right(piece)) // 2
        steering.aim(game, partial(_cost_of_standing_in, middle))
        resting = game.grid.dropped(game.taken_piece(), game.stack)
        if top(resting) >= game.grid.ceiling - PIECE_SIZE:
            return
        steering.land(game)


def _cost_of_standing_in(column: int, place: Cells) -> float:
    if left(place) <= column <= right(place):
        return -top(place)
    return 1


def _await_end(game: FollowedGame, stack: Cells = NO_CELLS) -> Finding | None:
    """Push down whatever moves. Return how the game ends, or None if it goes on.

    If the `stack` is known, we stop as soon as a whole new piece has been seen to move above it.
    """
    game.is_used_up = True
    stream = game.player.stream
    cells_before = len(stream.cells)
    observer = game.links.find(OBSERVER)
    places_of_next_piece = set()

    def has_kept_board() -> bool:
        return cells_before / 3 < len(stream.cells) < cells_before + _MOST_NEW_CELLS

    for _ in range(_CHANGES_PAST_THE_TOP):
        if not _moves_on(game):
            game.judge_crash_at_top()
            return Finding("The board stood still.")
        if game.links.wait(SHORT_WAIT / 4, lambda: _has_said_so(game)):
            game.judge_crash_at_top()
            _judge_connections(game, observer)
            how = "It closed the connection." if game.player.closed else "It said so."
            return Finding(how)
        if not game.links.wait(SHORT_WAIT / 2, has_kept_board):
            game.judge_crash_at_top()
            return Finding.dialect("It wipes the board at game over.")
        if stack and stack <= stream.cells and shape_of(stream.cells - stack):
            places_of_next_piece.add(stream.cells - stack)
        if len(places_of_next_piece) > 1:
            break
    return None


def _has_said_so(game: FollowedGame) -> bool:
    return game.player.closed or GAME_OVER in game.read_facts()


def _moves_on(game: FollowedGame) -> bool:
    """Send DOWN past the model, and return whether anything happens in the time of a lock."""
    has_changed = changes(game.player.stream.board.copy)
    game.player.send(game.encode(Word.DOWN))
    seconds = _PERIODS_TO_MOVE_ON * game.period + _SECONDS_OF_SLACK
    return game.links.wait(seconds, lambda: has_changed() or _has_said_so(game))


def _judge_connections(game: FollowedGame, observer: GameLink | None) -> None:
    """At game over, an extended engine must close a quiz-protocol connection, and no other."""
    findings = game.findings
    if findings.has_marker and not game.links.wait(TIMEOUT, lambda: game.player.closed):
        what = "At game over it left a quiz-protocol player connected."
        findings.record("game-over", game.fault(what))
    if observer and game.links.wait(SHORT_WAIT, lambda: observer.closed):
        what = "At game over it closed an extended connection."
        findings.record("game-over", game.fault(what))
