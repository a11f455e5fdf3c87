"""The way into a game, in Chromium: the room form, an invitation, and the bots' buttons."""

import contextlib

import pytest

from tests.support.browser import CHROMIUM, PHONE
from tests.support.processes import STILL
from tests.support.wire import Wire

pytestmark = [
    pytest.mark.slow,
    pytest.mark.xdist_group("chromium"),
    pytest.mark.skipif(not CHROMIUM, reason="needs a browser"),
]


def test_a_room_is_made_joined_by_its_invitation_and_filled_by_a_bot(
    start_engine, start_gateway, open_tab
):
    engine = start_engine(*STILL, "--countdown", 0)
    port = start_gateway(engine.port).port
    Wire.hello(engine.port, "role=player room=old").close()

    ann = open_tab(port, "/")
    ann.page.get_by_label("Your name").fill("ann")
    ann.button("Make a room").click()
    ann.page.get_by_label("Game").select_option("none")
    ann.page.get_by_label("Players").fill("3")
    name = ann.page.locator("#room-name")
    name.fill("Old")
    assert "There is such a room" in name.evaluate("(box) => box.validationMessage")
    name.fill("a & b")
    last_field = ann.page.locator("#room-fields label").last.bounding_box()
    assert ann.button("Start").bounding_box()["y"] > last_field["y"]
    ann.button("Start").click()
    ann.wait_for_text(f"http://127.0.0.1:{port}/?room=a%20%26%20b")

    bob = open_tab(port, "/?room=a%20%26%20b&role=player", PHONE)  # He has no name yet.
    bob.tap("Choose in room a & b")
    assert bob.page.locator("#whose button").all_inner_texts() == [
        "ann",
        "board 2",
        "board 3",
        "Cancel",
    ]
    bob.page.locator("#whose button").last.tap()
    bob.page.get_by_label("Your name").fill("bob")
    bob.press("Enter")
    ann.wait_for_text("ann, bob")

    bob.page.locator(".notice").get_by_label("Add normal bot").tap()
    ann.page.get_by_label("normal-bot's board").wait_for()
    with contextlib.closing(Wire.hello(engine.port, "role=spectator room=a%20%26%20b")) as watcher:
        ann.page.reload()  # The room is no longer new, but it is hers.
        ann.page.get_by_label("ann's board").wait_for()
        assert b"players=ann,bob,normal-bot" in watcher.sync("ROOMS")
