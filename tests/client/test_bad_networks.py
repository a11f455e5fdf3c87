import time

import pytest

from tests.support.processes import PATIENCE, STILL, tetris
from tests.support.relay import Relay
from tests.support.wire import FakeEngine, Wire, unused_port
from tetris_suite.client import (
    ConnectionLostError,
    Dialect,
    RefusedError,
    UnreachableError,
    connect,
    liveness,
)


def until(client, wanted):
    end = time.monotonic() + PATIENCE
    while not wanted(client.view):
        assert time.monotonic() < end, client.view
        client.poll(0.1)
    return client.view


def test_a_stream_split_into_bytes_gives_the_same_view(start_engine):
    engine = start_engine("--seed", 1, *STILL)
    with Relay(engine.port, chunk=1) as relay, connect(port=relay.port) as player:
        player.send("LEFT", "DROP", "ROTATE", "DROP", "RIGHT", "DOWN")
        seen = player.sync()
        with connect(port=engine.port, role="spectator") as spectator:
            direct = spectator.view
    assert len(seen.board) == 8
    assert (seen.board, seen.piece, seen.next) == (direct.board, direct.piece, direct.next)


@pytest.mark.parametrize("engine_notices", [True, False])
def test_a_cut_player_gets_the_same_game_back_paused(start_engine, engine_notices):
    engine = start_engine(*STILL)
    with Relay(engine.port) as relay, connect(port=relay.port) as player:
        player.send("DROP", "LEFT")
        before = player.sync()
        relay.cut(clients_only=not engine_notices)
        until(player, lambda view: view.link == "reconnecting")
        after = until(player, lambda view: view.link == "connected")
        assert (after.status.phase, after.status.reason) == ("paused", "reconnected")
        assert (after.board, after.piece) == (before.board, before.piece)
        assert (after.status.score, after.messages) == (before.status.score, ("Reconnected.",))
        player.send("RESUME")
        assert player.sync().status.phase == "playing"


def test_a_stall_is_noticed_and_outlived(start_engine, monkeypatch):
    monkeypatch.setattr(liveness, "_SILENCE_LIMIT", 0.5)
    monkeypatch.setattr(liveness, "_PING_EVERY", 0.2)
    engine = start_engine(*STILL)
    with Relay(engine.port) as relay, connect(port=relay.port) as player:
        player.send("DROP")
        player.sync()
        relay.stall()
        until(player, lambda view: view.link == "reconnecting")
        relay.flow()
        assert until(player, lambda view: view.link == "connected").status.pieces == 1


def test_retries_on_a_stalled_link_do_not_start_the_game_again(start_engine):
    engine = start_engine(*STILL)
    watcher = Wire.hello(engine.port, "role=spectator")
    with Relay(engine.port) as relay, connect(port=relay.port) as player:
        relay.cut()
        watcher.until(b"reason=no-player")
        relay.stall()
        until(player, lambda view: "classic joined as player" in engine.log)
        relay.flow()
        until(player, lambda view: view.link == "connected")
        assert b"phase=playing" not in watcher.until(b"reason=reconnected")


def test_an_engine_that_is_full_of_our_own_lost_connection_is_tried_again(start_engine):
    engine = start_engine("--max-connections", 1, *STILL)
    with Relay(engine.port) as relay, connect(port=relay.port) as player:
        relay.cut(clients_only=True)
        until(player, lambda view: engine.log.count("refused a connection") >= 2)
        relay.cut()
        assert until(player, lambda view: view.link == "connected").messages == ("Reconnected.",)


def test_rooms_are_listed_over_a_slow_link(start_engine):
    with Relay(start_engine().port, delay=1.1) as relay:
        assert "main" in tetris("rooms", "--port", relay.port).stdout


def test_a_seat_taken_meanwhile_is_a_refusal(start_engine):
    engine = start_engine(*STILL)
    with Relay(engine.port) as relay:
        player = connect(port=relay.port)
        relay.cut()
        engine.wait_for_log("left")
        newcomer = Wire.hello(engine.port)
        with pytest.raises(RefusedError) as refusal:
            until(player, lambda view: False)
    assert refusal.value.code == "seat-taken"
    assert b"phase=playing" in newcomer.state


def test_an_engine_that_stays_away_is_given_up(start_engine, monkeypatch):
    monkeypatch.setattr(liveness, "_PATIENCE_IF_REFUSED", 0.2)
    engine = start_engine()
    player = connect(port=engine.port)
    engine.stop()
    with pytest.raises(ConnectionLostError, match="lost the engine"):
        until(player, lambda view: False)
    assert player.view.link == "closed"


def test_words_that_have_to_go_one_at_a_time_have_gone_when_send_returns():
    with FakeEngine() as engine:
        client = connect(port=engine.port, dialect=Dialect("none"))
        wire = engine.accept()
    client.send(*["LEFT"] * 40)
    client.close()
    assert wire.rest() == b"LEFT" * 40


def test_no_engine():
    with pytest.raises(UnreachableError, match="loopback only"):
        connect(port=unused_port())


def test_retries_back_off_to_a_limit():
    outage, now, waits = liveness.Backoff(0), 0, []
    while outage.failed(now, refused=False):
        waits.append(round(outage.retry_at - now, 1))
        now = outage.retry_at
    assert waits[:7] == [0.1, 0.2, 0.4, 0.8, 1.6, 3, 3]
    assert 300 <= now < 303


def test_silence_is_noticed_within_ten_seconds():
    heartbeat = liveness.Heartbeat(100)
    heartbeat.ping(heartbeat.ping_at)
    assert heartbeat.gives_up_at == 108


def test_the_console_says_so_and_resumes(start_engine, on_terminal):
    engine = start_engine("--pieces", "O", *STILL)
    with Relay(engine.port) as relay:
        console = on_terminal("ui", "--port", relay.port, "--ascii")
        console.wait_for("Score")
        console.press(" ")
        console.wait_for("Score 2")
        relay.stall()
        relay.cut()
        console.wait_for("CONNECTION LOST")
        relay.flow()
        console.wait_for("Resume when you")
        console.press("pz")
        console.wait_for_top("...##.....")
        assert console.well()[-1] == "....##...."


def test_the_console_says_when_the_engine_was_restarted(start_engine, on_terminal):
    engine = start_engine(*STILL)
    console = on_terminal("ui", "--port", engine.port)
    console.wait_for("Score")
    engine.stop()
    console.wait_for("CONNECTION LOST")
    start_engine(*STILL, port=engine.port)
    console.wait_for("The engine was restarted")


def test_an_engine_that_goes_after_the_game_leaves_the_result_up(start_engine, on_terminal):
    engine = start_engine(*STILL)
    player = Wire.hello(engine.port)
    console = on_terminal("ui", "--port", engine.port, "--role", "chooser")
    console.wait_for("1 2 3 pick")
    player.send("BYE\n")
    console.wait_for("The player quit")
    engine.stop()
    console.wait_for("GAME OVER.*The engine has")
    assert "pick" not in console.text


def test_the_console_shows_a_high_round_trip(start_engine, on_terminal):
    with Relay(start_engine(*STILL).port, delay=0.08) as relay:
        shown = on_terminal("ui", "--port", relay.port).wait_for(r"round trip (\d+) ms")
    assert int(shown[1]) >= 160


def test_a_stalled_console_says_so_and_its_game_is_paused(start_engine, on_terminal):
    engine = start_engine(*STILL)
    watcher = Wire.hello(engine.port, "role=spectator")
    with Relay(engine.port) as relay:
        console = on_terminal("ui", "--port", relay.port)
        console.wait_for("Score")
        relay.stall()
        console.wait_for("NO ANSWER")
        watcher.until(b"phase=paused reason=stalled")
        relay.flow()
        console.wait_for("PAUSED.*P resume")
        console.press("p")
        watcher.until(b"phase=playing")
