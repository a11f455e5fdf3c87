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


def test_a_visit_outlasts_its_gateway_unless_it_was_ended_or_the_password_changed(
    start_engine, start_gateway, visit, tmp_path
):
    engine = start_engine(env=os.environ | {"TETRIS_ADMIN_PASSWORD": "key"})

    def restart(admin_password="key", ticket=None):
        return start_gateway(
            engine.port, admin_password=admin_password, admin_ticket=ticket, private_folder=tmp_path
        )

    first = restart(ticket="first")
    kept = visit(first, type="wall", ticket="first").has("visit")
    leaving = visit(first, type="wall", admin="key")
    ended = leaving.has("visit")
    leaving.send(type="end-visit").send(type="invite").has("invitation")
    (file,) = tmp_path.glob("visit-*")
    assert (kept in file.name, file.read_bytes(), file.stat().st_mode & 0o777) == (
        False,
        b"",
        0o600,
    )

    second = restart(ticket="second")
    admin = visit(second, type="wall", visit=kept).send(type="close", room="red")
    assert admin.has("done") == "That room had gone already."
    for gateway, proof in [
        (second, {"visit": ended}),
        (second, {"visit": file.name.removeprefix("visit-")}),
        (second, {"ticket": "first"}),
        (restart("another"), {"visit": kept}),
        (restart(None), {"visit": kept}),
    ]:
        assert visit(gateway, type="wall", **proof).refusal().startswith("bad-admin")
