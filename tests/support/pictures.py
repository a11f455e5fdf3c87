"""Boards as pictures: top row first, `.` for empty, and the falling piece in lower case."""

from unittest import mock

from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.rules.board import Board
from tetris_suite.core.rules.settings import Settings
from tetris_suite.core.rules.shapes import ROTATIONS, SHAPES, Tetromino

SECOND = 1_000_000


def cells_of(picture):
    rows = picture.split()[::-1]
    return {(x, y): c for y, row in enumerate(rows) for x, c in enumerate(row) if c != "."}


def board_of(picture, height=20, hidden_rows=0):
    """The locked cells of the picture, which stands on the floor."""
    rows = ["".join("." if c.islower() else c for c in row) for row in picture.split()[::-1]]
    width = len(rows[0])
    return Board(width, height, (*rows, *["." * width] * (height + hidden_rows - len(rows))))


def piece_of(picture, turn=None):
    """The falling piece of the picture. S, Z and I look alike in two turns, so name one."""
    cells = {cell: c.upper() for cell, c in cells_of(picture).items() if c.islower()}
    (shape,) = set(cells.values())
    x, y = min(cells, key=lambda cell: (-cell[1], cell[0]))
    turns = range(4) if turn is None else [turn]
    pieces = (
        Tetromino(shape, t, x - ROTATIONS[shape][t][0][0], y - ROTATIONS[shape][t][0][1])
        for t in turns
    )
    return next(piece for piece in pieces if set(piece.cells) == set(cells))


def draw(board, piece=None):
    """The rows from the highest filled one down, as a list."""
    rows = [list(row) for row in board.rows]
    for x, y in piece.cells if piece else ():
        rows[y][x] = piece.shape.lower()
    while rows and set(rows[-1]) == {"."}:
        rows.pop()
    return ["".join(row) for row in reversed(rows)]


def names(cells):
    return " ".join(sorted(f"{chr(65 + x)}{y + 1:02}" for x, y in cells))


def settings_of(**values):
    return Settings.of({name.replace("_", "-"): value for name, value in values.items()})


def only(shapes):
    """Settings under which no other shape falls."""
    return {f"{shape}.weight": 0 for shape in SHAPES if shape not in shapes}


def new_game(pieces=None, on=None, seed=1, **values):
    """A game that deals `pieces`, and starts with the picture `on` already locked."""
    if pieces:
        values["pieces"] = pieces
    if on is None:
        return Game(settings_of(**values), seed)
    settings = settings_of(width=len(on.split()[0]), **values)
    with mock.patch.object(Board, "empty", lambda _, *heights: board_of(on, *heights)):
        return Game(settings, seed)


def press(game, keys):
    """Keys such as "ROTATE LEFT*3 DROP", with no time between them."""
    for key in keys.split():
        word, _, times = key.partition("*")
        for _ in range(int(times or 1)):
            game.advance(game.now, Action(word))
    return game


def wait(game, seconds):
    game.advance(game.now + round(seconds * SECOND))
    return game
