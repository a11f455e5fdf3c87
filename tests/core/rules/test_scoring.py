import pytest

from tests.support.clears import (
    DOUBLE,
    FOUR,
    MINI_DOUBLE,
    MINI_SINGLE,
    NO_LINE,
    SINGLE,
    SPIN,
    SPIN_DOUBLE,
    SPIN_SINGLE,
    SPIN_TRIPLE,
    TRIPLE,
)
from tests.support.pictures import board_of, piece_of
from tetris_suite.core.rules.scoring import Award, Landing, classic_award, modern_award

MINI = """t....
          tt...
          tL..."""
TWO_CORNERS = """ttt..
                 LtLLL"""


def landing(picture, level=1, kick=None, height=20):
    before, piece = board_of(picture, height), piece_of(picture)
    after, rows = before.locked(piece)
    return Landing(before, after, piece, len(rows), level, kick)


def modern_points(*pictures, level=1):
    """What each of these scores, one after another. Every piece ends on a turn."""
    award = Award()
    return [(award := modern_award(landing(p, level, 0), award)).points for p in pictures]


@pytest.mark.parametrize(
    ("picture", "points"),
    [
        ("...oo..... ...oo.....", 2),
        ("oo........ oo........", 4),
        ("......iiii", 5),
        ("L.L....... tttL...... LtL.......", 9),
        ("zz........ .zz.......", 3),
    ],
)
def test_classic_contact(picture, points):
    assert classic_award(landing(picture, level=5), Award()).points == points


def test_the_top_edge_is_a_contact():
    assert classic_award(landing(".i.. .i.. .i.. .i..", height=4), Award()).points == 2


@pytest.mark.parametrize("level", [1, 3])
@pytest.mark.parametrize(("rows", "points"), [(1, 10), (2, 40), (3, 90), (4, 160)])
def test_classic_rows(rows, points, level):
    picture = "i......... " * (4 - rows) + "iLLLLLLLLL " * rows
    contacts = 5 + rows
    assert classic_award(landing(picture, level), Award()).points == contacts + points * level


def test_classic_rows_count_the_grids_width():
    assert classic_award(landing(DOUBLE), Award()).points == 6 + 2 * (4 * 2)


@pytest.mark.parametrize("level", [1, 7])
@pytest.mark.parametrize(
    ("picture", "kick", "spin", "points"),
    [
        (NO_LINE, 0, None, 0),
        (SINGLE, None, None, 100),
        (DOUBLE, None, None, 300),
        (TRIPLE, None, None, 500),
        (FOUR, None, None, 800),
        (SPIN, 0, "full", 400),
        (SPIN_SINGLE, 0, "full", 800),
        (SPIN_DOUBLE, 0, "full", 1200),
        (SPIN_TRIPLE, 4, "full", 1600),
        (MINI, 1, "mini", 100),
        (MINI_SINGLE, 1, "mini", 200),
        (MINI_DOUBLE, 3, "mini", 400),
        (MINI_DOUBLE, 4, "full", 1200),
        (SPIN_DOUBLE, None, None, 300),
        (TWO_CORNERS, 0, None, 100),
        ("iiii", None, None, 100 + 800),
        ("ooLL ooLL", None, None, 300 + 1200),
        ("llLL LlLL LlLL", None, None, 500 + 1800),
        ("iLLL iLLL iLLL iLLL", None, None, 800 + 2000),
    ],
)
def test_each_modern_row(picture, kick, spin, points, level):
    award = modern_award(landing(picture, level, kick), Award())
    assert (award.spin, award.points) == (spin, points * level)


def test_a_combo_grows_until_a_piece_clears_nothing():
    points = modern_points(SINGLE, SINGLE, DOUBLE, NO_LINE, SINGLE, level=2)
    assert points == [200, 200 + 100, 600 + 200, 0, 200]


@pytest.mark.parametrize(
    ("between", "points"),
    [([], 1200), ([SPIN], 1200), ([MINI_SINGLE], 1200), ([SINGLE], 800), ([TRIPLE], 800)],
)
def test_only_a_plain_clear_breaks_back_to_back(between, points):
    assert modern_points(FOUR, *between, NO_LINE, FOUR)[-1] == points


def test_a_spin_without_rows_neither_starts_nor_earns_back_to_back():
    assert modern_points(SPIN, FOUR, SPIN) == [400, 800, 400]


def test_a_back_to_back_tetris_that_empties_the_board_has_a_bonus_of_its_own():
    assert modern_points(SPIN_DOUBLE, "iLLL iLLL iLLL iLLL") == [1200, 1200 + 50 + 3200]
    assert modern_points(FOUR, NO_LINE, "iLLL iLLL iLLL iLLL", level=2)[-1] == 2 * (1200 + 3200)
