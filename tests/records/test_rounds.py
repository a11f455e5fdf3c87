"""What is kept of a match: each round's replay, and the wins and losses."""

import json
import re
import shutil
import sqlite3

import pytest

from tests.support.matches import DOUBLE, TOP_OUT, match_server, stages, start_match
from tests.support.processes import ROOT, error_line, tetris_in_process
from tetris_suite.base.paths import data_folder
from tetris_suite.core.game.replay_format import ReplayError, parse
from tetris_suite.records.recorder import Recorder
from tetris_suite.records.replay_folder import ReplayFolder
from tetris_suite.replays.playback import Playback
from tetris_suite.replays.timeline import verify_round

ROUND = (ROOT / "tests/fixtures/format-2/round.replay").read_text()


def standings(recorder):
    recorder.finish()
    found = json.loads(tetris_in_process("scores", "--json").stdout)
    return {row["label"]: list(row.values())[2:-1] for row in found["versus"]}, found["tables"]


def replays():
    return ReplayFolder(data_folder()).newest_first()


@pytest.fixture
def recorder():
    return Recorder(data_folder(), None)


def test_a_match_is_stored_apart_from_the_solo_tables(recorder):
    _, ann, bob = start_match(recorder=recorder)
    for loser in (bob, ann, bob):
        ann.say(DOUBLE)
        loser.say(TOP_OUT)
    assert standings(recorder) == ({"ann": [1, 0, 2, 1, 0], "bob": [0, 1, 1, 2, 0]}, [])
    assert re.search(r"\nann +1 +0 +2 +1 +0\nbob +0 +1", tetris_in_process("scores").stdout)
    assert len(replays()) == 3
    assert "ann v bob  classic versus" in tetris_in_process("replay", "--list").stdout
    assert tetris_in_process("replay", "--verify").stdout.splitlines() == [
        "board 1, ann: score 26, lines 2, level 1, pieces 2, attack 1",
        "board 2, bob: score 10, lines 0, level 1, pieces 4, attack 0",
        "This is the result that was recorded: ann won.",
    ]


@pytest.mark.parametrize(
    ("values", "listed"),
    [
        ({"boards": 3}, "ann v 2 others  classic versus"),
        ({"mode": "sprint"}, "ann v bob  classic sprint versus"),
        ({"duel": "live"}, "ann v bob  classic duel (live)"),
    ],
)
def test_the_list_of_replays_names_the_kind_of_round(recorder, values, listed):
    _, _, *others = start_match(recorder=recorder, **values)
    for loser in others:
        loser.say("BYE\n")
    recorder.finish()
    assert listed in tetris_in_process("replay", "--list").stdout


@pytest.mark.parametrize("how", ["bye", "lost", "stalled"])
def test_leaving_in_the_first_countdown_is_no_loss_and_frees_the_seat(recorder, how):
    server = match_server(recorder=recorder, boards=3, countdown=3)
    server.hello("player", name="ann")
    bob = server.hello("player", name="bob", **{"pause-after": int(how == "stalled")})
    server.hello("player", name="cat")
    if how == "bye":
        bob.say("BYE\n")
    elif how == "lost":
        bob.vanish()
    server.wait(0 if how == "bye" else 32)
    assert (stages(server), bob.closed) == (["waiting players"] * 3, True)
    server.hello("player", name="dan")
    assert server.match.summary.names == ("ann", "dan", "cat")
    server.room.close()
    assert (standings(recorder), replays()) == (({}, []), [])


@pytest.mark.parametrize("ending", ["the engine stops", "an idle draw", "between rounds"])
def test_a_forfeit_is_stored_even_if_its_round_counts_for_nobody_else(recorder, ending):
    server, ann, bob, cat = start_match(recorder=recorder, boards=3, gravity=0.1, countdown=1)
    server.wait(1)
    if ending == "between rounds":
        bob.say(TOP_OUT)
        cat.say(TOP_OUT)
    bob.say("BYE\n")
    if ending == "an idle draw":
        server.wait(10)
        assert "winner=0" in ann.heard("ROUND")[0]
    server.room.close()
    found = standings(recorder)[0]
    assert {name: counts[:2] for name, counts in found.items() if any(counts[:2])} == {
        "bob": [0, 1]
    }


def test_a_forfeit_is_one_lost_match(recorder):
    server, ann, bob, _ = start_match(recorder=recorder, boards=3, countdown=1)
    server.wait(1)
    bob.say("BYE\n")
    ann.say(TOP_OUT + "BYE\n")
    expected = {"cat": [1, 0, 2, 0, 0], "ann": [0, 1, 0, 2, 0], "bob": [0, 1, 0, 1, 0]}
    assert standings(recorder)[0] == expected
    assert [verify_round(parse(path.read_text()))[1] for path in replays()] == [None]


def test_idle_draws_and_a_round_that_is_cut_short_count_for_nobody(recorder):
    server, ann, _ = start_match(recorder=recorder, gravity=0.1)
    server.wait(30)
    assert len(ann.heard("ROUND")) > 5
    ann.say("DROP\n")
    server.room.close()
    assert standings(recorder) == ({}, [])
    assert len(replays()) == 1
    assert "cut off after" in tetris_in_process("replay", "--verify").stdout


def test_the_choosers_name_is_stored_with_the_game_even_if_it_came_late(recorder):
    server = match_server(recorder=recorder, boards=1)
    ann = server.hello("player", name="ann").say("DROP\n")
    server.hello("chooser", name="bob").say("ONE\n")
    ann.say("BYE\n")
    assert standings(recorder)[1][0]["games"][0]["chooser"] == "bob"
    assert re.search(r"Name +Chooser.*\n.* ann +bob", tetris_in_process("scores").stdout)


def test_a_store_of_format_1_gains_rounds_and_loses_nothing():
    data_folder().mkdir(parents=True)
    path = shutil.copy(ROOT / "tests/fixtures/format-1/scores.sqlite3", data_folder())
    before = json.loads(tetris_in_process("scores", "--json").stdout)
    recorder = Recorder(data_folder(), None)
    start_match(recorder=recorder, first_to=1)[1].say(TOP_OUT)
    assert before["versus"] == []
    assert standings(recorder) == (
        {"bob": [1, 0, 1, 0, 0], "ann": [0, 1, 0, 1, 0]},
        before["tables"],
    )
    with sqlite3.connect(path) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)


@pytest.mark.slow
def test_results_wait_for_a_store_that_is_locked():
    data_folder().mkdir(parents=True)
    lock = sqlite3.connect(data_folder() / "scores.sqlite3", isolation_level=None)
    lock.execute("BEGIN EXCLUSIVE")
    recorder = Recorder(data_folder(), None)
    start_match(recorder=recorder, first_to=1)[1].say(TOP_OUT)
    recorder.finish()
    lock.close()
    assert json.loads(tetris_in_process("scores", "--json").stdout)["versus"][0]["name"] == "bob"


def test_the_stored_round_still_verifies_and_plays():
    replay = parse(ROUND)
    games, mismatch = verify_round(replay)
    assert (mismatch, [game.score for game in games.values()]) == (None, [3490, 4494, 5194])
    playback = Playback(replay)
    playback.play_to(playback.length)
    end = playback.view
    assert (end.match.winner, len(end.attacks)) == (replay.winner, 8)
    playback.seek(playback.last_event)
    assert playback.view.status.phase != "over"
    playback.play_to(playback.next_event)
    assert (playback.view.board, playback.view.rivals) == (end.board, end.rivals)


@pytest.mark.parametrize(
    ("pattern", "forged", "words"),
    [
        (r"winner=\d", "winner=0", "the result that it records"),
        (
            r"(?m)^(\d) (\d+) STOP",
            r"\1 \2 GARBAGE 4\n\1 \2 STOP",
            "garbage that its boards receive",
        ),
        (r"(?m)^2 (\d+) END score=", r"2 \1 END score=1", "on board 2, it plays to score"),
        (r"(?m)^2 .*\n", "", "does not verify"),
        (r"winner=\d", "winner=7", "is damaged at line"),
        (r"(?m)^2 0 TALLY", "9 0 TALLY", "is damaged at line"),
        (r"GARBAGE \d+", "GARBAGE 99999999999", "is damaged at line"),
        (r"wins=.*", "wins=0", "damaged in its header"),
    ],
)
def test_a_round_that_was_changed_does_not_verify(tmp_path, pattern, forged, words):
    (tmp_path / "round").write_text(re.sub(pattern, forged, ROUND))
    assert words in error_line(tetris_in_process("replay", "--verify", tmp_path / "round"))


@pytest.mark.slow
def test_a_round_cut_off_anywhere_is_right_so_far():
    for end in range(0, len(ROUND), 97):
        try:
            replay = parse(ROUND[:end])
        except ReplayError:
            assert end < ROUND.index("0 START") + 60
        else:
            assert verify_round(replay)[1] is None
