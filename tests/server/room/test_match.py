"""Rounds: their start, their attacks, who wins them, and what each client is told."""

import pytest

from tests.support.matches import DOUBLE, TOP_OUT, Picture, game, match_server, stages, start_match


def test_a_match_starts_when_every_seat_is_taken_and_the_countdown_is_over():
    server = match_server(boards=3, countdown=3)
    ann, _ = server.hello("player"), server.hello("player")
    server.wait(60)
    assert stages(server) == ["waiting players"] * 3
    server.hello("player")
    server.wait(2.999)
    assert [line.split()[-2] for line in ann.heard("STATUS")[1:]] == [
        f"countdown={n}" for n in (3, 2, 1)
    ]
    server.wait(0.001)
    assert stages(server) == ["playing"] * 3


def test_one_board_has_a_countdown_only_if_asked():
    server = match_server(boards=1, countdown=2)
    ann = server.hello("player")
    assert ann.last("STATUS").items() >= {"wait": "countdown", "countdown": "2"}.items()
    server.wait(2)
    assert stages(server) == ["playing"]
    ann.say("RESTART\n").vanish()
    server.wait(5)
    assert stages(server) == ["waiting"]


def test_best_of_three():
    server, ann, bob = start_match()
    for loser in (ann, bob):
        loser.say(TOP_OUT)
        assert stages(server) == ["playing"] * 2
    ann.say(TOP_OUT)
    lines = bob.heard()
    assert [line for line in lines if line.startswith("ROUND")] == [
        "ROUND n=1 winner=2 wins=0,1 final=0",
        "ROUND n=2 winner=1 wins=1,1 final=0",
        "ROUND n=3 winner=2 wins=1,2 final=1",
    ]
    assert sum("STATUS phase=over" in line for line in lines) == 1
    assert stages(server) == ["over top-out", "over won"]


def test_the_last_boards_stay_until_the_countdowns_last_second():
    server, ann, _ = start_match(countdown=3)
    late = Picture(server.hello("spectator"))
    server.wait(3)
    ann.say(TOP_OUT)
    server.wait(1.9)
    assert (len(late.view.board), late.view.status.wait) == (16, "countdown")
    server.wait(0.1)
    assert (late.view.board, late.view.status.countdown) == ({}, 1)


def test_boards_that_fall_at_the_same_instant_draw():
    server, ann, _ = start_match(gravity=0.1, first_to=1)
    server.wait(2.5)
    assert ann.heard("ROUND") == ["ROUND n=1 winner=0 wins=0,0 final=0"]


def test_a_board_that_is_knocked_out_waits_for_the_next_round():
    server, ann, bob, cat = start_match(boards=3)
    bob.say(TOP_OUT)
    assert stages(server) == ["playing", "waiting knocked-out", "playing"]
    ann.say(TOP_OUT)
    assert cat.heard("ROUND") == ["ROUND n=1 winner=3 wins=0,0,1 final=0"]
    assert stages(server) == ["playing"] * 3


def test_attacks_go_to_each_standing_rival_in_turn():
    server, ann, bob, _, dan = start_match(boards=4)
    watcher = server.hello("spectator", board=3).forget()
    bob.say(DOUBLE * 4)
    dan.say(TOP_OUT)
    bob.say(DOUBLE * 2)
    expected = [f"ATTACK from=2 to={board} rows=1" for board in (3, 4, 1, 3, 1, 3)]
    assert watcher.heard("ATTACK") == expected
    assert ann.heard("INCOMING") == ["INCOMING rows=1", "INCOMING rows=2"]


def test_an_attack_that_is_cancelled_whole_is_not_announced():
    _, ann, bob = start_match()
    ann.say(DOUBLE)
    assert bob.forget().say(DOUBLE).heard(("ATTACK", "INCOMING")) == ["INCOMING rows=0"]


def test_a_late_joiner_is_told_of_the_garbage_on_every_board():
    server, ann, bob = start_match(garbage_delay=0)
    ann.say(DOUBLE * 2)
    bob.say("DROP\n")
    ann.say(DOUBLE)
    own, rival = (Picture(server.hello("spectator", board=board)).view for board in (2, 1))
    assert (own.garbage, own.incoming, len(own.board)) == (2, 1, 10)
    seen = rival.rivals[2]
    assert (seen.name, seen.garbage, seen.incoming, seen.locked) == ("bob", 2, 1, own.board)


def test_a_sprint_is_won_by_the_first_to_40_lines():
    server, ann, bob = start_match(mode="sprint", first_to=1)
    ann.say(DOUBLE * 19)
    bob.say(DOUBLE * 20)
    assert stages(server) == ["over lost", "over finished"]
    assert ann.heard(("ATTACK", "ROUND")) == ["ROUND n=1 winner=2 wins=0,1 final=1"]


@pytest.mark.parametrize(("doubles", "winner"), [(0, "1"), (1, "0"), (2, "2")])
def test_ultra_is_won_by_the_highest_score(doubles, winner):
    server, ann, bob = start_match(mode="ultra")
    ann.say(DOUBLE)
    bob.say(DOUBLE * doubles)
    server.wait(120)
    assert ann.last("ROUND")["winner"] == winner


def test_rivals_come_at_most_20_times_a_second_and_never_with_an_answer_to_a_key():
    server, ann, bob = start_match()
    server.wait(1)
    ann.forget()
    for number in range(500):
        bob.say("LEFT\n" if number // 30 % 2 else "RIGHT\n")
        server.wait(0.002)
    assert 8 < len(ann.heard("RIVAL")) <= 20
    bob.say("DROP\n")
    server.lobby.loop.microseconds += 100_000  # The timer is due, but a key is read first.
    assert ann.say("LEFT\n").verbs() == "diff PIECE"


def test_a_quiz_client_sees_garbage_as_cells_then_an_empty_board_and_is_closed_at_the_end():
    server = match_server(garbage_delay=0, gravity=1)
    ann, quiz = server.hello("player"), server.connect("DOWN")
    (watcher,) = server.silent(1)
    assert (quiz.role, watcher.role) == ("player", "spectator")
    ann.say(DOUBLE)
    quiz.forget().say("DOWN" * 8)
    server.wait(1)
    assert quiz.heard()[-1] == "B08#C08#B07#C07#B03#C03#D01#"
    ann.say(TOP_OUT)
    assert "#" not in quiz.heard()[-2]
    assert not quiz.closed
    ann.say(TOP_OUT)
    assert (quiz.closed, watcher.closed, ann.closed) == (True, True, False)


def test_a_rematch_starts_when_all_have_asked():
    server, ann, bob = start_match(first_to=1)
    assert ann.say("RESTART\n").heard() == []
    ann.say(TOP_OUT)
    bob.say("RESTART\n")
    assert (ann.last("MATCH")["rematch"], stages(server)) == ("2", ["over top-out", "over won"])
    assert ann.say("RESTART\n").last("MATCH").items() >= {"round": "1", "wins": "0,0"}.items()
    assert stages(server) == ["playing"] * 2


def test_bots_agree_to_a_rematch_but_start_none():
    server = match_server(first_to=1)
    ann, _ = server.hello("player"), server.hello("player", bot="easy")
    watcher = server.hello("spectator")
    ann.say(TOP_OUT)
    server.wait(60)
    assert watcher.say("RESTART\n").heard("ERROR") == [
        "ERROR wrong-seat A spectator may not send RESTART."
    ]
    ann.say("RESTART\n")
    assert stages(server) == ["playing"] * 2


def test_anyone_may_ask_for_a_rematch_between_bots():
    server = match_server(first_to=1)
    _, bot = (server.hello("player", bot="easy") for _ in range(2))
    bot.say(TOP_OUT)
    server.hello("spectator").say("RESTART\n")
    assert stages(server) == ["playing"] * 2


def test_asking_for_a_rematch_with_a_seat_empty_waits_for_a_newcomer():
    server, ann, bob = start_match()
    bob.say("BYE\n")
    ann.say("RESTART\n")
    assert (stages(server), game(server, 1)) == (["waiting players"] * 2, None)
    assert "phase=over" not in server.hello("player").text()
    assert stages(server) == ["playing"] * 2
