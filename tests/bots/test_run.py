"""`run_bot`, and the command `tetris bot` around it."""

from unittest import mock

import pytest
from click.testing import CliRunner

from tests.bots.boards import AN_O, until
from tests.support.processes import PATIENCE, STILL, error_line, tetris
from tests.support.wire import unused_port
from tetris_suite.bots import run
from tetris_suite.cli.commands import bot as bot_command
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.client import View, connect
from tetris_suite.launcher.specs import BotSpec


def test_a_player_prints_its_result_and_is_marked_in_the_scores(start_engine):
    engine = start_engine("--rules=modern", "--mode=sprint", "--gravity=30", "--password=sesame")
    with connect(port=engine.port, role="spectator", room="den", password="sesame") as watcher:
        options = "--room=den", "--password=sesame", "--pace=max", "--skill=hard"
        result = tetris("bot", "--port", engine.port, *options)
        status = until(watcher, lambda view: view.rank).status
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == (
        f"game over (finished): score {status.score}, lines {status.rows}, pieces {status.pieces}\n"
    )
    assert '"hard"' in tetris("scores", "--json").stdout


def test_a_player_told_to_stay_keeps_its_seat_after_the_game(start_engine, start_bot):
    engine = start_engine(*STILL, "--height=4", "--pieces=S")
    bot = start_bot(engine.port, pace="500", stay=True)
    assert bot.results.get(timeout=PATIENCE).phase == "over"
    with connect(port=engine.port, role="spectator") as watcher:
        view = watcher.sync()
    assert (view.status.phase, view.seats.player) == ("over", "normal-bot")


@pytest.mark.slow
def test_a_player_ends_at_a_game_over_line(listener, start_bot):
    bot = start_bot(listener.port)
    engine = listener.accept()
    engine.send(AN_O)
    engine.until(b"\n")
    engine.send(b"Score: 12  Level: 1  Rows: 3\nGAME OVER!\n")
    bot.await_end()
    engine.close()
    result = bot.results.get_nowait()
    assert (bot.error, result.score, result.rows, result.pieces) == (None, 12, 3, None)


@pytest.mark.slow
def test_a_bot_in_the_wrong_seat_says_how_to_get_the_right_one(listener, start_bot):
    bot = start_bot(listener.port, role="chooser", dialect=read_dialect("text"))
    engine = listener.accept()
    engine.send(b"seat player\n" + AN_O)
    bot.await_end()
    engine.close()
    assert "seated this bot as player" in str(bot.error)


@pytest.mark.parametrize(
    ("room", "spec", "style", "keys_a_second", "pieces_a_second"),
    [
        ({}, {}, "SurviveStyle", 8, None),
        ({}, {"style": "attack", "pace": "max"}, "AttackStyle", None, None),
        ({"boards": 2}, {"skill": "hard"}, "AttackStyle", 12, 3),
        ({"boards": 2}, {"pace": "20"}, "AttackStyle", 20, None),
        ({"boards": 2, "mode": "sprint"}, {"skill": "easy"}, "SurviveStyle", 2, None),
        ({"mode": "dig"}, {}, "DigStyle", 8, None),
        ({"mode": "dig"}, {"style": "survive"}, "SurviveStyle", 8, None),
        ({"boards": 2, "mode": "dig"}, {}, "DigStyle", 6, 1.5),
    ],
)
def test_the_room_decides_what_the_spec_leaves_open(
    room, spec, style, keys_a_second, pieces_a_second
):
    client = mock.MagicMock(view=View(role="player", link="connected", **room))
    with (
        mock.patch.object(run, "connect", return_value=client),
        mock.patch.object(run, "PlayerBot") as player,
    ):
        run.run_bot(BotSpec(**spec), tell=print, on_result=print)
    paced, strategy, pieces = player.call_args.args
    assert (type(strategy).__name__, paced.pace, pieces) == (style, keys_a_second, pieces_a_second)


@pytest.mark.parametrize(
    ("option", "words"), [("--pace=0", "or max"), ("--skill=hrad", "did you mean hard")]
)
def test_a_wrong_option_is_named(option, words):
    result = CliRunner().invoke(bot_command.command, ["--port", str(unused_port()), option])
    assert result.exit_code == 2
    assert words in result.output


@pytest.mark.slow
def test_a_missing_engine_gets_one_line():
    assert "no engine at" in error_line(tetris("bot", "--port", unused_port()))
