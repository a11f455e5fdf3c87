"""Stepping by piece, the bot's verdicts, and taking over."""

import pytest
from prompt_toolkit.data_structures import Size

from tests.replays.games import BLUNDERS, MOVES, InstantThinker, replay_text
from tests.support.processes import ROOT
from tetris_suite.bots.thinker import ThinkingError
from tetris_suite.core.game import replay_format
from tetris_suite.core.rules.settings import SECOND
from tetris_suite.replays.moves import Excuse, MoveLog
from tetris_suite.replays.viewing import Moment
from tetris_suite.terminal.console.preferences import Preferences
from tetris_suite.terminal.console.style import Style
from tetris_suite.terminal.replay.viewer import Viewer
from tetris_suite.terminal.replay.viewer_layout import ViewerLayout


def viewer_of(text):
    return Viewer(replay_format.parse(text), Preferences().bindings)


def judged(viewer, thinker=None):
    while not (viewer.viewing.review.is_complete or viewer.viewing.review.has_failed):
        viewer.viewing.work(thinker or InstantThinker())
    return viewer


def after(viewer, keys):
    for key in keys.split():
        viewer.press(key)
    return viewer.frame(now=0)


def lines_of(frame, columns=80, rows=24):
    style = Style(Preferences(ascii=True), utf8=False, colour_bits=1)
    canvas = ViewerLayout(style).draw(frame, Size(rows, columns))
    return ["".join(text for _, text in row).rstrip() for row in canvas.rows]


def log_of(text):
    log = MoveLog(replay_format.parse(text))
    log.read(10_000)
    return log


def test_stepping_by_piece_needs_no_verdict_and_stops_at_each_end():
    viewer = viewer_of(BLUNDERS)
    assert after(viewer, "]").review.title == "Piece 1"
    assert after(viewer, "[").review.rank == "Not judged yet."
    frame = after(viewer, "right ]")
    assert frame.bar.position == 2 * SECOND
    assert frame.review.figures == (
        ("Pieces/s", "1.00"),
        ("Keys/piece", "4.33"),
        ("Finesse faults", "3"),
    )
    assert frame.review.finesse == ("Finesse: 2 keys too many", "Shorter: right, drop")
    assert after(viewer, "] " * 5).review.title == "Piece 5 of 5"
    assert after(viewer, "home").review.title == "Piece 1 of 5"


def test_space_plays_the_move_that_was_being_reviewed():
    viewer = viewer_of(BLUNDERS)
    assert after(viewer, "end [ [ space").review is None
    viewer.let_time_pass(0.5)
    assert viewer.viewing.playback.position == 3.5 * SECOND


def test_the_worst_moves_come_first_with_both_places_and_the_reason():
    viewer = judged(viewer_of(BLUNDERS))
    lines = lines_of(after(viewer, "w"))
    assert [line[:45] for line in lines[15:22]] == [
        "| . .#### . . . . . .| | . . . . . . . . . .|",
        "| . .#### . . . . . .| | . . . . . . . . . .|",
        "| .::::>< . . . . . .| | .:::: . . . . . . .|",
        "| .::::>< . . . . . .| | .:::: . . . . . . .|",
        "|:::: .>< .:::: . . .| |::::#### .:::: . . .|",
        "|:::: .>< .:::: . . .| |::::#### .:::: . . .|",
        "'------- ann --------' '------- Bot --------'",
    ]
    assert [line[46:] for line in lines[6:8]] == [
        " BLUNDER  worst of 2",
        "It makes 4 holes. It buries a hole",
    ]
    assert lines[23].lower().count("x") == 2
    titles = [after(viewer, key).review.title for key in ("w", "up", "down", "down")]
    assert titles == ["Piece 5 of 5", "Piece 4 of 5"] * 2


@pytest.mark.parametrize("size", [(39, 23), (60, 24), (80, 24), (200, 70)], ids=str)
def test_a_review_fits_any_window_that_fits_the_game(size):
    text = " ".join(" ".join(lines_of(after(judged(viewer_of(BLUNDERS)), "w"), *size)).split())
    for part in ("Piece 4 of 5", "BLUNDER", "Bot", "Keys/piece", "><"):
        assert part in text


def test_keys_that_lead_nowhere_say_why():
    viewer = viewer_of(replay_text("DROP", pieces="I"))
    assert after(viewer, "w").scene.notes[-1] == "No mistake found yet"
    assert after(judged(viewer), "w").scene.notes[-1] == "The bot finds no mistake"
    assert after(viewer, "f").scene.notes[-1] == "No finesse fault"
    assert after(viewer_of(replay_text("LEFT")), "]").scene.notes[-1] == "No piece was placed"


def test_judging_stops_if_the_thinker_dies_and_a_key_starts_it_again():
    viewer = judged(viewer_of(BLUNDERS), InstantThinker(ThinkingError("gone")))
    assert "Judging stopped" in after(viewer, "").scene.notes
    viewer.press("w")
    assert "2 mistakes (W)" in after(judged(viewer), "").scene.notes


@pytest.mark.parametrize("version", [1, 2])
def test_old_formats_show_no_figures_about_keys(version):
    viewer = viewer_of(replay_text(*MOVES, "QUIT", pieces="O", version=version))
    for keys in ("end", "0 ] ] ]"):
        text = " ".join(lines_of(after(viewer, keys)))
        assert "Pieces/s" in text
        assert "Keys/" not in text
        assert "Finesse" not in text
    assert "too old" in after(viewer, "f").review.note


def test_a_move_that_was_taken_back_is_kept_and_says_so():
    viewer = viewer_of(replay_text("DROP", "UNDO", "LEFT DROP", pieces="OI", mode="practice"))
    second = after(viewer, "end [").review
    assert (second.played.shape, second.view.board, second.reasons) == ("O", {}, ())
    assert after(viewer, "[").review.reasons == ("This move was taken back.",)


def test_a_turn_with_a_hold_is_seen_from_before_it():
    log = log_of(replay_text("HOLD", "DROP", pieces="OIT", rules="modern"))
    move = log.played_move(0)
    assert (move.view.piece.shape, move.view.held.shape, move.shape) == ("O", None, "I")


def test_pieces_that_lock_by_themselves_or_in_one_instant_are_all_moves():
    assert len(log_of(replay_text("DROP DROP DROP")).moves) == 3
    assert len(log_of(replay_text(*[""] * 9, "LEFT", gravity=0.01, pieces="O")).moves) == 10


def test_the_roof_of_a_t_spin_that_followed_is_excused():
    setup = ("HOLD ROTATE LEFT*4 DROP", "RIGHT*4 DROP", "DROP", "DROP", "RIGHT*4 DROP")
    spin = "LEFT DOWN*16 ROTATE LEFT DOWN ROTATE DROP"
    log = log_of(replay_text(*setup, spin, seed=7, rules="modern"))
    assert log.excuses == {3: Excuse.SPIN}
    assert log.moves[3].landing.piece.shape == "Z"
    assert log_of(replay_text(*setup, "DROP", seed=7, rules="modern")).excuses == {}


def test_a_perfect_clear_excuses_its_pieces_and_a_time_limit_the_last_few():
    text = replay_text("LEFT DROP", "RIGHT DROP", "DROP", pieces="O", width=4)
    assert log_of(text).excuses == dict.fromkeys((0, 1), Excuse.PERFECT_CLEAR)
    text = replay_text(*MOVES, *[""] * 120, "LEFT", pieces="O", mode="ultra")
    viewer = judged(viewer_of(text))
    assert viewer.viewing.review.log.excuses == dict.fromkeys((2, 3, 4), Excuse.FINISH)
    assert viewer.viewing.review.mistakes == []


def test_a_round_reviews_and_takes_over_the_board_that_is_large():
    viewer = viewer_of((ROOT / "tests/fixtures/format-2/round.replay").read_text())
    names = [after(viewer, keys).review.played.label for keys in ("5 ]", "tab", "tab")]
    assert names == ["easy-bot", "easy-bot (2)", "normal-bot"]
    assert "Attack/min" in dict(after(viewer, "").review.figures)
    assert viewer.press("t") == Moment(viewer.viewing.playback.position, board=3)


def test_a_game_that_was_played_on_from_a_round_turns_into_practice():
    moves = ("DROP", "LEFT", "PRACTICE", "DROP", "UNDO")
    text = replay_text(*moves, boards=2, mode="ultra")
    viewer = judged(viewer_of(text))
    assert (viewer.viewing.playback.view.mode, viewer.viewing.playback.view.boards) == ("ultra", 1)
    viewer.let_time_pass(4)
    assert (viewer.viewing.playback.view.mode, viewer.viewing.playback.view.status.pieces) == (
        "practice",
        2,
    )
    assert viewer.viewing.review.log.taken_back == {1}
    assert viewer.press("t") == Moment(4 * SECOND, board=None)
