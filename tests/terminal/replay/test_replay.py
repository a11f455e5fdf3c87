import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcswidth

from tests.support.processes import STILL, error_line, eventually, tetris
from tests.support.terminal import DOWN, LEFT, UP
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.client import Result
from tetris_suite.core.game import replay_format
from tetris_suite.core.game.game import Action, Game
from tetris_suite.core.game.person import Person
from tetris_suite.core.protocol.enums import Pause
from tetris_suite.core.rules.settings import Settings
from tetris_suite.records.recorder import Recorder
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.records.replay_reader import read_replay
from tetris_suite.server.room.playfield import Playfield
from tetris_suite.terminal.replay import timeline
from tetris_suite.terminal.replay.playback import Playback
from tetris_suite.terminal.replay.timeline import Playhead, Timeline, verify

QUIZ_GAME = """\
tetris-replay 1
pieces=O
gravity=3600
seed=1
player=ann
0 START
20000000 LEFT
40000000 DROP
60000000 DROP
100000000 QUIT
100000000 END score=3 rows=0 pieces=2 reason=quit
"""
ENDLESS = "tetris-replay 1\nwidth=4\npieces=I\nseed=1\n0 START\n{} LEFT\n"
SETTINGS = st.fixed_dictionaries(
    {
        "rules": st.sampled_from(["classic", "modern"]),
        "mode": st.sampled_from(["marathon", "ultra"]),
        "width": st.integers(4, 7),
        "gravity": st.floats(0.05, 3),
        "T.weight": st.floats(0, 3),
        "I.score-factor": st.floats(0, 3),
    }
).map(Settings.of)
STEPS = st.sampled_from([*(a for a in Action if a is not Action.QUIT), "pause", "resume"])


def state(game):
    return game.board, game.piece, game.score, game.held, game.preview, game.ending


@given(
    settings=SETTINGS,
    seed=st.integers(0, 2**48),
    steps=st.lists(st.tuples(st.integers(0, 900_000), STEPS), min_size=20),
)
def test_any_game_replays_to_the_same_board_and_score(tmp_path_factory, settings, seed, steps):
    path = tmp_path_factory.mktemp("replays") / "game.replay"
    recorder = Recorder(None, path)
    playfield = Playfield(
        "main", settings, lambda *game: recorder.open_journal("main", *game, print)
    )
    now = 5
    playfield.start(now, seed, Person.called("ann"))
    playfield.advance(now, Action.LEFT)
    for wait, step in steps:
        now += wait
        while (due := playfield.deadline) is not None and due <= now:
            playfield.advance(due)
        if step == "pause":
            playfield.pause(now, Pause.PLAYER)
        elif step == "resume":
            playfield.resume(now, Pause.PLAYER)
        else:
            playfield.advance(now, step)
    playfield.advance(now, Action.QUIT)
    recorder.finish()

    game, mismatch = verify(read_replay(path))
    assert mismatch is None
    assert state(game) == state(playfield.game)


def test_seeking_gives_what_playing_gives(monkeypatch):
    monkeypatch.setattr(timeline, "_INPUTS_BETWEEN_COPIES", 3)
    words = ["LEFT", "ROTATE", "RIGHT", "RIGHT", "DROP", "DOWN", "LEFT"] * 6
    inputs = [(n // 2 * 700_000, Action(word)) for n, word in enumerate(words)]
    played = replay_format.Replay(
        replay_format.Header(Settings(), 4), inputs, 15_000_000, None, (0, 0), None
    )
    line, playhead = Timeline(played), Playhead(played)
    earlier = 0
    while (time := playhead.next_event) is not None:
        playhead.advance(time)
        assert state(line.at(time).game) == state(playhead.game)
        assert line.event_before(time) == earlier
        earlier = time
    assert playhead.game.pieces == 6


def test_a_killed_engine_leaves_a_replay_up_to_its_last_second(start_engine, tmp_path):
    path = tmp_path / "game.replay"
    engine = start_engine("--record", path, "--pieces", "O", *STILL)
    Wire.hello(engine.port).sync("DROP")
    eventually(lambda: path.exists() and "pieces=1" in path.read_text())
    engine.process.kill()
    for result in (tetris("replay", path, "--verify"), tetris("replay", "--verify")):
        assert result.returncode == 0
        assert result.stdout.startswith(
            "score 2, lines 0, level 1, pieces 1\nThe replay is cut off"
        )
    assert "cut off" in tetris("replay", "--list").stdout


def test_an_empty_file_is_not_taken_for_the_last_game():
    replays = ReplayFolder(data_folder())
    replays.folder.mkdir(parents=True)
    (replays.folder / "first.replay").write_text(QUIZ_GAME)
    (replays.folder / "on-a-full-disk.replay").touch()
    assert replays.newest_first() == [replays.folder / "first.replay"]
    assert tetris("replay", "--list").stdout.splitlines()[1].endswith(" first.replay")


def save_replays(*players):
    """The latest first. Each has one more piece than the last."""
    folder = ReplayFolder(data_folder()).folder
    folder.mkdir(parents=True)
    for number, player in enumerate(players, 1):
        path = folder / f"20261225-093000-0000000{number}.replay"
        header = f"player={player}\ndate=2026-12-25T09:30:00\nseed=1\n0 START\n"
        path.write_text("tetris-replay 2\n" + header + "0 DROP\n" * number)
        os.utime(path, (1000 - number,) * 2)


def test_a_number_counts_back_from_the_latest_unless_a_file_has_that_name(tmp_path):
    assert "no replays yet" in error_line(tetris("replay", 1))
    save_replays("ann", "bob")
    (tmp_path / "1").write_text(QUIZ_GAME)
    (tmp_path / "2").mkdir()
    assert "pieces 1\n" in tetris("replay", "--verify", 1).stdout
    assert "pieces 2\nThe replay is cut" in tetris("replay", "--verify", 2, cwd=tmp_path).stdout
    assert "score 3" in tetris("replay", "--verify", 1, cwd=tmp_path).stdout
    for number in (0, 3):
        assert "the latest is 1, and the oldest is 2" in error_line(tetris("replay", number))


def test_the_list_is_numbered_and_fits_the_terminal(monkeypatch):
    save_replays("ann", "漢" * 64, "w" * 64)
    rows = tetris("replay", "--list").stdout.splitlines()[:4]
    assert [row.split()[0] for row in rows] == ["#", "1", "2", "3"]
    assert max(map(wcswidth, rows)) <= 80
    assert all("classic marathon" in row for row in rows[1:])
    monkeypatch.setenv("COLUMNS", "250")
    assert re.search("漢{64} .*00000002.replay", tetris("replay", "--list").stdout)


def test_playback_ends_with_the_result_and_forgets_it_on_seeking_back():
    keys = "1000 LEFT\n1000 DROP\n2000 RIGHT\n2000 DROP\n3000 QUIT\n"
    text = f"tetris-replay 2\npieces=O\nwidth=4\nseed=1\n0 START\n{keys}"
    playback = Playback(replay_format.parse(text))
    playback.play_to(playback.length)
    assert playback.view.result == Result((0, 1, 0, 0))
    playback.seek(2500)
    assert playback.view.result is None
    playback.seek(playback.length)
    assert playback.view.result == Result((0, 1, 0, 0))


def test_a_second_game_overwrites_no_replay(start_engine, tmp_path):
    path = tmp_path / "game.replay"
    engine = start_engine("--record", path, "--pieces", "O", *STILL)
    Wire.hello(engine.port).sync("DROP\nRESTART\nDROP\nDROP")
    engine.stop()
    assert [read_replay(p).tally.pieces for p in (path, tmp_path / "game-2.replay")] == [1, 2]
    assert "already exists" in error_line(tetris("engine", "--record", path))


def test_a_file_cut_anywhere_plays_as_far_as_it_goes():
    start = QUIZ_GAME.index("START") + 6
    for end in range(start, len(QUIZ_GAME) - 1):
        cut = replay_format.parse(QUIZ_GAME[:end])
        game, mismatch = verify(cut)
        assert (cut.ending, mismatch) == (None, None)
        assert game.pieces == QUIZ_GAME[:end].count("DROP\n")


@pytest.mark.parametrize("ending", ["\r\n", "\r", "  \n", "\n\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_file_that_an_editor_has_saved_reads_the_same(tmp_path, ending, encoding):
    (tmp_path / "saved").write_bytes(QUIZ_GAME.rstrip().replace("\n", ending).encode(encoding))
    assert read_replay(tmp_path / "saved") == replay_format.parse(QUIZ_GAME)


def test_a_name_in_another_encoding_spoils_only_itself(tmp_path):
    (tmp_path / "saved").write_bytes(QUIZ_GAME.replace("ann", "Zoë").encode("latin-1"))
    assert read_replay(tmp_path / "saved").header.player == "Zo\ufffd"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (QUIZ_GAME.replace("score=3", "score=300"), "plays to score 3, lines 0, pieces 2, but"),
        (QUIZ_GAME.replace("20000000 LEFT\n", ""), "plays to score 4"),
        (QUIZ_GAME.replace("replay 1", "replay 4"), "newer version"),
        (QUIZ_GAME.replace("LEFT", "SIDEWAYS"), "damaged at line 7"),
        (QUIZ_GAME.replace("3600", "0"), "damaged in its header: gravity"),
        ("\x00\x1b[2Jhello", "is not a Tetris replay"),
        (QUIZ_GAME.replace("seed=1\n", ""), "it has no seed"),
        ("", "is not a Tetris replay"),
        (ENDLESS.format(9 * 10**18), "longer than a replay can be (100 hours)"),
        (ENDLESS.format(10**30), "longer than a replay can be (100 hours)"),
        (ENDLESS.format(99 * 3600 * 10**6), "far longer than its lines account for"),
        (ENDLESS.format("0 TALLY score=0 rows=0 pieces=0\n" * 9000 + "9" * 11), "far longer"),
        (ENDLESS.format("0 LEFT\n" * 90_000 + "9" * 11), "far longer"),
        (None, "larger than a replay can be (16 MiB)"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_wrong_file_gets_one_line_that_names_it(tmp_path, content, words):
    path = tmp_path / "odd.replay"
    path.write_text(QUIZ_GAME + " " * replay_format.LARGEST if content is None else content)
    line = error_line(tetris("replay", path, "--verify"))
    assert str(path) in line
    assert words in line


WORDS = st.sampled_from([*QUIZ_GAME.split(), "\n", " ", "=", "-1", "9" * 30, "TALLY", "HOLD", "²"])


@given(st.integers(0, len(QUIZ_GAME)), st.integers(0, 12), st.lists(WORDS, max_size=4))
def test_any_damage_is_refused_or_played(at, removed, added):
    try:
        damaged = replay_format.parse(QUIZ_GAME[:at] + "".join(added) + QUIZ_GAME[at + removed :])
    except replay_format.ReplayError:
        return
    assert state(Timeline(damaged).at(damaged.length).game) == state(verify(damaged).game)


def test_watching_with_pause_step_seek_and_speed(on_terminal, tmp_path):
    path = tmp_path / "game.replay"
    path.write_text(QUIZ_GAME)
    viewer = on_terminal("replay", "--ascii", path)
    viewer.wait_for("Replay.*Player ann.*of 1:40")
    viewer.press(" 0.")
    viewer.wait_for(r"\? help - 0:20 of 1:40 - x1, paused")
    assert viewer.well()[0] == "...##....."
    viewer.press("?")
    viewer.wait_for("Help.*seek 10 s.*Home start")
    viewer.press("9")
    viewer.wait_for("0:20 of 1:40 - x1, paused")
    viewer.press("7" + LEFT + ",")
    viewer.wait_for("Score 2 .*0:40 of")
    viewer.press(UP * 5 + " ")
    viewer.wait_for("GAME OVER.*Score 3.*x32")
    viewer.press(DOWN * 7 + " ")
    viewer.wait_for("x0.25, paused")
    viewer.press("0")
    viewer.wait_for(r"0:0\d of 1:40 - x0.25 *$")
    viewer.press("q")
    assert viewer.wait_for_exit() == 0
    assert viewer.is_restored


def test_the_viewer_refuses_an_endless_replay_too(on_terminal, tmp_path):
    (tmp_path / "endless").write_text(ENDLESS.format(3600 * 10**6))
    viewer = on_terminal("replay", tmp_path / "endless")
    assert viewer.wait_for_exit() == 1
    assert "far longer than its lines account for" in viewer.scrollback


def test_a_long_idle_game_with_an_engines_tallies_is_no_damage():
    game = Game(settings := Settings.of({"width": 4, "pieces": "I", "gravity": 0.001}), 1)
    text = replay_format.header_lines(replay_format.Header(settings, 1))
    for time in range(0, 30_000_000, 800_000):
        game.advance(time)
        text += replay_format.tally_line(game)
    played, mismatch = verify(replay_format.parse(text))
    assert (played.steps > 25_000, played.lines, mismatch) == (True, game.lines, None)


def test_watching_a_cut_off_file_says_so(on_terminal, tmp_path):
    path = tmp_path / "game.replay"
    path.write_text(QUIZ_GAME.partition("60000000")[0])
    viewer = on_terminal("replay", path)
    viewer.wait_for("Replay")
    viewer.press("\x1b[F")
    viewer.wait_for("Score 2.*CUT OFF")
