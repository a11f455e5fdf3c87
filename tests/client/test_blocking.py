"""The public client on a simulated network, and its docstrings' examples on a real one."""

import doctest
import subprocess
import sys

import pytest

from tests.support.connections import MARKER
from tests.support.processes import PATIENCE, ROOT, STILL, TETRIS, error_line, tetris_in_process
from tetris_suite.client import (
    Attack,
    ConnectionLostError,
    Dialect,
    RefusedError,
    Round,
    blocking,
    connect,
    errors,
    view,
)

JOINED = MARKER + b"WELCOME 1 role=player\nSTATUS phase=playing\n"


def until(client, wanted):
    for _ in range(600):
        if wanted(client.view):
            return client.view
        client.poll(0.1)
    raise AssertionError(client.view)


def link_is(state):
    return lambda view: view.link == state


@pytest.mark.slow
def test_the_examples_in_the_docstrings_run(start_engine):
    port = start_engine("--pieces", "O", *STILL).port
    runner = doctest.DocTestRunner()
    for module in (blocking, errors, view):
        for example in doctest.DocTestFinder().find(module, extraglobs={"port": port}):
            runner.run(example)
    assert (runner.failures, runner.tries >= 12) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "cause"), [({"role": "judge"}, "role must be"), ({"settings": {"x": 1}}, "'x'")]
)
def test_a_role_or_a_setting_that_does_not_exist(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        connect(port=0, **arguments)


@pytest.mark.parametrize("engine_notices", [True, False])
def test_a_cut_player_gets_the_same_game_back_paused(network, engine_notices):
    route = network.engine()
    with connect(port=route.port) as player:
        player.send("DROP", "LEFT")
        before = player.sync()
        route.cut(clients_only=not engine_notices)
        until(player, link_is("reconnecting"))
        after = until(player, link_is("connected"))
        assert (after.status.phase, after.status.reason) == ("paused", "reconnected")
        assert (after.board, after.piece) == (before.board, before.piece)
        assert (after.status.score, after.messages) == (before.status.score, ("Reconnected.",))
        player.send("RESUME")
        assert player.sync().status.phase == "playing"


def test_a_stall_is_noticed_and_outlived(network):
    route = network.engine()
    with connect(port=route.port) as player:
        player.send("DROP")
        player.sync()
        route.stall()
        until(player, link_is("reconnecting"))
        route.flow()
        assert until(player, link_is("connected")).status.pieces == 1


def test_retries_on_a_stalled_link_do_not_start_the_game_again(network):
    route = network.engine()
    watcher = route.server.hello("spectator")
    with connect(port=route.port) as player:
        route.cut()
        assert watcher.last("STATUS")["reason"] == "no-player"
        route.stall()
        until(player, lambda view: len(route.pipes) == 3)
        route.flow()
        assert until(player, link_is("connected")).status.reason == "reconnected"
        assert "phase=playing" not in watcher.text()


def test_a_seat_taken_meanwhile_is_a_refusal(network):
    route = network.engine()
    player = connect(port=route.port)
    route.cut()
    newcomer = route.server.hello("player")
    with pytest.raises(RefusedError) as refusal:
        until(player, lambda view: False)
    assert refusal.value.code == "seat-taken"
    assert newcomer.last("STATUS")["phase"] == "playing"


def test_an_engine_that_stays_away_is_given_up_after_twenty_seconds(network):
    route = network.engine()
    player, lost_at = connect(port=route.port), network.now
    route.replace_server(None)
    with pytest.raises(ConnectionLostError, match="lost the engine"):
        until(player, lambda view: False)
    assert (player.view.link, 20 < network.now - lost_at < 24) == ("closed", True)


def test_words_that_have_to_go_one_at_a_time_have_gone_when_send_returns(network):
    route = network.script(b"A01#")
    client = connect(port=route.port, dialect=Dialect("none"))
    client.send(*["LEFT"] * 40)
    assert route.server.received == b"LEFT" * 40


@pytest.mark.parametrize("call", ["sync", "rooms"])
def test_an_engine_that_never_answers_ping(network, call):
    route = network.script(JOINED)
    route.server.answers[b"PING"] = b"NEXT shapes=O\n"
    client, asked_at = connect(port=route.port), network.now
    with pytest.raises(ConnectionLostError, match="does not answer PING"):
        getattr(client, call)()
    assert network.now - asked_at == pytest.approx(10, abs=0.1)


def test_rooms_are_listed_over_a_slow_link(network):
    route = network.engine()
    route.delay = 1.1
    assert [room.name for room in connect(port=route.port, role="spectator").rooms()] == ["main"]


@pytest.mark.parametrize(
    "rest", [b"", b"ROOM name=a score=zz\nPONG 1\n", b"ERROR full Busy.\nPONG 1\n"]
)
def test_a_list_of_rooms_that_is_not_whole_says_so(network, rest):
    route = network.script(JOINED)
    client = connect(port=route.port)
    route.server.send(b"ROOM name=main\n" + rest)
    route.server.close()
    with pytest.raises(ConnectionLostError, match="is not whole"):
        client.rooms()


def test_flip_is_sent_only_to_an_engine_that_names_it(network):
    with connect(port=network.engine(pieces="T").port) as client:
        client.send("FLIP")
        assert (client.view.can_flip, client.sync().piece.turn) == (True, 0)
    route = network.script(JOINED)
    client = connect(port=route.port)
    client.send("FLIP", "LEFT")
    assert (client.view.can_flip, route.server.commands) == (False, ["LEFT"])


@pytest.mark.parametrize("predict", [False, True])
def test_it_predicts_only_if_asked(network, predict):
    with connect(port=network.engine().port, predict=predict) as client:
        before = client.sync()
        client.send("LEFT", flush=False)
        assert client.view == before
        assert min(client.predicted.cells) == ((3, 18) if predict else (4, 18))
        assert min(client.sync().cells) == min(client.predicted.cells) == (3, 18)


def test_the_view_of_a_match_in_a_room_of_ones_own(network):
    port = network.engine(countdown=0, width=4).port
    ann = connect(port=port, name="ann", room="red", board=2, settings={"boards": 2, "first-to": 1})
    bob = connect(port=port, name="bob", room="red", settings={"rules": "modern"})
    assert bob.view.messages == ("This room has its own settings. Yours were ignored: rules.",)
    assert (bob.view.board_number, bob.view.boards, bob.view.first_to) == (1, 2, 1)
    ann.send("LEFT", "DROP", "RIGHT", "DROP", "DROP")
    seen = until(bob, lambda view: view.rivals[2].locked)
    assert (seen.incoming, seen.attacks, seen.round) == (1, (Attack(2, 1, 1),), None)
    assert (seen.rivals[2].name, seen.rivals[2].locked) == ("ann", ann.sync().board)
    ann.leave()
    assert until(bob, lambda view: view.status.phase == "over").round == Round(1, 1, (1, 0), True)


@pytest.mark.parametrize(
    "answer",
    [b"A01#\n", MARKER + b"WELCOME 1 role=player room=red\nSTATUS phase=playing\n"],
    ids=["quiz", "extended"],
)
@pytest.mark.parametrize("wanted", [{"board": 2}, {"room": "red", "settings": {"duel": "live"}}])
def test_versus_asked_of_an_engine_that_lacks_it(network, answer, wanted):
    with pytest.raises(RefusedError, match="It has no versus play"):
        connect(port=network.script(answer).port, **wanted)


def test_a_full_room_and_a_missing_board_are_refusals(network):
    route = network.engine(boards=2)
    players = [connect(port=route.port), connect(port=route.port)]
    with pytest.raises(RefusedError, match="The room is full"):
        connect(port=route.port)
    with pytest.raises(RefusedError, match="There is no board 3"):
        connect(port=route.port, board=3)
    assert players[1].sync().status.wait == "countdown"


def start(*command):
    return subprocess.Popen(
        map(str, command), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def first(client, wanted):
    return next(view for view in client if wanted(view))


def test_real_programs_play_a_match_and_both_kinds_of_duel(start_engine):
    small = ("--countdown", 0, "--width", 6, "--height", 10, "--garbage-delay", 0, *STILL)
    port = start_engine("--boards", 2, *small).port
    assert "2 boards, 2 free" in tetris_in_process("rooms", "--port", port).stdout
    assert "There is no board 3" in error_line(
        tetris_in_process("bot", "--port", port, "--board", 3)
    )
    with connect(port=port, role="spectator") as watcher:
        example = start(sys.executable, ROOT / "examples/bot.py", "127.0.0.1", port)
        ours = start(*TETRIS, "bot", "--port", port, "--pace", "max")
        seen = first(watcher, lambda view: view.status.phase == "over")
    assert (max(seen.round.wins), seen.round.final) == (2, True)
    assert min(seen.match.pieces) > 0
    assert example.communicate(timeout=PATIENCE) == ("", "")
    assert ours.communicate(timeout=PATIENCE)[0].startswith("game over (")
    assert (example.returncode, ours.returncode) == (0, 0)

    for duel in ("turns", "live"):
        settings = {"duel": duel, "first-to": 1}
        with connect(port=port, name="ann", room=duel, settings=settings) as ann:
            bot = start(*TETRIS, "bot", "--port", port, "--room", duel, "--skill", "hard")
            with ann.join_as_chooser() as chooser:
                assert (chooser.view.role, chooser.view.board_number) == ("chooser", 2)
                first(ann, lambda view: view.seats.chooser == "hard-bot")
                with connect(port=port, role="spectator", room=duel) as watcher:
                    first(watcher, lambda view: view.offer and view.offer.pick)
        assert bot.communicate(timeout=PATIENCE)[0].startswith("game over (won)")
