"""The page's settings and sound, in Chromium."""

import json

import pytest

from tests.support.browser import DESKTOP, IN_CHROMIUM, PHONE
from tests.support.processes import STILL
from tests.support.wire import MARKER, FakeEngine, unused_port

pytestmark = IN_CHROMIUM

STORED = "tetris / settings"
READ_KEYS = """() => [...document.querySelectorAll("#keys > :not([hidden])")].map(
  (each) => each.textContent
)"""
RECORD_SOUND = """
window.notes = [];
window.vibrations = [];
navigator.vibrate = (ms) => vibrations.push(ms);
Object.defineProperty(BaseAudioContext.prototype, "state", { value: "running" });
OscillatorNode.prototype.start = function () { notes.push(Math.round(this.frequency.value)); };
OscillatorNode.prototype.stop = () => {};
"""
COUNT_MOVES = """() => {
  window.moves = [];
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (text) {
    const message = JSON.parse(text);
    if (message.seq) moves.push(message.action);
    send.call(this, text);
  };
}"""


def keys_listed(tab):
    return set(tab.page.evaluate(READ_KEYS))


def test_keys_follow_the_rules_and_then_the_visitors_changes(start_engine, start_gateway, open_tab):
    port = start_gateway(start_engine(*STILL, "--pieces", "T", "--countdown", 0).port).port
    tab = open_tab(port, "/?room=red&rules=modern", has_fake_clock=True)
    tab.wait_for_text("Z counter-clockwise")
    assert {"← left", "↑X rotate", "C hold"} < keys_listed(tab)
    tab.press("KeyZ", "Space")
    tab.wait_for_floor("....T.....", "...TT.....", "....T.....")

    tab.page.goto(f"http://127.0.0.1:{port}/?room=blue&role=player")
    tab.wait_for_top("...TTT....")
    assert {"Z← left", "'↑ rotate", "/↓ soft drop"} < keys_listed(tab)
    tab.press("Escape")
    tab.button("Settings").click()
    tab.button("left: Z").click()
    tab.press("KeyP")
    tab.wait_for_text("P is no longer for pause.")
    tab.button("right: X").click()
    tab.press("Escape")
    for label, ms in (("Repeat delay", "100"), ("Repeat rate", "0")):
        tab.page.get_by_label(label).fill(ms)
    tab.page.get_by_label("Soft drop, rows").select_option("instant")
    tab.page.get_by_label("Theme").select_option("colour-blind")
    tab.page.get_by_label("Ghost piece").uncheck()
    tab.button("Done").click()
    tab.wait_for_step_back()
    tab.button("Resume").click()
    tab.page.locator(".notice").wait_for(state="detached")
    assert {"P← left", "X→ right", "Space hard drop"} < keys_listed(tab)
    assert tab.page.evaluate("document.documentElement.style.getPropertyValue('--T')") == "#cc79a7"

    tab.page.goto(f"http://127.0.0.1:{port}/?room=green&role=player")
    tab.wait_for_top("...TTT....")
    assert "no-ghost" in tab.page.locator("html").get_attribute("class")
    tab.stop_clock()
    tab.page.evaluate(COUNT_MOVES)
    tab.press("KeyZ")
    tab.page.keyboard.down("KeyP")
    tab.page.clock.run_for(99)
    assert tab.page.evaluate("moves") == ["left"]
    tab.page.clock.run_for(200)
    tab.press("Slash")
    tab.page.clock.run_for(17)
    assert tab.page.evaluate("moves") == ["left"] * 3 + ["down"] * 18
    assert tab.well()[-2:] == ["TTT.......", ".T........"]


def test_keys_are_named_by_the_language_until_one_shows_the_layout(start_gateway, open_tab):
    german = {**DESKTOP, "locale": "de-DE"}
    script = "delete Navigator.prototype.keyboard"
    tab = open_tab(start_gateway(unused_port()).port, "/", german, script=script)

    def names_after(code, key):
        tab.page.dispatch_event("body", "keydown", {"code": code, "key": key})
        return tab.page.evaluate("""async () => {
          const { labelOf } = await import("./page/keys.js");
          return ["KeyZ", "Slash", "Quote", "KeyQ", "Digit1"].map(labelOf).join("");
        }""")

    assert names_after("KeyX", "x") == "Y-ÄQ1"
    assert names_after("KeyQ", "a") == "W!ÙA1"
    assert names_after("KeyZ", "z") == "Z/'Q1"
    assert names_after("Slash", "-") == "Z-'Q1"  # Spanish keyboards have it there too.
    assert names_after("KeyZ", ";") == ";-'Q1"


def test_damaged_or_blocked_storage_leaves_the_usual_settings(start_gateway, open_tab):
    tab = open_tab(start_gateway(unused_port()).port, "/")
    wrong = {"das": -1, "arr": 5, "preset": "gone", "addedKeys": None, "typed": {"KeyZ": 1}}
    blocked = "Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })"
    for script, arr in (
        (f"localStorage['{STORED}'] = '{{'", "35"),
        (f"localStorage['{STORED}'] = '{json.dumps(wrong)}'", "5"),
        (blocked, "35"),
    ):
        tab.context.add_init_script(script)
        tab.page.reload()
        tab.button("Settings").click()
        fields = [tab.page.get_by_label(label) for label in ("Repeat delay", "Repeat rate")]
        assert [field.input_value() for field in fields] == ["170", arr]
    tab.button("left: Z").click()
    tab.press("KeyJ")
    tab.button("left: J").wait_for()


def test_a_phone_sounds_and_vibrates_and_remembers_a_mute(start_gateway, open_tab):
    with FakeEngine() as engine:
        tab = open_tab(start_gateway(engine.port).port, "/?role=player", PHONE, script=RECORD_SOUND)
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player\nSTATUS phase=playing score=7\n")
    tab.page.locator("dd", has_text="7").wait_for()
    tab.tap("Hard drop")
    tab.wait_until("() => `${notes} ${vibrations}` === '165 8'")
    wire.send("CLEAR n=1 rows=1,2 points=100\n")
    tab.wait_until("() => `${notes} ${vibrations}` === '165,523,659,784 8,20'")

    tab.tap("Menu", "Mute")
    wire.send("STATUS phase=over score=7\n")
    tab.wait_until("() => vibrations.length === 3")
    assert tab.page.evaluate("notes.length") == 4
    assert json.loads(tab.page.evaluate(f"localStorage['{STORED}']"))["sound"] is False


@pytest.mark.parametrize("path", ["/?role=player", "/wall"])
def test_an_old_browser_is_told_what_it_needs(path, start_gateway, open_tab):
    tab = open_tab(start_gateway(unused_port()).port, path, script="CSS.supports = () => false")
    assert "It needs Safari 16" in tab.page.inner_text("body")
    assert tab.page.locator("dialog[open]").count() == 0
    tab.errors.clear()  # The page's own scripts stop at the first element that they miss.
