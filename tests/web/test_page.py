"""The page, in Chromium."""

import logging
import os
import random
import re
import signal
from contextlib import ExitStack
from urllib.parse import parse_qsl, urlsplit

from tests.support import examples
from tests.support.browser import IN_CHROMIUM, PHONE, Tab
from tests.support.matches import Picture
from tests.support.processes import STILL, Server, eventually
from tests.support.relay import Relay
from tests.support.rooms import FakeServer
from tests.support.terminal import DOWN, LEFT, RIGHT
from tests.support.web import PATIENT
from tests.support.wire import MARKER, FakeEngine, Wire, unused_port
from tetris_suite.core.protocol.extended_codec import decode_engine_line
from tetris_suite.screens.actions import MOVE_ACTIONS
from tetris_suite.screens.room_form import room_form
from tetris_suite.screens.scene import Scene
from tetris_suite.web import frames
from tetris_suite.web.bot_offer import BOTS
from tetris_suite.web.messages import to_json

pytestmark = IN_CHROMIUM
SMALL = ("--width", 4, "--height", 8, "--pieces", "O", "--countdown", 0, "--speedup", 1, *STILL)
MARKUP = "<img src=x onerror=alert(1)>"
# With its clock stopped the page draws nothing, so this reads what it is sent.
WATCH_FRAMES = """() => {
  const parse = JSON.parse;
  JSON.parse = (text) => {
    const message = parse(text);
    window.lastPiece = message?.piece?.n ?? window.lastPiece;
    return message;
  };
}"""
PREDICT_ALL = """async (cases) => {
  const { Prediction } = await import("./page/predict.js");
  const parts = ({ rows, piece, held }) => JSON.stringify([rows, piece, held]);
  return JSON.parse(cases).map(({ before, actions, moves, after }) => {
    const prediction = new Prediction(before, moves);
    for (const action of actions) prediction.apply({ action, n: null });
    return { predicted: parts(prediction.board), real: parts(after) };
  });
}"""
HAS_LEADERBOARD = """(lines) =>
  `${[...document.querySelectorAll("#scores button")].map((each) => each.ariaLabel)}` === `${lines}`
"""
READ_CONTROLS = """(controls) => controls.map(
  ({ name, options = [] }) => [name, [...options].map((option) => option.value)]
)"""
MASH_AT_THE_RESULT = """() => new MutationObserver((_, observer) => {
  const buttons = document.querySelectorAll(".notice button");
  if (!buttons.length) return;
  observer.disconnect();
  for (const each of buttons) each.click();
  for (const code of ["KeyR", "KeyQ"]) dispatchEvent(new KeyboardEvent("keydown", { code }));
  window.hasMashed = true;
}).observe(document.body, { childList: true, subtree: true })"""


def test_a_browser_plays_a_match_against_a_console(
    start_engine, start_gateway, open_tab, on_terminal
):
    engine = start_engine(*SMALL, "--boards", 2, "--first-to", 1, "--garbage-delay", 0)
    console = on_terminal("ui", "--ascii", "--port", engine.port)
    console.wait_for("Waiting for 1 more")
    tab = open_tab(start_gateway(engine.port).port, "/")
    tab.page.get_by_label("Your name").fill("bob")
    tab.button("Play in room main").press("Enter")
    tab.wait_for_top(".OO.", ".OO.")
    console.wait_for("round 1.*####")
    console.press(f"{LEFT} {RIGHT} ")
    tab.page.locator(".incoming", has_text="1").wait_for()
    tab.press("KeyZ", "Space")
    tab.page.get_by_label("bob's board, 3 rows high").wait_for()
    assert [sorted(row) for row in tab.well()[-3:]] == [[*"..OO"], [*"..OO"], [*".GGG"]]
    console.press("' " * 4)
    tab.wait_for_text("YOU WIN!")
    console.wait_for("bob WINS")
    tab.page.locator(".notice button:enabled", has_text="rematch").wait_for()
    tab.press("KeyR")
    console.wait_for("Ready for a rematch: bob")


def test_a_phone_chooses_for_a_console_until_it_is_removed(
    start_engine, start_gateway, open_tab, on_terminal
):
    engine = start_engine(*STILL)
    console = on_terminal("ui", "--ascii", "--port", engine.port)
    console.wait_for("Score 0")
    watcher = Wire.hello(engine.port, "role=spectator")
    tab = open_tab(start_gateway(engine.port).port, "/?role=chooser&name=bob", PHONE)
    offer = tab.page.get_by_role("button", name=re.compile("Pick 2: ."))
    shape = offer.get_attribute("aria-label")[-1]
    offer.tap()
    tab.page.locator("[aria-pressed=true]").wait_for()
    console.wait_for("Chooser bob")
    console.press(" ")
    assert f"shape={shape}".encode() in watcher.until(b"PIECE n=2").splitlines()[-1]
    console.press(f"p{DOWN}{DOWN}")
    console.wait_for("> remove chooser")
    console.press("\r")
    tab.wait_for_text("The player has closed the chooser's seat.")
    console.wait_for("allow a chooser")


def test_a_phone_plays_by_buttons_and_swipes_in_portrait_and_landscape(
    start_engine, start_gateway, open_tab
):
    engine = start_engine(*STILL, "--pieces", "T")
    tab = open_tab(start_gateway(engine.port).port, "/", PHONE)
    tab.tap("Make a room", "Start")
    tab.wait_for_top("...TTT....", "....T.....")
    tab.tap("Left", "Half turn", "Hard drop")
    tab.wait_for_floor("...T......", "..TTT.....")
    cell = tab.page.locator(".well").bounding_box()["width"] / 10
    tab.swipe(dx=4.5 * cell, seconds=0.5)
    tab.wait_for_top(".......TTT", "........T.")
    tab.swipe(dy=3 * cell, seconds=0.1)
    tab.wait_for_floor("...T...TTT", "..TTT...T.")
    tab.swipe(seconds=0.05)
    tab.wait_for_top("....T.....", "...TT.....", "....T.....")
    for width, height in ((360, 640), (640, 360)):
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.wait_until("() => document.querySelector('.well').clientHeight < innerHeight")
        tab.next_frame()
        controls = [each.bounding_box() for each in tab.page.locator("button:visible").all()]
        well = tab.page.locator(".well").bounding_box()
        assert (len(controls), well["height"] > 280) == (8, True)
        for box in (well, *controls):
            assert min(box["width"], box["height"]) >= 44
            assert 0 <= box["x"] <= width - box["width"]
            assert 0 <= box["y"] <= height - box["height"]


def test_a_reload_a_locked_phone_and_a_dropped_link_pause_and_keep_the_game(
    start_engine, start_gateway, open_tab
):
    with Relay(start_gateway(start_engine(*SMALL).port).port) as relay:
        tab = open_tab(relay.port, "/?room=red&role=player&name=ann", PHONE)

        lobby = f"http://127.0.0.1:{relay.port}/"

        def lock():
            hide = "Object.defineProperty(document, 'hidden', {value: %s, configurable: true})"
            tab.page.evaluate(
                hide % "true" + "; document.dispatchEvent(new Event('visibilitychange'))"
            )
            tab.wait_for_text("PAUSED")
            tab.page.evaluate(hide % "false" + "; 0")

        def open_again():
            tab.page.goto(f"{lobby}?room=blue&name=other")
            tab.wait_for_top(".OO.")
            tab.page.evaluate("sessionStorage.clear()")
            tab.page.goto(lobby)
            tab.page.get_by_label("Your name").fill("Ann")
            tab.tap("Play in room red")

        tab.wait_for_top(".OO.", ".OO.")
        tab.tap("Left", "Hard drop")
        tab.page.locator("dd", has_text=re.compile("^4$")).wait_for()
        for mishap in (tab.page.reload, lock, relay.cut, open_again):
            mishap()
            tab.tap("resume")
            tab.page.locator(".notice").wait_for(state="detached")
            assert tab.well()[-2:] == ["OO..", "OO.."]


def test_keys_show_in_the_next_frame_without_an_answer_and_repeat_until_the_focus_goes(
    start_engine, start_gateway, open_tab
):
    engine = start_engine(*STILL, "--pieces", "T")
    with Relay(start_gateway(engine.port).port) as relay:
        tab = open_tab(relay.port, "/?role=player", has_fake_clock=True)
        tab.wait_for_top("...TTT....")
        tab.stop_clock()
        relay.stall()
        tab.press("ArrowRight", "KeyL", "Space", "KeyZ")
        tab.page.clock.run_for(17)
        expected = ["..TTT.....", "...T......", *["." * 10] * 16, ".....T....", "....TTT..."]
        assert tab.well() == expected
        tab.page.keyboard.down("KeyX")
        tab.page.clock.run_for(170 + 35 + 20)
        tab.page.evaluate("dispatchEvent(new Event('blur'))")
        tab.page.clock.run_for(500)
        assert tab.well()[0] == ".....TTT.."
        watcher = Wire.hello(engine.port, "role=spectator")
        relay.flow()
        watcher.until(b"PIECE n=2 shape=T cells=F20,G20,H20,G19")


def test_a_phone_practises_with_finesse_a_hint_and_undo(start_engine, start_gateway, open_tab):
    with Relay(start_gateway(start_engine("--pieces", "O").port).port) as relay:
        tab = open_tab(relay.port, "/?mode=practice", PHONE)
        tab.wait_for_top("....OO....")
        tab.tap("Left", "Left", "Left", "Left", "Hard drop", "Hint")
        tab.wait_for_text("Shorter: hold left, drop")
        tab.wait_for_text("Hint: put the O there")
        assert "?" in tab.well()[-1]  # The hint's outline is in no shape's colour.

        tab.tap("Undo")
        tab.wait_for_floor("." * 10)
        tab.swipe(dx=-0.45 * tab.page.locator(".well").bounding_box()["width"], seconds=0.5)
        tab.tap("Hard drop")
        tab.page.locator(".stats div", has_text=re.compile("^Score[1-9]")).wait_for()
        assert tab.page.locator(".stats div", has_text="Finesse").text_content().endswith("s0")

        # The keys after an undo are for the piece that comes back, however late its answer is.
        relay.stall()
        tab.press("KeyU", "KeyX", "Space", "KeyZ")
        relay.flow()
        tab.wait_for_floor(".....OO...")
        tab.wait_for_top("...OO.....")


def test_a_dig_counts_tenths_between_frames_and_restarts_without_a_question(
    start_gateway, open_tab
):
    with FakeEngine() as engine:
        tab = open_tab(start_gateway(engine.port).port, "/?dig=7")
        wire = engine.accept()
    wire.send(MARKER)
    assert re.search(rb"mode=dig.* dig=7", wire.until(b"HELLO"))
    wire.send(b"WELCOME 1 role=player mode=dig dig=7\nSTATUS phase=playing time=60000 dig=6\n")
    tab.page.locator(".stats div", has_text="Rows left6").wait_for()
    tab.wait_until("() => /Time1:\\d\\d\\.[3-9]/.test(document.body.textContent)")
    tab.press("KeyR")
    wire.until(b"RESTART")


def test_a_page_whose_room_has_gone_asks_for_the_same_kind_and_waits_for_a_tap(
    start_gateway, open_tab
):
    with FakeEngine() as engine, Relay(start_gateway(engine.port).port) as relay:
        tab = open_tab(relay.port, "/?room=red&mode=ultra", PHONE)
        welcome = MARKER + b"WELCOME 1 role=player room=red rules=modern mode=sprint token=%s\n"
        first = engine.accept()
        first.send(welcome % b"old" + b"STATUS phase=playing score=7\n")
        assert b"ready" not in first.until(b"HELLO")
        tab.page.locator("dd", has_text="7").wait_for()
        relay.cut()

        wire = engine.accept()
        wire.send(welcome % b"new" + b"STATUS phase=waiting wait=key\n")
        fields = {b"token=old", b"rules=modern", b"mode=sprint", b"boards=1", b"ready=0"}
        assert fields < set(wire.until(b"HELLO").split())
        tab.tap("start")
        wire.until(b"RESUME")


def moves_and_their_effects(seed):
    """Play random moves on our engine, and yield each batch with the board before and after."""
    pick = random.Random(seed).choices
    rules = ("classic", "modern")[seed % 2]
    server = FakeServer(seed=seed, rules=rules, pieces="OSZLJIT", width=5, kicks=seed % 4 > 0)
    player = server.hello("player")
    moves = frames.moves_data(decode_engine_line(player._received.splitlines()[0]))
    picture = Picture(player)
    encoder = frames.BoardEncoder()

    view = picture.view
    after = encoder.boards_in(Scene(view, label=""))[1]
    while view.status.phase == "playing" and len(view.board) < 50:
        before = after
        actions = pick([*MOVE_ACTIONS[:6], "down", "hold"], k=14) + pick(["drop", "left"])
        player.say("".join(f"{action.upper()}\n" for action in actions))
        view = picture.view
        after = encoder.boards_in(Scene(view, label=""))[1]
        if view.status.phase == "playing" and len(after["rows"]) < 18:
            yield {"before": before, "actions": actions, "moves": moves, "after": after}


def test_what_the_page_predicts_is_what_the_engine_does(start_gateway, open_tab):
    cases = [case for seed in range(24) for case in moves_and_their_effects(seed)]
    tab = open_tab(start_gateway(unused_port()).port, "/wall")
    results = tab.page.evaluate(PREDICT_ALL, to_json(cases))
    assert len(results) > 300
    assert [each for each in results if each["predicted"] != each["real"]] == []


def test_the_form_offers_what_the_gateway_describes_and_no_more(
    start_engine, start_gateway, open_tab
):
    tab = open_tab(start_gateway(start_engine(*STILL).port).port, "/")
    tab.button("Make a room").click()

    def control(label):
        return tab.page.locator("#new-room label", has_text=re.compile(f"^{label}")).locator("> *")

    for value, kind in room_form(bots=BOTS).kinds.items():
        control("Game").select_option(value)
        offered = tab.page.locator("#room-fields :is(input, select)").evaluate_all(READ_CONTROLS)
        assert offered == [
            [field.name, [] if field.is_number else [choice.value for choice in field.choices]]
            for field in kind.fields
        ]

    control("Game").select_option("none")
    control("Players").fill("3")
    control("Rules").select_option("modern")
    control("Mode").select_option("dig")
    control("Rows").fill("0")  # Once it is hidden, a wrong answer must not stop the form.
    control("Mode").select_option("sprint")
    assert not control("Rows").is_visible()
    tab.wait_for_text("Clear 40 lines")
    control("Game").select_option("turns")  # A duel in turns cannot be a sprint.
    control("Room").fill("MAIN")
    assert "There is such a room" in control("Room").evaluate("(box) => box.validationMessage")
    control("Room").fill("red")
    tab.button("Start").click()
    tab.wait_for_text("Room red")
    assert dict(parse_qsl(urlsplit(tab.page.url).query)) == {
        "room": "red",
        "duel": "turns",
        "rules": "modern",
        "mode": "marathon",
        "role": "player",
    }


def test_a_browser_plays_on_the_example_engine_and_survives_a_reload(start_gateway, open_tab):
    with examples.engine("engine.py", "3600") as (port, _):
        gateway = start_gateway(port)
        tab = open_tab(gateway.port, "/")
        tab.button("Play in room main").click()
        for edge in (0, -1):
            tab.page.locator(".well").wait_for()
            tab.press(*["KeyZ" if edge == 0 else "KeyX"] * 9)
            eventually(lambda edge=edge: any(row[edge] != "." for row in tab.well()), "the edge")
            tab.page.reload()
        chooser = open_tab(gateway.port, "/?role=chooser&name=bob", PHONE)
        chooser.wait_for_text("Pick 2")


def test_a_class_behind_a_proxy_with_a_password_a_wall_and_an_admin(
    start_engine, start_gateway, open_tab
):
    env = os.environ | {"TETRIS_PASSWORD": "a+b &c", "TETRIS_ADMIN_PASSWORD": "key"}
    engine = start_engine(*SMALL, env=env)

    gateway = start_gateway(engine.port, password="a+b &c", admin_password="key")

    def under_a_path(request):
        assert b"a%2Bb" not in request
        return re.sub(rb"^GET /(class/)?", lambda m: b"GET /" if m[1] else b"GET /no/", request)

    with Relay(gateway.port, rewrite=under_a_path) as proxy:
        tab = open_tab(proxy.port, f"/class/?room={MARKUP}&name={MARKUP}#password=wrong")
        tab.wait_for_text("The password is wrong.")
        tab.press("Escape", "Escape")
        tab.page.get_by_role("textbox", name="Password").fill("a+b &c")
        tab.press("Enter")
        tab.wait_for_top(".OO.", ".OO.")
        tab.press("Space")
        lobby = open_tab(proxy.port, "/class/#password=a%2Bb%20%26c", PHONE)
        lobby.button(f"Watch in room {MARKUP}").tap()
        lobby.wait_for_floor(".OO.", ".OO.")
        wall = open_tab(proxy.port, "/class/wall#admin")
        wall.page.get_by_role("textbox", name="Admin password").fill("key")
        wall.press("Enter")
        wall.wait_for_floor(".OO.", ".OO.")
        wall.page.get_by_label("A QR code").wait_for()
        assert ["#" in each.page.url for each in (tab, lobby, wall)] == [False] * 3
        wall.button(f"Manage room {MARKUP}").click()
        wall.button(f"Remove {MARKUP}, playing").click()
        tab.wait_for_text("The host has removed you.")
        wall.wait_for_text("Removed.")
        for each, secret in ((tab, "a+b"), (lobby, "a+b"), (wall, "key")):
            assert secret not in each.page.evaluate("JSON.stringify(localStorage)")
        assert "key" not in wall.page.evaluate("JSON.stringify(sessionStorage)")


def test_the_admins_link_works_once_and_removes_one_of_two_sams(
    start_engine, start_gateway, open_tab, caplog
):
    caplog.set_level(logging.INFO, logger="tetris_suite.web")
    engine = start_engine(*SMALL, env=os.environ | {"TETRIS_ADMIN_PASSWORD": "key"})
    port = start_gateway(engine.port, admin_password="key", admin_ticket="first").port
    path = "/wall#admin=first"
    wall = open_tab(port, path)
    wall.button("Stop moderating").wait_for()

    def play_to_the_end(sam, label):
        sam.page.get_by_label(f"{label}'s board").wait_for()
        assert "Sam" not in sam.page.url
        sam.press(*["Space"] * 4)
        sam.wait_for_text("Rank")

    sams = [open_tab(port, "/")]
    sams[0].page.get_by_label("Your name").fill("Sam")
    sams[0].button("Make a room").click()
    sams[0].button("Start").click()
    play_to_the_end(sams[0], "Sam")
    sams.append(open_tab(port, "/?room=blue&name=Sam"))
    play_to_the_end(sams[1], "Sam (2)")
    sams[1].button("Leave").click()

    wall.page.reload()
    lines = ["Manage Sam", "Manage Sam (2)", "Manage Sam"]  # Today, and on the boards now.
    wall.wait_until(HAS_LEADERBOARD, lines)
    wall.button("Manage Sam (2)").hover()
    wall.page.mouse.down()
    sams[0].button("play again").click()  # That changes the leaderboard under the finger.
    sams[0].page.get_by_text("Rank").wait_for(state="hidden")
    sams[0].press("Space")
    sams[0].wait_for_floor(".OO.", ".OO.")
    wall.next_frame()
    wall.page.mouse.up()
    wall.button("Remove Sam (2)").click()
    wall.button("Manage Sam (2)").first.wait_for(state="detached")
    wall.page.locator("#scores h2", has_text="Today").wait_for()
    sams[1].button("Play in room main").click()
    sams[1].wait_for_text("You cannot join these games again.")
    assert sams[0].page.locator("dialog[open]").count() == 0

    again = sams[1]  # This browser has never been the admin's.
    again.page.goto(f"http://127.0.0.1:{port}{path}")
    again.wait_for_text("works only once")
    new_path = re.search(r"/wall#admin=\w+", caplog.text)[0]
    again.page.goto(f"http://127.0.0.1:{port}{new_path}")
    again.button("Stop moderating").click()
    again.page.reload()
    again.page.get_by_label("A QR code").wait_for()
    assert not again.button("Stop moderating").is_visible()


def test_late_keys_and_second_taps_do_nothing(start_engine, start_gateway, open_tab):
    engine = start_engine(*SMALL, "--lock-delay", 0.05)
    tab = open_tab(start_gateway(engine.port).port, "/?role=player&name=ann", has_fake_clock=True)
    tab.wait_for_top(".OO.", ".OO.")
    assert "ann" not in tab.page.url
    watcher = Wire.hello(engine.port, "role=spectator")
    tab.stop_clock()

    def show(text):
        def is_shown():
            tab.page.clock.run_for(16)
            return tab.page.get_by_text(text).locator("visible=true").count()

        eventually(is_shown, text)

    tab.page.evaluate(WATCH_FRAMES)
    tab.press(*["ArrowDown"] * 6)
    eventually(lambda: tab.page.evaluate("window.lastPiece") == 2, "the next piece")
    tab.page.clock.run_for(110)
    tab.press("Space", "KeyZ")
    assert b"pieces=2" not in watcher.until(b"PIECE n=2 shape=O cells=A")
    tab.page.clock.run_for(50)
    tab.press("Space")
    watcher.until(b"pieces=2")

    chooser = Wire.hello(engine.port, "role=chooser name=bob")
    tab.press("Escape")
    show("Remove the chooser")
    box = tab.button("Remove the chooser").bounding_box()
    tab.page.mouse.click(box["x"] + 20, box["y"] + 20)
    show("Open the chooser's seat")
    tab.page.mouse.click(box["x"] + 20, box["y"] + 20)
    tab.press("Escape")
    assert b"ERROR removed" in chooser.rest()
    watcher.until(b"chooser-closed=1")
    watcher.until(b"phase=playing")
    assert b"chooser-closed=1" in watcher.sync("ROOMS").splitlines()[-1]


def test_a_new_result_outlasts_the_keys_and_taps_of_the_game(start_gateway, open_tab):
    with FakeEngine() as engine:
        tab = open_tab(start_gateway(engine.port).port, "/?role=player")
        wire = engine.accept()
    wire.send(MARKER + b"WELCOME 1 role=player token=t\nSTATUS phase=playing score=7\n")
    tab.page.locator("dd", has_text="7").wait_for()
    tab.page.evaluate(MASH_AT_THE_RESULT)
    wire.send("STATUS phase=over score=7\n")
    tab.wait_until("() => window.hasMashed")
    tab.button("play again").click()
    wire.until(b"RESTART")
    tab.button("Leave").click()
    assert b"RESTART" not in wire.until(b"BYE")


def test_a_phone_follows_a_shared_link_and_gets_its_seat_back_under_a_new_name(
    internet, browser, open_tab, tmp_path
):
    def phone_at_link():
        link = next(line for line in host.process.stdout if line.startswith("https:")).strip()
        proxy = {"server": f"http://127.0.0.1:{internet.proxy_port}"}
        device = {**PHONE, "proxy": proxy, "ignore_https_errors": True}
        return link, Tab(browser, link, device)

    def play_as_zoe():
        phone.page.get_by_label("Your name").fill("zoe")
        phone.tap("Play in room main")

    internet.install("ssh")
    web_port = unused_port()
    host = Server(tmp_path / "log", "host", "--share", "--web-port", web_port, *SMALL, *PATIENT)
    with ExitStack() as stack:
        stack.callback(host.stop)
        link, phone = phone_at_link()
        play_as_zoe()
        phone.wait_for_top(".OO.", ".OO.")
        phone.press("KeyZ", "Space")
        phone.wait_for_floor("OO..")
        wall = open_tab(web_port, f"/wall#{link.partition('#')[2]}")
        wall.wait_for_text(link)

        internet.signal(signal.SIGKILL)
        wall.wait_for_text("-2.lhr.life/#password=")
        phone.context.close()
        _, phone = phone_at_link()
        stack.callback(phone.context.close)
        phone.wait_for_text("zoe to return")
        play_as_zoe()
        phone.wait_for_floor("OO..")
