"""Visitors in rooms, on our engine and on others."""

import psutil

from tests.support import examples
from tests.support.processes import STILL, eventually
from tests.support.relay import Relay
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port

PLAYER = {"type": "join", "role": "player", "name": "ann"}
WELCOME = b"WELCOME 1 role=player token=t\nPIECE n=1 shape=O cells=E20,F20,E19,F19\n"


def left_edge(frame):
    return min(x for x, _ in frame["piece"]["cells"])


def test_a_frame_has_just_the_keys_that_it_acknowledges(start_gateway, visit):
    with FakeEngine() as engine:
        ann = visit(start_gateway(engine.port), **PLAYER)
        wire = engine.accept()
    wire.send(MARKER + WELCOME + b"STATUS phase=playing\n")
    ann.has("piece")
    ann.press("left", "left")
    first, second = (wire.until(b"LEFT") and wire.until(b"PING")[4:] for _ in range(2))
    wire.send(
        b"PIECE n=1 shape=O cells=D20,E20,D19,E19\nPONG%s" % first
        + b"PIECE n=1 shape=O cells=C20,D20,C19,D19\n"
    )
    ann.until(lambda frame: frame["ack"] == 1)
    wire.send(b"PONG" + second)
    ann.synced()
    assert [(each["ack"], left_edge(each)) for each in ann.messages] == [(0, 4), (1, 3), (2, 2)]


def test_a_lost_page_pauses_the_game_and_only_its_token_gets_it_back(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--pieces", "O")
    gateway = start_gateway(engine.port)
    ann = visit(gateway, **PLAYER).press("drop")
    seat = ann.synced()["seat"]
    watcher = Wire.hello(engine.port, "role=spectator")
    ann.close()
    watcher.until(b"phase=paused")
    assert "reserved" in visit(gateway, **PLAYER).refusal()
    room = visit(gateway, type="lobby").has("rooms")[0]
    assert (room["freeBoards"], "waiting for ann" in room["about"]) == (0, True)
    wall = visit(gateway, type="wall").until(lambda frame: frame.get("rooms"))
    assert wall["rooms"][0][1]["boards"][0]["name"] == "ann"
    again = visit(gateway, **PLAYER, **seat)
    assert again.has("board1")["rows"] == ["....OO...."] * 2
    assert again.frame["notice"]["buttons"] == {"pause": "resume", "quit": "quit"}
    newer = visit(gateway, **PLAYER, **again.frame["seat"])
    assert again.refusal().startswith("replaced")
    assert newer.has("seat")["token"] == seat["token"]
    assert newer.press("quit").refusal() == ""
    watcher.until(b"reason=quit")


def test_a_page_that_falls_silent_is_dropped_and_its_game_paused(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL)
    visit(start_gateway(engine.port, "--pause-after", 1), **PLAYER).press("drop").has("seat")
    watcher = Wire.hello(engine.port, "role=spectator")
    assert b"reason=no-player" in watcher.state or watcher.until(b"reason=no-player")


def test_the_gateway_rejoins_its_engine_for_the_visitor(start_engine, start_gateway, visit):
    with Relay(start_engine(*STILL).port) as relay:
        ann = visit(start_gateway(relay.port), **PLAYER).press("drop")
        rows = ann.synced()["board1"]["rows"]
        relay.cut()
        frame = ann.until(lambda frame: "Reconnected." in frame["notes"])
    assert (frame["board1"]["rows"], frame["state"]["phase"]) == (rows, "paused")


def test_in_a_duel_one_page_plays_and_picks(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine(*STILL, "--countdown", 0).port)
    ann, bob = (visit(gateway, **PLAYER, room="red", duel="live") for _ in range(2))
    offer = ann.until(lambda frame: (frame.get("offer") or {}).get("shapes"))["offer"]
    ann.send(type="key", action="two", offer=offer["id"])
    ann.until(lambda frame: frame["offer"]["pick"] == 2)
    bob.until(lambda frame: frame.get("piece"))
    frame = bob.press("drop").synced()
    assert frame[f"board{frame['game']['own']}"]["next"] == [offer["shapes"][1]]


def test_the_lobby_takes_no_seat_from_its_visitor_on_a_quiz_protocol_engine(start_gateway, visit):
    with FakeEngine() as engine:
        gateway = start_gateway(engine.port, "--eol", "crlf", "--bottom-row", 2)
        lobby = visit(gateway, type="lobby")
        wire = engine.accept()
    wire.send(b"D21$E21$F21$E20$\r\n")
    assert (lobby.has("kind"), visit(gateway, type="lobby").has("kind")) == ("quiz", "quiz")
    ann = visit(gateway, **PLAYER)
    assert sorted(ann.has("piece")["cells"]) == [[3, 19], [4, 18], [4, 19], [5, 19]]
    wall = visit(gateway, type="wall")
    assert wall.until(lambda frame: frame.get("rooms"))["rooms"][0][0] == "main"
    ann.close()
    again = visit(gateway, **PLAYER, **ann.frame["seat"]).press("drop", "left")
    assert wire.take(6) == b"LEFT\r\n"
    wire.close()
    assert again.until(lambda frame: frame.get("notice"))["notice"]["title"] == "GAME OVER"


def test_an_extended_engine_without_rooms(start_gateway, visit):
    with examples.engine("extended_engine.py", "3600") as (port, _):
        gateway = start_gateway(port)
        assert [room["name"] for room in visit(gateway, type="lobby").has("rooms")] == ["main"]
        assert visit(gateway, **PLAYER).press("drop").synced()["board1"]["rows"]
        wall = visit(gateway, type="wall")
        room = wall.until(lambda frame: frame.get("rooms"))["rooms"][0][1]
        assert room["boards"][0]["name"] == "ann"


def test_without_an_engine_a_visitor_is_told_so(start_gateway, visit):
    gateway = start_gateway(unused_port())
    for opening in (PLAYER, {"type": "lobby"}, {"type": "wall"}):
        assert "Ask the host whether it is running" in visit(gateway, **opening).refusal()


def test_the_wall_costs_one_connection_a_room_and_keeps_none_alive(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--room-timeout", 0.1, "--countdown", 0, "--height", 4)
    gateway = start_gateway(engine.port)

    def connections():
        own = psutil.Process(gateway.process.pid).net_connections()
        return sum(each.raddr[1:] == (engine.port,) for each in own)

    def rooms_on(wall):
        sent = (pair for message in wall.messages for pair in message.get("rooms", ()))
        return {name: room for name, room in dict(sent).items() if room}

    ann = Wire.hello(engine.port, "role=player name=ann room=red")
    ann.send("DROP\n" * 4)
    ann.until(b"RANK")
    match = [Wire.hello(engine.port, f"role=player room=blue boards=2 name={n}") for n in "xy"]
    walls = [visit(gateway, type="wall") for _ in range(4)]
    for wall in walls:
        wall.until(lambda frame, wall=wall: len(rooms_on(wall)) == 2 and frame["tables"])
    assert [board["name"] for board in rooms_on(wall)["blue"]["boards"]] == ["x", "y"]
    assert (rooms_on(wall)["red"]["notice"], wall.frame["tables"][0]["rows"][0]["label"]) == (
        "GAME OVER",
        "ann",
    )
    assert connections() == 3  # One lists the rooms.
    ann.send("BYE\n")
    wall.until(lambda _: "red" not in rooms_on(wall))
    eventually(lambda: b"name=red" not in match[0].sync("ROOMS"), "the room to be removed")
    for wall in walls:
        wall.close()
    eventually(lambda: connections() == 0, "the last connection to close")
