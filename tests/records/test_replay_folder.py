"""Which replays are kept: the host's and the guests' apart, and nothing of the user's deleted."""

import os
import time
from pathlib import Path
from unittest import mock

import pytest

from tests.support.rooms import HOME, FakeServer
from tests.support.scores import SHORT_GAME, play_to_the_end
from tetris_suite.base.paths import data_folder
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.records.recorder import Recorder
from tetris_suite.records.replay_folder import BEST_KEPT, KEPT, ReplayFolder
from tetris_suite.records.replay_writer import FreePaths
from tetris_suite.records.scores import ScoreStore

LOW, HIGH, UNRANKED = "DROP\nDROP\n", "LEFT\n" * 4 + "DROP\nDROP\nDROP\n", "DROP\n"


def hosting(*games):
    """Each game is a name and its keys. Names that start with `host` are played by the host."""
    recorder = Recorder(data_folder(), None)
    server = FakeServer(recorder=recorder, height=4, gravity=3600)
    own_key = key_for(Purpose.PERSON, HOME, 7023)
    for name, keys in games:
        key = own_key if name.startswith("host") else name
        server.hello("player", HOME, name=name, person=key).say(f"{keys}RESTART\nBYE\n")
    recorder.finish()


def kept():
    """The player of each replay, oldest first."""
    texts = [path.read_text() for path in ReplayFolder(data_folder()).newest_first()]
    return [text.partition("player=")[2].split("\n")[0] for text in reversed(texts)]


def numbered(name, count):
    return [f"{name}{number}" for number in range(count)]


@pytest.mark.slow
def test_each_pool_keeps_its_newest_and_its_best():
    hosts, guests = numbered("host", KEPT + 5), numbered("guest", KEPT + 30)
    hosting(("host-record", LOW), *((name, UNRANKED) for name in hosts))
    hosting(*((name, HIGH) for name in guests))
    assert kept() == ["host-record", *hosts[5:], *guests[:BEST_KEPT], *guests[-KEPT:]]


@pytest.mark.slow
def test_guests_matches_in_which_nobody_moved_push_out_nothing_of_the_hosts():
    hosting(("host", UNRANKED))
    recorder = Recorder(data_folder(), None)
    server = FakeServer(recorder=recorder, boards=2, countdown=0)
    for _ in range(KEPT + 5):
        for player in [server.hello("player", HOME, name=name) for name in ("a", "b")]:
            player.say("BYE\n")
    recorder.finish()
    assert (kept()[0], len(kept())) == ("host", 1 + KEPT)


@pytest.mark.slow
def test_guests_who_play_with_the_hosts_bot_push_out_no_game_of_this_machines():
    hosting(("host", UNRANKED), ("script", UNRANKED))
    recorder = Recorder(data_folder(), None)
    server = FakeServer(recorder=recorder, height=4, gravity=3600)
    server.hello(
        "chooser", HOME, name="bot", bot="hard", person=key_for(Purpose.PERSON, HOME, 7023)
    )
    for _ in range(KEPT + 5):
        server.hello("player", name="guest").say("LEFT\nBYE\n")
    recorder.finish()
    assert kept() == ["host", "script", *["guest"] * KEPT]


@pytest.mark.slow
def test_no_file_is_deleted_that_this_store_did_not_see_written():
    hosting(("host-record", HIGH), ("guest-record", HIGH))
    folder, store = ReplayFolder(data_folder()).folder, ScoreStore(data_folder())
    users_own = [folder / "best.replay", folder / "20200101-000000-0123abcd.replay"]
    for path in users_own:
        path.write_text("player=mine\n9 END score=0\n")
    store.path.write_bytes(b"not a database " * 100)
    store.path.rename(store.path.with_name("damaged"))
    for who in ("host", "guest"):
        hosting(*((name, UNRANKED) for name in numbered(who, KEPT + 5)))
    assert sorted(kept()[:4]) == ["guest-record", "host-record", "mine", "mine"]
    assert len(kept()) == 4 + 2 * KEPT


def test_the_last_game_is_the_newest_even_if_the_clock_has_gone_back(start_engine):
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    (replays.folder / "old.replay").write_text("9 END score=0\n")
    os.utime(replays.folder / "old.replay", (time.time() + 10**8,) * 2)
    engine = start_engine(*SHORT_GAME)
    play_to_the_end(engine.port, "name=zoe")
    engine.stop()
    assert kept() == ["", "zoe"]


def test_a_numbered_recording_does_not_try_every_earlier_name(tmp_path):
    (tmp_path / "game-2.replay").write_text("the user's")
    paths, names = FreePaths(tmp_path / "game.replay"), []
    for _ in range(50):
        with mock.patch.object(Path, "exists", autospec=True, side_effect=os.path.exists) as looks:
            names.append((path := paths.next()).name)
        path.write_text("a game")
    assert (names[:2], names[-1]) == (["game.replay", "game-3.replay"], "game-51.replay")
    assert looks.call_count == 2
