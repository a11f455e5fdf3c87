"""The scores and a replay, in Chromium."""

import re

from tests.support.browser import IN_CHROMIUM, PHONE
from tests.support.legibility import SIZES, unreadable, unreadable_at_each_size
from tests.support.processes import STILL
from tests.support.web import LocalGateway
from tests.support.wire import Wire

pytestmark = IN_CHROMIUM

MARKUP = "<b>ann</b>"
SMALL = ("--width", 4, "--height", 8, "--pieces", "O", "--countdown", 0, *STILL)


def test_a_game_is_watched_from_its_result_and_downloaded_from_the_scores(
    start_engine, start_gateway, open_tab
):
    gateway = start_gateway(start_engine(*SMALL, "--password", "pä").port, password="pä")
    tab = open_tab(gateway.port, f"/?role=player&name={MARKUP}#password=pä")
    tab.wait_for_top(".OO.")
    tab.press(*["Space"] * 4)
    tab.button("Watch replay").click()
    replay = tab.page.frame_locator("iframe")
    replay.get_by_text("GAME OVER").wait_for()
    replay.get_by_text(MARKUP, exact=True).wait_for()
    tab.press("[")
    replay.get_by_text("Piece 4").wait_for()
    with tab.context.expect_page() as taken_over:
        tab.press("t")
    taken_over.value.get_by_text("Classic practice").wait_for()
    taken_over.value.locator('canvas[aria-label$="6 rows high"]').wait_for()
    taken_over.value.close()
    tab.press("Escape")
    tab.page.locator("iframe").wait_for(state="detached")
    tab.wait_for_step_back()
    tab.button("Watch replay").click()
    tab.page.go_back()
    tab.page.locator("iframe").wait_for(state="detached")
    tab.press("r")  # The seat is still the player's.
    tab.wait_for_floor("....")

    tab.page.goto(f"{gateway.link}scores")
    tab.wait_for_text(MARKUP)
    with tab.page.expect_download() as download:
        tab.button("Download").click()
    assert download.value.path().read_text().startswith("tetris-replay")
    assert unreadable_at_each_size(tab, SIZES[:1]) == []

    tab.page.goto(f"{gateway.link}scores?replay={download.value.suggested_filename}")
    tab.wait_for_text(" of 0:")
    tab.press("[")
    tab.wait_for_text(re.compile(r"Piece \d"))
    assert unreadable_at_each_size(tab, SIZES[:2]) == []


def test_when_the_host_quits_a_replay_can_be_closed_and_no_dead_button_is_left(
    start_engine, open_tab
):
    engine = start_engine(*SMALL)
    gateway = LocalGateway(engine.port)
    player = Wire.hello(engine.port, "role=player name=ann")
    player.send("DROP\n" * 4)
    player.until(b"RANK")
    lobby = open_tab(gateway.port, "/", PHONE)
    lobby.button("Watch in room main").wait_for()
    lobby.tap("Make a room")
    scores = open_tab(gateway.port, "/scores", PHONE)
    scores.tap("Watch")
    replay = scores.page.frame_locator("iframe")
    replay.get_by_text("GAME OVER").wait_for()

    gateway.stop()
    replay.get_by_text("The host has stopped").wait_for()
    replay.get_by_role("button", name="Close").tap()
    scores.page.locator("#tables [inert]").wait_for()
    lobby.wait_for_text("The host has stopped")
    assert lobby.page.locator("#new-room .primary").is_disabled()
    assert lobby.page.locator("#rooms li").count() == 0
    assert unreadable(lobby) == []
    player.close()
