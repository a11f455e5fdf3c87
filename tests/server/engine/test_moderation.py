"""`tetris rooms --kick` and `--close`."""

import os

import pytest

from tests.support.processes import STILL, error_line, tetris
from tests.support.wire import Wire
from tetris_suite.client import RefusedError, connect


def as_admin(password):
    return {"env": os.environ | {"TETRIS_ADMIN_PASSWORD": password}}


def test_the_admin_removes_a_person_and_closes_a_room(start_engine):
    engine = start_engine(*STILL, "--password", "lemon", **as_admin("blue key"))

    def rooms(*options, password="blue key"):
        return tetris("rooms", "--port", engine.port, *options, **as_admin(password))

    ann = connect(port=engine.port, name="ann b", room="red", password="lemon")
    bob = Wire.hello(engine.port, "role=player name=bob password=lemon")
    assert "password is wrong" in error_line(rooms("--kick", "bob", password="lemon"))
    assert "nobody here is called bobb; did you mean bob?" in error_line(rooms("--kick", "bobb"))
    assert rooms("--kick", "ann b").stdout == "Removed ann b.\n"
    with pytest.raises(RefusedError, match="The host has removed you"):
        list(ann)
    assert rooms("--close", "main").stdout == "Closed room main.\n"
    assert bob.rest().endswith(b"ERROR removed The host has closed the room.\n")
    assert Wire.hello(engine.port, "role=player password=lemon").state
    engine.wait_for_log("the admin closed room main")
    assert "blue" not in engine.log


def test_without_the_admin_password_it_says_where_that_goes():
    assert "Set TETRIS_ADMIN_PASSWORD" in error_line(tetris("rooms", "--close", "red"))
