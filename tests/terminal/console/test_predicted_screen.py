"""The console's screen while keys are on their way."""

import io
from random import Random

import pyte
import pytest
from prompt_toolkit.data_structures import Size
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output

from tests.support.distance import DistantPlayer
from tests.support.matches import Picture, match_server
from tests.support.processes import STILL
from tests.support.relay import Relay
from tests.support.rooms import FakeServer
from tests.support.screens import FULL, HALF, Screen
from tetris_suite.terminal.console.painter import Painter


def test_keys_show_while_the_engine_is_silent_until_the_screen_says_why_not(
    start_engine, on_terminal
):
    with Relay(start_engine(*STILL, "--pieces", "T").port) as relay:
        console = on_terminal("ui", "--port", relay.port, "--ascii")
        console.wait_for_top("...$$$....")
        relay.stall()
        console.press("z x")
        console.wait_for_floor("..$$$.....", "...$......")
        console.wait_for("NO ANSWER.*stalled")
        assert "Score 0" in console.words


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


class Painted:
    def __init__(self, size):
        self._written, self._screen = io.StringIO(), pyte.Screen(size.columns, size.rows)
        self.painter = Painter(Vt100_Output(self._written, lambda: size), ColorDepth.TRUE_COLOR)

    @property
    def cells(self):
        pyte.Stream(self._screen).feed(self._written.getvalue())
        self._written.seek(0)
        self._written.truncate()
        rows = self._screen.buffer.items()
        return {(x, y): cell for y, row in rows for x, cell in row.items() if cell.data != " "}


@pytest.mark.parametrize("size", [FULL, Size(36, 120), Size(46, 130)])
@pytest.mark.parametrize(("rules", "boards"), [("classic", 1), ("modern", 1), ("modern", 2)])
def test_moving_only_the_piece_gives_the_picture_of_a_whole_scene(rules, boards, size):
    server = match_server(rules=rules, boards=boards, width=10, height=20, pieces="TIL")
    player, *_ = (Picture(server.hello("player")) for _ in range(boards))
    screen, patched, whole, random = Screen(player), Painted(size), Painted(size), Random(1)
    for _ in range(2):
        player.client.say("DROP\n")
        patched.painter.paint(screen.canvas(size))
        for word in random.choices(["LEFT", "RIGHT", "ROTATE", "DOWN"], k=8):
            player.client.say(f"{word}\n")
            patched.painter.patch(screen.layout.move_piece(player.view))
            # A soft drop scores under modern rules, and that needs a new scene.
            if word == "DOWN" and rules == "modern":
                patched.painter.paint(screen.canvas(size))
            whole.painter.paint(Screen(player).canvas(size))
            assert patched.cells == whole.cells
