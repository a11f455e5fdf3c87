"""The cases that all others rest on: a first piece, gravity, the steps, the walls and the floor."""

import math
from contextlib import suppress

from tetris_suite.core.protocol.enums import Word
from tetris_suite.interop.check.case import (
    BrokenRuleError,
    CannotRunError,
    Cases,
    Finding,
    InconclusiveError,
)
from tetris_suite.interop.check.engine import measure, steering
from tetris_suite.interop.check.engine.findings import SPEEDUP
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import OPPOSITE, bottom, fallen, left, moved, right
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import game_with_room, place_tidily

CASES = Cases[EngineHarness]()
STEERING = ("move-left", "move-right", "move-rate", "move-down")
"""A case that steers whole pieces needs these. It needs no wall, as it does not push at one."""
WALLS = ("right-wall", "left-wall")

_GRAVITY_TRIES = 20
_STEPS_AN_ATTEMPT = 4
_WIGGLES = 8
_DOWNS = 4
_FEWEST_DOWNS = 3
_MOST_ROWS_A_DOWN = 3
"""A DOWN may be seen together with an earlier one, and with a fall."""
_TICKS_OF_SLACK = 1.2
"""However short a time is, it may hold one tick, and the period is not known exactly."""
_SHORTEST_STEERABLE_PERIOD = 0.1
_SAME_PERIOD = 0.01
"""No round number that a user would ask for is this near to the period of level 0 or 2."""


@CASES.add("It sends a piece to the first client")
def speaks(harness: EngineHarness) -> Finding:
    """The server will send the client diffs of the game board."""
    harness.watch()
    if harness.findings.needs_both_seats:
        return Finding.dialect("The game waits until both seats are taken.")
    return Finding()


@CASES.add("Diffs empty the cells that a piece has left", needs=["speaks"])
def erases(harness: EngineHarness) -> None:
    """A diff has a blank for each cell that is now empty, as in the quiz's D03 D02 B03#B02#."""
    harness.watch_it_fall()


@CASES.add("The first client is the player", needs=["erases"])
def obeys(harness: EngineHarness) -> Finding:
    """The client sends LEFT, RIGHT, DOWN and ROTATE, and they move the falling piece."""
    harness.control()
    if harness.dialect.greeting:
        return Finding.dialect(f"It was greeted with {harness.dialect.greeting!a}.")
    return Finding()


@CASES.add("Left alone, a piece falls", needs=["erases"])
def gravity(harness: EngineHarness) -> None:
    """Gravity pulls the piece straight down, one row in each period."""
    for _ in range(_GRAVITY_TRIES):
        try:
            harness.play().findings.require_gravity()
            return
        except InconclusiveError as error:
            reason = str(error)
    # Every later case would be skipped, and that must not look like a pass.
    raise CannotRunError(
        f"no piece could be followed as it fell, in {_GRAVITY_TRIES} tries. In the last, "
        f"{reason}. Check the engine's gravity, or give it a longer period."
    )


@CASES.add("The first period is one second", needs=["gravity"])
def gravity_period(harness: EngineHarness) -> Finding:
    """Gravity starts at one row a second, unless the user has changed it. Level n has a period of
    1 / 1.3^(n-1) seconds, and the first level is 1."""
    period = harness.play().findings.require_gravity()
    detail = f"About {period:.2f} s."
    is_a_level_off = any(abs(period * SPEEDUP**power - 1) < _SAME_PERIOD for power in (-1, 1))
    if is_a_level_off and not harness.findings.has_marker:
        raise BrokenRuleError(f"{detail} That is one level away from a second.")
    if _is_about_one(period):
        return Finding(detail)
    return Finding.dialect(f"About {period:.2f} s, which is right if that was asked for.")


@CASES.add("LEFT moves the piece one column", needs=["obeys"])
def move_left(harness: EngineHarness) -> None:
    """The player can move the dropping block one space to the left."""
    _step_without_falling(game_with_room(harness), Word.LEFT, case="move-left")


@CASES.add("RIGHT moves the piece one column", needs=["obeys"])
def move_right(harness: EngineHarness) -> None:
    """The player can move the dropping block one space to the right."""
    _step_without_falling(game_with_room(harness), Word.RIGHT, case="move-right")


def _step_without_falling(game: FollowedGame, word: str, case: str) -> None:
    """Press a sideways word until the piece moves in its own row, or the case has failed.

    One move that comes with a fall proves nothing: it may be gravity, or the word's own doing.
    """
    steps_at_ticks = 0
    for _ in range(_STEPS_AN_ATTEMPT):
        if not game.model.must_move(word):  # The wall may be there.
            game.press(OPPOSITE[word])
        row = bottom(game.taken_piece())
        sent_at = game.now()
        _step(game, word)
        rows_fallen = row - bottom(game.piece)
        if rows_fallen == 0 or case in game.findings.faults:
            return
        periods = (game.now() - sent_at) / game.period
        if rows_fallen == 1 and _is_about_one(periods):
            steps_at_ticks += 1
    # An engine that shows each move only at its next tick is for `move-rate` to judge.
    if steps_at_ticks < _STEPS_AN_ATTEMPT - 1:
        raise InconclusiveError(f"the piece fell at every {word}")


@CASES.add("Many moves fit in one period", needs=["move-left", "move-right"], tries=3)
def move_rate(harness: EngineHarness) -> None:
    """The player is not limited in the number of actions in each gravity-period."""
    game = game_with_room(harness)
    start = game.piece
    for _ in range(_WIGGLES):
        wiggle(game)
    rows_fallen = bottom(start) - bottom(game.piece)
    if rows_fallen < _WIGGLES - 2:
        return
    if game.period < _SHORTEST_STEERABLE_PERIOD:
        raise InconclusiveError("the piece fell too fast")
    raise game.fault("Each move waited for gravity.", expected=game.stack | start)


@CASES.add("DOWN moves the piece one row", needs=["obeys"], tries=3)
def move_down(harness: EngineHarness) -> None:
    """The player can move the dropping block one space down."""
    # The model cannot tell DOWN from gravity, so this case goes by the clock.
    game = game_with_room(harness, rows=2 * _DOWNS + 2)
    period = math.inf if game.findings.too_slow else game.period
    start = game.piece
    began = game.now()
    steps: list[int] = []
    while len(steps) < _DOWNS and game.clearance > 0:
        steps.append(_rows_of_one_down(game, period))
    if len(steps) < _FEWEST_DOWNS:
        raise InconclusiveError("the piece had too little room to tell DOWN from gravity")
    periods = (game.now() - began) / period
    expected = game.stack | fallen(start, rows=len(steps))
    if min(steps) > 1 and periods < 1:
        raise game.fault(f"Each DOWN moved the piece {min(steps)} rows.", expected)
    most_by_gravity = periods + _TICKS_OF_SLACK
    if sum(steps) < most_by_gravity:
        fault = game.fault("DOWN made the piece fall no faster.", expected)
        if not _answers_promptly(game, period):
            raise InconclusiveError("the engine answered too slowly to tell DOWN from gravity")
        raise fault


def _rows_of_one_down(game: FollowedGame, period: float) -> int:
    before = game.piece
    sent_at = game.now()
    game.press(Word.DOWN)
    rows = bottom(before) - bottom(game.piece)
    if rows > _MOST_ROWS_A_DOWN + (game.now() - sent_at) / period:
        what = f"One DOWN moved the piece {rows} rows."
        raise game.fault(what, expected=game.stack | fallen(before))
    return rows


def _answers_promptly(game: FollowedGame, period: float) -> bool:
    began = game.now()
    wiggle(game)
    return game.now() - began <= period / 4


@CASES.add("The right wall stops the piece", needs=["move-rate"])
def right_wall(harness: EngineHarness) -> None:
    """The grid is 10 spaces wide unless the user has changed it, and a piece stays within it."""
    measure.width(game_with_room(harness, rows=4))


@CASES.add("The left wall stops the piece at column A", needs=["move-rate"], tries=3)
def left_wall(harness: EngineHarness) -> None:
    """The grid begins at column A, and a piece stays within it."""
    game = game_with_room(harness, rows=4)
    steering.steer_to(game, column=0)
    piece = measure.push_to_wall(game, Word.LEFT)
    if left(piece) > 0:
        expected = game.stack | moved(game.piece, -left(game.piece), 0)
        raise game.fault("LEFT did not go on to column A.", expected)


@CASES.add("A piece stays on the floor, and another comes", needs=["gravity", *STEERING])
def floor(harness: EngineHarness) -> Finding:
    """A block falls until it touches the bottom of the grid, and is locked there."""
    game = harness.play()
    row = measure.floor(game)
    with suppress(InconclusiveError):  # Gravity has landed one piece, and DOWN lands the next.
        steering.take(game)
        place_tidily(game)
    if row > 0:
        return Finding.dialect("The bottom row is 02.")
    return Finding()


def _is_about_one(number: float) -> bool:
    return 0.8 < number < 1.25


def wiggle(game: FollowedGame) -> None:
    """Move the piece one step to the side, towards the middle."""
    piece = game.taken_piece()
    if left(piece) + right(piece) >= game.grid.furthest:
        _step(game, Word.LEFT)
    else:
        _step(game, Word.RIGHT)


def _step(game: FollowedGame, word: str) -> None:
    # If the piece had room and did not move, the game has noted that already.
    if not game.press(word):
        raise InconclusiveError(f"{word} did not move the piece")
