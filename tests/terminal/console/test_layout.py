import io
import re
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from tests.support.distance import DistantPlayer
from tests.support.matches import Picture, match_server, start_match
from tests.support.rooms import FakeServer
from tests.support.screens import FULL, HALF, HUGE, Screen, client_with
from tetris_suite.base.destination import Destination
from tetris_suite.client import Clear, Held, Offer, Piece, Seats, Status, View
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.scene import Scene, abbreviated
from tetris_suite.screens.wording import Wording
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.pages import shell_lines
from tetris_suite.terminal.console.painter import Painter
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.themes import THEMES, shade_of

VIEW = View(
    role="player",
    link="connected",
    extended=True,
    board={(0, 0): "I", (4, 0): "O"},
    piece=Piece(1, "T", ((3, 19), (4, 19), (5, 19), (4, 18))),
    next=("L",),
    status=Status("playing", None, 1234, 12, 2, 30, 769, 20_000, 1),
    seats=Seats("ann", "bob", 3),
)


def draw(scene, size, **preferences):
    return Layout(Style(Preferences(**preferences), utf8=True)).draw(scene, size)


def text(scene, size=FULL, **preferences):
    canvas = draw(scene, size, **preferences)
    return "\n".join("".join(c for _, c in row).rstrip() for row in canvas.rows)


def wording(preset="quiz"):
    return Wording(Preferences.of({"keys": preset}).bindings)


def test_the_compact_chooser_as_a_picture():
    view = replace(VIEW, role="chooser", offer=Offer(1, ("I", "L", "O"), 2))
    scene = Scene(view, "", hints=wording().hints(frozenset({"one", "quit"})), pick_keys="123")
    assert text(scene, HALF, ascii=True) == (
        """\
.------ TETRIS ------. Score       1234
| . . .$$$$$$ . . . .| Lines         12
| . . . .$$ . . . . .| Level          2
| . . . . . . . . . .|
| . . . . . . . . . .| Offers: 2 picked
| . . . . . . . . . .|  1  ++++++++
| . . . . . . . . . .|
| . . . . . . . . . .|
| . . . . . . . . . .|  2   ******  <
| . . . . . . . . . .|      **
| . . . . . . . . . .|
| . . . . . . . . . .|  3    ####
| . . . . . . . . . .|       ####
| . . . . . . . . . .|
| . . . . . . . . . .| Next
| . . . . . . . . . .|      ******
| . . . . . . . . . .|      **
| . . . . . . . . . .|
| . . .:::::: . . . .| Player  ann
| . . . .:: . . . . .| Chooser bob
|++ . . .## . . . . .| 3 watching
'--------------------'
          1 2 3 pick  Q quit"""
    )


@pytest.mark.parametrize("size", [FULL, HALF])
@pytest.mark.parametrize("in_ascii", [False, True])
def test_modern_play_shows_hold_and_five_previews(size, in_ascii):
    view = replace(VIEW, rules="modern", next=tuple("LJSZI"), held=Held("O"), board={}, piece=None)
    canvas = draw(Scene(view, "", milliseconds=20_000), size, ascii=in_ascii)
    styles = {style for row in canvas.rows for style, character in row if character != " "}
    assert {THEMES["default"].shapes[shape] for shape in "LJSZIO"} <= styles
    assert "1.50" in text(Scene(view, "", milliseconds=20_000), size)


def test_the_compact_layout_keeps_the_main_keys_and_says_whose_it_is():
    view = replace(VIEW, next=tuple("LJSZI"), held=Held("O"), seats=Seats("a very long name"))
    shown = text(Scene(view, "Player", wording().keys(frozenset(ACTIONS)), milliseconds=0), HALF)
    for words in (
        "Z left  X right",
        "' rotate",
        "Space hard drop",
        "C hold",
        "─ Player ─",
        "a very …",
    ):
        assert words in shown


def test_someone_playing_alone_sees_nothing_about_a_chooser():
    assert "Chooser" not in text(Scene(replace(VIEW, seats=Seats("ann")), "Player"))


def test_the_well_is_centred():
    top = text(Scene(VIEW, ""), Size(30, 100)).splitlines()[4]
    assert top.index("TETRIS") == (100 - 6) // 2


def test_ghost_and_grid_can_be_turned_off():
    assert {"░", "·"} <= set(text(Scene(VIEW, "")))
    assert not {"░", "·"} & set(text(Scene(VIEW, ""), shadow=False, grid=False))


@pytest.mark.parametrize("size", [FULL, HALF])
def test_wide_and_hostile_names_keep_the_layout(size):
    seats = Seats("名前" * 30, "a\x1b[2J\u202e\u0301b" + "😀" * 30, 0)
    plain, hostile = (
        draw(Scene(replace(VIEW, seats=s), ""), size) for s in (Seats("a", "b"), seats)
    )
    for before, after in zip(plain.rows, hostile.rows, strict=True):
        assert [x for x, (_, c) in enumerate(before) if c == "│"] == [
            x for x, (_, c) in enumerate(after) if c == "│"
        ]
        assert "".join(c for _, c in after).isprintable()


def test_a_small_window_says_what_it_needs():
    assert "It needs 39x23; this is 38x30." in text(Scene(VIEW, ""), Size(30, 38))
    assert "It needs 71x43" in text(Scene(replace(VIEW, width=26, height=40), ""))


@pytest.mark.parametrize("preset", PRESETS)
def test_help_fits_the_compact_layout_with_every_key_and_free_seat(preset):
    view = replace(VIEW, seats=Seats("ann"))
    page = wording(preset).help_page(view, frozenset(ACTIONS))
    page = Invitations(Destination(), listening="192.0.2.7").added_to(page, view)
    shown = text(Scene(view, "", page=page), HALF).replace("\\\n", "")
    assert all(hint.meaning in shown for hint in abbreviated(page.keys))
    assert "rotate counter-clockwise" in text(Scene(view, "", page=page))
    invitation = "To choose the pieces or watch, from another machine: tetris join 192.0.2.7 "
    assert invitation in " ".join(shown.split())


@pytest.mark.slow
def test_a_wrapped_command_is_one_command_to_a_shell():
    words = ["/a/very/long/path/that/is/wider/than/the/screen", "--role", "chooser", "--port", "1"]
    lines = shell_lines(" ".join(["echo", *words]), 20)
    assert max(map(len, lines)) <= 20
    assert subprocess.check_output(["sh", "-c", "\n".join(lines)], text=True).split() == words


def test_a_clear_flashes_briefly_and_is_called_out():
    effects = Effects()
    clear = Clear(5, (5, 6), 1850, spin="full", combo=1, b2b=True)
    scene = Scene(replace(VIEW, clear=clear), "")
    first = effects.apply(scene, 10)
    assert text(first).count("▒" * 20) == 2
    assert "1850 points · Combo 1 · Back-to-back · T-spin double" in text(first)
    later = effects.apply(scene, effects.deadline)
    assert (later.flash, later.notes) == ((), first.notes)
    assert effects.apply(scene._replace(notes=("x4",)), 11).notes == (*first.notes, "x4")
    assert effects.apply(scene, 13).notes == ()


@pytest.mark.parametrize(("mode", "shown"), [("marathon", "0:23"), ("ultra", "1:37")])
def test_the_clock_runs_between_statuses(mode, shown):
    effects, scene = Effects(), Scene(replace(VIEW, mode=mode), "")
    effects.apply(scene, 10)
    assert shown in text(effects.apply(scene, 13.5))
    cut_off = scene._replace(view=replace(scene.view, link="reconnecting"))
    assert shown in text(effects.apply(cut_off, 20))


@pytest.mark.slow
@given(
    st.builds(Size, st.integers(1, 60), st.integers(1, 130)),
    st.integers(4, 26),
    st.integers(4, 40),
    st.sampled_from(["playing", "paused", "over", "waiting"]),
)
def test_any_grid_is_drawn_at_any_size(size, width, height, phase):
    view = replace(VIEW, width=width, height=height, status=Status(phase))
    words, actions = wording(), frozenset(ACTIONS)
    scene = Scene(view, "", words.keys(actions), notice=words.notice(view, actions))
    canvas = draw(scene._replace(page=words.waiting_page(view, actions)), size)
    assert [len(row) for row in canvas.rows] == [size.columns] * size.rows


# The game at each size of window, from the lines that a real room sends.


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


@pytest.mark.parametrize("rules", ["classic", "modern"])
@pytest.mark.parametrize("in_ascii", [False, True])
def test_a_player_and_a_chooser_at_one_keyboard_see_their_keys_in_the_least_window(rules, in_ascii):
    server, ann = solo(rules=rules)
    chooser = Picture(server.hello("chooser"))
    shown = Screen(ann, chooser, ascii=in_ascii, grid=False).words(HALF)
    for words in ("Offers 1 2 3", "Z left X right", "' rotate", "Space hard drop", "1 2 3 pick"):
        assert words in shown


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 2)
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
    for screen.match.chosen_board in (1, 2):
        canvas = screen.canvas(size)
        assert {len(row) for row in canvas.rows} == {size.columns}
        Painter(Vt100_Output(io.StringIO(), lambda: size), ColorDepth.DEFAULT).paint(canvas)


# While keys are on their way.


@pytest.mark.parametrize(
    ("round_trip", "size", "end"),
    [
        (0.04, FULL, "Q quit"),
        (0.05, FULL, "Q quit  round trip 50 ms"),
        (0.3, HALF, "Q quit 300 ms"),
    ],
)
def test_the_round_trip_is_shown_from_50_ms_beside_the_keys(round_trip, size, end):
    player = DistantPlayer(FakeServer(), round_trip)
    player.wait(1)
    assert Screen(player).text(size).rstrip().endswith(end)


@pytest.mark.parametrize("size", [HALF, FULL])
@pytest.mark.parametrize("preview", [1, 3])
def test_a_drop_leaves_the_panels_in_place(preview, size):
    player = DistantPlayer(FakeServer(preview=preview))
    screen = Screen(player)
    above_keys = screen.text(size).partition("left")[0]
    player.press("DROP")
    now_above = screen.text(size).partition("left")[0]
    assert (now_above.count("\n"), "chosen" in now_above) == (above_keys.count("\n"), False)


def test_a_predicted_clear_flashes_once_and_is_named_when_its_points_come():
    player = DistantPlayer(FakeServer(width=4, pieces="IO"))
    screen = Screen(player, ascii=True)
    player.press("DROP")
    text = screen.text(now=player.now)
    assert ("==" in text, "Single" in text) == (True, False)
    player.wait(0.16)
    text = screen.text(now=player.now)
    assert ("==" in text, "Single" in text) == (False, True)
