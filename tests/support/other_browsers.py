"""The page in Debian's Firefox and WebKitGTK, which Playwright cannot drive.

Both take WebDriver's commands: WebKit over HTTP, and Firefox over its own protocol, Marionette.
"""

import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from http.client import HTTPConnection

from tests.support.processes import PATIENCE, eventually
from tests.support.wire import unused_port

FIREFOX = shutil.which("firefox-esr")
WEBKIT = shutil.which("Xvfb") and shutil.which("WebKitWebDriver")

_FIREFOX_PREFERENCES = {
    # Marionette turns off updates and telemetry. Without names, nothing else can be reached either.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "media.volume_scale": "0.0",
    # Each of these would start a process that the test has no use for.
    "browser.newtab.preload": False,
    "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "extensions.webextensions.remote": False,
    "fission.autostart": False,
    "media.rdd-process.enabled": False,
    "network.process.enabled": False,
}
_WEBKIT_PATHS = {
    "Navigate": "url",
    "Back": "back",
    "ElementClick": "element/{id}/click",
    "ExecuteScript": "execute/sync",
    "PerformActions": "actions",
}
_FIND_BUTTON = """(text) => [...document.querySelectorAll("button")].find(
  (each) => each.offsetWidth && !each.disabled && each.textContent.includes(text),
)"""


class Window:
    """A window is driven by a function that sends it one command, and returns the answer."""

    def __init__(self, send):
        self._send = send

    def open(self, url):
        self._send("Navigate", url=url)

    def go_back(self):
        self._send("Back")

    def evaluate(self, function, *arguments):
        script = f"return ({function})(...arguments)"
        return self._send("ExecuteScript", script=script, args=arguments)

    def wait_until(self, function, *arguments):
        return eventually(lambda: self.evaluate(function, *arguments), f"{function} {arguments}")

    def wait_for_text(self, text):
        self.wait_until("(text) => document.body?.innerText.includes(text)", text)

    def press(self, keys):
        steps = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self._send("PerformActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def click(self, text):
        (reference,) = self.wait_until(_FIND_BUTTON, text).values()
        self._send("ElementClick", id=reference)


@contextmanager
def firefox(home):
    port = unused_port()
    preferences = {**_FIREFOX_PREFERENCES, "marionette.port": port}
    lines = [f'user_pref("{name}", {json.dumps(value)});' for name, value in preferences.items()]
    (home / "user.js").write_text("\n".join(lines))
    command = [FIREFOX, "--headless", "--marionette", "--no-remote", "--profile", home]
    with _running(command, home), _connect(port) as link, link.makefile("rb") as stream:

        def read():
            length = b"".join(iter(lambda: stream.read(1).strip(b":"), b""))
            return json.loads(stream.read(int(length)))

        def send(name, **parameters):
            message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
            link.sendall(b"%d:%s" % (len(message), message))
            _, _, error, result = read()
            assert not error, error
            return result.get("value")

        read()  # Its greeting.
        send("NewSession")
        yield Window(send)


@contextmanager
def webkit(home):
    port = unused_port()
    with ExitStack() as stack:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-extension", "GLX"]
        screen = stack.enter_context(_running(command, home, stdout=subprocess.PIPE))
        display = f":{int(screen.stdout.readline())}"
        driver = [WEBKIT, f"--port={port}"]
        stack.enter_context(
            _running(driver, home, DISPLAY=display, WEBKIT_DISABLE_COMPOSITING_MODE="1")
        )
        _connect(port).close()
        link = HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        stack.callback(link.close)

        def post(path, **parameters):
            link.request("POST", path, json.dumps(parameters))
            response = link.getresponse()
            value = json.load(response)["value"]
            assert response.status == 200, value
            return value

        session = post("/session", capabilities={})["sessionId"]

        def send(name, **parameters):
            path = _WEBKIT_PATHS[name].format_map(parameters)
            return post(f"/session/{session}/{path}", **parameters)

        yield Window(send)


@contextmanager
def _running(command, home, stdout=subprocess.DEVNULL, **variables):
    """Run a program apart from the user's desktop, and end it with all that it has started."""
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TMPDIR": str(home),
        "XDG_RUNTIME_DIR": str(home),
        "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
        "NO_AT_BRIDGE": "1",
        # No sound may come out of the user's speakers.
        "PULSE_SERVER": f"unix:{home}/no-sound",
        "GST_PLUGIN_FEATURE_RANK": "pulsesink:0,jackaudiosink:0,osssink:0,oss4sink:0,alsasink:0",
        **variables,
    }
    with subprocess.Popen(command, env=env, stdout=stdout, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


def _connect(port):
    links = []

    def connects():
        with suppress(ConnectionRefusedError):
            links.append(socket.create_connection(("127.0.0.1", port), timeout=PATIENCE))
        return links

    eventually(connects, "the browser to listen")
    return links[0]
