import subprocess

import pytest

from tests.support.processes import PATIENCE, STILL, TETRIS, error_line, tetris
from tests.support.relay import Relay
from tests.support.wire import FakeEngine, unused_port
from tetris_suite.client import connect

AN_O = b"E20#F20#E19#F19#\n"


@pytest.fixture
def start_bot():
    bots = []

    def start(port, *options):
        command = [*TETRIS, "bot", "--port", str(port), *options]
        bots.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        return bots[-1]

    yield start
    for bot in bots:
        bot.kill()
        bot.communicate()


@pytest.fixture
def listener():
    with FakeEngine() as engine:
        yield engine


def until(client, condition):
    return next(view for view in client if condition(view))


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
    bot = start_bot(engine.port, "--pace=500", "--stay")
    assert bot.stdout.readline().startswith("game over (")
    with connect(port=engine.port, role="spectator") as watcher:
        view = watcher.sync()
    assert (view.status.phase, view.seats.player) == ("over", "normal-bot")


def test_a_player_says_that_it_was_cut_off_and_resumes(start_engine, start_bot):
    engine = start_engine(*STILL)
    with Relay(engine.port) as relay, connect(port=engine.port, role="spectator") as watcher:
        bot = start_bot(relay.port, "--pace=200")
        until(watcher, lambda view: view.status.pieces)
        relay.cut()
        assert "Lost the connection" in bot.stderr.readline()
        assert bot.stderr.readline() == "Reconnected.\n"
        pieces = watcher.sync().status.pieces
        assert until(watcher, lambda view: view.status.pieces > pieces + 2).status.game == 1


def test_a_hard_player_waits_for_the_pick(start_engine, start_bot):
    engine = start_engine(*STILL, "--players=2")
    with connect(port=engine.port, role="chooser") as chooser:
        start_bot(engine.port, "--pace=max", "--skill=hard")
        for number in range(1, 6):
            view = until(chooser, lambda view, n=number: view.offer and view.offer.id == n)
            assert chooser.sync().piece == view.at_offer[1]
            chooser.send("ONE")


def test_a_chooser_picks_in_one_game_after_another(start_engine, start_bot):
    engine = start_engine(*STILL, "--players=2")
    start_bot(engine.port, "--role=chooser", "--pace=max")
    with connect(port=engine.port) as player:
        until(player, lambda view: view.next)
        while player.view.status.phase != "over":
            player.send("DROP")
            player.sync()
            until(player, lambda view: view.next or view.status.phase == "over")
        player.send("RESTART")
        assert until(player, lambda view: view.status.game == 2 and view.next).piece.n == 1


def test_a_chooser_without_offers_says_so_and_picks_blind(listener, start_bot):
    bot = start_bot(listener.port, "--role=chooser")
    engine = listener.accept()
    engine.send(AN_O)
    assert engine.until(b"\n") in (b"ONE\n", b"TWO\n", b"THREE\n")
    engine.close()
    assert bot.communicate(timeout=PATIENCE)[1].count("sends no offers") == 1
    assert bot.returncode == 0


def test_a_chooser_reads_a_quiz_engines_offers(listener, start_bot):
    start_bot(listener.port, "--role=chooser", "--skill=hard")
    engine = listener.accept()
    engine.send(AN_O + b"choices + @ #\n")
    assert engine.until(b"\n") == b"TWO\n"
    engine.close()


@pytest.mark.parametrize(
    ("role", "output"), [("player", "game over: score 12, lines 3\n"), ("chooser", "")]
)
def test_a_bot_ends_at_a_game_over_line(listener, start_bot, role, output):
    bot = start_bot(listener.port, f"--role={role}")
    engine = listener.accept()
    engine.send(AN_O)
    engine.until(b"\n")
    engine.send(b"Score: 12  Level: 1  Rows: 3\nGAME OVER!\n")
    assert (bot.communicate(timeout=PATIENCE)[0], bot.returncode) == (output, 0)
    engine.close()


def test_a_bot_in_the_wrong_seat_says_how_to_get_the_right_one(listener, start_bot):
    bot = start_bot(listener.port, "--role=chooser", "--dialect=text")
    engine = listener.accept()
    engine.send(b"seat player\n" + AN_O)
    (line,) = bot.communicate(timeout=PATIENCE)[1].splitlines()
    engine.close()
    assert "seated this bot as player" in line
    assert bot.returncode == 1


@pytest.mark.parametrize(
    ("option", "words"),
    [("--pace=0", "or max"), ("--skill=hrad", "did you mean hard"), ("--seed=1", "no engine at")],
)
def test_a_mistake_gets_one_line(option, words):
    assert words in error_line(tetris("bot", "--port", unused_port(), option))
