"""The cases for ROTATE, in open air and where it may have no room. The model judges each one."""

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.shapes import SHAPES, shape_of
from tetris_suite.interop.check.case import Cases, Finding
from tetris_suite.interop.check.engine import planner, steering
from tetris_suite.interop.check.engine.cases.basics import WALLS
from tetris_suite.interop.check.engine.game import FollowedGame
from tetris_suite.interop.check.engine.geometry import SIDEWAYS, Cells, bottom, left, right, top
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.play import place_tidily, play_until

CASES = Cases[EngineHarness]()
UNTIDY = Cases[EngineHarness]()
SHOW_DIRECTION = frozenset("JLT")
"""The other shapes look the same whichever way they rotate."""

# These are enough that a pivot which happens to keep clear of the obstacle cannot hide a fault.
_AT_EACH_WALL = 5
_ON_FLOOR = 2
_PIVOTS_INTO_STACK = 20

_ROWS_FOR_A_TRY = 5
_COST_OF_HEIGHT = 20
_COST_OF_PIVOT_INTO_STACK = -15


@CASES.add("ROTATE rotates a piece in open air", needs=["floor"])
def rotate(harness: EngineHarness) -> None:
    """The player can rotate the block."""
    play_until(harness, lambda: shapes_rotated(harness) - {"O"}, "rotate a piece")


@CASES.add("It rotates 90 degrees clockwise", needs=["rotate"])
def rotate_clockwise(harness: EngineHarness) -> Finding:
    """The player can rotate the block clockwise 90 degrees."""
    play_until(harness, lambda: shapes_rotated(harness) & SHOW_DIRECTION, "rotate a J, L or T")
    shapes = " ".join(sorted(shapes_rotated(harness)))
    return Finding(f"Seen on {shapes}.")


@CASES.add("A rotation by the wall stays on the grid", needs=["rotate-clockwise", *WALLS])
def rotate_at_wall(harness: EngineHarness) -> None:
    """A piece stays within the grid: a rotation that would leave it is refused or shifted."""
    seen = harness.findings.seen

    def is_seen() -> bool:
        by_each_wall = all(seen.rotations_by_wall[side] >= _AT_EACH_WALL for side in SIDEWAYS)
        return by_each_wall and (seen.rotations_on_floor >= _ON_FLOOR or seen.is_floor_covered)

    play_until(harness, is_seen, "rotate a piece by each wall", place=_rotate_by_wall_and_floor)


@UNTIDY.add("Locked cells stop a rotation", needs=["rotate-clockwise"])
def rotate_at_stack(harness: EngineHarness) -> None:
    """No block can enter a locked one's cells: a rotation that would is refused or shifted."""

    def is_seen() -> bool:
        return harness.findings.seen.pivots_into_stack >= _PIVOTS_INTO_STACK

    play_until(harness, is_seen, "rotate a piece against the stack", place=_rotate_by_stack)


def shapes_rotated(harness: EngineHarness, word: str = Word.ROTATE) -> set[str]:
    """Return the shapes that this word has taken through all their rotations."""
    rotations = harness.findings.seen.rotations
    return {shape for shape in SHAPES if rotations[word, shape] >= steering.ROTATIONS_TO_SEE}


def _is_upright(piece: Cells) -> bool:
    return top(piece) - bottom(piece) > 1


def _rotate_by_wall_and_floor(game: FollowedGame) -> None:
    """Rotate each form of the piece against the wall that has had fewer, and then on the floor."""
    if shape_of(game.piece) == "O":
        place_tidily(game)
        return
    by_wall = game.findings.seen.rotations_by_wall
    side = Word.RIGHT if by_wall[Word.RIGHT] < by_wall[Word.LEFT] else Word.LEFT
    if by_wall[side] < _AT_EACH_WALL:
        for _ in range(4):
            if game.clearance > _ROWS_FOR_A_TRY:
                _rotate_by_wall(game, side)
    _rotate_on_floor(game)
    steering.land(game)


def _rotate_by_wall(game: FollowedGame, side: str) -> None:
    """Give the piece its next form, take it to the wall, and send ROTATE there."""
    steering.rotate(game)
    if side == Word.LEFT:
        steering.steer_to(game, column=0)
    else:
        room = game.grid.furthest - right(game.piece)
        steering.steer_to(game, column=left(game.piece) + room)
    was_upright = _is_upright(game.piece)
    if game.press(Word.ROTATE) and game.clearance > _ROWS_FOR_A_TRY:
        for _ in range(3):  # Three more undo that one, so that the next try has the next form.
            steering.rotate(game)
    if was_upright:  # Only an upright piece gets wider, and so can meet the wall.
        game.findings.seen.rotations_by_wall[side] += 1


def _rotate_on_floor(game: FollowedGame) -> None:
    """Lay the piece as low as it can go, and send ROTATE if it then lies flat on the floor."""
    seen = game.findings.seen
    tidy = planner.tidy(game)
    steering.aim(game, lambda place: tidy(place) + _COST_OF_HEIGHT * (top(place) + bottom(place)))
    steering.lower(game, clearance=0)
    if bottom(game.piece) != game.grid.floor or _is_upright(game.piece):
        seen.is_floor_covered = True
    else:
        game.press(Word.ROTATE)
        seen.rotations_on_floor += 1


def _rotate_by_stack(game: FollowedGame) -> None:
    """Land the piece where most pivots would take it into the stack, and send ROTATE there."""
    if shape_of(game.piece) == "O" or top(game.stack) > game.grid.ceiling // 2:
        place_tidily(game)
        return
    tidy = planner.tidy(game)

    def cost(place: Cells) -> float:
        return tidy(place) + _COST_OF_PIVOT_INTO_STACK * planner.pivots_into_stack(game, place)

    steering.aim(game, cost)
    steering.lower(game, clearance=0)
    pivots = planner.pivots_into_stack(game, game.piece)
    game.press(Word.ROTATE)
    if pivots > 1:
        game.findings.seen.pivots_into_stack += pivots
    steering.land(game)
