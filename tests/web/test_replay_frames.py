"""What the process that plays replays sends to a page, on a clock of the test's own."""

import json
from concurrent.futures import Future

import pytest

from tests.replays.games import BLUNDERS, QUIZ_GAME, InstantThinker
from tests.support.processes import ROOT
from tetris_suite.bots.thinker import ThinkingError
from tetris_suite.web.replay_frames import ReplayPlayer
from tetris_suite.web.replay_turns import Command, Control, ReplayFile, Wish

ROUND = (ROOT / "tests/fixtures/format-2/round.replay").read_text()


class SilentThinker(InstantThinker):
    asked = 0

    def submit(self, function, *arguments):
        self.asked += 1
        return Future()


class Page:
    def __init__(self, text, thinker=None, may_take_over=True):
        self.frame = {}
        self.now = 0
        self._player = ReplayPlayer(thinker or InstantThinker())
        self.take_turn(file=ReplayFile(text, may_take_over))

    def take_turn(self, *controls, file=None, is_behind=False):
        self.turn = self._player.take_turn({7: Wish(file, controls, is_behind)}, lambda: self.now)
        self.frame |= json.loads(self.turn.messages.get(7, "{}"))
        return self.frame

    def press(self, *commands):
        return self.take_turn(*(Control(Command(command)) for command in commands))

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end and not self.turn.endings:
            self.now = min(end, self.now + max(1 / 32, self.turn.wait))
            self.take_turn()
        return self.frame


def test_it_plays_pauses_seeks_and_changes_speed():
    page = Page(QUIZ_GAME)
    assert (page.wait(3)["time"], page.frame["play"]) == ("0:03 of 1:40, x1", "Pause")
    page.press("faster", "faster", "slower", "forward")
    assert page.wait(2)["time"] == "0:17 of 1:40, x2"
    page.press("pause", "back")
    assert (page.wait(60)["position"], page.frame["play"]) == (7000, "Play")
    board = page.take_turn(Control(milliseconds=45_000))["board1"]
    assert (board["name"], board["rows"]) == ("ann", ["...OO....."] * 2)


def test_the_end_gives_the_result_and_offers_to_play_again():
    page = Page(QUIZ_GAME)
    frame = page.take_turn(Control(milliseconds=2**53 - 1))
    assert (frame["caption"].splitlines()[0], frame["play"]) == ("GAME OVER", "Again")
    assert (page.press("pause")["position"], page.frame["play"]) == (0, "Pause")


def test_a_page_that_is_behind_is_sent_what_it_missed_once_it_has_caught_up():
    page = Page(QUIZ_GAME)
    assert page.take_turn(Control(Command.PAUSE), is_behind=True)["play"] == "Pause"
    assert page.wait(1)["play"] == "Play"


def test_the_worst_move_is_shown_beside_the_bots():
    page = Page(BLUNDERS)
    page.press("worst")
    frame = page.wait(1)
    title, reasons = frame["caption"].splitlines()
    assert title == "Piece 4 of 5: blunder, worst of 2"
    assert reasons.startswith("It makes 4 holes.")
    assert sorted(frame["board1"]["piece"]["cells"]) == [[2, 4], [2, 5], [3, 4], [3, 5]]
    assert sorted(frame["board1"]["suggestion"]) == [[2, 0], [2, 1], [3, 0], [3, 1]]
    assert frame["board1"]["stats"]["Finesse faults"] == "3"
    assert page.press("previous-piece")["caption"].startswith("Piece 3 of 5: sound")
    assert not page.press("pause")["isReview"]


def test_nothing_is_judged_until_a_review_is_asked_for_and_the_replay_plays_on_meanwhile():
    thinker = SilentThinker()
    page = Page(BLUNDERS, thinker)
    page.wait(1)
    assert thinker.asked == 0
    page.press("worst")
    assert (page.wait(1)["caption"], page.frame["position"]) == ("Judging 0%", 2000)
    assert page.press("worst")["caption"].startswith("No mistake found yet")


def test_a_judge_that_has_died_is_reported_and_tried_again():
    thinker = InstantThinker(ThinkingError("gone"))
    page = Page(BLUNDERS, thinker)
    page.press("worst")
    assert "Judging stopped" in page.wait(1)["caption"]
    thinker.error = None
    page.press("worst")
    assert "worst of 2" in page.wait(1)["caption"]


def test_a_round_has_all_its_boards_and_ends_with_their_places():
    page = Page(ROUND)
    frame = page.take_turn(Control(milliseconds=page.frame["length"]))
    boards = [frame[f"board{number}"] for number in (1, 2, 3)]
    assert sorted(board["place"] for board in boards) == ["1st", "2nd", "3rd"]
    times = {board["place"]: board["stats"]["Time"] for board in boards}
    assert times["3rd"] < times["1st"]
    assert all("Attack/min" in board["stats"] for board in boards)
    frame = page.take_turn(Control(board=3), Control(Command.PREVIOUS_PIECE))
    assert "normal-bot, piece 53 of 53" in frame["caption"]
    assert frame["state"]["focus"] == 3


def test_taking_over_names_the_moment_if_the_engine_can_play_on_from_it():
    assert Page(BLUNDERS).press("next-piece", "next-piece")["takeOver"] == {"at": "1000000"}
    frame = Page(ROUND).take_turn(Control(board=2), Control(milliseconds=5))
    assert frame["takeOver"] == {"at": "5000", "replay-board": "2"}
    assert Page(BLUNDERS, may_take_over=False).frame["takeOver"] is None


@pytest.mark.parametrize("file", ["", "<html>", "tetris-replay 99\n"])
def test_a_file_that_is_no_replay_ends_only_its_own_page(file):
    files = {1: ReplayFile(file, may_take_over=True), 2: ReplayFile(QUIZ_GAME, may_take_over=True)}
    wishes = {number: Wish(each, (), is_behind=False) for number, each in files.items()}
    turn = ReplayPlayer(InstantThinker()).take_turn(wishes, lambda: 0)
    assert turn.endings[1].startswith("This file ")
    assert list(turn.messages) == [2]


def test_a_replay_that_stands_still_for_ten_minutes_is_closed():
    page = Page(BLUNDERS)
    page.wait(600)
    assert not page.turn.endings
    page.wait(10)
    assert "stood still" in page.turn.endings[7]
