"""ROTATE. Each shape is taken through its turns as it is first played."""

from collections.abc import Callable

from tetris_suite.interop.check.case import (
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.interop.check.engine import play, survey
from tetris_suite.interop.check.engine.bench import EngineBench
from tetris_suite.interop.check.engine.findings import Turn
from tetris_suite.interop.check.engine.geometry import left, orientations, right
from tetris_suite.interop.check.engine.pilot import GLANCE
from tetris_suite.rules.shapes import outline

CASES = Cases[EngineBench]()

_HANDED = ("J", "L", "T")
"""The other shapes look the same whichever way they turn."""
_MOST_PIECES = 16


@CASES.add("ROTATE turns a free piece", needs=["floor"])
def rotate(bench: EngineBench) -> Finding:
    """The player can rotate the block."""
    turns = _turns(bench, lambda turn: True)
    for shape in {turn.shape for turn in turns}:
        own = [turn for turn in turns if turn.shape == shape]
        if len(own) > 2 and not any(turn.worked for turn in own):
            _convict(own[0])
    return PASSED


@CASES.add("It turns a quarter, clockwise", needs=["rotate"])
def rotate_clockwise(bench: EngineBench) -> Finding:
    """The player can rotate the block clockwise 90 degrees."""
    _turns(bench, lambda turn: turn.worked and turn.shape in _HANDED)
    turns = [turn for turn in bench.findings.turns if turn.worked]
    wrong = [turn for turn in turns if turn.fault]
    # One alone may be two turns, of which the first was read late.
    if len(wrong) > 1 and any([turn.shape for turn in wrong].count(t.shape) > 1 for t in wrong):
        _convict(wrong[0])
    return Finding(PASS, f"Seen on {' '.join(sorted({turn.shape for turn in turns}))}.")


@CASES.add("A turn by the wall stays on the grid", needs=["rotate-clockwise"], sightings=2)
def rotate_at_wall(bench: EngineBench) -> Finding:
    """A piece stays within the grid: a turn that would leave it is refused or nudged."""
    pilot = bench.play()
    play.ready(pilot)
    play.fresh(pilot, 10)
    if pilot.shape == "O":
        play.place(pilot)
        raise DisturbedError("only the square came")
    malformed = bench.findings.habit("malformed")
    for dx, column in ((-1, 0), (1, survey.width(pilot))):
        if len(orientations(pilot.steady_piece())) == 4 or dx < 0:
            upright = min(orientations(pilot.piece), key=right)
            play.turn_to(pilot, upright)
        play.steer_to(pilot, min(column, survey.width(pilot) - 1 - right(outline(pilot.piece))))
        before = pilot.steady_piece()
        pilot.press("ROTATE", lambda now, form=outline(before): outline(now) != form, GLANCE)  # type: ignore[misc]
        is_sound = pilot.expect(lambda now: left(now) >= 0 and right(now) < survey.width(pilot))
        if not is_sound or bench.findings.habit("malformed") != malformed:
            fault = pilot.misplaced("ROTATE took the piece through the wall.", before)
            pilot.is_spent = True
            raise fault
    return PASSED


def _turns(bench: EngineBench, counts: Callable[[Turn], bool]) -> list[Turn]:
    """Play on until three such turns have been seen."""
    for _ in range(_MOST_PIECES):
        if len(found := list(filter(counts, bench.findings.turns))) > 2:
            return found
        pilot = bench.play()
        play.aim(pilot)
        if sum(map(counts, bench.findings.turns)) <= 2:
            play.land(pilot)
    raise SkipError(f"None of {_MOST_PIECES} pieces could show it.")


def _convict(turn: Turn) -> None:
    if turn.fault:
        raise BrokenRuleError(str(turn.fault), turn.fault.boards, certain=True)
