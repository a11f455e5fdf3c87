"""The page in a real Chromium, read from its text and from the pixels of its wells."""

import os
import re
import shutil

import pytest

from tests.support.processes import PATIENCE

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
DESKTOP = {"viewport": {"width": 1000, "height": 600}}
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
IN_CHROMIUM = [
    pytest.mark.slow,
    pytest.mark.xdist_group("chromium"),  # One worker then runs them all, a browser at a time.
    pytest.mark.skipif(
        not CHROMIUM,
        reason="needs a browser: sudo apt install chromium, or set CHROMIUM to the path of Chrome",
    ),
]
"""A module that uses `open_tab` has this as its `pytestmark`."""

_UNWANTED_FEATURES = (
    # Even without a screen, each window would load its address bar's popups as web pages. They
    # take four times the CPU of all the rest of a new tab.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "PreloadTopChromeWebUI",
    # Each tab would also start a second process, in case it was needed.
    "SpareRendererForSitePerProcess",
    # This list replaces Playwright's own, from which these are kept.
    "PaintHolding",
    "MediaRouter",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "PreconnectToSearch",
    "AimEnabled",
    "LensOverlay",
)
_ARGUMENTS = [
    "--disable-gpu",
    "--disable-software-rasterizer",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
# The top row comes first. Each cell is read beside its mark. A ghost piece is too faint to count.
_READ_WELL = """(canvas) => {
  const columns = Number(getComputedStyle(canvas).getPropertyValue("--columns"));
  if (!columns || !canvas.ariaLabel) return []; // It is being replaced, or is yet to be drawn.
  const size = canvas.width / columns, style = getComputedStyle(document.body);
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  const shapeAt = (x, y) => {
    const at = 4 * (Math.floor((y + 0.5) * size) * canvas.width + Math.floor((x + 0.15) * size));
    const colour = "#" + [0, 1, 2].map((n) => data[at + n].toString(16).padStart(2, "0")).join("");
    const shape = [..."IOTSZJLG"].find((each) => style.getPropertyValue(`--${each}`) === colour);
    return data[at + 3] === 255 ? (shape ?? "?") : ".";
  };
  const row = (y) => Array.from({ length: columns }, (_, x) => shapeAt(x, y)).join("");
  return Array.from({ length: canvas.height / size - 1 }, (_, y) => row(y + 1));
}"""
_HAS_ROWS = f"""({{ rows, start }}) => {{
  const canvas = document.querySelector(".well > canvas");
  return canvas && `${{({_READ_WELL})(canvas).slice(start).slice(0, rows.length)}}` === `${{rows}}`;
}}"""


def launch_chromium(playwright, home):
    """Start a browser that can reach nothing but 127.0.0.1."""
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    return playwright.chromium.launch(executable_path=CHROMIUM, env=env, args=_ARGUMENTS)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Playwright keeps an event loop running on this thread, so it must end with the module."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch_chromium(playwright, home=tmp_path_factory.mktemp("browser"))


@pytest.fixture
def open_tab(browser):
    tabs = []

    def start(port, path, device=DESKTOP, **more):
        tabs.append(Tab(browser, f"http://127.0.0.1:{port}{path}", device, **more))
        return tabs[-1]

    yield start
    for tab in tabs:
        tab.context.close()
        assert tab.errors == []


class Tab:
    """A tab has cookies and storage of its own, as another person's browser would."""

    def __init__(self, browser, url, device, has_fake_clock=False, script=None):
        self.context = browser.new_context(**device)
        self.context.set_default_timeout(PATIENCE * 1000)
        self.page = self.context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note)
        if has_fake_clock:
            self.page.clock.install()
        if script:
            self.context.add_init_script(script)
        self.page.goto(url)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def tap(self, *labels):
        for label in labels:
            self.button(label).tap()

    def button(self, label):
        return self.page.get_by_role("button", name=label, exact=True)

    def swipe(self, *, dx=0, dy=0, seconds):
        """Swipe from the middle of the well. The events carry their own times."""
        box = self.page.locator(".well").first.bounding_box()
        devtools = self.context.new_cdp_session(self.page)
        x = box["x"] + box["width"] / 2
        y = box["y"] + box["height"] / 2
        start = self.page.evaluate("Date.now() / 1000")
        for kind, share in (("Start", 0), ("Move", 0.5), ("Move", 1), ("End", 1)):
            points = [] if kind == "End" else [{"x": x + dx * share, "y": y + dy * share}]
            at = start + seconds * share
            event = {"type": f"touch{kind}", "touchPoints": points, "timestamp": at}
            devtools.send("Input.dispatchTouchEvent", event)

    def stop_clock(self):
        """Stop a fake clock. The page then draws only when a test runs the clock on."""
        self.page.clock.pause_at(self.page.evaluate("Date.now()") / 1000 + 60)

    def wait_until(self, function, argument=None):
        # Playwright's own way is to ask for every frame, which keeps the browser drawing.
        self.page.wait_for_function(function, arg=argument, polling=30)

    def wait_for_step_back(self):
        """A replay or Settings takes the browser back as it closes, which could cancel a `goto`."""
        self.wait_until("() => navigation.canGoForward")

    def wait_for_text(self, text):
        self.page.get_by_text(text).locator("visible=true").first.wait_for()

    def well(self):
        return self.page.locator(".well > canvas").first.evaluate(_READ_WELL)

    def wait_for_top(self, *rows):
        self._wait_for_rows(rows, start=0)

    def wait_for_floor(self, *rows):
        self._wait_for_rows(rows, start=-len(rows))

    def next_frame(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def _wait_for_rows(self, rows, start):
        self.wait_until(_HAS_ROWS, {"rows": rows, "start": start})

    def _note(self, message):
        if message.type == "error" and not re.search("WebSocket connection|net::", message.text):
            self.errors.append(message.text)
