"""What a visitor is told, and is offered, when a game does not simply go on."""

from tests.support.browser import IN_CHROMIUM, PHONE
from tests.support.processes import STILL, eventually
from tests.support.web import LocalGateway
from tests.support.wire import Wire

pytestmark = IN_CHROMIUM
SMALL = ("--width", 4, "--height", 8, "--pieces", "O", "--countdown", 0, *STILL)
TOP_OUT = b"DROP\n" * 4
IS_MENU_UNCOVERED = """() => {
  const button = document.getElementById("open-menu");
  const { x, y, width } = button.getBoundingClientRect();
  return document.elementFromPoint(x + width / 2, y + 2) === button;
}"""


def test_a_match_from_its_start_to_its_hosts_end(start_engine, start_gateway, open_tab):
    engine = start_engine(*SMALL, "--boards", 3, "--first-to", 2)
    tab = open_tab(start_gateway(engine.port).port, "/?role=player&name=ann", PHONE)
    menu = tab.page.locator("#menu")
    tab.wait_for_text("Waiting for 2 more")
    tab.tap("Menu")
    menu.wait_for()
    bob, cat = (Wire.hello(engine.port, f"role=player name={name}") for name in ("bob", "cat"))
    menu.wait_for(state="hidden")

    tab.wait_for_top(".OO.", ".OO.")
    tab.press(*["Space"] * 4)
    tab.page.locator(".large", has_text="ann").get_by_text("KNOCKED OUT").wait_for()
    tab.page.locator(".board", has_text="cat").tap()
    tab.page.locator(".large", has_text="cat").wait_for()
    cat.send(b"PAUSE\n")
    tab.wait_for_text("cat paused.")

    engine.stop()
    tab.wait_for_text("The host ended the game.")
    assert tab.page.locator(".notice tr").count() == 4
    assert tab.page.locator(".notice button:visible").all_inner_texts() == ["Leave"]
    bob.close()


def test_leave_leaves_a_paused_game_and_no_banner_covers_the_menu(start_engine, open_tab):
    engine = start_engine(*SMALL)
    gateway = LocalGateway(engine.port)
    player = open_tab(gateway.port, "/?role=player", PHONE)
    player.wait_for_top(".OO.", ".OO.")
    chooser = Wire.hello(engine.port, "role=chooser")
    chooser.send(b"PAUSE\n")
    player.page.locator(".notice").get_by_role("button", name="Leave").tap()
    chooser.until(b"phase=over reason=quit")

    player.button("Make a room").wait_for()
    player.page.goto(f"{gateway.link}?role=spectator")
    player.wait_for_text("The player quit.")
    gateway.stop()
    player.wait_for_text("The host has stopped")
    player.wait_until(IS_MENU_UNCOVERED)
    eventually(lambda: not player.page.locator(".notice button:visible").count())
