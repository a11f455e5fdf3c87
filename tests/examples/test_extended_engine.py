import contextlib
import subprocess

import pytest

from tests.support.examples import engine, see
from tests.support.processes import TETRIS
from tetris_suite.client import connect

NAME = "extended_engine.py"


def test_our_console_plays_the_piece_that_was_picked(on_terminal):
    with engine(NAME, "3600") as (port, _), connect(port=port, role="chooser") as chooser:
        console = on_terminal("ui", "--ascii", "--port", port)
        offer = see(chooser, lambda view: view.offer).offer.shapes
        chooser.send("TWO")
        see(chooser, lambda view: view.next)
        console.wait_for(r"Score 0")
        console.press(" ")
        view = see(chooser, lambda view: view.status.score)
        assert (view.piece.shape, len(view.board)) == (offer[1], 4)
        console.wait_for(rf"Score {view.status.score}\b")


@pytest.mark.slow
def test_our_bot_clears_lines():
    with contextlib.ExitStack() as stack:
        port, _ = stack.enter_context(engine(NAME, "3600"))
        spectator = stack.enter_context(connect(port=port, role="spectator"))
        bot = subprocess.Popen([*TETRIS, "bot", "--pace", "max", "--port", str(port)])
        stack.enter_context(bot)
        stack.callback(bot.kill)
        view = see(
            spectator,
            lambda view: view.status and (view.status.level == 2 or view.status.phase == "over"),
        )
        assert view.status.rows >= 10
