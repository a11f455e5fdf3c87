"""Measuring what the quiz lets an engine choose: its period, its walls and its floor.

Each is measured once, and then kept in the findings. Only the period is timed again, at each side
of a change of level.
"""

from itertools import pairwise
from statistics import median, quantiles
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Word
from tetris_suite.interop.check.case import InconclusiveError
from tetris_suite.interop.check.engine import steering
from tetris_suite.interop.check.engine.blame import Blame
from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL, QUIZ_WIDTH, TOO_FAST, Findings
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import (
    MOST_COLUMNS,
    OPPOSITE,
    SIDEWAYS,
    Cells,
    bottom,
    fallen,
    left,
    right,
    stepped,
    top,
)

# These are in seconds.
LONGEST_PERIOD = 6.0
SHORTEST_PERIOD = 0.03
SHORTEST_TIMED = 0.045
"""On a busy machine, a shorter period cannot be told from one that is 1.3 times as long."""
_SLOW_FALL = 0.4

_USUAL_FALLS = 4
_FEWEST_FALLS = 2
_MOST_FALLS = 8
_ROWS_FOR_TIMING = 6
_WRONG_PERIODS_TO_FAIL = 3
_SIGHTINGS_OF_ANOTHER_WALL = 3


class _GravityStep(NamedTuple):
    """A step of gravity takes the piece down some rows, at some speed."""

    rows: int
    seconds_a_row: float


def await_fall(game: FollowedGame) -> bool:
    """Wait for gravity to move the piece, and return whether it does."""
    row = bottom(game.taken_piece())
    return game.wait(LONGEST_PERIOD, lambda: bottom(game.taken_piece()) < row)


def first_period(game: FollowedGame) -> None:
    """Time gravity, unless that has been done. Fail `gravity` if it is missing, or skips rows."""
    findings = game.findings
    if findings.period or findings.too_slow:
        return
    steering.take(game)
    if game.clearance <= _FEWEST_FALLS:  # On a low grid, joining can take most of a piece's fall.
        steering.await_next(game)
    piece = steering.take(game)
    stated_period = int(game.read_facts().get("period", 0)) / 1000
    if stated_period > LONGEST_PERIOD - 1:
        findings.too_slow = True
        return
    fall = _time_falls(game)
    if fall is None:
        findings.too_slow = True
        what = f"The piece did not fall in {LONGEST_PERIOD:g} s."
        findings.record("gravity", game.fault(what, expected=game.stack | fallen(game.piece)))
    elif fall.seconds_a_row < SHORTEST_PERIOD:
        game.give_up(Blame(["gravity"], TOO_FAST, game.stack | fallen(piece)), times=3)
    elif fall.rows > 1:
        what = f"Gravity moved the piece {fall.rows} rows at a time."
        game.give_up(Blame(["gravity"], what, game.stack | fallen(piece)), times=2)
    else:
        findings.period = fall.seconds_a_row


def later_period(game: FollowedGame) -> None:
    """Time gravity on each side of a change of level. Fail `speed-up` if it is wrong each time."""
    if not _is_timing_wanted(game):
        return
    findings = game.findings
    seen = findings.seen
    lines = game.judge.lines
    due = game.period
    tolerance = max(0.11 * due, 0.008)  # This is under half of the step to the next level's.
    while game.clearance > _ROWS_FOR_TIMING:
        fall = _time_falls(game)
        period = fall.rows * fall.seconds_a_row if fall else LONGEST_PERIOD
        if abs(period - due) <= tolerance:
            seen.period_unclear_at.discard(lines)
            seen.period_judged_at.add(lines)
            seen.wrong_periods_in_a_row = 0
            return
        if abs(period - due) <= tolerance + _usual_delay(findings):
            seen.period_unclear_at.add(lines)
            continue
        what = f"After {lines} lines the period was {period:.3f} s, not {due:.3f}."
        findings.doubts["speed-up"].append(what)
        seen.wrong_periods_in_a_row += 1
        if seen.wrong_periods_in_a_row >= _WRONG_PERIODS_TO_FAIL:
            findings.record("speed-up", game.fault(f"{what} It began at {findings.period:.3f}."))
            return


def _usual_delay(findings: Findings) -> float:
    """Return how late the engine often answers. A busy machine stretches a period by that much."""
    times = [seconds for word in SIDEWAYS for seconds in findings.answer_times[word]]
    return quantiles(times, n=10)[-1] if len(times) > 1 else 0


def _is_timing_wanted(game: FollowedGame) -> bool:
    findings = game.findings
    judge = game.judge
    if not judge.judges_counts or not judge.knows_lines or "speed-up" in findings.faults:
        return False
    if findings.too_slow or not SHORTEST_TIMED < game.period < LONGEST_PERIOD / 2:
        return False
    if findings.seen.wrong_periods_in_a_row:
        return True
    is_by_change = judge.lines > 0 and judge.lines % LINES_A_LEVEL in (LINES_A_LEVEL - 1, 0)
    if judge.lines - 1 in findings.seen.period_unclear_at:  # The level may have risen already.
        return False
    return is_by_change and judge.lines not in findings.seen.period_judged_at


def _time_falls(game: FollowedGame) -> _GravityStep | None:
    """Return the piece's usual fall, or None if it does not fall.

    A stall stretches one fall, or joins two into one, so we go on until most of them agree.
    """
    sightings: list[tuple[int, float]] = []
    while game.clearance > 1:
        if not await_fall(game):
            return None
        sightings.append((bottom(game.piece), game.now()))
        falls = [
            _GravityStep(rows=high - low, seconds_a_row=(end - start) / (high - low))
            for (high, start), (low, end) in pairwise(sightings)
        ]
        times = [fall.seconds_a_row for fall in falls]
        if _are_enough(times, is_last=game.clearance <= 1):
            return _GravityStep(rows=min(fall.rows for fall in falls), seconds_a_row=median(times))
    raise InconclusiveError("the piece landed before gravity could be timed")


def _are_enough(times: list[float], is_last: bool) -> bool:
    """Return whether these times settle the period. Two may do if they are slow, or the last."""
    if len(times) < _FEWEST_FALLS:
        return False
    if len(times) < _USUAL_FALLS and min(times) <= _SLOW_FALL and not is_last:
        return False
    usual = median(times)
    tolerance = 0.04 * usual + 0.003
    agreeing = [time for time in times if abs(time - usual) <= tolerance]
    return 2 * len(agreeing) > len(times) or len(times) == _MOST_FALLS


def push_to_wall(game: FollowedGame, word: str) -> Cells:
    """Move the piece this way until it stops, and return its cells against the wall."""
    back = OPPOSITE[word]
    for _ in range(2 * MOST_COLUMNS):
        piece = game.taken_piece()
        if bottom(piece) <= max(top(game.stack), 0) + 1:  # The stack could be what stops it.
            raise InconclusiveError("the piece fell too fast")
        if game.press(word):
            continue
        # The word may be just slow. The answer to a later one shows that it has been read.
        if game.press(back) and left(game.piece) == left(stepped(piece, back)):
            return piece
    raise InconclusiveError("the piece was as wide as the grid")


def width(game: FollowedGame) -> int:
    """Return the grid's width, which a piece finds at the right wall."""
    if game.grid.width is None and "right-wall" in game.findings.faults:
        game.grid.width = QUIZ_WIDTH
        game.grid.furthest = QUIZ_WIDTH - 1
    widths = game.findings.seen.widths
    while game.grid.width is None:
        steering.take(game)
        widths.append(right(push_to_wall(game, Word.RIGHT)) + 1)
        # Answers that come late and out of step can look like a wall, but not at one place thrice.
        if widths[-1] == QUIZ_WIDTH or widths.count(max(widths)) == _SIGHTINGS_OF_ANOTHER_WALL:
            game.grid.width = max(widths)
    return game.grid.width


def floor(game: FollowedGame) -> int:
    """Return the grid's bottom row, which a piece finds by locking beside the left wall."""
    if game.grid.floor is None:
        game.findings.require_gravity()
        width(game)
        steering.take(game)
        steering.steer_to(game, column=0)
        steering.lower(game, clearance=1)  # Gravity takes the last step: the bottom row may be 02.
        steering.await_next(game)
    return game.grid.floor or 0
