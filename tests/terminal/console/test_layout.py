import io
import subprocess
from dataclasses import replace

import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from tetris_suite.client import Clear, Held, Offer, Piece, Seats, Status, View
from tetris_suite.screens.effects import Effects
from tetris_suite.screens.scene import Scene, abbreviated
from tetris_suite.screens.wording import Wording
from tetris_suite.terminal.console.bindings import ACTIONS, PRESETS
from tetris_suite.terminal.console.canvas import Canvas
from tetris_suite.terminal.console.invitations import Invitations
from tetris_suite.terminal.console.layout import Layout
from tetris_suite.terminal.console.pages import shell_lines
from tetris_suite.terminal.console.painter import Painter
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.console.themes import THEMES

FULL, HALF = Size(24, 80), Size(23, 39)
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
    page = Invitations("127.0.0.1", 7023, [], "192.0.2.7").added_to(page, view)
    shown = text(Scene(view, "", page=page), HALF).replace("\\\n", "")
    assert all(hint.meaning in shown for hint in abbreviated(page.keys))
    assert "rotate counter-clockwise" in text(Scene(view, "", page=page))
    invitation = "To choose the pieces or watch, from another machine: tetris join 192.0.2.7 "
    assert invitation in " ".join(shown.split())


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


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 2), st.text("a 名", max_size=5))))
def test_painting_the_differences_gives_the_whole_picture(writes):
    stream, screen = io.StringIO(), pyte.Screen(13, 3)
    painter = Painter(Vt100_Output(stream, lambda: Size(3, 13)), ColorDepth.DEFAULT)
    canvas = Canvas.blank(12, 3)
    for x, y, characters in writes:
        canvas = canvas.copy()
        canvas.write(x, y, [("", characters)])
        painter.paint(canvas)
    pyte.Stream(screen).feed(stream.getvalue())
    assert [[screen.buffer[y][x].data for x in range(12)] for y in range(3)] == [
        [character for _, character in row] for row in canvas.rows
    ]
