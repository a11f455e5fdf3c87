"""Outside bots, through the Tetris Bot Protocol."""

import json
import shlex
import subprocess
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import psutil
import pytest

from benchmarks.bot_games import BotGame
from tests.bots import tbp_bot
from tests.support.pictures import board_of
from tests.support.processes import STILL, TETRIS, eventually
from tests.support.terminal import is_running
from tests.support.wire import Wire
from tetris_suite.base.errors import TetrisError
from tetris_suite.bots import tbp_process
from tetris_suite.bots.tbp import TbpBot, check_view
from tetris_suite.client import View
from tetris_suite.launcher import watchdog
from tetris_suite.launcher.supervisor import Supervisor


class Toy:
    def __init__(self, log):
        self.log = log

    def command(self, *fault):
        return [sys.executable, "-S", tbp_bot.__file__, str(self.log), *fault]

    def heard(self, kind):
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        return [message for message in map(json.loads, lines) if message["type"] == kind]

    @property
    def is_running(self):
        pid = self.heard("pid")[0]["pid"]
        return psutil.pid_exists(pid) and is_running(psutil.Process(pid))


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path / "log")


def play(toy, pieces, rules="modern", fault=(), garbage_at=(), **settings):
    with ExitStack() as stack:
        supervisor = stack.enter_context(Supervisor())
        process = stack.enter_context(
            closing(tbp_process.TbpProcess(supervisor, toy.command(*fault)))
        )
        game = BotGame(TbpBot(process, 0, lambda seconds: None), 1, rules, **settings)
        for number in range(pieces):
            game.place(garbage=int(number in garbage_at))
    return game


@pytest.mark.slow
def test_it_is_started_once_and_again_after_garbage(toy):
    game = play(toy, 26, garbage_at=[13])
    assert game.game.lines >= 7
    assert game.keys["HOLD"] > 3
    assert len(toy.heard("play")) == 26
    first, second = toy.heard("start")
    assert (first["hold"], len(first["queue"])) == (None, 6)
    assert [rules["randomizer"] for rules in toy.heard("rules")] == ["seven_bag"]
    assert sorted(first["queue"] + first["randomizer"]["bag_state"]) == sorted("OSZLJIT")
    assert sum(map(bool, second["board"][0])) == 9
    assert (len(toy.heard("quit")), toy.is_running) == (1, False)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "preview"), [("classic", 1), ("classic", 0), ("modern", 0)])
def test_a_bot_that_needs_a_hold_or_two_pieces_plays_without_them(toy, rules, preview):
    game = play(toy, 15, rules, preview=preview)
    assert (len(toy.heard("play")), game.game.ending) == (15, None)
    assert game.game.lines >= 2


def test_the_next_suggestion_is_taken_if_one_cannot_be_reached_and_a_t_spins_whatever_its_label():
    def move(x, y, way):
        return {"location": {"type": "T", "orientation": way, "x": x, "y": y}, "spin": "none"}

    sent, moves = [], [move(4, 9, "north"), move(-5, 10**30, "east"), move(3, 1, "south")]
    process = SimpleNamespace(
        send=lambda kind, **_: sent.append(kind), ask=lambda question, **_: {"moves": moves}
    )
    game = BotGame(TbpBot(process, 0, lambda seconds: None), 1, pieces="T")
    game.game.board = board_of("OOO....... OO...OOOOO OOO.OOOOOO", hidden_rows=6)
    assert game.place() == 4
    moves[:] = [move(8, 9, "south")]
    game.place()
    assert game.game.board.rows[:2] == ("OOO....TTT", "........T.")
    assert sent[:4] == ["start", "play", "stop", "start"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("crashes", "exited with status 1. Its last output:"),
        ("hangs", "sent no suggestion in 0.2 s"),
        ("floods", "floods its output"),
        ("never-ends-a-line", "floods its output"),
        ("babbles", "which is no JSON object"),
        ("misplaces", "a move that is malformed"),
        ("refuses", "cannot play: unsupported_rules"),
    ],
)
def test_a_faulty_bot_gets_one_line_and_leaves_no_process(toy, monkeypatch, fault, words):
    monkeypatch.setattr(tbp_process, "_QUIT_SECONDS", 0.01)
    if fault == "hangs":
        monkeypatch.setattr(watchdog, "GRACE", 0.05)
        monkeypatch.setattr(tbp_process, "ANSWER_SECONDS", 0.2)
    with pytest.raises(TetrisError, match=words) as raised:
        play(toy, 1, fault=[fault])
    assert ("out of ideas" in raised.value.output) == (fault == "crashes")
    assert not toy.is_running


def test_a_bot_ends_on_a_grid_that_the_protocol_cannot_describe(toy, start_engine, start_bot):
    bot = start_bot(start_engine("--width", 8).port, tbp=shlex.join(toy.command()))
    bot.await_end()
    assert "10 wide" in str(bot.error)
    assert not toy.is_running


def test_a_guessed_width_is_too_narrow_only_once_it_is_known():
    check_view(View(role="player", width=8, width_known=False))
    with pytest.raises(TetrisError, match="this one is 8x20"):
        check_view(View(role="player", width=8, width_known=True))


def test_on_an_engine_it_is_stopped_in_a_pause_and_ends_with_the_command(toy, start_engine):
    engine = start_engine(*STILL, "--rules", "modern", "--max-pps", 20, "--height", 30)
    watcher = Wire.hello(engine.port, "role=spectator")
    words = ["bot", "--port", str(engine.port), "--pace", "max", "--tbp", shlex.join(toy.command())]
    with subprocess.Popen([*TETRIS, *words]) as bot:
        try:
            assert b"player=Toy%3F" in watcher.until(b"pieces=1")
            watcher.send("PAUSE\n")
            eventually(lambda: toy.heard("stop"), "stop")
            watcher.send("RESUME\n")
            eventually(lambda: len(toy.heard("start")) > 1, "a new start")
        finally:
            bot.terminate()
    assert not toy.is_running
