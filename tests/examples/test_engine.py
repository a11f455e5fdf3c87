import contextlib
import runpy
import subprocess

import pytest

from tests.support.examples import command, engine, see
from tests.support.processes import PATIENCE, ROOT, error_line
from tests.support.wire import FakeEngine, Wire
from tetris_suite.client import connect

NAME = "engine.py"


@pytest.mark.slow
def test_our_clients_play_choose_and_watch():
    with engine(NAME, "3600") as (port, _), contextlib.ExitStack() as stack:
        player, chooser, spectator = (
            stack.enter_context(connect(port=port, role=role))
            for role in ("player", "chooser", "spectator")
        )
        moved = {(x - 1, y - 2) for x, y in see(player, lambda view: view.piece).cells}
        chooser.send("TWO")
        player.send("DOWN", "LEFT", "LEFT", "RIGHT", "DOWN")
        for client in (player, chooser, spectator):
            view = see(client, lambda view: set(view.cells) == moved)
            assert (view.extended, view.board) == (False, {})


@pytest.mark.slow
def test_a_game_runs_to_its_end():
    with engine(NAME, "0.001") as (port, process), connect(port=port) as player:
        *_, last = player
        assert process.wait(PATIENCE) == 0
        assert process.stdout.read().startswith("Game over. Score: ")
    assert max(y for _, y in [*last.board, *last.cells]) >= 18


@pytest.mark.slow
def test_it_reads_a_stream_and_keeps_seats_apart():
    with engine(NAME, "3600") as (port, _), contextlib.ExitStack() as stack:
        player, chooser = (stack.enter_context(contextlib.closing(Wire.to(port))) for _ in "12")
        assert player.until(b"\n") == chooser.until(b"\n")
        chooser.send(b"DOWN\n")
        player.send(b"SHUTDOWN \xff le")
        player.send(b"ftRight")
        diffs = [player.until(b"\n"), player.until(b"\n")]
        assert diffs == [chooser.until(b"\n"), chooser.until(b"\n")]
    assert all(b"18" not in diff for diff in diffs)


def test_the_quizs_diff_and_scores():
    example = runpy.run_path(ROOT / "examples" / NAME)
    before, after = (dict.fromkeys([(x, 3), (x + 1, 3), (x, 2), (x + 1, 2)], "#") for x in (3, 2))
    assert example["diff"](before, after) == b"D03 D02 B03#B02#\n"

    game, scores = example["Game"](1), []
    for cells in (
        [(1, 2), (1, 1), (2, 1), (3, 1)],
        [(4, 3), (3, 2), (4, 2), (4, 1)],
        [(5, 1), (6, 1), (7, 1), (8, 1)],
        [(9, 1), (10, 1), (9, 2), (10, 2)],
    ):
        game.piece = cells
        game.tick()
        scores.append(game.score)
    assert scores == [5, 8, 13, 28]
    assert set(game.stack) == {(1, 1), (3, 1), (4, 1), (4, 2), (9, 1), (10, 1)}


@pytest.mark.slow
def test_a_busy_port_gets_one_line():
    with FakeEngine() as other:
        result = subprocess.run([*command(NAME), str(other.port)], capture_output=True, text=True)
    assert "Try another port" in error_line(result)
