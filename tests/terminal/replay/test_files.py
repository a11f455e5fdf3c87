"""The files that `tetris replay` is given: how they are left, found, listed and read."""

import os
import re

import pytest
from wcwidth import wcswidth

from tests.replays.games import QUIZ_GAME
from tests.support.processes import STILL, error_line, eventually, tetris_in_process
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game import replay_format
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import read_replay


def test_a_killed_engine_leaves_a_replay_up_to_its_last_second(start_engine, tmp_path):
    path = tmp_path / "game.replay"
    engine = start_engine("--record", path, "--pieces", "O", *STILL)
    Wire.hello(engine.port).sync("DROP")
    eventually(lambda: path.exists() and "pieces=1" in path.read_text())
    engine.process.kill()
    for result in (
        tetris_in_process("replay", path, "--verify"),
        tetris_in_process("replay", "--verify"),
    ):
        assert result.returncode == 0
        assert result.stdout.startswith(
            "score 2, lines 0, level 1, pieces 1\nThe replay is cut off"
        )
    assert "cut off" in tetris_in_process("replay", "--list").stdout


def test_an_empty_file_is_not_taken_for_the_last_game():
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    (replays.folder / "first.replay").write_text(QUIZ_GAME)
    (replays.folder / "on-a-full-disk.replay").touch()
    assert replays.newest_first() == [replays.folder / "first.replay"]
    assert tetris_in_process("replay", "--list").stdout.splitlines()[1].endswith(" first.replay")


def save_replays(*players):
    """The latest first. Each has one more piece than the last."""
    folder = ReplayFolder(data_folder()).folder
    folder.mkdir(parents=True)
    for number, player in enumerate(players, 1):
        path = folder / f"20261225-093000-0000000{number}.replay"
        header = f"player={player}\ndate=2026-12-25T09:30:00\nseed=1\n0 START\n"
        path.write_text("tetris-replay 2\n" + header + "0 DROP\n" * number)
        os.utime(path, (1000 - number,) * 2)


def test_a_number_counts_back_from_the_latest_unless_a_file_has_that_name(tmp_path, monkeypatch):
    assert "no replays yet" in error_line(tetris_in_process("replay", 1))
    save_replays("ann", "bob")
    (tmp_path / "1").write_text(QUIZ_GAME)
    (tmp_path / "2").mkdir()
    assert "pieces 1\n" in tetris_in_process("replay", "--verify", 1).stdout
    monkeypatch.chdir(tmp_path)
    assert "pieces 2\nThe replay is cut" in tetris_in_process("replay", "--verify", 2).stdout
    assert "score 3" in tetris_in_process("replay", "--verify", 1).stdout
    for number in (0, 3):
        assert "the latest is 1, and the oldest is 2" in error_line(
            tetris_in_process("replay", number)
        )


def test_the_list_is_numbered_and_fits_the_terminal(monkeypatch):
    save_replays("ann", "漢" * 64, "w" * 64)
    rows = tetris_in_process("replay", "--list").stdout.splitlines()[:4]
    assert [row.split()[0] for row in rows] == ["#", "1", "2", "3"]
    assert max(map(wcswidth, rows)) <= 80
    assert all("classic marathon" in row for row in rows[1:])
    monkeypatch.setenv("COLUMNS", "250")
    assert re.search("漢{64} .*00000002.replay", tetris_in_process("replay", "--list").stdout)


def test_a_second_game_overwrites_no_replay(start_engine, tmp_path):
    path = tmp_path / "game.replay"
    engine = start_engine("--record", path, "--pieces", "O", *STILL)
    Wire.hello(engine.port).sync("DROP\nRESTART\nDROP\nDROP")
    engine.stop()
    assert [read_replay(p).tally.pieces for p in (path, tmp_path / "game-2.replay")] == [1, 2]
    assert "already exists" in error_line(
        tetris_in_process("engine", "--port", 0, "--record", path)
    )


@pytest.mark.parametrize("ending", ["\r\n", "\r", "  \n", "\n\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_that_an_editor_has_saved_reads_the_same(tmp_path, ending, encoding):
    (tmp_path / "saved").write_bytes(QUIZ_GAME.rstrip().replace("\n", ending).encode(encoding))
    assert read_replay(tmp_path / "saved") == replay_format.parse(QUIZ_GAME)


def test_a_name_in_another_encoding_spoils_only_itself(tmp_path):
    (tmp_path / "saved").write_bytes(QUIZ_GAME.replace("ann", "Zoë").encode("latin-1"))
    assert read_replay(tmp_path / "saved").header.player == "Zo\ufffd"
