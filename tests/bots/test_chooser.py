from collections import Counter

import pytest

from tests.bots.boards import AN_O, between_pieces, total_lines, until
from tests.support.processes import STILL
from tetris_suite.bots import chooser
from tetris_suite.bots.chooser import choose_shape
from tetris_suite.bots.styles import random_for
from tetris_suite.client import connect

WELL = "OOOOOOOOO. " * 4


@pytest.mark.slow
def test_each_chooser_is_harder_than_the_one_below():
    easy, normal, hard = (total_lines("normal", s, height=8) for s in ("easy", "normal", "hard"))
    assert easy > 3 * normal
    assert normal > 3 * hard


def test_what_each_chooser_gives_a_player_who_waits_for_an_i():
    situation, offer = between_pieces(WELL), ("L", "I", "S")

    def picks(skill):
        lucks = (random_for(1, number) for number in range(100))
        return Counter(offer[choose_shape(skill, situation, offer, random)] for random in lucks)

    assert picks("easy") == {"I": 100}
    assert picks("hard") == {"S": 100}
    assert picks("normal").most_common()[0][0] == "S"
    assert picks("normal").keys() == set(offer)


def test_a_chooser_picks_in_one_game_after_another(start_engine, start_bot):
    engine = start_engine(*STILL, "--players=2")
    start_bot(engine.port, role="chooser", pace="max")
    with connect(port=engine.port) as player:
        until(player, lambda view: view.next)
        while player.view.status.phase != "over":
            player.send("DROP")
            player.sync()
            until(player, lambda view: view.next or view.status.phase == "over")
        player.send("RESTART")
        assert until(player, lambda view: view.status.game == 2 and view.next).piece.n == 1


@pytest.mark.slow
def test_a_chooser_without_offers_says_so_and_picks_blind(listener, start_bot, monkeypatch):
    monkeypatch.setattr(chooser, "_SECONDS_TO_OFFER", 0.01)
    bot = start_bot(listener.port, role="chooser", pace="max")
    engine = listener.accept()
    engine.send(AN_O)
    assert engine.until(b"\n") in (b"ONE\n", b"TWO\n", b"THREE\n")
    engine.close()
    bot.await_end()
    assert bot.error is None
    assert ["sends no offers" in note for note in bot.notes.queue].count(True) == 1


@pytest.mark.slow
def test_a_chooser_reads_a_quiz_engines_offers_and_ends_at_game_over(listener, start_bot):
    bot = start_bot(listener.port, role="chooser", skill="hard", pace="max")
    engine = listener.accept()
    engine.send(AN_O + b"choices + @ #\n")
    assert engine.until(b"\n") == b"TWO\n"
    engine.send(b"Score: 12  Level: 1  Rows: 3\nGAME OVER!\n")
    bot.await_end()
    engine.close()
    assert (bot.error, bot.results.empty()) == (None, True)
