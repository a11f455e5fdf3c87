"""Dig, practice and the games against the clock, in a whole console on a simulated network."""

import re
from concurrent.futures import Future

import pytest

from tests.support.connections import MARKER
from tests.support.screens import FULL, HALF
from tests.support.terminal import LEFT
from tetris_suite.bots import hint
from tetris_suite.bots.thinker import ThinkingError
from tetris_suite.terminal.console.console import Console
from tetris_suite.terminal.console.hint_asker import HintAsker

KITTY = "\x1b[?31u"
EMPTY_ROW = ".........."


def test_u_takes_pieces_back_and_a_drop_straight_after_it_counts(game):
    server, console = game(mode="practice")
    console.press(" z x ")
    console.press("uuu")
    assert (server.game.pieces, console.well()[-1]) == (0, EMPTY_ROW)
    console.press(" ")
    console.press("u", pause=0.02)
    console.press(" ")
    assert server.game.pieces == 1


def test_other_modes_have_no_undo_and_no_hint(game):
    server, console = game()
    console.press(" uh")
    assert server.game.pieces == 1
    assert not re.search("undo|[hH]int", console.text)


@pytest.mark.parametrize("size", [FULL, HALF])
@pytest.mark.parametrize(("key", "name"), [("z", "Z"), (LEFT, "<-")])
def test_the_shorter_way_names_the_keys_that_the_player_uses(game, size, key, name):
    _, console = game({"size": size}, mode="practice")
    for pressed in (key, key, key, " "):
        console.press(pressed)
    console.wait_for(f"Shorter: hold {name}, Space")
    assert re.search("[fF]aults +1", console.text)
    console.press(" ")
    assert "Shorter" not in console.text


def test_a_key_that_is_held_until_its_release_is_one_press(game, desk):
    server, console = game(mode="practice")
    console.press(KITTY + "\x1b[122u")
    desk.wait(0.5)
    console.press("\x1b[122;1:3u\x1b[32u")
    assert (server.game.pieces, server.game.keys, server.game.faults) == (1, 2, 0)


@pytest.mark.parametrize("predict", [True, False])
def test_a_key_that_the_terminal_repeats_is_one_press(game, desk, predict):
    server, console = game({"settings": {"predict": predict}}, mode="practice")
    for gap in (0.4, 0.03, 0.03, 0.03, 0.03):
        console.press("z", pause=gap)
    console.press(" ")
    assert (server.game.pieces, server.game.keys, server.game.faults) == (1, 2, 0)


def test_an_instant_soft_drop_is_one_press(game):
    server, console = game({"settings": {"soft-drop": "instant"}}, mode="practice")
    console.press("/")
    assert (server.game.piece.bottom, server.game.keys) == (0, 1)


def test_practice_says_why_the_board_is_empty_again(game):
    server, console = game(mode="practice", height=8)
    while not server.game.pieces or not server.game.board.is_empty:
        console.press(" ")
    console.wait_for("Playing on with an empty board")
    console.press("u")
    assert "empty board" not in console.text


@pytest.fixture
def questions(monkeypatch):
    """The bot answers only when a test sets the result of one of these futures."""
    futures = []

    def ask(thinker, view):
        futures.append(Future())
        return futures[-1]

    monkeypatch.setattr(hint, "ask_for_hint", ask)
    monkeypatch.setattr(HintAsker, "readers", [])
    return futures


IN_THE_CORNER = hint.Advice("T", ((0, 0), (1, 0), (2, 0), (1, 1)), holds=False, spins=False)


def test_keys_work_while_the_bot_thinks_and_its_hint_lasts_for_one_piece(game, questions):
    _, console = game(mode="practice")
    console.press("hx")
    console.wait_for_top("....$$$...")
    assert "thinking" in console.text
    questions[0].set_result(IN_THE_CORNER)
    console.press("x")
    assert re.search(r"(?s)\| \.\?\? \..*\|\?{6} \..*Hint: put the T there", console.text)
    console.press(" ")
    assert not re.search(r"\?\?|Hint", console.text)


def test_an_answer_for_a_piece_that_has_gone_is_not_shown(game, questions):
    _, console = game(mode="practice")
    console.press("h ")
    questions[0].set_result(IN_THE_CORNER)
    console.press("x")
    assert not re.search(r"\?\?|Hint", console.text)


@pytest.mark.parametrize("holds", [True, False])
def test_a_hint_outlasts_a_hold_only_if_it_advised_one(game, questions, holds):
    _, console = game(mode="practice", rules="modern")
    console.press("h")
    questions[0].set_result(IN_THE_CORNER._replace(holds=holds))
    console.press("x")
    assert ("Hint: hold, then" in console.text) == holds
    console.press("c")
    assert ("??" in console.text, "Hint: put" in console.text) == (holds, holds)


def test_a_bot_that_fails_is_reported(game, questions):
    _, console = game(mode="practice")
    console.press("h")
    questions[0].set_exception(ThinkingError("stopped"))
    console.press("x")
    assert "No hint came" in console.text


def test_a_dig_counts_the_rows_that_are_left(game):
    _, console = game(mode="dig", dig=25)
    assert re.search("Rows left +25", console.text)
    console.press(" q")
    assert "25 rows left.\n1.00 pieces a second, 1.00 keys a piece, 0 fin" in console.scrollback


@pytest.mark.parametrize("mode", ["sprint", "dig", "ultra", "practice"])
def test_r_restarts_without_a_question(game, mode):
    server, console = game(mode=mode)
    console.press(" r")
    assert (server.phase, server.game.pieces) == (("playing", None), 0)
    assert "RESTART" not in console.text


def test_r_restarts_at_once_after_a_sprint_has_topped_out(game):
    server, console = game(mode="sprint", height=4)
    console.press(" z x ")
    console.wait_for("GAME OVER")
    console.press("r")
    assert server.phase == ("playing", None)


def test_the_tenths_of_a_sprint_run_without_a_scene_for_each(game, desk, monkeypatch):
    _, console = game(mode="sprint")
    scenes = []
    make_scene = Console._scene
    monkeypatch.setattr(Console, "_scene", lambda *both: scenes.append(1) or make_scene(*both))
    shown = []
    while "0:02.0" not in shown:
        shown.append(re.search(r"Time +(\S+)", console.text)[1])
        desk.wait(0.01)
    assert list(dict.fromkeys(shown)) == [f"0:0{tenths / 10}" for tenths in range(21)]
    assert len(scenes) <= 3


def test_the_countdown_shows_the_coming_pieces(game):
    _, console = game(countdown=3, pieces="I")
    console.wait_for(r"Next.*\+{8}.*GET READY")


def test_a_lost_game_is_not_replaced_by_a_key_that_was_meant_for_it(desk):
    route = desk.script(MARKER + b"WELCOME 1 role=player\nSTATUS phase=waiting wait=key\n")
    console = desk.console(route)
    console.wait_for(r"READY\?.*brought back.*P +start")
    console.press("zx'/ ")
    assert route.server.commands == []
    console.press("\r")
    assert route.server.commands == ["RESUME"]


def test_the_pause_of_a_continued_game_tells_of_damage_once(desk):
    paused = b"STATUS phase=paused reason=player\n"
    route = desk.script(MARKER + b"WELCOME 1 role=player\n" + paused + b"ERROR damaged Torn.\n")
    console = desk.console(route)
    console.wait_for(r"PAUSED.*Torn\..*P +resume")
    for status in (b"STATUS phase=playing\n", paused):
        route.server.send(status)
        desk.wait(0.1)
    console.wait_for("PAUSED.*The player paused")


def test_a_digs_countdown_covers_none_of_its_rows(game):
    _, console = game(mode="dig", countdown=3)
    console.wait_for("GET READY")
    assert "Starts in 3" in console.text
    assert [line.count("XX") for line in console.lines if "XX" in line] == [9] * 10
