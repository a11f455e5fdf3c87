"""Every text of every screen can be read, in small windows and on a projector.

To load and to resize a page takes far longer than to draw it. So a game's frames are taken from a
real gateway first, and one page is then shown them all, at one size after another.
"""

import json
import re
import socket
from contextlib import ExitStack

import pytest
from websockets.sync.client import connect

from tests.support.browser import DESKTOP, IN_CHROMIUM, PHONE, Tab
from tests.support.legibility import SIZES, unreadable, unreadable_at_each_size
from tests.support.processes import PATIENCE, STILL, eventually
from tests.support.relay import Relay
from tests.support.wire import MARKER, FakeEngine, Wire
from tetris_suite.arena.tournament.spectator_relay import SpectatorRelay
from tetris_suite.core.protocol.messages import Placing, Ranking

pytestmark = IN_CHROMIUM

PUPILS = [
    *("Alexander", "Alexandra", "Christopher", "Ann", "Bob", "Cleo", "Dev", "Eva", "Finn", "Gus"),
    *("Hana", "Ivo", "Jo", "Kai", "Lena", "Mohammed", "Nia", "Olu", "Priya", "Quinn", "Rosa"),
    *("Sam", "Tom", "Maximiliane-Wilhelmina"),
]
TOP_OUT = "DROP\n" * 20
NARROWEST_WELL = 120
BOX_OF = "(selector) => document.querySelector(selector).getBoundingClientRect().toJSON()"
PLANT = """(style) => {
  document.querySelector("#planted").style.cssText = `position: fixed; top: 0; ${style}`;
}"""
PAGE_TO_PLANT_ON = """
<p style="position: fixed; top: 99px">Other words</p>
<hr style="position: fixed; inset: 200px 0 0; background: red">
<p id="planted">Planted&nbsp;words</p>"""
FAKE_SOCKET = """window.WebSocket = class {
  constructor() {
    window.receive = (message) => this.onmessage({ data: JSON.stringify(message) });
    setInterval(receive, 500, { ping: "1" });
  }
  send() {}
}"""
SHOW = """({ invitation, ...frame }) => {
  receive(frame);
  if (invitation) receive({ invitation });
}"""


class Seat:
    """A seat at a gateway gathers the frames that a page would be sent."""

    def __init__(self, socket, **wanted):
        self._socket = socket
        self.frame = {"bots": None}
        self.send(type="join", name="Josephine", **{"role": "player"} | wanted)

    def send(self, **message):
        self._socket.send(json.dumps(message))

    def frame_with(self, text):
        while text not in json.dumps(self.frame):
            message = json.loads(self._socket.recv(PATIENCE))
            if "ping" in message:
                self.send(type="pong", ping=message["ping"])
            else:
                self.frame = self.frame | message
        return self.frame


@pytest.fixture
def take_seat():
    with ExitStack() as stack:

        def take(gateway, **wanted):
            socket = connect(f"ws://127.0.0.1:{gateway.port}/ws", max_queue=None)
            return Seat(stack.enter_context(socket), **wanted)

        yield take


def seat_players(engine, room, names, fields=""):
    return [Wire.hello(engine.port, f"role=player room={room} {fields} name={n}") for n in names]


def frames_of_rooms(engine, gateway, take_seat):
    """Return a frame of each kind of room, and in each role."""
    playing = '"phase": "playing"'
    waiting = take_seat(gateway, room="alone", boards=2)
    waiting.send(type="invite", url="http://192.168.100.200:7080/")
    waiting.frame_with('"skills"')
    frames = {"the waiting room": waiting.frame_with('"invitation"')}
    frames["practice"] = take_seat(gateway, room="own", mode="practice").frame_with(playing)

    rivals = seat_players(engine, "two", PUPILS[-1:], "boards=2")
    frames["two boards"] = take_seat(gateway, room="two").frame_with(playing)
    rivals += seat_players(engine, "three", PUPILS[:2], "boards=3 mode=sprint")
    frames["a race of three"] = take_seat(gateway, room="three").frame_with(playing)
    frames["a chooser"] = take_seat(gateway, room="three", role="chooser").frame_with('"shapes": [')

    rivals += seat_players(engine, "duel", PUPILS[:1], "duel=live")
    token = re.search(r"token=\S+", rivals[-1].state.decode())[0]
    rivals.append(Wire.hello(engine.port, f"role=chooser room=duel {token}"))
    frames["a duel"] = take_seat(gateway, room="duel").frame_with('"shapes": [')
    watcher = take_seat(gateway, room="duel", role="spectator")
    frames["a duel's spectator"] = watcher.frame_with('"shapes": [')

    seven = seat_players(engine, "eight", PUPILS[:7], "boards=8")
    eighth = take_seat(gateway, room="eight")
    eighth.frame_with(playing)
    seven[0].send(TOP_OUT)
    frames["eight boards, with one out"] = eighth.frame_with("8th")
    for rival in seven[1:]:
        rival.send(TOP_OUT)
    frames["a match's result"] = eighth.frame_with('"replay": "')
    return frames


def frames_of_a_long_sprint(start_gateway, take_seat):
    """Return frames with figures that no test has the time to play for."""
    with FakeEngine() as engine:
        seat = take_seat(start_gateway(engine.port))
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player rules=modern mode=sprint preview=5\n")
    wire.send("SEATS player=Josephine spectators=12\n")
    wire.send("STATUS phase=waiting wait=countdown countdown=3\n")
    frames = {"a countdown": seat.frame_with("GET READY")}
    counts = "score=123456 rows=40 level=12 pieces=104 time=754320"
    wire.send(f"STATUS phase=playing {counts}\n")
    frames["large figures"] = seat.frame_with("123456")
    splits = "201000,402000,603000,754320"
    wire.send(f"RESULT clears=4,4,4,4 spins=2 splits={splits} keys=321 faults=12\n")
    wire.send(f"STATUS phase=over reason=finished {counts}\n")
    wire.send(f"RANK place=1 of=12 best=123456 best-time=754320 new-best=1 best-splits={splits}\n")
    frames["a sprint's result"] = seat.frame_with("New best")
    return frames


def faults_of_frame(tab, frame):
    tab.page.evaluate(SHOW, frame)
    faults = unreadable(tab)
    well = tab.page.evaluate(BOX_OF, ".large .well")
    kind = frame["notice"] and frame["notice"]["kind"]
    if kind == "countdown":
        if tab.page.evaluate(BOX_OF, ".notice")["bottom"] > well["top"] + well["height"] / 2:
            faults.append("the countdown covers a dig's rows")
    elif kind is None and well["width"] < NARROWEST_WELL and frame["game"]["role"] == "player":
        faults.append(f"the well is only {well['width']} px wide")
    return faults


def test_each_kind_of_unreadable_text_is_found(browser):
    tab = Tab(browser, "about:blank", DESKTOP)
    tab.page.set_content(PAGE_TO_PLANT_ON)
    for style, fault in {
        "": None,
        "font-size: 9.6px": "is only 9.6 px",
        "width: 40px; overflow: hidden; text-overflow: ellipsis": "is clipped",
        "left: 99%": "is off the screen",
        "width: 40px; background: red": "spills out of its box",
        "top: 300px; z-index: -1": "is covered",
        "top: 99px": 'runs into "Other words"',
    }.items():
        tab.page.evaluate(PLANT, style)
        assert unreadable(tab)[-1:] == ([f'"Planted\xa0words" {fault}'] if fault else [])
    tab.context.close()


def test_the_lobby_and_every_kind_of_game_fit(start_engine, start_gateway, open_tab, take_seat):
    engine = start_engine(*STILL, "--countdown", 0, "--rules", "modern", "--first-to", 1)
    gateway = start_gateway(engine.port)
    frames = frames_of_rooms(engine, gateway, take_seat)
    frames |= frames_of_a_long_sprint(start_gateway, take_seat)

    tab = open_tab(gateway.port, "/", PHONE)
    tab.wait_for_text("eight")
    assert unreadable_at_each_size(tab) == []
    tab.button("Choose in room eight").click()
    assert unreadable_at_each_size(tab, SIZES[:2]) == []
    tab.press("Escape")
    tab.button("Make a room").click()
    assert unreadable_at_each_size(tab, SIZES[:2]) == []

    tab.page.add_init_script(FAKE_SOCKET)
    tab.page.goto(f"{gateway.link}?role=player&name=Josephine")
    faults = []
    for width, height in SIZES:
        tab.page.set_viewport_size({"width": width, "height": height})
        if (width, height) == SIZES[-1]:  # It has a list of keys, and no buttons.
            tab.page.evaluate("document.querySelector('.touch').classList.remove('touch')")
        for screen, frame in frames.items():
            faults += [
                f"{screen}, {width}x{height}: {each}" for each in faults_of_frame(tab, frame)
            ]
    assert faults == []

    faults_of_frame(tab, frames["practice"])
    tab.button("Menu").click()
    assert unreadable_at_each_size(tab, SIZES[:2]) == []
    tab.button("Settings").click()
    assert unreadable_at_each_size(tab, SIZES[:2]) == []


def test_a_tournaments_final_standings_fill_the_wall_and_outlast_it(start_gateway, open_tab):
    names = [*PUPILS[:29], "Supercalifragilistics"]
    placings = [Placing(rank, name, "12-3-45") for rank, name in enumerate(names, start=1)]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        SpectatorRelay(listener).scores = [Ranking("Final standings", final=True), *placings]
        with Relay(start_gateway(listener.getsockname()[1]).port) as network:
            tab = open_tab(network.port, "/wall")
            tab.wait_for_text("Final standings")
            assert unreadable(tab, smallest=16) == []
            tab.page.evaluate("document.body.classList.add('needs-host')")
    tab.wait_until("() => document.body.inert")
    assert tab.page.locator("#final .name:visible").all_text_contents() == names
    assert tab.page.locator(".problem").first.text_content() == ""


def test_a_class_can_read_the_wall_and_everyone_finds_their_name(
    start_engine, start_gateway, open_tab
):
    options = ("--countdown", 0, "--mode", "ultra", "--first-to", 1, "--seed", 1)
    engine = start_engine(*STILL, *options)
    players = [seat_players(engine, f"desk{n}", [name])[0] for n, name in enumerate(PUPILS)]
    for player in players:
        player.send(TOP_OUT)
        player.until(b"RANK")
    tab = open_tab(start_gateway(engine.port).port, "/wall")

    def faults_on_projectors():
        faults = unreadable_at_each_size(tab, [(1920, 1080)], smallest=19)
        return faults + unreadable_at_each_size(tab, [(1280, 720)], smallest=12.8)

    def turn_pages_to_find(texts, selector):
        missing = set(texts)

        def are_all_found():
            tab.press("ArrowRight")
            assert unreadable(tab) == []
            missing.difference_update(tab.page.locator(f"{selector}:visible").all_text_contents())
            return not missing

        eventually(are_all_found, missing)

    tab.wait_until("() => document.querySelectorAll('.room').length === 24")
    assert faults_on_projectors() == []
    names = tab.page.locator(".board .name:visible")
    assert names.all_text_contents() == PUPILS
    assert names.first.evaluate("(name) => getComputedStyle(name).fontSize") == "16px"

    players.append(Wire.hello(engine.port, "role=chooser room=desk0 name=Zoe"))
    for room, beaten in (("live", 1), ("over", 3)):
        match = seat_players(
            engine, room, [f"{room}{n}" for n in range(4)], "boards=4 mode=marathon"
        )
        for player in match[:beaten]:
            player.sync(TOP_OUT)
        players += match
    tab.wait_until("() => document.querySelectorAll('.room').length === 26")
    turn_pages_to_find([*PUPILS, "Zoe picks", "live0", "over3"], ".board .name")
    turn_pages_to_find([*PUPILS, "over3"], "#scores .name")
    assert faults_on_projectors() == []
    lesson = tab.page.locator("#scores > :first-child")
    assert lesson.text_content().startswith("Today: classic ultra")
    assert set(lesson.locator(".rank").all_text_contents()) == {"1"}
    assert tab.page.locator(".room > .notice", has_text="KNOCKED OUT").count() == 0
    assert unreadable_at_each_size(tab, SIZES[:2]) == []

    tab.page.clock.install()
    tab.press("ArrowRight")
    tab.next_frame()
    page = tab.page.locator("#page").text_content()
    tab.page.clock.fast_forward(8000)
    tab.wait_until("(page) => document.querySelector('#page').textContent !== page", page)
