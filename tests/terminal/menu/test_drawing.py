import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.terminal.menu.users import ROOMS, User, in_lobby


@pytest.mark.parametrize("size", [(80, 24), (39, 23), (200, 60)])
def test_every_screen_shows_all_its_rows_and_its_keys(size):
    screens = [User().press("right"), in_lobby().press("n"), in_lobby([ROOMS[0]]), User()]
    screens += [User().go_to(entry, "enter") for entry in ("Versus", "Join", "Settings")]
    for user in screens:
        text = user.text(*size)
        assert [r.cells[0] for r in user.menu.screen.rows() if r.cells[0] not in text] == []
        assert "Enter" in text
        assert text.count("╭") == text.count("╯") > 0


KEYS = ["up", "down", "left", "right", "enter", "escape", "end", "home", "n", "李", "backspace"]


@pytest.mark.slow
@given(
    st.lists(st.sampled_from(KEYS), max_size=12),
    st.integers(1, 90),
    st.integers(1, 30),
    st.booleans(),
)
def test_any_keys_at_any_size_draw_a_whole_window(keys, width, height, is_lobby):
    user = in_lobby() if is_lobby else User()
    for key in keys:
        would_quit = key == "escape" and len(user.menu.screens) == 1
        if not would_quit:
            user.press(key)
    rows = user.drawing(width, height).canvas.rows
    assert [len(row) for row in rows] == [width] * height
