"""Whole games, with a real engine and real programs."""

import shlex
import sys
from pathlib import Path

import pytest

from tests.bots import tbp_bot
from tests.support.processes import ROOT
from tetris_suite.arena.config import Entrant, GameConfig
from tetris_suite.arena.runner import play_game
from tetris_suite.base.errors import LaunchError
from tetris_suite.cli.series import AMONG_OUR_BOTS

pytestmark = pytest.mark.slow

CONNECT = "import socket, sys; link = socket.create_connection((sys.argv[1], int(sys.argv[2])))\n"
AT_CLOSE = "link.makefile().read()\n{}['J']"
DROPS = CONNECT + "while link.recv(999): link.sendall(b'DOWN\\n')"


def python(*arguments):
    return Entrant(shlex.join([sys.executable, *map(str, arguments), "{host}", "{port}"]))


def script(code):
    return python("-S", "-c", code)


def play(*players, chooser=None, pieces=40, options=None, **keywords):
    layers = [AMONG_OUR_BOTS, {"boards": len(players), "countdown": 0}, options or {}]
    return play_game(GameConfig(players, pieces, layers, chooser), seed=8, **keywords)


def test_a_seed_gives_the_same_game_on_any_machine():
    hard = Entrant(skill="hard")
    result = play(hard, chooser=hard, options={"rules": "modern"})
    assert (result.reason, result.boards) == ("max-pieces", [(2978, 12, 40)])


def test_the_example_bot_clears_lines():
    progress = []
    example = python(ROOT / "examples" / "bot.py")
    result = play(example, chooser=Entrant(skill="easy"), on_progress=progress.append)
    assert result.reason == "max-pieces"
    assert result.boards[0].lines >= 10
    assert progress[0].pieces == 0


def test_a_program_that_crashes_loses_with_its_last_words():
    # On its way out it says BYE, as the client library does.
    result = play(script(CONNECT + "link.sendall(b'HELLO 1 role=player\\nBYE\\n')\n" + AT_CLOSE))
    assert (result.full_reason, result.idle_boards) == ("player-crashed", [1])
    assert result.detail == "the player exited with status 1. Its last output: KeyError: 'J'"
    first, *_, last = result.forfeits[0].output
    assert first == "Traceback (most recent call last):"
    assert "KeyError: 'J'" in Path(last.removeprefix("All of its output is in ")).read_text()


def test_a_tbp_bot_that_crashes_loses_with_its_last_words(tmp_path):
    toy = shlex.join([sys.executable, "-S", tbp_bot.__file__, str(tmp_path / "log"), "crashes"])
    result = play(Entrant(tbp=toy, think=0))
    assert result.full_reason == "player-crashed"
    assert result.detail == "the TBP bot exited with status 1. Its last output: out of ideas"


def test_a_chooser_that_crashes_in_play_loses_there():
    chooser = CONNECT + (
        "link.sendall(b'HELLO 1 role=chooser\\n')\n"
        "for line in link.makefile():\n"
        "    if line.startswith('OFFER id=4'): sys.exit(3)\n"
        "    if line.startswith('OFFER') and 'pick' not in line: link.sendall(b'ONE\\n')"
    )
    result = play(Entrant(skill="normal"), chooser=script(chooser))
    assert result.full_reason == "chooser-crashed"
    assert result.boards[0].pieces in (3, 4)


def test_a_program_that_holds_the_game_up_loses():
    result = play(script("input()"), patience=0.1)
    assert (result.full_reason, result.boards[0].pieces) == ("player-stalled", 0)


def test_a_crash_loses_a_round_to_a_rival_that_plays_in_its_own_dialect():
    seated = CONNECT + "link.sendall(b'ONE')\nfor line in link.makefile():\n"
    drops = script(seated + "    if 'score' in line: link.sendall(b'DOWN' * 20)")
    options = {"lock-delay": 0.001}
    result = play(script("raise SystemExit(3)"), drops._replace(dialect="text"), options=options)
    assert (result.winner, result.reason, result.idle_boards) == (2, "crashed", [1])
    assert result.boards[1].pieces >= 8


def test_a_program_that_cannot_be_started_is_told_apart():
    result = play(Entrant("./no-such-program"))
    assert result.full_reason == "not-started"
    assert "cannot start the player" in result.detail


def test_an_engine_that_fails_is_no_programs_fault():
    with pytest.raises(LaunchError, match="the engine exited"):
        play(script(DROPS), options={"width": 1})
