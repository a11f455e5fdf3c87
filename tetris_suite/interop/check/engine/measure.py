"""Measuring what the quiz lets an engine choose: its period, its walls and its floor."""

from itertools import pairwise
from statistics import median

from tetris_suite.interop.check.case import InconclusiveError, SkipError
from tetris_suite.interop.check.engine import play
from tetris_suite.interop.check.engine.blame import Blame
from tetris_suite.interop.check.engine.findings import LINES_A_LEVEL, TOO_FAST
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import Cells, bottom, left, moved, right

LONGEST_PERIOD = 6.0
SHORTEST_TIMED = 0.045
"""A shorter period cannot be told from one that is 1.3 times as long, on a busy machine."""
_SHORTEST_PERIOD = 0.03
_MOST_FALLS = 8
_MOST_COLUMNS = 26
_TIMINGS = 3


def await_fall(game: Game) -> bool:
    row = bottom(game.held())
    return game.wait(LONGEST_PERIOD, lambda: bottom(game.held()) < row)


def first_period(game: Game) -> None:
    findings = game.findings
    if findings.period or findings.too_slow:
        return
    piece = play.take(game)
    if int(game.read_facts().get("period", 0)) / 1000 > LONGEST_PERIOD - 1:
        findings.too_slow = True
    elif not (timing := _time_falls(game)):
        findings.too_slow = True
        what = f"The piece did not fall in {LONGEST_PERIOD:g} s."
        findings.record("gravity", game.fault(what, game.stack | moved(game.piece, 0, -1)))
    elif timing[1] < _SHORTEST_PERIOD:
        raise SkipError(TOO_FAST)
    elif timing[0] > 1:
        what = f"Gravity moved the piece {timing[0]} rows at a time."
        game.lose(Blame("gravity", what, game.stack | moved(piece, 0, -1)), times=2)
    else:
        findings.period = timing[1]


def later_period(game: Game) -> None:
    """Time gravity on each side of a change of level."""
    findings, referee, due = game.findings, game.referee, game.period
    side = "period", referee.lines
    is_by_change = (referee.lines + 1) % LINES_A_LEVEL < 2 and referee.lines
    is_wanted = (is_by_change and not findings.seen[side]) or findings.seen["wrong periods"]
    can_be_timed = SHORTEST_TIMED < due < LONGEST_PERIOD / 2 and not findings.too_slow
    if not is_wanted or not can_be_timed or "speed-up" in findings.faults:
        return
    while referee.judges_counts and referee.knows_lines and game.clearance > 6:
        rows, seconds = _time_falls(game) or (1, LONGEST_PERIOD)
        if abs(seconds * rows - due) <= max(0.11 * due, 0.008):
            findings.seen[side] += 1
            findings.seen["wrong periods"] = 0
            return
        what = f"After {referee.lines} lines the period was {seconds * rows:.3f} s, not {due:.3f}."
        findings.doubts["speed-up"].append(what)
        findings.seen["wrong periods"] += 1  # Since the last that was right.
        if findings.seen["wrong periods"] >= _TIMINGS:
            findings.record("speed-up", game.fault(f"{what} It began at {findings.period:.3f}."))
            return


def _time_falls(game: Game) -> tuple[int, float] | None:
    """The rows of a fall, and the seconds a row. A stall stretches one, so most must agree."""
    marks = []
    while game.clearance > 1:
        if not await_fall(game):
            return None
        marks.append((bottom(game.piece), game.links.now()))
        falls = [(high - low, end - start) for (high, start), (low, end) in pairwise(marks)]
        times = [seconds / rows for rows, seconds in falls]
        if len(times) >= 4 or (len(times) >= 2 and (min(times) > 0.4 or game.clearance <= 1)):
            usual = median(times)
            agreeing = sum(abs(time - usual) <= 0.04 * usual + 0.003 for time in times)
            if 2 * agreeing > len(times) or len(times) == _MOST_FALLS:
                return min(rows for rows, _ in falls), usual
    raise InconclusiveError("the piece landed before gravity could be timed")


def push_to_wall(game: Game, word: str) -> Cells:
    """Returns the piece as it was against the wall."""
    back, step = ("RIGHT", 1) if word == "LEFT" else ("LEFT", -1)
    for _ in range(2 * _MOST_COLUMNS):
        piece = game.held()
        if bottom(piece) <= max((y + 1 for _, y in game.stack), default=1):
            raise InconclusiveError("the piece fell too fast")
        # If the word seems to do nothing, the answer to a later one shows that it was read.
        if not game.press(word) and game.press(back) and left(game.piece) == left(piece) + step:
            return piece
    raise InconclusiveError("the piece was as wide as the grid")


def width(game: Game) -> int:
    if game.grid.width is None:
        play.take(game)
        game.grid.width = right(push_to_wall(game, "RIGHT")) + 1
    return game.grid.width


def floor(game: Game) -> int:
    """The stack stands on it, so a piece is put down by the left wall."""
    if game.grid.floor is None:
        game.findings.require_gravity()
        width(game)
        play.take(game)
        play.steer_to(game, 0)
        play.lower(game, 1)  # Gravity takes the last step: the bottom row may be 02.
        play.await_next(game)
    return game.grid.floor or 0
