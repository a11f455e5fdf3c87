"""ROTATE, in open air and where it may not fit. The model judges each one."""

from tetris_suite.core.rules.shapes import SHAPES, shape_of
from tetris_suite.interop.check.case import Cases, Finding
from tetris_suite.interop.check.engine import planner, play
from tetris_suite.interop.check.engine.game import Game
from tetris_suite.interop.check.engine.geometry import bottom, left, right, top
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.long_game import place, play_until

CASES = Cases[EngineHarness]()

_SHOW_DIRECTION = ("J", "L", "T")
"""The other shapes look the same whichever way they rotate."""
# Enough that a pivot which happens to keep clear of the obstacle cannot hide a fault.
_AT_EACH_WALL, _ON_FLOOR, _PIVOTS_INTO_STACK = 5, 2, 20


@CASES.add("ROTATE rotates a piece in open air", needs=["floor"])
def rotate(harness: EngineHarness) -> None:
    """The player can rotate the block."""
    play_until(harness, lambda: rotated(harness) - {"O"}, "rotate a piece")


@CASES.add("It rotates 90 degrees clockwise", needs=["rotate"])
def rotate_clockwise(harness: EngineHarness) -> Finding:
    """The player can rotate the block clockwise 90 degrees."""
    play_until(harness, lambda: rotated(harness) & {*_SHOW_DIRECTION}, "rotate a J, L or T")
    return Finding(f"Seen on {' '.join(sorted(rotated(harness)))}.")


@CASES.add("A rotation by the wall stays on the grid", needs=["rotate-clockwise"])
def rotate_at_wall(harness: EngineHarness) -> None:
    """A piece stays within the grid: a rotation that would leave it is refused or shifted."""
    seen = harness.findings.seen

    def is_seen() -> bool:
        by_walls = min(seen["by wall", 0], seen["by wall", 1]) >= _AT_EACH_WALL
        return by_walls and (seen["on floor"] >= _ON_FLOOR or seen["floor covered"] > 0)

    play_until(harness, is_seen, "rotate a piece by each wall", _rotate_by_walls)


@CASES.add("Locked cells stop a rotation", needs=["rotate-clockwise"])
def rotate_at_stack(harness: EngineHarness) -> None:
    """No block can enter a locked one's cells: a rotation that would is refused or shifted."""
    seen = harness.findings.seen
    aim = "rotate a piece against the stack"
    play_until(harness, lambda: seen["into stack"] >= _PIVOTS_INTO_STACK, aim, _rotate_by_stack)


def rotated(harness: EngineHarness) -> set[str]:
    """The shapes that have been through all their rotations."""
    return {s for s in SHAPES if harness.findings.seen["ROTATE", s] >= play.ROTATIONS_TO_SEE}


def _rotate_by_walls(game: Game) -> None:
    """Each form of the piece against one wall, and then flat on the floor."""
    grid, seen = game.grid, game.findings.seen
    if shape_of(game.piece) == "O":
        place(game)
        return
    side = int(seen["by wall", 1] < seen["by wall", 0])
    for _ in range(4 if seen["by wall", side] < _AT_EACH_WALL else 0):
        if game.clearance > 5:
            play.rotate(game)
            play.steer_to(game, side * (grid.furthest - right(game.piece) + left(game.piece)))
            is_upright = top(game.piece) - bottom(game.piece) > 1
            if game.press("ROTATE") and game.clearance > 5:
                for _ in range(3):  # So that the next lap has the next form.
                    play.rotate(game)
            seen["by wall", side] += is_upright
    tidy = planner.tidy(game)
    play.aim(game, lambda place: tidy(place) + 20 * (top(place) + bottom(place)))
    play.lower(game, 0)
    if bottom(game.piece) != grid.floor or top(game.piece) - bottom(game.piece) > 1:
        seen["floor covered"] += 1
    else:
        game.press("ROTATE")
        seen["on floor"] += 1
    play.land(game)


def _rotate_by_stack(game: Game) -> None:
    if shape_of(game.piece) == "O" or top(game.stack) > game.grid.ceiling // 2:
        place(game)
        return
    tidy = planner.tidy(game)
    play.aim(game, lambda place: tidy(place) - 15 * planner.pivots_into_stack(game, place))
    play.lower(game, 0)
    pivots = planner.pivots_into_stack(game, game.piece)
    game.press("ROTATE")
    game.findings.seen["into stack"] += pivots * (pivots > 1)
    play.land(game)
