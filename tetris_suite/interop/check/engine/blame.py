"""Which rule a board breaks, once the model has found that it breaks one."""

from typing import NamedTuple

from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.engine import geometry
from tetris_suite.interop.check.engine.geometry import (
    STEPS,
    Cells,
    airborne,
    bottom,
    left,
    moved,
    top,
)
from tetris_suite.interop.check.engine.model import ROTATIONS, Model


class Blame(NamedTuple):
    cases: str
    """The ids of the cases that it fails, with blanks between. The first that is run reports it."""
    what: str
    expected: Cells


def for_board(model: Model, board: Cells) -> Blame:
    grid, (stack, piece, *_) = model.grid, model.state
    # Where the piece fills a row, this would otherwise look like a wrong clear.
    for push in sorted({"LEFT", "RIGHT"}.intersection(model.unread)):
        place = moved(piece, *STEPS[push])
        if place & stack and board in (stack | place, stack - place | piece):
            return _for_blocked(model, push)
    word = next((word for word in reversed(model.unread) if word != "DOWN"), "DOWN")
    landed = grid.dropped(piece, stack) if piece else piece
    new = airborne(board) if top(airborne(board)) > top(stack | landed) else geometry.NO_CELLS
    is_resting = not piece or not grid.fits(moved(piece, 0, -1), stack)
    if not piece or word == "DROP" or (is_resting and (new or grid.full_rows(stack | piece))):
        return _for_lock(model, stack | landed, board - new, new)
    if stack | piece <= board and len(board) > len(stack | piece) + 1:
        return Blame(_landing(stack), "The piece was locked in the air.", stack | piece)
    if word in ROTATIONS:
        return _for_rotation(model, word, board - stack)
    if not model.must_move(model.state, word):
        return _for_blocked(model, word)
    if word == "DOWN" and not model.unread:
        what = "Left alone, the piece did not fall straight down."
        return Blame("gravity", what, stack | moved(piece, 0, -1))
    return for_word(model, word, "did not move the piece one cell that way")


def for_word(model: Model, word: str, what: str) -> Blame:
    """For a word that had room to move the piece."""
    stack, piece, *_ = model.state
    if not piece:
        return for_standstill(model, f"{word} {what}.")
    if word in STEPS:
        return Blame(f"move-{word.lower()}", f"{word} {what}.", stack | moved(piece, *STEPS[word]))
    if word == "DROP":
        return Blame("ext-drop", f"DROP {what}.", stack | model.grid.dropped(piece, stack))
    wanted = geometry.rotations(piece, word, 1)[0]
    cases = "rotate rotate-every-shape" if word == "ROTATE" else "ext-ccw"
    return Blame(cases, f"{word} on the {shape_of(piece)} {what}.", stack | wanted)


def for_standstill(model: Model, what: str) -> Blame:
    """The game has ended, or has stopped."""
    stack, piece, *_ = model.state
    if model.grid.width and model.grid.full_rows(stack | piece):
        return Blame("row-clear", f"{what} A row was full.", model.grid.cleared(stack | piece))
    cases = "game-goes-on" if model.grid.floor is not None else "floor"
    return Blame(cases, f"{what} The stack had not reached the top.", stack | piece)


def _landing(stack: Cells) -> str:
    return "stacking" if stack else "floor stacking"


def _for_blocked(model: Model, word: str) -> Blame:
    stack, piece, *_ = model.state
    place = moved(piece, *STEPS[word])
    if place & stack:
        cases, obstacle = "stacking" if word == "DOWN" else "stack-blocks", "into the stack"
    elif word == "DOWN":
        cases, obstacle = "floor", "through the floor"
    else:
        cases, obstacle = f"{word.lower()}-wall", "through the wall"
    return Blame(cases, f"The piece went {obstacle}, at {word}.", stack | piece)


def _for_rotation(model: Model, word: str, now: Cells) -> Blame:
    stack, piece, *_ = model.state
    near = geometry.rotations(piece, word, 4)
    has_room = all(model.grid.fits(place, stack) for place in near)
    # With no room, cells that make no shape have wrapped round a wall, or are partly hidden.
    if has_room or (shape_of(now) and outline(now) != outline(near[0])):
        way = "clockwise" if word == "ROTATE" else "counter-clockwise"
        blame = for_word(model, word, f"did not rotate it 90 degrees {way}")
        changed = "one-form " if len(now) == 4 and shape_of(now) != shape_of(piece) else ""
        return blame._replace(cases=changed + blame.cases.replace("rotate ", "rotate-clockwise "))
    is_by_wall = min(left(piece), bottom(piece)) < 2 or not model.grid.fits(moved(piece, 2, 0))
    if any(place & stack for place in near) and (len(now) < 4 or not is_by_wall):
        return Blame("rotate-at-stack", f"{word} took the piece into the stack.", stack | piece)
    return Blame("rotate-at-wall", f"{word} took the piece off the grid.", stack | piece)


def _for_lock(model: Model, landed: Cells, actual: Cells, new: Cells) -> Blame:
    grid = model.grid
    expected, full = grid.cleared(landed), grid.full_rows(landed)
    if actual == expected or (not full and not model.state.piece and expected <= actual):
        what = f"A piece of {len(new or actual - expected)} cells is none of the seven shapes."
        return Blame("shapes", what, expected)
    if len(full) > 1 and actual != landed and actual != grid.after_clear(landed).keys():
        what = f"{len(full)} rows were filled at once, but the rows above did not take their place."
        return Blame("multi-clear row-drop", what, expected | new)
    if full and grid.full_rows(actual):
        return Blame("row-clear", "A row was filled, but was not cleared.", expected | new)
    if full:
        return Blame(
            "row-drop", "The rows above a full row did not take its place.", expected | new
        )
    if len(actual) < len(landed) - 4:
        return Blame("row-clear", "A row was cleared that was not full.", expected | new)
    what = "After the piece was locked, the stack was not as it should be."
    return Blame(_landing(model.state.stack), what, expected | new)
