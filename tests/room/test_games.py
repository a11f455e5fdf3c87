import logging
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.connections import view_after
from tests.support.games import seeds
from tests.support.rooms import MARKER, Stage
from tetris_suite.protocol import messages as m
from tetris_suite.room.member import RefusalError

PLAYING = ("playing", None)


@pytest.fixture
def stage():
    return Stage()


def test_game_time_stands_still_while_the_seat_is_empty(stage):
    player = stage.hello("player")
    stage.wait(0.75)
    player.vanish()
    assert (stage.phase, stage.room.deadline) == (("paused", "no-player"), None)
    stage.wait(60)
    player = stage.hello("player").forget()
    stage.wait(0.249999)
    assert player.heard("PIECE") == []
    stage.wait(0.000001)
    assert player.last("PIECE")["cells"] == "E19,F19,E18,F18"


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ("player:PAUSE", "player"),
        ("chooser:PAUSE", "chooser"),
        ("spectator:PAUSE", None),
        ("chooser:PAUSE chooser:PAUSE chooser:RESUME", None),
        ("chooser:PAUSE player:RESUME", None),
        ("player:PAUSE chooser:RESUME", "player"),
        ("player:PAUSE spectator:RESUME", "player"),
        ("chooser:PAUSE player:PAUSE chooser:RESUME", "player"),
        ("chooser:PAUSE player:PAUSE player:RESUME", None),
        ("chooser:PAUSE chooser:BYE", None),
        ("chooser:PAUSE player:RESTART", None),
    ],
)
def test_who_may_pause_and_resume(stage, steps, reason):
    visitors = {role: stage.hello(role) for role in m.ROLES}
    for step in steps.split():
        role, word = step.split(":")
        visitors[role].say(f"{word}\n")
    assert stage.phase == (("paused", reason) if reason else PLAYING)


def test_a_pause_stops_moves_but_not_picks(stage):
    player, chooser = stage.hello("player"), stage.hello("chooser")
    player.say("PAUSE\n").forget().say("LEFT\nDROP\n")
    stage.wait(60)
    assert player.heard() == []
    assert chooser.say("TWO\n").last("OFFER")["pick"] == "2"


def test_a_numbered_move_or_pick_counts_only_for_its_own(stage):
    player, chooser = stage.hello("player"), stage.hello("chooser")
    chooser.say("ONE offer=2\nTHREE offer=1\n")
    assert stage.game.pick == 2
    player.say("DROP n=2\nDROP n=1\nDROP n=1\n")
    chooser.say("ONE offer=1\n")
    assert (stage.game.pieces, stage.game.pick) == (1, None)


def test_what_is_due_comes_before_an_input(stage):
    player = stage.hello("player").say("DOWN\n" * 18)
    stage.wait(1)
    assert player.say("LEFT\n").last("PIECE")["cells"] == "D20,E20,D19,E19"


def test_a_newcomer_is_told_the_time_as_it_is_now():
    stage = Stage(gravity=3600)
    stage.hello("player")
    stage.wait(12.5)
    assert stage.hello("spectator").last("STATUS")["time"] == "12500"


def test_restart_starts_afresh_with_everyone_there(stage):
    player, chooser, watcher = stage.hello("player"), stage.hello("chooser"), stage.connect("ONE")
    chooser.say("ONE\n")
    player.say("DROP\n").forget()
    watcher.forget()
    status = player.say("RESTART\n").last("STATUS")
    assert (status["phase"], status["score"], status["game"]) == ("playing", "0", "2")
    assert ("E02 F02 E01 F01 " in watcher.text(), watcher.closed) == (True, False)
    assert (stage.game.chooser_active, chooser.last("OFFER")["id"]) == (True, "1")


@pytest.mark.parametrize(
    ("bot", "is_over", "role", "games"),
    [
        ("easy", True, "chooser", 2),
        ("easy", False, "chooser", 1),
        ("easy", True, "spectator", 2),
        ("", True, "chooser", 1),
    ],
)
def test_others_may_restart_only_a_bots_game_that_is_over(bot, is_over, role, games):
    stage = Stage(height=4)
    stage.hello("player", bot=bot).say("DROP\nDROP\n" * is_over)
    other = stage.hello(role)
    assert other.last("SEATS").get("player-bot", "") == bot
    assert len(other.say("RESTART\n").heard("ERROR wrong-seat")) == 2 - games
    assert stage.room.playfield.number == games


def test_bye_from_the_player_ends_the_game_and_the_next_gets_a_new_one(stage):
    player, watcher = stage.hello("player"), stage.hello("spectator")
    player.say("DROP\nBYE\n")
    assert (player.closed, player.last("STATUS")["reason"]) == (True, "quit")
    assert watcher.last("STATUS")["phase"] == "over"
    status = stage.hello("player").last("STATUS")
    assert (status["phase"], status["score"], status["game"]) == ("playing", "0", "2")


def test_a_classic_players_game_over_closes_the_classic_connections_after_the_last_diff():
    stage = Stage(height=4)
    classics, extended = stage.classic(3), stage.hello("spectator")
    stage.wait(4)
    for visitor in classics:
        assert (visitor.heard()[-1], visitor.closed) == ("E04#F04#E03#F03#", True)
    assert (extended.last("STATUS")["reason"], extended.closed) == ("top-out", False)


def test_an_extended_players_game_over_closes_nothing():
    stage = Stage(height=4)
    visitors = stage.hello("player"), *stage.classic(2)
    stage.wait(10)
    assert (stage.phase, any(v.closed for v in visitors)) == (("over", "top-out"), False)


def test_an_old_board_is_not_shown_to_the_next_classic_player():
    stage = Stage(height=4)
    stage.classic(1)
    stage.wait(10)
    assert stage.classic(1)[0].heard() == [MARKER, "E04#F04#E03#F03#"]


def test_a_player_that_comes_back_after_the_end_sees_it_and_its_rank():
    stage = Stage(height=4)
    stage.hello("player").say("DROP\nDROP\n").vanish()
    stage.room.announce_rank(0, m.Rank(9, 9, 9))
    stage.room.announce_rank(1, m.Rank(1, 2, 6))
    player = stage.hello("player", token="token1")
    assert (stage.phase[0], player.heard()[-1]) == ("over", "RANK place=1 of=2 best=6")
    player.say("RESTART\nDROP\nDROP\n")
    assert stage.hello("spectator").heard("RANK") == []


def test_joins_leaves_and_each_result_are_logged_once(stage, caplog):
    caplog.set_level(logging.INFO)
    stage.hello("player", name="ann").say("DROP\nRESTART\nBYE\n")
    assert caplog.messages == [
        "main: ann joined as player from ",
        "main: game over (quit): ann scored 2, rows 0, level 1, pieces 1",
        "main: game over (quit): ann scored 0, rows 0, level 1, pieces 0",
        "main: ann (player) left",
    ]


STEPS = [
    *[f"HELLO 1 role={role}\n" for role in m.ROLES],
    "HELLO 1 role=player keepalive=4\n",
    *[f"HELLO 1 role={role} token=token{n}\n" for role in m.SEATS for n in (2, 3)],
    *[f"{word}\n" for word in sorted(m.WORDS - {"ROOMS"})],
    *["DROP\n"] * 4,
]


@given(seeds, st.sampled_from([1, 2]), st.sampled_from(["classic", "modern"]))
def test_whatever_people_do_a_watcher_sees_what_a_newcomer_is_told(seed, players, rules):
    random, stage = Random(seed), Stage(players, rules=rules, width=4, height=6, pieces="OIT")
    watcher, visitors = stage.connect("HELLO 1 role=spectator\n"), []
    for _ in range(80):
        visitors = [visitor for visitor in visitors if not visitor.closed]
        if len(visitors) < 4:
            visitors.append(stage.connect())
        visitor, words = random.choice(visitors), random.choice(STEPS)
        try:
            visitor.vanish() if random.random() < 0.1 else visitor.say(words)
        except RefusalError:
            visitor.vanish()
        stage.wait(random.choice([0, 0, 0.3, 2]))
        roles = [visitor.role for visitor in visitors if not visitor.closed]
        assert max(roles.count("player"), roles.count("chooser")) <= 1
        assert "player" in roles or stage.phase != PLAYING

    newcomer = stage.connect("HELLO 1 role=spectator\n")
    stage.wait(0.1)
    assert seen_by(watcher) == seen_by(newcomer)


def seen_by(visitor):
    view = view_after(visitor.text().encode(), role="spectator")
    return view.board, view.piece, view.next, view.offer, view.held, view.seats, view.status.phase
