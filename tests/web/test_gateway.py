import select
import socket

from tests.support.web import PLAYER
from tests.support.wire import unused_port
from tetris_suite.core.protocol.dialect import Dialect

FIRST_PIECE = b"D21$E21$F21$E20$\r\n"
DIALECT = Dialect(eol="crlf", bottom_row=2)


def test_a_lobby_does_not_start_the_game_of_an_unknown_engine(start_gateway, visit):
    with socket.create_server(("127.0.0.1", 0)) as engine:
        lobby = visit(start_gateway(engine.getsockname()[1]), type="lobby")
        assert [room["name"] for room in lobby.has("rooms")] == ["main"]
        assert lobby.frame["mayLook"]
        assert select.select([engine], [], [], 0)[0] == []


def test_two_people_cannot_make_the_same_room(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine("--no-record").port)
    assert visit(gateway, type="lobby").has("form")  # Its process shows that it is ours.
    wanted = {**PLAYER, "room": "red", "boards": 2, "new": 1}
    proof = visit(gateway, **wanted, name="ann").has("seat")
    assert visit(gateway, **wanted, name="bob").refusal().startswith("room-exists")
    assert visit(gateway, **wanted, name="ann", token=proof["token"]).has("game")["room"] == "red"


def test_looking_for_rooms_takes_no_seat_from_a_visitor_on_a_quiz_protocol_engine(
    visit_fake_engine, visit
):
    gateway, lobby, wire = visit_fake_engine({"type": "lobby", "look": 1}, dialect=DIALECT)
    wire.send(FIRST_PIECE)
    for each in (lobby, visit(gateway, type="lobby")):
        assert "by order of arrival" in each.has("rooms")[0]["about"]
    ann = visit(gateway, **PLAYER)
    assert sorted(ann.has("piece")["cells"]) == [[3, 19], [4, 18], [4, 19], [5, 19]]
    wall = visit(gateway, type="wall")
    assert wall.until(lambda frame: frame.get("rooms"))["rooms"][0][0] == "main"
    ann.close()
    again = visit(gateway, **PLAYER, **ann.frame["seat"]).press("drop", "left")
    assert wire.take(6) == b"LEFT\r\n"
    wire.close()
    assert again.until(lambda frame: frame.get("notice"))["notice"]["title"] == "GAME OVER"


def test_a_quiz_protocol_seat_is_kept_for_20_s_after_its_latest_page_has_gone(
    visit_fake_engine, visit
):
    gateway, page, wire = visit_fake_engine(PLAYER, dialect=DIALECT)
    wire.send(FIRST_PIECE)
    seat = page.has("seat")
    for _ in range(2):
        assert page.send("not JSON").refusal().startswith("bad-message")
        gateway.skip(12)
        page = visit(gateway, **PLAYER, **seat)
        assert page.has("seat") == seat
    assert page.send("not JSON").refusal().startswith("bad-message")
    gateway.skip(20)
    assert wire.rest() == b""


def test_without_an_engine_a_visitor_is_told_so(start_gateway, visit):
    gateway = start_gateway(unused_port())
    for opening in (PLAYER, {"type": "lobby", "look": 1}, {"type": "wall"}):
        assert "Ask the host whether it is running" in visit(gateway, **opening).refusal()
