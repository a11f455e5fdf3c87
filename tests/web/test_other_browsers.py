"""The page, in Firefox and WebKit."""

import pytest

from tests.support.other_browsers import FIREFOX, WEBKIT, firefox, webkit
from tests.support.processes import STILL

SMALL = ("--width", 4, "--height", 8, "--pieces", "O", "--countdown", 0, *STILL)
WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("keydown", (event) => {
    if (!event.defaultPrevented) faults.push(`${event.key} went to the browser`);
  });
}"""
# WebDriver has no long press that selects. Firefox's `auto` is whatever the parent has.
SELECTABLE = """() => [...document.querySelectorAll("body, body :not(.invitation, .invitation *)")]
  .filter((each) => each.offsetWidth && getComputedStyle(each).webkitUserSelect === "text")
  .map((each) => each.tagName)
"""
HAS_BLOCKS = """() => {
  const well = document.querySelector(".well > canvas");
  return well?.getContext("2d").getImageData(0, 0, well.width, well.height).data.some(Boolean);
}"""


def needs(program, packages):
    return pytest.mark.skipif(not program, reason=f"needs: sudo apt install {packages}")


@pytest.mark.parametrize(
    "start_browser",
    [
        pytest.param(firefox, marks=needs(FIREFOX, "firefox-esr")),
        pytest.param(webkit, marks=needs(WEBKIT, "webkit2gtk-driver xvfb")),
    ],
)
def test_a_game_is_played_from_the_lobby_to_its_result(
    start_browser, start_engine, start_gateway, home
):
    port = start_gateway(start_engine(*SMALL).port).port
    with start_browser(home) as window:
        window.open(f"http://127.0.0.1:{port}/")
        window.click("Make a room")
        window.click("Start")
        window.wait_until(HAS_BLOCKS)
        window.evaluate(WATCH)
        window.press("z'/ x ")
        window.wait_until("() => /Lines\\s*2/.test(document.body.innerText)")

        window.click("Menu")
        window.press("/'")  # They are no moves now, and must not open Quick Find.
        assert window.evaluate(SELECTABLE) == []
        window.click("Resume")
        window.wait_until("() => !/paused/i.test(document.body.innerText)")

        window.press(" " * 4)
        window.wait_for_text("GAME OVER")
        assert window.evaluate("() => faults") == []

        window.go_back()
        window.wait_for_text("Make a room")
        window.wait_until("() => !document.querySelector('dialog[open]')")
