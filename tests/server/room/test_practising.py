"""Dig, practice, finesse and the countdown's preview, as clients see them on the wire."""

import pytest

from tests.support.matches import DOUBLE, TOP_OUT, Picture, match_server, stages, start_match
from tests.support.rooms import FakeServer


def test_practice_announces_undo_and_has_no_period():
    ann = FakeServer(mode="practice").hello("player")
    lines = ann.heard()
    assert "undo" in lines[0].partition("features=")[2].split(",")
    assert not any("period=" in line for line in lines)
    assert ann.say("DROP\nUNDO\n").last("STATUS")["pieces"] == "0"


def test_undo_is_ignored_in_another_mode_and_while_paused():
    ann = FakeServer().hello("player")
    assert "undo" not in ann.say("DROP\n").text()
    assert ann.say("UNDO\n").text() == ""
    practising = FakeServer(mode="practice").hello("player").say("DROP\nPAUSE\n").forget()
    assert practising.say("UNDO\n").text() == ""


def test_only_practice_is_told_of_each_fault():
    ann = FakeServer(mode="practice").hello("player").forget()
    taps = "LEFT\n" * 4 + "DROP\n"
    assert ann.say(taps).heard("FINESSE") == ["FINESSE faults=1 extra=3 shorter=WALL-LEFT,DROP"]
    held = "LEFT\n" + "LEFT repeat=1\n" * 3 + "DROP\n"
    assert ann.say(held).heard("FINESSE") == ["FINESSE faults=1"]
    assert FakeServer().hello("player").say(taps).heard("FINESSE") == []


def test_a_new_room_can_be_for_practice_or_a_dig():
    server = FakeServer(gravity=0.5, dig=7)
    assert "period" not in server.hello("player", room="a", mode="practice").last("STATUS")
    assert server.hello("player", room="b", mode="dig").last("WELCOME")["dig"] == "7"
    assert server.hello("player", room="c", mode="dig", dig=3).last("STATUS")["dig"] == "3"
    refusal = server.hello("player", room="d", mode="practice", boards=2).refusal()
    assert "practice is for one board" in refusal
    assert "dig: 0 is not" in server.hello("player", room="e", mode="dig", dig=0).refusal()


def test_a_dig_race_is_won_by_the_first_to_finish():
    server, ann, bob = start_match(mode="dig", dig=1, pieces="I", first_to=1)
    hole = server.game.board.rows[0].index(".")
    assert server.room.playfields[2].game.board == server.game.board
    ann.say("ROTATE\n" + "LEFT\n" * 3 + "RIGHT\n" * hole + "DROP\n")
    assert stages(server) == ["over finished", "over lost"]
    assert bob.last("RIVAL")["dig"] == "0"


@pytest.mark.parametrize("boards", [1, 2])
def test_a_countdown_shows_the_first_pieces_and_the_rows_to_dig(boards):
    values = {"pieces": "TSZLJIO", "preview": 3, "mode": "dig", "dig": 2, "width": 10}
    server = match_server(boards=boards, countdown=3, **values)
    picture, *_ = [Picture(server.hello("player")) for _ in range(boards)]
    before = picture.view
    assert (before.next, before.piece, before.garbage) == (("T", "S", "Z"), None, 2)
    server.wait(3)
    assert (picture.view.piece.shape, picture.view.next) == ("T", ("S", "Z", "L"))
    assert picture.view.board == before.board


@pytest.mark.parametrize("boards", [1, 2])
def test_the_countdown_shows_the_pieces_of_the_game_that_follows(boards):
    server = match_server(boards=boards, countdown=3, seed=None, pieces=None, preview=5)
    picture, *_ = [Picture(server.hello("player")) for _ in range(boards)]
    server.wait(2)
    shown = picture.view.next
    server.wait(1)
    assert shown == (picture.view.piece.shape, *picture.view.next[:4])


def test_a_later_rounds_pieces_show_while_the_last_rounds_boards_do():
    server = match_server(countdown=3, pieces="OOOOOT", preview=2)
    ann, _ = Picture(server.hello("player")), server.hello("player")
    server.wait(3)
    ann.client.say(TOP_OUT)
    assert (ann.view.status.countdown, bool(ann.view.board)) == (3, True)
    assert ann.view.next == ("O", "O")


def test_with_a_chooser_the_countdown_shows_only_the_first_piece():
    server = FakeServer(countdown=3, pieces="TS", preview=3)
    server.hello("chooser")
    assert Picture(server.hello("player")).view.next == ("T",)


def test_a_match_counts_keys_and_faults_over_its_rounds():
    _, ann, _ = start_match()
    for _ in range(2):
        ann.say("ROTATE\n" + DOUBLE + TOP_OUT)
    match = ann.last("MATCH")
    assert (match["keys"], match["faults"]) == ("18,0", "2,0")


@pytest.mark.parametrize("word", ["RESUME", "RESTART"])
@pytest.mark.parametrize("boards", [1, 2])
def test_nothing_starts_for_a_player_who_is_not_ready(boards, word):
    server = match_server(boards=boards)
    ann = server.hello("player", ready=0)
    for _ in range(boards - 1):
        server.hello("player")
    ann.say("LEFT\nPING\n")
    server.wait(600)
    assert stages(server) == ["waiting key", "waiting players"][:boards]
    ann.say(f"{word}\n")
    assert stages(server) == ["playing"] * boards


def test_a_player_who_has_a_game_to_come_back_to_need_not_be_ready():
    server = FakeServer()
    server.hello("player").say("DROP\n").vanish()
    ann = server.hello("player", token="token1", ready=0)
    assert server.phase == ("paused", "reconnected")
    ann.say("RESUME\n")
    assert (server.phase, server.game.pieces) == (("playing", None), 1)


def test_a_restart_during_the_countdown_deals_again_and_counts_again():
    server = match_server(boards=1, countdown=3, seed=None, pieces=None, preview=5)
    picture = Picture(server.hello("player"))
    server.wait(2)
    first = picture.view.next
    picture.client.say("RESTART\n")
    assert (picture.view.next != first, picture.view.status.countdown) == (True, 3)
