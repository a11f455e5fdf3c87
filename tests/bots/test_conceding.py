"""Bots in a match of three or more: they play apart, and keep nobody waiting."""

from dataclasses import replace

import pytest

from benchmarks.bot_games import view_of
from tests.screens.views import versus
from tests.support.pictures import new_game
from tests.support.processes import STILL
from tetris_suite.bots.conceding import should_concede
from tetris_suite.bots.situation import situation_in
from tetris_suite.bots.styles import AttackStyle, DigStyle, SurviveStyle
from tetris_suite.client import Rival, connect

OUT = "knocked-out"


@pytest.mark.parametrize(
    ("person", "other_bot", "concedes"),
    [
        ({"name": "cat", "wait": OUT}, {"rows": 8}, True),
        ({"name": "cat", "wait": OUT}, {"rows": 7}, False),
        ({"name": "cat", "wait": OUT, "rows": 30}, {"rows": 8, "wait": OUT}, False),
        ({"name": "cat"}, {"rows": 8}, False),
        ({"name": "cat", "wait": OUT, "bot": "easy"}, {"rows": 8}, False),
        ({"wait": "forfeited"}, {"rows": 8}, False),
    ],
)
def test_a_bot_with_seven_lines_concedes_only_for_people_and_to_a_leader(
    person, other_bot, concedes
):
    rivals = {2: Rival(2, "bot", bot="easy", **other_bot), 3: Rival(3, **person)}
    assert should_concede(versus(boards=3, rivals=rivals)) == concedes


@pytest.mark.parametrize("shape", "IOTSZJL")
@pytest.mark.parametrize(
    "style", [SurviveStyle("normal", 1), AttackStyle("easy"), DigStyle("easy")]
)
def test_each_of_eight_boards_puts_its_first_piece_somewhere_else(style, shape):
    alone = view_of(new_game(shape, rules="modern"))
    views = [replace(alone, boards=8, board_number=board) for board in range(1, 9)]
    assert len({style.choose(view, situation_in(view)).cells for view in views}) == 8


@pytest.mark.parametrize("mode", ["marathon", "sprint"])
def test_bots_end_each_round_when_the_person_is_out(start_engine, start_bot, mode):
    options = ("--boards=3", "--first-to=2", "--countdown=0", "--rules=modern", f"--mode={mode}")
    engine = start_engine(*STILL, *options)
    with connect(port=engine.port, role="player", name="ann") as ann:
        for board in (2, 3):
            start_bot(engine.port, board=board, name=f"bot{board}", pace="20", concedes=True)
        for view in ann:
            if view.status.phase == "over":
                break
            if view.status.phase == "playing" and view.piece:
                ann.send("DROP", piece=view.piece.n)
    assert view.match.winner in (2, 3)
    assert max(view.match.rows) < 40
