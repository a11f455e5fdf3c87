from types import SimpleNamespace

import pytest

from tests.support.pictures import board_of, cells_of, draw, piece_of
from tetris_suite.core.rules.rotation import CLOCKWISE, COUNTER_CLOCKWISE, rotated
from tetris_suite.core.rules.shapes import Tetromino

# Where the box is tried, in order, as it turns: 0 to R, R to 2, 2 to L, L to 0.
KICKS = """
    .....  ..34.  .....  .43..
    .2...  .....  ...2.  .....
    .10..  ..01.  ..01.  .10..
    .....  ...2.  .....  .2...
    .43..  .....  ..34.  ....."""
I_KICKS = """
    ...4.  .3...  .....  .....
    .....  .....  ....3  4....
    1.02.  .10.2  .20.1  2.01.
    3....  ....4  .....  .....
    .....  .....  .4...  ...3."""


def places(table, turn):
    cells = cells_of(" ".join(table.split()[turn::4]))
    return [(x - 2, y - 2) for x, y in sorted(cells, key=cells.get)]


def turn_where_only(places, piece, direction):
    board = SimpleNamespace(rows=[""] * 20, fits=lambda p: (p.x - 5, p.y - 5) in places)
    return rotated(board, piece, direction, kicks=True)


@pytest.mark.parametrize("turn", range(4))
@pytest.mark.parametrize("shape", "JLSTZI")
def test_the_kick_table_both_ways(shape, turn):
    onward = places(I_KICKS if shape == "I" else KICKS, turn)
    back = [(-x, -y) for x, y in onward]
    after = (turn + 1) % 4
    for tried, start, end, way in [(onward, turn, after, 1), (back, after, turn, -1)]:
        piece = Tetromino(shape, start, 5, 5)
        for kick, (x, y) in enumerate(tried):
            result = turn_where_only(tried[kick:], piece, way)
            assert result == (Tetromino(shape, end, 5 + x, 5 + y), kick)
        assert turn_where_only([], piece, way) is None


@pytest.mark.parametrize(
    ("turn", "direction", "kick", "pictures"),
    [
        pytest.param(
            *(1, CLOCKWISE, 1),
            """t....  .....
               tt...  ttt..
               t....  .t...""",
            id="T off the wall",
        ),
        pytest.param(
            *(1, COUNTER_CLOCKWISE, 1),
            """i....  .....
               i....  iiii.
               i....  .....
               i....  .....""",
            id="I off the wall",
        ),
        pytest.param(
            *(0, CLOCKWISE, 2),
            """.....  .t...
               ..t..  .tt..
               .ttt.  .t...""",
            id="T off the floor",
        ),
        pytest.param(
            *(0, CLOCKWISE, 4),
            """OOt..  OO...
               Ottt.  O....
               O.OOO  OtOOO
               O..OO  OttOO
               O.OOO  OtOOO""",
            id="T into a triple slot",
        ),
    ],
)
def test_a_blocked_turn_kicks_only_where_kicks_are_on(turn, direction, kick, pictures):
    before, after = (" ".join(pictures.split()[side::2]) for side in (0, 1))
    board, piece = board_of(before), piece_of(before, turn)
    assert rotated(board, piece, direction, kicks=False) is None
    result, kick_taken = rotated(board, piece, direction, kicks=True)
    assert (set(result.cells), kick_taken) == (set(piece_of(after).cells), kick)


def test_a_rotation_at_the_top_is_nudged_down():
    picture = "iiii .... .... ...."
    board = board_of(picture, height=4)
    piece, _ = rotated(board, piece_of(picture, 0), CLOCKWISE, kicks=False)
    assert draw(board, piece) == ["..i."] * 4


def test_a_nudge_needs_room():
    picture = "iiii .... .... ..O."
    assert rotated(board_of(picture, height=4), piece_of(picture, 0), CLOCKWISE, False) is None
