import pytest

from tests.support.web import PLAYER, cookie
from tetris_suite.screens.links import qr_code


@pytest.mark.slow
def test_new_qr_codes_are_rationed_and_the_usual_one_is_always_there(visit_fake_engine, visit):
    gateway, _, wire = visit_fake_engine({"type": "wall"})
    wire.send("A20#\n")

    def code(who, url):
        wall = visit(gateway, headers=cookie(who), type="wall").send(type="invite", url=url)
        return wall.has("invitation")["code"]

    codes = [code("eve", f"http://192.0.2.7/{number}") for number in range(5)]
    assert [bool(each) for each in codes] == [True, True, True, False, False]
    assert code("eve", "http://192.0.2.7/0") == codes[0]
    assert code("ann", "")
    assert code("ann", "http://laptop.lan/")


def test_a_whole_class_gets_codes_for_its_own_rooms(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine().port, password="a b")
    for number in range(12):
        seat = visit(gateway, **PLAYER, room=f"#{number}", password="a b")
        invitation = seat.send(type="invite", url="http://laptop.lan/").has("invitation")
        assert invitation["url"] == f"http://laptop.lan/?room=%23{number}"
        assert tuple(invitation["code"]) == qr_code(f"{invitation['url']}#password=a%20b")
