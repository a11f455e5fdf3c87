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
from tetris_suite.interop.check.engine.geometry import airborne, right
from tetris_suite.interop.check.engine.pilot import GLANCE, SIDEWAYS, Pilot
from tetris_suite.rules.shapes import SHAPES, outline

CASES = Cases[EngineBench]()

_HANDED = ("J", "L", "T")
"""The other shapes look the same whichever way they turn."""
_MOST_PIECES = 16


@CASES.add("ROTATE turns a free piece", needs=["floor"])
def rotate(bench: EngineBench) -> Finding:
    """The player can rotate the block."""
    turns = _turns(bench, lambda turn: True)
    by_shape = [[turn for turn in turns if turn.shape == shape] for shape in SHAPES]
    for own in (turns, *by_shape):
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
    shapes = [turn.shape for turn in wrong]
    for turn in wrong:
        if shapes.count(turn.shape) > 1:
            _convict(turn)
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
    tried = 0
    for dx in SIDEWAYS:
        for _ in range(4):
            if not play.make_headroom(pilot, 3) or pilot.clearance < 3:
                break
            tried += 1
            if not _turns_by_wall(pilot, dx):
                break
    if tried < 2:
        play.place(pilot)
        raise DisturbedError("the piece had no room to turn")
    return PASSED


def _turns_by_wall(pilot: Pilot, dx: int) -> bool:
    width = survey.width(pilot)
    play.steer_to(pilot, 0 if dx < 0 else width - 1 - right(outline(pilot.steady_piece())))
    before = pilot.steady_piece()
    pilot.send(pilot.word("ROTATE"))
    turned = pilot.wait(GLANCE, lambda: not pilot.piece or outline(pilot.piece) != outline(before))
    pilot.await_answer(lambda: pilot.is_whole or pilot.has_next_piece)
    piece = pilot.piece - airborne(pilot.cells) if pilot.has_next_piece else pilot.piece
    if not pilot.stack <= pilot.cells:
        raise DisturbedError("the piece was cemented too soon")
    if len(piece) < 4 or right(piece) >= width or pilot.findings.habit("malformed"):
        pilot.is_spent = True
        raise pilot.fault("ROTATE took the piece through the wall.", pilot.stack | before)
    return turned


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
