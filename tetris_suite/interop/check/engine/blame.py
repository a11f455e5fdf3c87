"""Which rule a board breaks, once the model has found that it breaks one.

The model says only that no lawful engine could have sent a board. To name a case, we look at what
should have happened next in its likeliest state: a lock, a rotation, a step or a fall.
"""

from collections.abc import Sequence
from typing import NamedTuple

from tetris_suite.core.protocol.enums import Word
from tetris_suite.core.rules.shapes import outline, shape_of
from tetris_suite.interop.check.engine.decoder import Deviation
from tetris_suite.interop.check.engine.findings import (
    LINES_A_LEVEL,
    QUIZ_HEIGHT,
    QUIZ_WIDTH,
    Findings,
)
from tetris_suite.interop.check.engine.geometry import (
    NO_CELLS,
    PIECE_SIZE,
    SIDEWAYS,
    STEPS,
    Cells,
    airborne,
    bottom,
    fallen,
    left,
    moved,
    rotations,
    stepped,
    top,
)
from tetris_suite.interop.check.engine.model import PIVOT_REACH, ROTATION_WORDS, Model
from tetris_suite.interop.check.evidence import quoted

_NEAR_WALL = 2
"""Within this many cells of a wall or the floor, a rotation can leave the grid."""


class Blame(NamedTuple):
    """A blame says what went wrong, and which cells the board should have had."""

    cases: Sequence[str]
    """The fault fails the cases with these ids. The first one that is run reports it."""
    what: str
    expected: Cells


def for_board(model: Model, findings: Findings, board: Cells) -> Blame:
    """Return the blame for a board that the model does not allow."""
    grid = model.grid
    stack, piece = model.state.stack, model.state.piece
    word = _last_word(model)
    if board and bottom(board) < 0 and word not in ROTATION_WORDS:
        return _for_row_00(model)
    if line := findings.line_with(Deviation.SELF_ERASING):
        what = f"A diff fills a cell and then empties it: {quoted(line)}. Put the erasures first."
        return Blame(["erases"], what, stack | piece)
    # Where the piece fills a row, this fault would otherwise look like a wrong clear.
    if push := _push_into_stack(model, board):
        return _for_blocked(model, push)

    if erasure := _for_erasure(model, word, board):
        return erasure
    landed = stack | grid.dropped(piece, stack)
    next_piece = airborne(board)
    if top(next_piece) <= top(landed):
        next_piece = NO_CELLS
    is_resting = not grid.fits(fallen(piece), stack)
    has_locked = is_resting and (next_piece or grid.full_rows(stack | piece))
    if not piece or word == Word.DROP or has_locked:
        blamed = _for_lock(model, landed, board - next_piece, next_piece)
        return _unless_wall_is_astray(blamed, findings)

    if stack | piece <= board and len(board) > len(stack | piece) + 1:
        if model.state.has_landed:
            what = "The piece slid off a ledge, and was locked in the air."
            return Blame(["cement-ledge"], what, stack | fallen(piece))
        return Blame(_landing_cases(stack), "The piece was locked in the air.", stack | piece)
    if word in ROTATION_WORDS:
        return _for_rotation(model, word, board - stack)
    if not model.must_move(word):
        return _for_blocked(model, word)
    if not model.unread:
        what = "Left alone, the piece did not fall straight down."
        return Blame(["gravity"], what, stack | fallen(piece))
    blamed = for_word(model, word, "did not move the piece one cell that way")
    if blamed.expected == board:  # This word did its part, so an earlier one was passed over.
        return for_word(model, model.unread[0], "did nothing")
    return blamed


def for_word(model: Model, word: str, what: str) -> Blame:
    """Return the blame for a word that had room to move the piece. `what` says what it did."""
    stack, piece = model.state.stack, model.state.piece
    if not piece:
        return Blame(["game-goes-on"], f"{word} {what}, and no piece was falling.", stack)
    if word in STEPS:
        return Blame([f"move-{word.lower()}"], f"{word} {what}.", stack | stepped(piece, word))
    if word == Word.DROP:
        return Blame(["ext-drop"], f"DROP {what}.", stack | model.grid.dropped(piece, stack))
    about_centre = rotations(piece, word, reach=1)[0]
    cases = ["rotate", "rotate-every-shape"] if word == Word.ROTATE else ["ext-ccw"]
    return Blame(cases, f"{word} on the {shape_of(piece)} {what}.", stack | about_centre)


def for_standstill(model: Model, findings: Findings, what: str) -> Blame:
    """Return the blame for a game that has ended, or stopped, with no word of ours to cause it."""
    grid = model.grid
    seen = findings.seen
    stack, piece = model.state.stack, model.state.piece
    board = stack | piece
    if piece and not grid.fits(fallen(piece), stack):
        stack = board
    if full := grid.width and grid.full_rows(board):
        case = "row-clear"
        if seen.most_lines < LINES_A_LEVEL <= seen.most_lines + len(full):
            case = "speed-up"
        elif seen.has_cleared and len(full) > 1:
            case = "multi-clear"
        blamed = Blame([case], f"A row was full. {what}", grid.cleared(board))
        return _unless_wall_is_astray(blamed, findings)
    if top(stack) == (grid.floor or 0) + QUIZ_HEIGHT - 1:
        ends = f"Its game ends at row {top(stack) + 1}"
        return Blame(["grid-size"], f"{ends}, but it sends cells above that.", board)
    if grid.floor is None:
        return Blame(["floor"], f"The piece had reached the floor. {what}", board)
    case = "game-goes-on" if seen.has_landed_on_stack else "stacking"
    return Blame([case], f"The stack had not reached the top. {what}", board)


def case_of_word(model: Model, word: str) -> tuple[str, str]:
    """Return the case whose rule this word puts to the test now, and where it sends the piece."""
    grid = model.grid
    stack, piece = model.state.stack, model.state.piece
    if word in STEPS:
        place = stepped(piece, word)
        if grid.fits(place, stack):
            return f"move-{word.lower()}", "in open air"
        if place & stack:
            return ("stacking" if word == Word.DOWN else "stack-blocks"), "against the stack"
        if word == Word.DOWN:
            return "floor", "against the floor"
        return f"{word.lower()}-wall", "against the wall"
    places = rotations(piece, word, PIVOT_REACH)
    if not all(grid.fits(place) for place in places):
        return "rotate-at-wall", "by the edge of the grid"
    if any(place & stack for place in places):
        return "rotate-at-stack", "by the stack"
    return "rotate", "in open air"


def _for_row_00(model: Model) -> Blame:
    stack, piece = model.state.stack, model.state.piece
    if model.grid.ceiling == QUIZ_HEIGHT - 2:
        what = "It numbers its rows from 00 to 19. They go from 01, at the bottom, to 20."
        return Blame(["grid-size"], what, moved(stack | piece, 0, 1))
    return Blame(["floor"], "The piece went through the floor, to row 00.", stack | piece)


def _for_erasure(model: Model, word: str, board: Cells) -> Blame | None:
    """Return the blame for a move whose diff left old cells filled, or emptied new ones."""
    stack, piece = model.state.stack, model.state.piece
    if not piece:
        return None
    places = [fallen(piece)]
    if word in STEPS:
        places.append(stepped(piece, word))
    elif word in ROTATION_WORDS:
        places += rotations(piece, word, PIVOT_REACH)
    for place in places:
        if place == piece or not model.grid.fits(place, stack):
            continue
        if board == stack | piece | place:
            return Blame(["erases"], "The piece moved, but its old cells stayed.", stack | place)
        if word in STEPS and board == stack | (place - piece):
            what = "The piece moved, and lost the cells that its old and new places share."
            return Blame(["erases"], what, stack | place)
    return None


def _unless_wall_is_astray(blamed: Blame, findings: Findings) -> Blame:
    """Blame a first clear that went wrong on the width, if that is one off the quiz's."""
    width = findings.grid.least_width
    if blamed.cases[0] != "row-clear" or findings.seen.has_cleared or abs(width - QUIZ_WIDTH) != 1:
        return blamed
    what = f"Its right wall lets a piece use {width} columns, but its rows do not clear at {width}."
    return Blame(["grid-size"], what, blamed.expected)


def _last_word(model: Model) -> str:
    """Return the unread word that is likeliest to be at fault. Gravity counts as DOWN."""
    for word in reversed(model.unread):
        if word != Word.DOWN:
            return word
    return Word.DOWN


def _push_into_stack(model: Model, board: Cells) -> str | None:
    """Return the unread word that took the piece sideways into the stack, if one did."""
    stack, piece = model.state.stack, model.state.piece
    for word in SIDEWAYS:
        place = stepped(piece, word)
        if word in model.unread and place & stack:
            still_inside = stack | place
            back_out = (stack - place) | piece
            if board in (still_inside, back_out):
                return word
    return None


def _landing_cases(stack: Cells) -> list[str]:
    return ["stacking"] if stack else ["floor", "stacking"]


def _for_blocked(model: Model, word: str) -> Blame:
    """Return the blame for a step that had no room, and was made all the same."""
    stack, piece = model.state.stack, model.state.piece
    case, where = case_of_word(model, word)
    return Blame([case], f"{word} {where} did not leave the piece as it was.", stack | piece)


def _for_rotation(model: Model, word: str, now: Cells) -> Blame:
    """Return the blame for a rotation after which the piece had the cells `now`."""
    grid = model.grid
    stack, piece = model.state.stack, model.state.piece
    places = rotations(piece, word, PIVOT_REACH)
    has_room = all(grid.fits(place, stack) for place in places)
    # With no room, cells that make no shape have wrapped round a wall, or are partly hidden.
    is_wrong_form = shape_of(now) and outline(now) != outline(places[0])
    if has_room or is_wrong_form:
        return _for_wrong_form(model, word, now)
    is_by_right_wall = not grid.fits(moved(piece, _NEAR_WALL, 0))
    is_by_wall = left(piece) < _NEAR_WALL or bottom(piece) < _NEAR_WALL or is_by_right_wall
    is_by_stack = any(place & stack for place in places)
    if is_by_stack and (len(now) < PIECE_SIZE or not is_by_wall):
        return Blame(["rotate-at-stack"], f"{word} took the piece into the stack.", stack | piece)
    return Blame(["rotate-at-wall"], f"{word} took the piece off the grid.", stack | piece)


def _for_wrong_form(model: Model, word: str, now: Cells) -> Blame:
    if word == Word.ROTATE:
        way = "clockwise"
        cases = ["rotate-clockwise", "rotate-every-shape"]
    else:
        way = "counter-clockwise"
        cases = ["ext-ccw"]
    if len(now) == PIECE_SIZE and shape_of(now) != shape_of(model.state.piece):
        cases.insert(0, "one-form")
    return for_word(model, word, f"did not rotate it 90 degrees {way}")._replace(cases=cases)


def _for_lock(model: Model, landed: Cells, actual: Cells, next_piece: Cells) -> Blame:
    """Return the blame for a lock. `landed` is the stack before any clear; `actual` is after."""
    grid = model.grid
    full = grid.full_rows(landed)
    due = grid.cleared(landed)
    is_between_pieces = not full and not model.state.piece
    if actual == due or (is_between_pieces and due <= actual):
        size = len(next_piece or actual - due)
        return Blame(["shapes"], f"A piece of {size} cells is none of the seven shapes.", due)

    expected = due | next_piece
    if len(full) > 1 and actual != landed and actual != grid.after_clear(landed).keys():
        what = f"{len(full)} rows were filled at once, but the rows above did not take their place."
        return Blame(["multi-clear", "row-drop"], what, expected)
    if full and grid.full_rows(actual):
        return Blame(["row-clear"], "A row was filled, but was not cleared.", expected)
    if full:
        return Blame(["row-drop"], "The rows above a full row did not take its place.", expected)
    if len(actual) < len(landed) - PIECE_SIZE:
        return Blame(["row-clear"], "A row was cleared that was not full.", expected)
    what = "After the piece was locked, the stack was not as it should be."
    return Blame(_landing_cases(model.state.stack), what, expected)
