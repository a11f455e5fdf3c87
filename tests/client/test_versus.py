"""Whole matches between real programs, and what the library makes of them."""

import subprocess
import sys

import pytest

from tests.support.processes import PATIENCE, ROOT, STILL, TETRIS, error_line, tetris
from tests.support.wire import MARKER, FakeEngine, Wire
from tetris_suite.client import Attack, Round, connect

FAST = ("--countdown", 0, "--width", 6, "--height", 10, "--garbage-delay", 0, *STILL)


def until(client, condition):
    return next(view for view in client if condition(view))


def start(*command):
    return subprocess.Popen(
        map(str, command), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def test_the_view_of_a_match_in_a_room_of_ones_own(start_engine):
    port = start_engine(*STILL, "--countdown", 0, "--width", 4, "--pieces", "O").port
    with (
        connect(
            port=port, name="ann", room="red", board=2, settings={"boards": 2, "first-to": 1}
        ) as ann,
        connect(port=port, name="bob", room="red", settings={"rules": "modern"}) as bob,
    ):
        assert bob.view.messages == ("This room has its own settings. Yours were ignored: rules.",)
        assert (bob.view.board_number, bob.view.boards, bob.view.first_to) == (1, 2, 1)
        ann.send("LEFT", "DROP", "RIGHT", "DROP", "DROP")
        view = until(bob, lambda view: view.rivals[2].locked)
        assert (view.incoming, view.attacks, view.round) == (1, (Attack(2, 1, 1),), None)
        assert (view.rivals[2].name, view.rivals[2].locked) == ("ann", ann.sync().board)
        ann.send("BYE")
        assert until(bob, lambda view: view.status.phase == "over").round == Round(
            1, 1, (1, 0), True
        )
    assert "2 boards, 2 free" in tetris("rooms", "--port", port).stdout


def test_the_example_bot_plays_a_whole_match_against_ours(start_engine):
    port = start_engine("--boards", 2, *FAST).port
    with connect(port=port, role="spectator") as watcher:
        example = start(sys.executable, ROOT / "examples/bot.py", "127.0.0.1", port)
        ours = start(*TETRIS, "bot", "--port", port, "--pace", "max")
        view = until(watcher, lambda view: view.status.phase == "over")
    assert (max(view.round.wins), view.round.final) == (2, True)
    assert min(view.match.pieces) > 0
    assert example.communicate(timeout=PATIENCE) == ("", "")
    assert ours.communicate(timeout=PATIENCE)[0].startswith("game over (")
    assert (example.returncode, ours.returncode) == (0, 0)


@pytest.mark.parametrize("duel", ["turns", "live"])
def test_in_a_duel_a_bot_takes_both_of_its_seats(start_engine, duel):
    port = start_engine(*FAST).port
    with connect(port=port, name="ann", room="red", settings={"duel": duel, "first-to": 1}) as ann:
        bot = start(*TETRIS, "bot", "--port", port, "--room", "red", "--skill", "hard")
        with ann.join_as_chooser() as chooser:
            assert (chooser.view.role, chooser.view.board_number) == ("chooser", 2)
            until(ann, lambda view: view.seats.chooser == "hard-bot")
            with connect(port=port, role="spectator", room="red") as watcher:
                until(watcher, lambda view: view.offer and view.offer.pick)
    assert bot.communicate(timeout=PATIENCE)[0].startswith("game over (won)")


@pytest.mark.parametrize(
    "answer",
    [b"A01#\n", MARKER + b"WELCOME 1 role=player room=red\nSTATUS phase=playing\n"],
    ids=["quiz", "extended"],
)
@pytest.mark.parametrize("options", ["--board 2", "--room red --duel live"])
def test_versus_asked_of_an_engine_that_lacks_it(answer, options):
    with FakeEngine() as engine:
        bot = start(*TETRIS, "bot", "--port", engine.port, *options.split())
        wire = engine.accept()
        wire.send(answer)
        error = bot.communicate(timeout=PATIENCE)[1]
    assert (bot.returncode, error.count("\n")) == (1, 1)
    assert "It has no versus play" in error


def test_a_full_room_and_a_missing_board_are_one_line(start_engine):
    port = start_engine("--boards", 2, *STILL).port
    players = [Wire.hello(port), Wire.hello(port)]
    assert "The room is full" in error_line(tetris("bot", "--port", port))
    assert "There is no board 3" in error_line(tetris("bot", "--port", port, "--board", 3))
    assert b"wait=countdown" in players[1].state
