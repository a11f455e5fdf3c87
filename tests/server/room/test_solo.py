"""One board's games: when they start and end, and who is told."""

import logging
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.connections import view_after
from tests.support.games import seeds
from tests.support.rooms import MARKER, FakeServer
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.enums import ROLES, SEATS

PLAYING = ("playing", None)


@pytest.fixture
def server():
    return FakeServer()


def test_game_time_stands_still_while_the_seat_is_empty(server):
    player = server.hello("player").say("LEFT\nRIGHT\n")
    server.wait(0.75)
    player.vanish()
    assert (server.phase, server.room.deadline) == (("paused", "no-player"), None)
    server.wait(60)
    player = server.hello("player").forget()
    server.wait(0.249999)
    assert player.heard("PIECE") == []
    server.wait(0.000001)
    assert player.last("PIECE")["cells"] == "E19,F19,E18,F18"


def test_a_numbered_move_or_pick_counts_only_for_its_own(server):
    player, chooser = server.hello("player"), server.hello("chooser")
    chooser.say("ONE offer=2\nTHREE offer=1\n")
    assert server.game.pick == 2
    player.say("DROP n=2\nDROP n=1\nDROP n=1\n")
    chooser.say("ONE offer=1\n")
    assert (server.game.pieces, server.game.pick) == (1, None)


def test_what_is_due_comes_before_an_input(server):
    player = server.hello("player").say("DOWN\n" * 18)
    server.wait(1)
    assert player.say("LEFT\n").last("PIECE")["cells"] == "D20,E20,D19,E19"


def test_a_newcomer_is_told_the_time_as_it_is_now():
    server = FakeServer(gravity=3600)
    server.hello("player")
    server.wait(12.5)
    assert server.hello("spectator").last("STATUS")["time"] == "12500"


def test_restart_starts_afresh_with_everyone_there(server):
    player, chooser, watcher = (
        server.hello("player"),
        server.hello("chooser"),
        server.connect("ONE"),
    )
    chooser.say("ONE\n")
    player.say("DROP\n").forget()
    watcher.forget()
    status = player.say("RESTART\n").last("STATUS")
    assert (status["phase"], status["score"], status["game"]) == ("playing", "0", "2")
    assert ("E02 F02 E01 F01 " in watcher.text(), watcher.closed) == (True, False)
    assert (server.game.chooser_active, chooser.last("OFFER")["id"]) == (True, "1")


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
    server = FakeServer(height=4)
    server.hello("player", bot=bot).say("DROP\nDROP\n" * is_over)
    other = server.hello(role)
    assert other.last("SEATS").get("player-bot", "") == bot
    assert len(other.say("RESTART\n").heard("ERROR wrong-seat")) == 2 - games
    assert server.room.playfields[1].number == games


def test_bye_from_the_player_ends_the_game_and_the_next_gets_a_new_one(server):
    player, watcher = server.hello("player"), server.hello("spectator")
    player.say("DROP\nBYE\n")
    assert (player.closed, player.last("STATUS")["reason"]) == (True, "quit")
    assert watcher.last("STATUS")["phase"] == "over"
    status = server.hello("player").last("STATUS")
    assert (status["phase"], status["score"], status["game"]) == ("playing", "0", "2")


def test_a_quiz_players_game_over_closes_the_quiz_connections_after_the_last_diff():
    server = FakeServer(height=4)
    quiz_clients, extended = server.silent(3), server.hello("spectator")
    server.wait(4)
    for client in quiz_clients:
        assert (client.heard()[-1], client.closed) == ("E04#F04#E03#F03#", True)
    assert (extended.last("STATUS")["reason"], extended.closed) == ("top-out", False)


def test_an_extended_players_game_over_closes_nothing():
    server = FakeServer(height=4)
    clients = server.hello("player"), *server.silent(2)
    server.wait(10)
    assert (server.phase, any(v.closed for v in clients)) == (("over", "top-out"), False)


def test_an_old_board_is_not_shown_to_the_next_quiz_player():
    server = FakeServer(height=4)
    server.silent(1)
    server.wait(10)
    assert server.silent(1)[0].heard() == [MARKER, "E04#F04#E03#F03#"]


def test_a_player_that_comes_back_after_the_end_sees_it_and_its_rank():
    server = FakeServer(height=4)
    server.hello("player").say("DROP\nDROP\n").vanish()
    server.room.announce(m.Rank(9, 9, 9), game_number=0)
    server.room.announce(m.Rank(1, 2, 6), game_number=1)
    player = server.hello("player", token="token1")
    assert (server.phase[0], player.heard()[-1]) == ("over", "RANK place=1 of=2 best=6")
    player.say("RESTART\nDROP\nDROP\n")
    assert server.hello("spectator").heard("RANK") == []


def test_joins_leaves_and_each_result_are_logged_once(server, caplog):
    caplog.set_level(logging.INFO)
    server.hello("player", name="ann").say("DROP\nRESTART\nBYE\n")
    assert caplog.messages == [
        "main: ann joined as player from 192.0.2.1:5000",
        "main: game over (quit): ann scored 2, lines 0, level 1, pieces 1",
        "main: game over (quit): ann scored 0, lines 0, level 1, pieces 0",
        "main: ann (player) left",
    ]


STEPS = [
    *[f"HELLO 1 role={role}\n" for role in ROLES],
    "HELLO 1 role=player keepalive=4\n",
    *[f"HELLO 1 role={role} token=token{n}\n" for role in SEATS for n in (2, 3)],
    *[f"{word}\n" for word in sorted(m.WORDS - {"ROOMS"})],
    *["DROP\n"] * 4,
]


@pytest.mark.slow
@settings(max_examples=settings().max_examples // 2)
@given(seeds, st.sampled_from([1, 2]), st.sampled_from(["classic", "modern"]))
def test_whatever_people_do_a_watcher_sees_what_a_newcomer_is_told(seed, players, rules):
    random, server = Random(seed), FakeServer(players, rules=rules, width=4, height=6, pieces="OIT")
    watcher, clients = server.connect("HELLO 1 role=spectator\n"), []
    for _ in range(80):
        clients = [client for client in clients if not client.closed]
        if len(clients) < 4:
            clients.append(server.connect())
        client, words = random.choice(clients), random.choice(STEPS)
        if random.random() < 0.1:
            client.vanish()
        else:
            client.say(words)
        server.wait(random.choice([0, 0, 0.3, 2]))
        roles = [client.role for client in clients if not client.closed]
        assert max(roles.count("player"), roles.count("chooser")) <= 1
        assert "player" in roles or server.phase != PLAYING

    newcomer = server.connect("HELLO 1 role=spectator\n")
    server.wait(0.1)
    assert seen_by(watcher) == seen_by(newcomer)


def seen_by(client):
    view = view_after(client.text().encode(), role="spectator")
    return view.board, view.piece, view.next, view.offer, view.held, view.seats, view.status.phase
