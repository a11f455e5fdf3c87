"""The hint, and the process in which it is worked out."""

import asyncio
import os
import select
import subprocess
import sys
import time
from contextlib import closing

import pytest

from benchmarks.bot_games import view_of
from tests.support.pictures import new_game, press
from tests.support.processes import PATIENCE
from tetris_suite.bots.hint import advice_for, ask_for_hint
from tetris_suite.bots.thinker import Thinker, ThinkingError
from tetris_suite.client import View

WELL = "OOOOOOOOO. " * 4 + "OOOO.OOOOO"
IN_THE_WELL = ((9, 1), (9, 2), (9, 3), (9, 4))


@pytest.fixture
def thinker():
    with closing(Thinker()) as thinker:
        yield thinker


def test_the_hint_holds_if_that_brings_a_better_piece():
    game = new_game("OIOOOOOO", on="OOOOOOOOO. " * 18 + "OOOO.OOOOO", rules="modern")
    advice = advice_for(view_of(game))
    assert (advice.shape, advice.holds) == ("I", True)


def test_the_hint_is_within_reach_of_where_the_piece_is():
    game = new_game("I", on="..O....... " * 8 + WELL, preview=0)
    assert advice_for(view_of(game)).cells == IN_THE_WELL
    press(game, "LEFT*3 ROTATE LEFT*2 DOWN*9")
    assert max(x for x, _ in advice_for(view_of(game)).cells) < 2


@pytest.mark.slow
@pytest.mark.parametrize("size", [{"width": 4, "height": 4}, {"width": 26, "height": 99}], ids=str)
@pytest.mark.parametrize("rules", ["classic", "modern"])
def test_there_is_a_hint_on_any_grid(rules, size):
    advice = advice_for(view_of(new_game("O", rules=rules, **size)))
    assert {y for _, y in advice.cells} == {0, 1}


def test_there_is_no_hint_without_a_piece():
    assert advice_for(View(role="player")) is None


@pytest.mark.slow
def test_an_answer_wakes_a_select_loop_or_can_be_awaited(thinker):
    view = view_of(new_game("I", on=WELL, preview=0))
    future = ask_for_hint(thinker, view)
    assert select.select([thinker.answered], [], [], PATIENCE)[0]
    thinker.acknowledge()
    assert future.result(timeout=0).cells == IN_THE_WELL
    assert not select.select([thinker.answered], [], [], 0)[0]

    async def ask():
        return await asyncio.wrap_future(ask_for_hint(thinker, view))

    assert asyncio.run(ask()) == future.result()


@pytest.mark.slow
def test_a_thinker_keeps_out_of_the_way_and_recovers_from_a_crash(thinker):
    assert thinker.submit(os.nice, 0).result(PATIENCE) >= 10
    assert thinker.submit(os.getpgrp).result(PATIENCE) != os.getpgrp()
    with pytest.raises(ThinkingError):
        thinker.submit(os._exit, 1).result(PATIENCE)
    assert thinker.submit(abs, -2).result(PATIENCE) == 2


@pytest.mark.slow
def test_closing_does_not_wait_for_calls():
    with closing(Thinker()) as thinker:
        futures = [thinker.submit(time.sleep, 3600) for _ in range(2)]
    assert all(future.done() for future in futures)


@pytest.mark.slow
def test_the_process_ends_when_its_parent_is_killed(tmp_path):
    fifo = tmp_path / "held-by-the-child"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    parent = (
        "import os, sys; from tetris_suite.bots.thinker import Thinker\n"
        "Thinker().submit(os.open, sys.argv[1], os.O_WRONLY).result(); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", parent, fifo]).returncode == -9
    assert select.select([reader], [], [], PATIENCE)[0]
    assert os.read(reader, 1) == b""
    os.close(reader)
