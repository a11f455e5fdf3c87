import pytest

from tests.bots.other_engine import OtherEngine
from tetris_suite.bots.paced_client import PacedClient
from tetris_suite.bots.player import Player
from tetris_suite.bots.styles import Survive
from tetris_suite.client import connect

ENGINES = {
    "narrow and low": {"width": 8, "height": 14, "spawn_column": 1},
    "wide, counter-clockwise": {"width": 13, "height": 14, "way": -1, "pivot": 2, "spawn_turn": 2},
    "tall, upright, about an end": {"height": 23, "spawn_turn": 1, "pivot": 0, "spawn_column": 4},
    "turns out of sight": {"has_ceiling": False, "pivot": 3},
}


@pytest.mark.parametrize("habits", ENGINES.values(), ids=ENGINES)
def test_the_player_clears_lines_from_diffs_alone(habits):
    with OtherEngine(**habits) as engine, connect(port=engine.port) as client:
        (result,) = Player(PacedClient(client, "player", None, print), Survive("normal", 1)).games()
    assert engine.rows >= 4 * engine.pieces // engine.width - 4
    assert result.rows == engine.rows
    assert engine.heard == {"LEFT", "RIGHT", "DOWN", "ROTATE"}
