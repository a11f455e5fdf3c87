"""A game of the user's own that is left, and continued by another engine."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.processes import STILL, eventually
from tests.support.scores import PLAIN, locked, result
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.base.user_key import Purpose, key_for
from tetris_suite.core.game.person import Participants, Person
from tetris_suite.records import continuing, replay_folder, unfinished
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.records.scores import ScoreStore
from tetris_suite.records.unfinished import GameNote, UnfinishedFolder, continuable_games
from tetris_suite.replays.timeline import verify
from tetris_suite.server.engine.first_game import Continue, PlayOn

TO_THE_END = "RESUME\n" + "DROP\n" * 30


def join(engine, name="ann"):
    key = key_for(Purpose.PERSON, "127.0.0.1", engine.port)
    return Wire.hello(engine.port, f"role=player name={name} person={key}")


def leave(player):
    player.send("BYE\n")
    player.rest()


def rows(columns="reason, pieces"):
    with closing(sqlite3.connect(ScoreStore(data_folder()).path)) as db:
        return db.execute(f"SELECT {columns} FROM games").fetchall()


def replays():
    return sorted((data_folder() / "replays").glob("*.replay"))


def board_lines(wire):
    """The lines of the state after WELCOME that are about the game."""
    lines = wire.state.partition(b"WELCOME")[2].splitlines()[1:]
    return [line for line in lines if not line.startswith((b"SEATS", b"STATUS", b"OFFER"))]


@pytest.fixture
def left(engine_thread):
    """Plays these keys and quits, and gives the name of the replay."""

    def play(keys="DROP\n" * 3, **settings):
        engine = engine_thread(settings=settings)
        player = join(engine)
        player.sync(keys)
        leave(player)
        engine.stop()
        return continuable_games(data_folder())[0].name

    return play


@pytest.fixture
def continued(engine_thread):
    return lambda name: engine_thread(first_game=Continue(name))


def test_the_same_game_comes_back_paused_and_ends_as_one_row_and_one_replay(
    engine_thread, continued
):
    engine = engine_thread(settings={"rules": "modern", "pieces": "TSZIO", "mode": "ultra"})
    player = join(engine)
    player.sync("DROP\nHOLD\nLEFT\nDROP\nROTATE\nDOWN\nPAUSE")
    before = Wire.hello(engine.port, "role=spectator")
    leave(player)
    engine.stop()
    assert rows() == [("quit", 2)]
    (game,) = continuable_games(data_folder())
    assert (game.rules, game.mode, game.score) == ("modern", "ultra", rows("score")[0][0])

    engine = continued(game.name)
    stranger = Wire.to(engine.port)
    stranger.send("HELLO 1 role=player name=bob\n")
    assert b"seat is reserved" in stranger.rest()
    player = join(engine)
    assert b"rules=modern" in player.state
    assert board_lines(player) == board_lines(before)
    assert status_of(player) == status_of(before)
    player.send(TO_THE_END)
    assert b"RANK place=1 of=1" in player.until(b"RANK")
    engine.stop()

    ((reason, score),) = rows("reason, score")
    (path,) = replays()
    game, mismatch = verify(read_replay(path))
    assert (mismatch, game.score, game.ending) == (None, score, reason)
    assert (reason != "quit", continuable_games(data_folder())) == (True, [])


def status_of(wire):
    (status,) = [line for line in wire.state.splitlines() if line.startswith(b"STATUS")]
    return status


def test_a_finished_game_does_not_come_back_with_a_copy_of_its_replay(left, continued, tmp_path):
    name = left()
    shutil.copy(replays()[0], tmp_path / "copy")
    engine = continued(name)
    join(engine).sync(TO_THE_END)
    engine.stop()
    shutil.copy(tmp_path / "copy", replays()[0])
    assert continuable_games(data_folder()) == []
    assert "is over" in continued(name).failure()


def test_only_one_engine_at_a_time_has_a_game(left, continued, monkeypatch):
    monkeypatch.setattr(continuing, "_WAIT_FOR_OTHER_ENGINE", 0)
    name = left()
    first = continued(name)
    join(first)
    assert continuable_games(data_folder()) == []
    assert "being played in another process" in continued(name).failure()
    first.stop()
    assert b"pieces=3" in join(continued(name)).state


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: text.rindex(" DROP")] + " DR0P" + text[text.rindex(" DROP") + 5 :],
        lambda text: text[: text.rindex(" DROP")],
    ],
    ids=["garbled", "cut short"],
)
def test_a_damaged_game_comes_back_up_to_the_damage(left, continued, caplog, damage):
    name = left()
    (path,) = replays()
    path.write_text(damaged := damage(path.read_text()))
    engine = continued(name)
    player = join(engine)
    assert b"pieces=2" in player.state
    assert b"ERROR damaged" in player.sync()
    assert path.with_suffix(".damaged").read_text() == damaged
    assert f"{path} is damaged" in caplog.text
    player.sync(TO_THE_END)
    engine.stop()
    assert (len(rows()), verify(read_replay(path)).mismatch) == (1, None)


def test_a_game_whose_header_is_damaged_comes_back_once_that_is_mended(left, continued):
    name = left()
    (path,) = replays()
    text = path.read_text()
    path.write_text(text.replace("seed=", "sed="))
    assert "it has no seed. Mend it, or delete it" in continued(name).failure()
    assert (path.read_text(), rows()) == (text.replace("seed=", "sed="), [("quit", 3)])
    path.write_text(text)
    assert b"pieces=3" in join(continued(name)).state


@pytest.mark.parametrize("field", ["who", "date", "mode", "time", "listing"])
@pytest.mark.parametrize("value", [[1], {"a": 1}, 5.5])
def test_a_damaged_note_is_passed_over(tmp_path, field, value):
    note = GameNote("a.replay", Participants(Person.host("ann")), None, "", "classic", "sprint")
    folder = UnfinishedFolder(tmp_path)
    path = folder.leave(note)
    folder.close()
    assert folder.left_games() == [note]
    path.write_text(json.dumps(json.loads(path.read_text()) | {field: value}))
    assert folder.left_games() == []


@pytest.mark.parametrize("is_taken", [False, True])
def test_files_from_before_a_games_end_do_not_bring_it_back(
    left, continued, engine_thread, tmp_path, is_taken
):
    name = left()
    shutil.copytree(data_folder() / "unfinished", tmp_path / "notes")
    text = replays()[0].read_text()
    engine = continued(name)
    join(engine).sync(TO_THE_END)
    engine.stop()

    shutil.copytree(tmp_path / "notes", data_folder() / "unfinished" / "killed")
    replays()[0].write_text(text)
    if is_taken:
        assert "is over" in continued(name).failure()
    else:
        engine_thread().stop()
    assert (rows(), continuable_games(data_folder())) == ([("top-out", 10)], [])


def test_a_game_that_was_given_up_stays_so_if_its_score_had_to_wait(engine_thread):
    store = ScoreStore(data_folder())
    store.add_all([])
    engine = engine_thread()
    with locked(store):
        join(engine).sync("DROP\nRESTART")
        engine.stop()
    assert continuable_games(data_folder()) == []
    engine_thread().stop()
    assert (rows(), continuable_games(data_folder())) == ([("quit", 1)], [])


def test_a_game_that_is_continued_is_not_restored_in_its_old_room_too(engine_thread):
    engine = engine_thread()
    hello = f"role=player room=red person={key_for(Purpose.PERSON, '127.0.0.1', engine.port)}"
    Wire.hello(engine.port, hello).sync("DROP")
    engine.stop()
    name = continuable_games(data_folder())[0].name
    engine = engine_thread(engine.port, first_game=Continue(name))
    assert b"pieces=0" in Wire.hello(engine.port, hello).state


def test_a_replay_that_an_editor_has_saved_is_not_damaged(left, continued):
    name = left()
    (path,) = replays()
    path.write_text(path.read_text().rstrip().replace("\n", "\r\n"), encoding="utf-16")
    player = join(continued(name))
    assert (b"pieces=3" in player.state, player.sync()) == (True, b"")


def test_a_restart_gives_the_game_up_and_a_guests_or_a_bots_is_not_the_users(engine_thread):
    engine = engine_thread()
    player = join(engine)
    player.sync("DROP\nRESTART")
    leave(player)
    for fields in ("name=guest person=k", "name=bot bot=hard"):
        Wire.hello(engine.port, f"role=player room={fields[5:8]} {fields}").sync("DROP")
    engine.stop()
    assert (len(rows()), continuable_games(data_folder())) == (3, [])


def test_the_latest_are_never_pruned_and_practice_pushes_none_out(left, monkeypatch):
    monkeypatch.setattr(unfinished, "OWN_GAMES_KEPT", 2)
    monkeypatch.setattr(
        replay_folder, "_SURPLUS", replay_folder._SURPLUS.replace("age > 100", "age > 0")
    )
    names = [left(), left(), left(), left(mode="practice"), left(mode="practice")]
    kept = [names[4], names[2], names[1]]
    assert [game.name for game in continuable_games(data_folder())] == kept
    assert {path.name for path in replays()} == set(kept)
    assert len(rows()) == 3


def test_a_chooser_who_comes_back_keeps_the_game_in_its_table(engine_thread, continued):
    engine = engine_thread()
    chooser = Wire.hello(engine.port, "role=chooser bot=hard")
    player = join(engine)
    chooser.sync("ONE")
    player.sync("DROP")
    leave(player)
    engine.stop()

    engine = continued(continuable_games(data_folder())[0].name)
    player = join(engine)
    chooser = Wire.hello(engine.port, "role=chooser bot=hard")
    chooser.sync("TWO")
    player.sync("RESUME\nDROP")
    leave(player)
    engine.stop()
    assert rows("contest LIKE '%bot hard%', pieces") == [(1, 2)]


def test_a_game_goes_on_with_random_pieces_if_its_chooser_does_not_come_back(
    engine_thread, continued
):
    engine = engine_thread()
    chooser = Wire.hello(engine.port, "role=chooser")
    player = join(engine)
    player.sync("DROP")
    leave(player)
    engine.stop()
    chooser.close()
    player = join(continued(continuable_games(data_folder())[0].name))
    assert b"PIECE n=2 shape=" in player.sync("RESUME")


def test_after_a_kill_the_score_is_stored_once_and_the_game_comes_back(
    start_engine, engine_thread, continued
):
    killed = start_engine(*STILL, "--pieces", "O")
    join(killed).sync("DROP\nDROP\nPAUSE")
    eventually(lambda: any("pieces=2" in path.read_text() for path in replays()))
    killed.process.kill()
    killed.process.wait()
    (game,) = continuable_games(data_folder())
    for _ in range(2):
        engine_thread().stop()
        assert rows() == [("quit", 2)]
    engine = continued(game.name)
    join(engine).sync(TO_THE_END)
    engine.stop()
    assert rows() == [("top-out", 10)]
    assert list((data_folder() / "unfinished").iterdir()) == []


def test_a_row_that_was_set_aside_at_the_quit_does_not_replace_the_finished_one():
    store = ScoreStore(data_folder())
    quit_row = (PLAIN, result(5, reason="quit", time_ms=10, replay="a.replay"))
    store.add_all([(PLAIN, result(9, time_ms=20, replay="a.replay"))])
    store.set_aside([quit_row, (PLAIN, result(7, replay="b.replay"))])
    store.add_all([(PLAIN, quit_row[1]._replace(replay="b.replay"))])
    store.add_set_aside()
    assert rows("replay, score") == [("a.replay", 9), ("b.replay", 7)]


def test_playing_on_is_practice_and_changes_neither_the_replay_nor_the_scores(left, engine_thread):
    name = left("DROP\nDROP\nDROP")
    (path,) = replays()
    text = path.read_text()
    second_drop = read_replay(path).inputs[1][0]
    engine = engine_thread(first_game=PlayOn(path, second_drop, board=None))
    player = join(engine)
    assert b"mode=practice" in player.state
    assert b"phase=playing score=4 rows=0 level=1 pieces=2" in player.state
    player.sync("LEFT\nDROP\nDROP\nUNDO")
    leave(player)
    engine.stop()

    (new,) = set(replays()) - {path}
    game, mismatch = verify(read_replay(new))
    assert (game.pieces, mismatch, path.read_text(), rows()) == (3, None, text, [("quit", 3)])
    assert [game.name for game in continuable_games(data_folder())] == [name]
    assert "has no game on board 2" in engine_thread(first_game=PlayOn(path, 0, 2)).failure()


def test_a_kill_just_as_a_game_is_taken_is_no_damage(left):
    name = left()
    for _ in range(2):
        games = continuing.UnfinishedGames(data_folder(), warn=print)
        assert games.take(name).result().rebuilt.damage is None
        games.finish(seconds=0)
