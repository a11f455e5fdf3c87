import pytest

from tests.support.web import cookie


@pytest.mark.slow
def test_new_qr_codes_are_rationed_and_the_usual_one_is_always_there(visit_fake_engine, visit):
    gateway, _, wire = visit_fake_engine({"type": "lobby"})
    wire.send("A20#\n")

    def code(who, url):
        wall = visit(gateway, headers=cookie(who), type="wall").send(type="invite", url=url)
        return wall.has("invitation")["code"]

    codes = [code("eve", f"http://192.0.2.7/{number}") for number in range(5)]
    assert [bool(each) for each in codes] == [True, True, True, False, False]
    assert code("eve", "http://192.0.2.7/0") == codes[0]
    assert code("ann", "")
    assert code("ann", "http://laptop.lan/")
