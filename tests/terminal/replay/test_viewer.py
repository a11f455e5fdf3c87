from unittest import mock

import pytest

from tests.replays.games import ENDLESS, QUIZ_GAME
from tests.support.processes import ROOT, error_line, tetris_in_process
from tests.support.terminal import UP
from tetris_suite.core.game import replay_format
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.replay.viewer import Viewer


def viewer_of(text):
    return Viewer(replay_format.parse(text), Preferences().bindings)


def after(viewer, keys):
    for key in keys.split():
        viewer.press(key)
    return viewer.frame(now=0).scene


def test_pause_step_and_seek():
    viewer = viewer_of(QUIZ_GAME)
    assert after(viewer, "space 0 .").notes[-2:] == ("0:20 of 1:40", "x1, paused")
    viewer.let_time_pass(5)
    assert after(viewer, "7 left").milliseconds == 60_000
    scene = after(viewer, ",")
    assert (scene.milliseconds, scene.view.status.score) == (40_000, 2)
    assert after(viewer, "right").milliseconds == 50_000
    assert after(viewer, "home").milliseconds == 0


def test_help_holds_the_replay_and_any_key_only_closes_it():
    viewer = viewer_of(QUIZ_GAME)
    assert {"seek 10 s", "start"} < {hint.meaning for hint in after(viewer, "?").page.keys}
    viewer.let_time_pass(5)
    scene = after(viewer, "9")
    assert (scene.page, scene.milliseconds) == (None, 0)


def test_the_speed_scales_time_and_stops_at_each_end():
    viewer = viewer_of(QUIZ_GAME)
    assert after(viewer, "up " * 6).notes[-1] == "x32"
    viewer.let_time_pass(1)
    scene = after(viewer, "down " * 8)
    assert (scene.milliseconds, scene.notes[-1]) == (32_000, "x0.25")


def test_watching_again_from_the_result_ends_a_pause():
    viewer = viewer_of(QUIZ_GAME)
    notice = after(viewer, "space end").notice
    assert (notice.title, notice.headline) == ("GAME OVER", "3")
    assert after(viewer, "0").notes[-2:] == ("0:00 of 1:40", "x1")


def test_a_cut_off_file_says_so():
    scene = after(viewer_of(QUIZ_GAME.partition("60000000")[0]), "end")
    assert (scene.view.status.score, scene.notice.title) == (2, "CUT OFF")


def test_a_round_shows_each_board_in_turn_and_ends_with_its_own_result():
    viewer = viewer_of((ROOT / "tests/fixtures/format-2/round.replay").read_text())
    assert [after(viewer, keys).view.board_number for keys in ("", "tab", "tab")] == [1, 2, 3]
    (line,) = after(viewer, "end").notice.lines
    assert line.startswith("Round ")


def test_on_a_terminal_it_plays_by_itself_and_takes_keys(on_terminal, tmp_path):
    path = tmp_path / "game.replay"
    path.write_text(QUIZ_GAME)
    viewer = on_terminal("replay", "--ascii", path)
    viewer.wait_for("Replay.*Player ann.*of 1:40")
    viewer.press(" 0.")
    viewer.wait_for(r"\? help - .* - 0:20 of 1:40 - x1, paused")
    assert viewer.well()[0] == "...##....."
    viewer.press("9" + UP * 5 + " ")
    viewer.wait_for("GAME OVER.*Score 3.*x32")
    viewer.press("q")
    assert viewer.wait_for_exit() == 0
    assert viewer.is_restored


@pytest.mark.slow
def test_the_viewer_refuses_an_endless_replay_too(tmp_path):
    (tmp_path / "endless").write_text(ENDLESS.format(3600 * 10**6))
    with (
        mock.patch("os.isatty", return_value=True),
        mock.patch("tetris_suite.terminal.console.terminal.Terminal") as terminal,
    ):
        result = tetris_in_process("replay", tmp_path / "endless")
    assert "far longer than its lines account for" in error_line(result)
    terminal.return_value.__enter__.assert_not_called()


def test_taking_over_plays_on_as_practice_and_comes_back_to_the_same_piece(on_terminal, tmp_path):
    path = tmp_path / "game.replay"
    path.write_text(QUIZ_GAME)
    viewer = on_terminal("replay", "--ascii", path)
    viewer.wait_for("of 1:40")
    viewer.press("]]")
    viewer.wait_for("Piece 2 of 2.*Sound.*No mistakes")
    viewer.press("t")
    viewer.wait_for("Classic practice")
    viewer.wait_for_top("....##....", "....##....")
    viewer.wait_for_floor("...##.....")
    viewer.press("q")
    viewer.wait_for("Piece 2 of 2")
    assert path.read_text() == QUIZ_GAME

    path.unlink()
    viewer.press("t")
    viewer.wait_for("Playing on.*cannot.*read.*goes back")
    viewer.press("q")
    assert viewer.wait_for_exit() == 0
    assert viewer.is_restored
