from tests.support.processes import STILL
from tests.support.relay import Relay
from tests.support.web import PLAYER, cookie
from tests.support.wire import MARKER, FakeEngine, Wire
from tetris_suite.web.hints import HintQueue

ANN = {**PLAYER, "name": "ann"}
WELCOME = b"WELCOME 1 role=player token=t\nPIECE n=1 shape=O cells=E20,F20,E19,F19\n"


def left_edge(frame):
    return min(x for x, _ in frame["piece"]["cells"])


def ping_after(word, wire):
    wire.until(word)
    return wire.until(b"PING").removeprefix(b"PING")


def test_a_frame_has_just_the_keys_that_it_acknowledges(visit_fake_engine):
    _, ann, wire = visit_fake_engine(ANN)
    wire.send(MARKER + WELCOME + b"STATUS phase=playing\n")
    ann.has("piece")
    ann.press("left", "left")
    first = ping_after(b"LEFT", wire)
    second = ping_after(b"LEFT", wire)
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
    ann = visit(gateway, **ANN).press("drop")
    seat = ann.synced()["seat"]
    watcher = Wire.hello(engine.port, "role=spectator")
    ann.close()
    watcher.until(b"phase=paused")
    assert "reserved" in visit(gateway, **ANN).refusal()
    room = visit(gateway, type="lobby").has("rooms")[0]
    assert "player" not in room["freeRoles"]
    assert "waiting for ann" in room["about"]
    wall = visit(gateway, type="wall").until(lambda frame: frame.get("rooms"))
    assert wall["rooms"][0][1]["boards"][0]["name"] == "ann"
    again = visit(gateway, **ANN, **seat)
    assert again.has("board1")["rows"] == ["....OO...."] * 2
    assert again.frame["notice"]["buttons"] == {"pause": "resume", "quit": "quit"}
    newer = visit(gateway, **ANN, **again.frame["seat"])
    assert again.refusal().startswith("replaced")
    assert newer.has("seat")["token"] == seat["token"]
    with_old_ticket = visit(gateway, **ANN, **again.frame["seat"])
    assert newer.refusal().startswith("replaced")
    assert with_old_ticket.has("seat")["token"] == seat["token"]
    assert with_old_ticket.press("quit").refusal() == ""
    watcher.until(b"reason=quit")


def test_the_gateway_rejoins_its_engine_for_the_visitor(start_engine, start_gateway, visit):
    with Relay(start_engine(*STILL).port) as relay:
        ann = visit(start_gateway(relay.port), **ANN).press("drop")
        rows = ann.synced()["board1"]["rows"]
        relay.cut()
        frame = ann.until(lambda frame: "Reconnected." in frame["notes"])
    assert (frame["board1"]["rows"], frame["state"]["phase"]) == (rows, "paused")


def test_in_a_duel_one_page_plays_and_picks(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine(*STILL, "--countdown", 0).port)
    ann, bob = (visit(gateway, **ANN, room="red", duel="live") for _ in range(2))
    offer = ann.until(lambda frame: (frame.get("offer") or {}).get("shapes"))["offer"]
    ann.send(type="key", action="two", offer=offer["id"])
    ann.until(lambda frame: frame["offer"]["pick"] == 2)
    bob.until(lambda frame: frame.get("piece"))
    frame = bob.press("drop").synced()
    assert frame[f"board{frame['game']['own']}"]["next"] == [offer["shapes"][1]]


def test_a_hint_is_for_the_piece_after_the_keys_before_it_and_only_in_practice(
    visit_fake_engine, monkeypatch
):
    asked = []
    monkeypatch.setattr(HintQueue, "ask", lambda queue, asker, view: asked.append(view.piece.n))
    for mode in (b"sprint", b"practice"):
        _, ann, wire = visit_fake_engine(ANN)
        wire.send(MARKER + WELCOME.replace(b"=t", b"=t mode=" + mode) + b"STATUS phase=playing\n")
        ann.has("piece")
        ann.press("drop").send(type="key", action="hint").send(type="invite").has("invitation")
        wire.send(b"PIECE n=2 shape=O cells=E20,F20,E19,F19\nPONG" + ping_after(b"DROP", wire))
        ann.synced()
    assert asked == [2]


def test_a_page_outwaits_an_engine_that_stays_away(visit_fake_engine):
    gateway, ann, wire = visit_fake_engine(ANN)
    wire.send(MARKER + WELCOME + b"STATUS phase=playing\n")
    ann.has("piece")
    wire.close()
    ann.until(lambda frame: frame["state"]["link"] == "reconnecting")
    gateway.skip(301)
    assert ann.refusal().startswith("unreachable")


def test_a_reopened_tab_gets_its_seat_on_a_quiz_protocol_engine(start_gateway, visit):
    with FakeEngine() as engine:
        gateway = start_gateway(engine.port)
        opening = {**PLAYER, "headers": cookie("a" * 32)}
        ann = visit(gateway, **opening)
        wire = engine.accept()
        wire.send(b"D20$E20$F20$E19$\n")
        seat = ann.has("seat")
        assert ann.send("not JSON").refusal().startswith("bad-message")
        assert visit(gateway, **opening).press("left").has("seat") == seat
        assert wire.take(4) == b"LEFT"
