"""The game at each size of window, from the lines that a real room sends."""

import io
import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from tests.support.matches import Picture, match_server, start_match
from tests.support.screens import FULL, HALF, HUGE, Screen, client_with
from tetris_suite.client import Clear
from tetris_suite.terminal.console.painter import Painter
from tetris_suite.terminal.console.themes import THEMES, shade_of

GRID = {"width": 10, "height": 20}


def solo(**values):
    server = match_server(boards=1, **GRID | values)
    return server, Picture(server.hello("player", name="ann"))


def wells(text):
    """The width of each frame that has a score or a game's name in its bottom edge."""
    return [len(edge) for edge in re.findall(r"╰[^╰╯]*(?:Wins|marathon|Player)[^╰╯]*╯", text)]


def pixels(canvas, colour):
    """The places, in half lines, that have this colour or its shade."""
    found = set()
    for y, row in enumerate(canvas.rows):
        for x, (style, text) in enumerate(row):
            front, _, back = style.partition(" bg:")
            halves = {"█": (front, front), "▀": (front, back), "▄": (back, front)}.get(text, ())
            found |= {
                (x, 2 * y + n) for n, c in enumerate(halves) if c in (colour, shade_of(colour))
            }
    return found


@pytest.mark.parametrize(
    ("size", "cell"),
    [(HALF, 2), (FULL, 2), (Size(35, 120), 3), (Size(50, 100), 4), (HUGE, 5), (Size(60, 50), 3)],
)
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_a_new_piece_is_whole_and_in_proportion_and_the_game_is_named(size, cell, rules):
    _, ann = solo(rules=rules, pieces="S", preview=0)
    screen = Screen(ann, shadow=False)
    found = pixels(screen.canvas(size), THEMES["default"].shapes["S"])
    left, top = min(x for x, _ in found), min(y for _, y in found)
    cells = {((x - left) // cell, (y - top) // cell) for x, y in found}
    assert (cells, len(found)) == ({(1, 0), (2, 0), (0, 1), (1, 1)}, 4 * cell * cell)
    assert wells(screen.text(size)) == [10 * cell + 2]
    assert f"{rules.capitalize()} marathon" in screen.text(size)


@pytest.mark.parametrize("size", [HALF, FULL])
def test_a_piece_that_spawns_wholly_above_the_stack_is_whole_too(size):
    _, ann = solo(rules="modern", pieces="OOOOOOOOOOS", preview=0)
    ann.client.say("DROP\n" * 10)
    assert min(y for _, y in ann.view.cells) == 20
    assert Screen(ann, ascii=True).text(size).count("@") == 8


def test_a_rivals_new_piece_is_whole():
    server, *_ = start_match(boards=3, rules="modern", pieces="O", **GRID)
    watcher = Picture(server.hello("spectator"))
    assert Screen(watcher).text().count("│    ██    │") == 2


def test_the_game_fills_a_large_window_and_its_preview_grows():
    _, ann = solo(pieces="OI")
    assert len(Screen(ann).text(HUGE).strip("\n").splitlines()) == 53
    assert len(pixels(Screen(ann).canvas(HUGE), THEMES["default"].shapes["I"])) == 4 * 5 * 5
    assert Screen(ann, ascii=True).text(HUGE).count("+" * 16) == 2


@pytest.mark.parametrize(
    ("boards", "size", "widths"),
    [
        (2, HUGE, [52, 52]),
        (2, Size(60, 130), [42, 42]),
        (3, HUGE, [52, 52, 52]),
        (8, HUGE, [22] * 7 + [52]),
        (8, Size(40, 120), [12] * 7 + [32]),
    ],
)
def test_rivals_grow_too(boards, size, widths):
    server, *_ = start_match(boards=boards, **GRID)
    assert sorted(wells(Screen(Picture(server.hello("spectator"))).text(size))) == widths


@pytest.mark.parametrize("size", [HALF, Size(23, 78), HUGE])
@pytest.mark.parametrize(
    ("values", "name"),
    [({}, "Classic versus"), ({"rules": "modern", "mode": "sprint"}, "Modern sprint")],
)
def test_a_match_names_its_game_and_its_player(size, values, name):
    server, *_ = start_match(**GRID, **values)
    shown = Screen(Picture(server.hello("spectator"))).text(size)
    assert (name in shown, " ann " in shown or " ann\n" in shown) == (True, True)


@pytest.mark.parametrize("boards", [1, 2])
def test_a_move_repaints_only_the_lines_of_the_piece_and_its_ghost(boards):
    server = match_server(boards=boards, **GRID)
    ann, *_ = (Picture(server.hello("player")) for _ in range(boards))
    screen, stream = Screen(ann), io.StringIO()
    painter = Painter(Vt100_Output(stream, lambda: HUGE), ColorDepth.DEFAULT)
    painter.paint(screen.canvas(HUGE))
    before = stream.tell()
    ann.client.say("LEFT\n")
    painter.paint(screen.canvas(HUGE))
    written = stream.getvalue()[before:]
    assert len(re.findall(r"\x1b\[\d+;\d+H", written)) == 10
    assert len(re.sub(r"\x1b\[[\d;]*.", "", written)) <= 10 * 15


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("in_ascii", [False, True])
def test_a_player_and_a_chooser_at_one_keyboard_see_their_keys_in_the_least_window(rules, in_ascii):
    server, ann = solo(rules=rules)
    chooser = Picture(server.hello("chooser"))
    shown = Screen(ann, chooser, ascii=in_ascii, grid=False).words(HALF)
    for words in ("Offers 1 2 3", "Z left X right", "' rotate", "Space hard drop", "1 2 3 pick"):
        assert words in shown


@given(
    st.builds(Size, st.integers(20, 90), st.integers(35, 260)),
    st.sampled_from([{}, {"ascii": True}, {"theme": "mono"}]),
    st.sampled_from([1, 2, 5]),
    st.sampled_from([(4, 5), (10, 20), (15, 27)]),
    st.sampled_from(["classic", "modern"]),
)
def test_any_game_can_be_painted_at_any_size(size, preferences, boards, grid, rules):
    server, *_ = start_match(boards=boards, width=grid[0], height=grid[1], rules=rules)
    view = Picture(server.hello("spectator")).view
    view = replace(view, board={(0, 0): "I", (0, 1): "T"}, garbage=1, incoming=3)
    screen = Screen(client_with(replace(view, clear=Clear(1, (3,), 9))), **preferences)
    for screen.match.steps in (0, 1):
        canvas = screen.canvas(size)
        assert {len(row) for row in canvas.rows} == {size.columns}
        Painter(Vt100_Output(io.StringIO(), lambda: size), ColorDepth.DEFAULT).paint(canvas)
