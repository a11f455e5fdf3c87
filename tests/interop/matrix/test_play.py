import pytest

from tetris_suite.interop.check.client.screen import COLUMNS
from tetris_suite.interop.matrix.play import column_counts, tell_apart


def screens(pictures):
    """Blanks come between screens, and / between rows."""
    return [
        column_counts("".join(row.ljust(COLUMNS) for row in picture.split("/")))
        for picture in pictures.split()
    ]


@pytest.mark.parametrize(
    ("here", "there", "is_shown"),
    [
        pytest.param("##./... .../##.", ".##/...", True, id="a piece that moves as it falls"),
        pytest.param("##./... .../##.", "##./...", False, id="a piece that only falls"),
        pytest.param("##. ###", "###", False, id="nothing is erased"),
        pytest.param("09 11", "10", False, id="a counter"),
    ],
)
def test_a_move_and_the_move_back_have_to_show(here, there, is_shown):
    assert tell_apart(screens(here), screens(there)) == is_shown
