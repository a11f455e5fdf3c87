"""`tetris play --continue` and `--from`, on a real terminal."""

import json
import signal

import pytest

from tests.support.processes import ROOT, STILL, error_line, eventually, tetris_in_process
from tests.support.terminal import is_running
from tetris_suite.base.paths import data_folder
from tetris_suite.records.unfinished import continuable_games

GAME = ("play", "--ascii", "--pieces", "O", "--height", 8, *STILL)
REPLAY = ROOT / "tests/fixtures/format-2/round.replay"


def stored_games():
    tables = json.loads(tetris_in_process("scores", "--json").stdout)["tables"]
    return [(game["name"], game["reason"]) for table in tables for game in table["games"]]


def test_with_nothing_to_continue_it_says_so():
    result = tetris_in_process("play", "--continue")
    assert (result.returncode, "no unfinished game" in error_line(result)) == (1, True)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("--continue --mode sprint --seed 1", "drop --mode, --seed"),
        ("--continue --player bot", "drop --player bot"),
        ("--from x --versus bot", "drop --versus"),
        ("--continue --from x", "drop one"),
        ("--at 3", "add --from"),
        ("--dig 5 --mode ultra", "--dig is for --mode dig"),
        ("--mode practice --boards 2", "practice is for one board"),
    ],
)
def test_options_that_contradict_each_other(options, says):
    assert says in error_line(tetris_in_process("play", *options.split()))


def test_a_game_is_continued_however_it_was_ended(on_terminal):
    game = on_terminal(*GAME, "--name", "Zoë")
    game.wait_for("Score 0")
    game.press(" ")
    game.wait_for("Score 2")
    game.press("q")
    assert game.wait_for_exit() == 0
    assert "play --continue --ascii" in game.scrollback
    assert stored_games() == [("Zoë", "quit")]

    for score, end in [(2, "hang up"), (4, "kill")]:
        game = on_terminal("play", "--continue", "--ascii")
        game.wait_for(f"(?s)Score {score}.*PAUSED")
        game.press("p")
        game.wait_for_top("....##....")
        game.press(" ")
        game.wait_for(f"Score {score + 2}")
        parts = game.descendants()
        if end == "kill":
            (replay,) = (data_folder() / "replays").iterdir()
            eventually(lambda: "pieces=3" in replay.read_text())  # noqa: B023
            for part in parts:
                part.send_signal(signal.SIGKILL)
            game.process.kill()
        else:
            game.hang_up()
            game.process.send_signal(signal.SIGHUP)
        eventually(lambda: not any(is_running(part) for part in parts))  # noqa: B023

    game = on_terminal("play", "--continue", "--ascii")
    game.wait_for("(?s)Score 6.*PAUSED")
    game.press("p")
    game.wait_for_top("....##....")
    game.press(" ")
    game.wait_for("GAME OVER")
    game.press("\x03")
    game.wait_for_exit()
    assert "--continue" not in game.scrollback
    assert (stored_games(), continuable_games(data_folder())) == ([("Zoë", "top-out")], [])
    assert "This is the score that was recorded" in tetris_in_process("replay", "--verify").stdout


def test_a_replay_that_cannot_be_played_on_gives_one_line(on_terminal):
    game = on_terminal("play", "--from", REPLAY, "--from-board", 7)
    assert game.wait_for_exit() == 1
    assert "has no game on board 7, only on 1, 2" in game.scrollback
    assert "Traceback" not in game.raw.decode()
