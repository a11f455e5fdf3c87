"""The screen after a game."""

import re
from dataclasses import replace

import pytest

from tests.screens.views import versus
from tests.support.screens import FULL, HALF, HUGE, Screen, client_with
from tetris_suite.client import Match, Rank, Result, Seats, Status, View
from tetris_suite.screens.result_wording import exit_summary

SPRINT = View(
    role="player",
    link="connected",
    extended=True,
    rules="modern",
    mode="sprint",
    status=Status("over", "finished", 12345, 41, 5, 104, 100, 62_330, 1),
    seats=Seats("ann"),
    result=Result((3, 2, 2, 7), 1, (15_200, 31_000, 47_550, 62_330), keys=312, faults=9),
    rank=Rank(1, 12, 12345, 62_330, True, (16_000, 30_500, 47_550, 64_000)),
)


def screen_of(view, **preferences):
    return Screen(client_with(view), **preferences)


def test_a_sprints_result_in_the_least_window_as_a_picture():
    screen = screen_of(SPRINT, ascii=True)
    assert screen.text(HALF) == (
        """\
.- Modern sprint ---------------------.
|              FINISHED               |
|              New best!              |
|        The goal is reached.         |
|            Rank 1 of 12             |
|        Personal best 1:02.33        |
|                                     |
| Score         12345   Singles     3 |
| Lines            41   Doubles     2 |
| Time        1:02.33   Triples     2 |
| Pieces/s       1.67   Tetrises    7 |
| Keys/piece     3.00   T-spins     1 |
| Finesse faults    9                 |
|                                     |
|   Lines     Time  Best run    +/-   |
|   10     0:15.20   0:16.00  -0.80   |
|   20     0:31.00   0:30.50  +0.50   |
|   30     0:47.55   0:47.55  +0.00   |
|   40     1:02.33   1:04.00  -1.67   |
|                                     |
|        R play again  Q quit         |
'-------------------------------------'
            ? help  Q quit"""
    )


@pytest.mark.parametrize("size", [HALF, FULL, HUGE])
def test_no_text_touches_the_frame_and_the_board_is_beside_it_if_it_fits(size):
    shown = screen_of(replace(SPRINT, board={(0, 0): "I"}), grid=False).text(size)
    assert not re.search(r"│\w|[\w.!]│", shown)
    assert ("│██" in shown or "│▀▀" in shown) == (size != HALF)
    assert "R play again  Q quit" in shown


def test_a_first_sprint_has_splits_alone_and_a_slower_one_is_no_best():
    words = screen_of(replace(SPRINT, rank=Rank(2, 2, 9, 50_000, False))).words()
    assert "Lines Time 10 0:15.20 20 0:31.00" in words
    assert "best!" not in words


def test_what_the_engine_did_not_send_is_left_out():
    older = replace(SPRINT, result=None, rank=Rank(3, 12, 12345, 60_000))
    words = screen_of(older).words(HALF)
    assert re.search("Rank 3 of 12 Personal best 1:00.00 Score 12345.*Pieces/s 1.67", words)
    assert not re.search("best!|Singles|Best run|Keys", words)
    bare = View(role="player", link="connected", status=Status("over"))
    assert re.search("GAME OVER.*The engine ended", screen_of(bare).words())


def test_a_chooser_is_not_praised_for_the_players_best():
    words = screen_of(replace(SPRINT, role="chooser")).words()
    assert ("As chooser" in words, "best" in words) == (True, False)


@pytest.mark.parametrize("mode", ["sprint", "dig"])
@pytest.mark.parametrize("role", ["player", "chooser"])
def test_an_unfinished_race_has_no_rank_even_if_the_engine_sends_one(mode, role):
    view = replace(SPRINT, mode=mode, role=role, status=replace(SPRINT.status, reason="top-out"))
    said = screen_of(view).words() + " ".join(exit_summary(view))
    assert not re.search("Rank|best", said)


def test_a_long_dig_shows_five_splits_that_end_with_its_last():
    result = Result(splits=tuple(range(10_000, 100_001, 10_000)))
    words = screen_of(replace(SPRINT, mode="dig", dig=100, result=result, rank=None)).words()
    assert "Rows Time 20 0:20.00 40 0:40.00 60 1:00.00 80 1:20.00 100 1:40.00" in words


@pytest.mark.parametrize(("boards", "size"), [(2, HALF), (2, FULL), (5, HALF), (8, FULL)])
def test_a_matchs_result_has_every_figure_in_any_window(boards, size):
    counts = {"rows": 9, "attack": 55, "pieces": 300, "times": 200_000, "keys": 999, "faults": 31}
    match = Match(**{name: (count,) * boards for name, count in counts.items()})
    view = versus(boards=boards, status=Status("over"), match=match)
    words = screen_of(view).words(size)
    assert (words.count(" 1.50 "), words.count(" 3.33 31 16.5 ")) == (boards, boards)
    assert "Q quit" in words
    pace = "1.50 pieces a second, 3.33 keys a piece, 31 finesse faults, 16.5 attack a minute"
    assert exit_summary(view)[1] == f"ann: {pace}."
