import pytest

from tests.bots.boards import until
from tests.bots.other_engine import OtherEngine
from tests.support.processes import PATIENCE, STILL
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import PlayerBot
from tetris_suite.bots.styles import SurviveStyle
from tetris_suite.client import connect

pytestmark = pytest.mark.slow

ENGINES = {
    "narrow and low": {"width": 8, "height": 14, "spawn_column": 1},
    "wide, counter-clockwise": {"width": 13, "height": 14, "way": -1, "pivot": 2, "spawn_turn": 2},
    "tall, upright, about an end": {"height": 23, "spawn_turn": 1, "pivot": 0, "spawn_column": 4},
    "turns out of sight": {"has_ceiling": False, "pivot": 3},
}


@pytest.mark.parametrize("habits", ENGINES.values(), ids=ENGINES)
def test_the_player_clears_lines_from_diffs_alone(habits):
    with OtherEngine(**habits) as engine, connect(port=engine.port) as client:
        (result,) = PlayerBot(
            PacedClient(client, "player", None, print), SurviveStyle("normal", 1)
        ).games()
    assert engine.rows >= 4 * engine.pieces // engine.width - 4
    assert result.rows == engine.rows
    assert engine.heard == {"LEFT", "RIGHT", "DOWN", "ROTATE"}


def test_a_player_says_that_it_was_cut_off_and_resumes(start_engine, start_bot):
    engine = start_engine(*STILL)
    with connect(port=engine.port, role="spectator") as watcher:
        bot = start_bot(engine.port, pace="200")
        until(watcher, lambda view: view.status.pieces)
        bot.relay.cut()
        assert "Lost the connection" in bot.notes.get(timeout=PATIENCE)
        assert bot.notes.get(timeout=PATIENCE) == "Reconnected."
        pieces = watcher.sync().status.pieces
        assert until(watcher, lambda view: view.status.pieces > pieces + 2).status.game == 1


def test_a_hard_player_waits_for_the_pick(start_engine, start_bot):
    engine = start_engine(*STILL, "--players=2")
    with connect(port=engine.port, role="chooser") as chooser:
        start_bot(engine.port, pace="max", skill="hard")
        for number in range(1, 6):
            view = until(chooser, lambda view, n=number: view.offer and view.offer.id == n)
            assert chooser.sync().piece == view.at_offer[1]
            chooser.send("ONE")


def test_a_player_clears_lines_in_practice_which_has_no_period(start_engine, start_bot):
    engine = start_engine("--mode=practice", "--rules=modern")
    with connect(port=engine.port, role="spectator") as watcher:
        start_bot(engine.port, pace="max", skill="hard")
        view = until(watcher, lambda view: (view.status.rows or 0) >= 4)
    assert view.status.period is None
