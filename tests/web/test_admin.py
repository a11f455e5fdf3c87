import os

from tests.support.processes import STILL
from tests.support.web import PLAYER


def test_only_the_admin_moderates(start_engine, start_gateway, visit):
    engine = start_engine(*STILL, env=os.environ | {"TETRIS_ADMIN_PASSWORD": "key"})
    gateway = start_gateway(engine.port)
    ann = visit(gateway, **PLAYER, name="ann", room="red")
    ann.has("seat")
    assert visit(gateway, type="wall", admin="guess").refusal().startswith("bad-admin")
    visit(gateway, type="wall").send(type="close", room="red").send(type="invite").has("invitation")
    admin = visit(gateway, type="wall", admin="key").send(type="close", room="red")
    assert admin.has("done") == "Closed the room."
    assert ann.refusal().startswith("removed The host has closed the room.")
