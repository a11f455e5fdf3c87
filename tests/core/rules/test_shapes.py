import itertools

import pytest

from tests.support.pictures import cells_of
from tetris_suite.core.rules.shapes import BOX_SIDE, ROTATIONS, SHAPES, shape_of

# Each shape in its box, after 0, 1, 2 and 3 clockwise turns.
PICTURES = {
    "O": """oo oo oo oo
            oo oo oo oo""",
    "S": """.ss .s. ... s..
            ss. .ss .ss ss.
            ... ..s ss. .s.""",
    "Z": """zz. ..z ... .z.
            .zz .zz zz. zz.
            ... .z. .zz z..""",
    "L": """..l .l. ... ll.
            lll .l. lll .l.
            ... .ll l.. .l.""",
    "J": """j.. .jj ... .j.
            jjj .j. jjj .j.
            ... .j. ..j jj.""",
    "I": """.... ..i. .... .i..
            iiii ..i. .... .i..
            .... ..i. iiii .i..
            .... ..i. .... .i..""",
    "T": """.t. .t. ... .t.
            ttt .tt ttt tt.
            ... .t. .t. .t.""",
}


def test_there_are_seven_shapes():
    assert sorted(SHAPES) == sorted(PICTURES)


@pytest.mark.parametrize(("shape", "turn"), list(itertools.product(PICTURES, range(4))))
def test_a_shape_rotates_inside_its_box_and_is_known_anywhere(shape, turn):
    rows = PICTURES[shape].split()[turn::4]
    cells = cells_of(" ".join(rows))
    assert (set(ROTATIONS[shape][turn]), BOX_SIDE[shape]) == (set(cells), len(rows))
    assert shape_of([(x + 5, y - 3) for x, y in cells]) == shape


@pytest.mark.parametrize("picture", ["", "xxx", "xx.xx", "xxxxx", "x.x .xx", "xx.. ..xx"])
def test_other_cells_are_no_shape(picture):
    assert shape_of(cells_of(picture)) is None
