import os
import time

import pytest

from tests.support.scores import PLAIN, SHORT_GAME, add, play_to_the_end, result
from tetris_suite.base.paths import data_folder
from tetris_suite.storage.replay_folder import KEPT, ReplayFolder
from tetris_suite.storage.scores import ScoreStore


def test_old_replays_go_but_not_the_best_nor_those_of_running_games(start_engine):
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    (replays.folder / "running.replay").write_text("0 START\n")
    now = (replays.folder / "running.replay").stat().st_mtime
    os.utime(replays.folder / "running.replay", (now - 9000, now - 9000))
    for age in range(1, KEPT + 20):
        path = replays.folder / f"{age}.replay"
        path.write_text("9 END score=0\n")
        os.utime(path, (now - age, now - age))
    store = ScoreStore(data_folder())
    add(store, PLAIN, result(5, replay=f"{KEPT + 10}.replay"))
    add(store, PLAIN, result(9, replay=f"{KEPT + 11}.replay", reason="quit", pieces=1))
    store.add_all([(PLAIN, result(99, bot="hard", replay=f"{KEPT + 12}.replay"))] * 10)

    engine = start_engine(*SHORT_GAME)
    play_to_the_end(engine.port).until(b"RANK")
    engine.stop()
    left = [path.stem for path in replays.newest_first()]
    assert left[1:] == [*map(str, range(1, KEPT + 1)), str(KEPT + 10), str(KEPT + 12), "running"]


@pytest.mark.parametrize("store_is_damaged", [False, True])
@pytest.mark.parametrize("clock_error", [-9000, 10**8])
def test_the_folder_is_bounded_and_keeps_the_newest_game(
    start_engine, store_is_damaged, clock_error
):
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    for number in range(KEPT + 50):
        path = replays.folder / f"old-{number}.replay"
        path.write_text(f"9 END score={1000 - number}\n")
        os.utime(path, (time.time() + clock_error + number,) * 2)
    if store_is_damaged:
        ScoreStore(data_folder()).path.write_bytes(b"not a database " * 100)

    engine = start_engine(*SHORT_GAME)
    play_to_the_end(engine.port, "name=zoe")
    engine.stop()
    left = replays.newest_first()
    assert "player=zoe" in left[0].read_text()
    assert KEPT <= len(left) <= KEPT + 11
    # With no store to say which games are best, the replays' own scores decide.
    assert (replays.folder / "old-0.replay").exists() == store_is_damaged
