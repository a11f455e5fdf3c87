"""ROTATE. Each shape is taken through its rotations as it is first played."""

from collections.abc import Callable

from tetris_suite.check.case import BrokenRuleError, Cases, Finding, InconclusiveError, SkipError
from tetris_suite.check.engine import measure, play
from tetris_suite.check.engine.findings import Rotation
from tetris_suite.check.engine.geometry import airborne, bottom, right, top
from tetris_suite.check.engine.harness import EngineHarness
from tetris_suite.check.engine.piece_driver import SHORT_WAIT, SIDEWAYS, TIMEOUT, PieceDriver
from tetris_suite.check.engine.planner import tightest_place
from tetris_suite.check.logged_socket import changes
from tetris_suite.rules.shapes import SHAPES, outline, shape_of

CASES = Cases[EngineHarness]()

_SHOW_DIRECTION = ("J", "L", "T")
"""The other shapes look the same whichever way they rotate."""
_MAX_PIECES = 16


@CASES.add("ROTATE rotates a piece in open air", needs=["floor"])
def rotate(harness: EngineHarness) -> None:
    """The player can rotate the block."""
    require_rotation(_rotations(harness, lambda rotation: True))


@CASES.add("It rotates 90 degrees clockwise", needs=["rotate"])
def rotate_clockwise(harness: EngineHarness) -> Finding:
    """The player can rotate the block clockwise 90 degrees."""
    _rotations(harness, lambda rotation: rotation.worked and rotation.shape in _SHOW_DIRECTION)
    return judge_direction(harness.findings.rotations)


@CASES.add("A rotation by the wall stays on the grid", needs=["rotate-clockwise"], tries=2)
def rotate_at_wall(harness: EngineHarness) -> None:
    """A piece stays within the grid: a rotation that would leave it is refused or shifted."""
    driver = harness.play()
    play.ready(driver)
    play.fresh(driver, 10)
    if driver.shape == "O":
        play.place(driver)
        raise InconclusiveError("only the square came")
    tried = 0
    for dx in SIDEWAYS:
        for _ in range(4):
            if not play.make_headroom(driver, 3) or driver.clearance < 3:
                break
            tried += 1
            if not _rotates_by_wall(driver, dx):
                break
    if tried < 2:
        play.place(driver)
        raise InconclusiveError("the piece had no room to rotate")


@CASES.add("Locked cells stop a rotation", needs=["rotate-clockwise", "stacking"])
def rotate_at_stack(harness: EngineHarness) -> None:
    """No block can enter a locked one's cells: a rotation that would is refused or shifted."""
    driver = harness.play()
    play.ready(driver)
    if driver.shape == "O" or not driver.stack:
        play.place(driver)
        raise InconclusiveError("no piece that rotates came down on the stack")
    if top(driver.stack) + 8 > driver.ceiling:
        raise SkipError("The stack is too near the top for a whole piece to be seen there.")
    play.bring_over(driver, tightest_place)
    resting = play.resting_place(driver)
    driver.lower_to(bottom(resting))
    driver.shape = None
    for _ in range(4):
        has_rotated = changes(lambda: driver.cells)
        driver.send(driver.word("ROTATE"))
        if not driver.wait(SHORT_WAIT, has_rotated):
            break
        if _has_lost_cells(driver):
            driver.is_used_up = True
            what = "ROTATE took the piece into the stack."
            raise driver.fault(what, driver.stack | resting, certain=True)


def require_rotation(rotations: list[Rotation]) -> None:
    by_shape = [[rotation for rotation in rotations if rotation.shape == shape] for shape in SHAPES]
    for own in (rotations, *by_shape):
        if len(own) > 2 and not any(rotation.worked for rotation in own):
            _raise_fault(own[0])


def judge_direction(all_rotations: list[Rotation]) -> Finding:
    rotations = [rotation for rotation in all_rotations if rotation.worked]
    wrong = [rotation for rotation in rotations if rotation.fault]
    # A single wrong one may be two rotations, of which the first was read late.
    shapes = [rotation.shape for rotation in wrong]
    for rotation in wrong:
        if shapes.count(rotation.shape) > 1:
            _raise_fault(rotation)
    return Finding(f"Seen on {' '.join(sorted({rotation.shape for rotation in rotations}))}.")


def _has_lost_cells(driver: PieceDriver) -> bool:
    """Part of the landed piece is out of sight, and not just because a diff is half done."""
    heights_of_next = set()

    def is_short() -> bool:
        air = airborne(driver.cells)
        if shape_of(air):
            heights_of_next.add(top(air))
        # A row that goes takes four cells at least, so it cannot look like this.
        return 0 < len(driver.cells - air) - len(driver.stack) < 4

    driver.wait(TIMEOUT, lambda: not is_short() or len(heights_of_next) > 2)
    return is_short()


def _rotates_by_wall(driver: PieceDriver, dx: int) -> bool:
    width = measure.width(driver)
    play.steer_to(driver, 0 if dx < 0 else width - 1 - right(outline(driver.steady_piece())))
    before = driver.steady_piece()
    driver.send(driver.word("ROTATE"))
    rotated = driver.wait(
        SHORT_WAIT, lambda: not driver.piece or outline(driver.piece) != outline(before)
    )
    driver.await_answer(lambda: driver.is_whole or driver.has_next_piece)
    piece = driver.piece - airborne(driver.cells) if driver.has_next_piece else driver.piece
    # Half a diff can look like a new piece above what is left of the old.
    if driver.wait(2 * SHORT_WAIT, lambda: driver.is_whole):
        piece = driver.piece
    if not driver.stack <= driver.cells:
        raise InconclusiveError("the piece was locked too soon")
    if len(piece) < 4 or right(piece) >= width or driver.findings.deviation("malformed"):
        driver.is_used_up = True
        raise driver.fault("ROTATE took the piece through the wall.", driver.stack | before)
    return rotated


def _rotations(harness: EngineHarness, counts: Callable[[Rotation], bool]) -> list[Rotation]:
    """Play on until three such rotations have been seen."""
    for _ in range(_MAX_PIECES):
        found = list(filter(counts, harness.findings.rotations))
        if len(found) > 2 or harness.findings.cannot_rotate:
            return found
        driver = harness.play()
        play.aim(driver)
        if sum(map(counts, harness.findings.rotations)) <= 2:
            play.land(driver)
    raise SkipError(f"None of {_MAX_PIECES} pieces could show it.")


def _raise_fault(rotation: Rotation) -> None:
    if rotation.fault:
        raise BrokenRuleError(str(rotation.fault), rotation.fault.boards, certain=True)
