"""ROTATE. Each shape is taken through its turns as it is first played."""

from collections.abc import Callable

from tetris_suite.check.case import (
    PASS,
    PASSED,
    BrokenRuleError,
    Cases,
    DisturbedError,
    Finding,
    SkipError,
)
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.findings import Turn
from tetris_suite.check.engine.geometry import (
    airborne,
    bottom,
    right,
    top,
)
from tetris_suite.check.engine.harness import EngineBench
from tetris_suite.check.engine.piece_driver import GLANCE, PATIENCE, SIDEWAYS, Pilot
from tetris_suite.check.engine.planner import tightest_place
from tetris_suite.check.logged_socket import changes
from tetris_suite.rules.shapes import SHAPES, outline, shape_of

CASES = Cases[EngineBench]()

_HANDED = ("J", "L", "T")
"""The other shapes look the same whichever way they turn."""
_MOST_PIECES = 16


@CASES.add("ROTATE turns a free piece", needs=["floor"])
def rotate(bench: EngineBench) -> Finding:
    """The player can rotate the block."""
    require_turning(_turns(bench, lambda turn: True))
    return PASSED


@CASES.add("It turns a quarter, clockwise", needs=["rotate"])
def rotate_clockwise(bench: EngineBench) -> Finding:
    """The player can rotate the block clockwise 90 degrees."""
    _turns(bench, lambda turn: turn.worked and turn.shape in _HANDED)
    return judge_direction(bench.findings.turns)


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


@CASES.add("Cemented cells stop a turn", needs=["rotate-clockwise", "stacking"])
def rotate_at_stack(bench: EngineBench) -> Finding:
    """No block can enter a cemented one's cells: a turn that would is refused or nudged."""
    pilot = bench.play()
    play.ready(pilot)
    if pilot.shape == "O" or not pilot.stack:
        play.place(pilot)
        raise DisturbedError("no piece that turns came down on the stack")
    if top(pilot.stack) + 8 > pilot.ceiling:
        raise SkipError("The stack is too near the top for a whole piece to be seen there.")
    play.bring_over(pilot, tightest_place)
    resting = play.resting_place(pilot)
    pilot.lower_to(bottom(resting))
    pilot.shape = None
    for _ in range(4):
        has_turned = changes(lambda: pilot.cells)
        pilot.send(pilot.word("ROTATE"))
        if not pilot.wait(GLANCE, has_turned):
            break
        if _has_lost_cells(pilot):
            pilot.is_spent = True
            raise pilot.fault("ROTATE took the piece into the stack.", pilot.stack | resting, True)
    return PASSED


def require_turning(turns: list[Turn]) -> None:
    by_shape = [[turn for turn in turns if turn.shape == shape] for shape in SHAPES]
    for own in (turns, *by_shape):
        if len(own) > 2 and not any(turn.worked for turn in own):
            _convict(own[0])


def judge_direction(all_turns: list[Turn]) -> Finding:
    turns = [turn for turn in all_turns if turn.worked]
    wrong = [turn for turn in turns if turn.fault]
    # One alone may be two turns, of which the first was read late.
    shapes = [turn.shape for turn in wrong]
    for turn in wrong:
        if shapes.count(turn.shape) > 1:
            _convict(turn)
    return Finding(PASS, f"Seen on {' '.join(sorted({turn.shape for turn in turns}))}.")


def _has_lost_cells(pilot: Pilot) -> bool:
    """Part of the landed piece is out of sight, and not just because a diff is half done."""
    heights_of_next = set()

    def is_short() -> bool:
        air = airborne(pilot.cells)
        if shape_of(air):
            heights_of_next.add(top(air))
        # A row that goes takes four cells at least, so it cannot look like this.
        return 0 < len(pilot.cells - air) - len(pilot.stack) < 4

    pilot.wait(PATIENCE, lambda: not is_short() or len(heights_of_next) > 2)
    return is_short()


def _turns_by_wall(pilot: Pilot, dx: int) -> bool:
    width = measure.width(pilot)
    play.steer_to(pilot, 0 if dx < 0 else width - 1 - right(outline(pilot.steady_piece())))
    before = pilot.steady_piece()
    pilot.send(pilot.word("ROTATE"))
    turned = pilot.wait(GLANCE, lambda: not pilot.piece or outline(pilot.piece) != outline(before))
    pilot.await_answer(lambda: pilot.is_whole or pilot.has_next_piece)
    piece = pilot.piece - airborne(pilot.cells) if pilot.has_next_piece else pilot.piece
    # Half a diff can look like a new piece above what is left of the old.
    if pilot.wait(2 * GLANCE, lambda: pilot.is_whole):
        piece = pilot.piece
    if not pilot.stack <= pilot.cells:
        raise DisturbedError("the piece was cemented too soon")
    if len(piece) < 4 or right(piece) >= width or pilot.findings.habit("malformed"):
        pilot.is_spent = True
        raise pilot.fault("ROTATE took the piece through the wall.", pilot.stack | before)
    return turned


def _turns(bench: EngineBench, counts: Callable[[Turn], bool]) -> list[Turn]:
    """Play on until three such turns have been seen."""
    for _ in range(_MOST_PIECES):
        found = list(filter(counts, bench.findings.turns))
        if len(found) > 2 or bench.findings.cannot_turn:
            return found
        pilot = bench.play()
        play.aim(pilot)
        if sum(map(counts, bench.findings.turns)) <= 2:
            play.land(pilot)
    raise SkipError(f"None of {_MOST_PIECES} pieces could show it.")


def _convict(turn: Turn) -> None:
    if turn.fault:
        raise BrokenRuleError(str(turn.fault), turn.fault.boards, certain=True)
