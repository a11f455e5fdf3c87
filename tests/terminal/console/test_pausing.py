"""The pause menu, in a whole console on a simulated network."""

import pytest

from tests.support.connections import MARKER
from tests.support.screens import HALF
from tests.support.terminal import DOWN, UP

ESC = "\x1b"


def test_escape_pauses_and_the_arrows_and_enter_resume_restart_and_quit(game):
    server, console = game({"size": HALF})
    console.press(f" {ESC}")
    console.wait_for(r"PAUSED.*> P resume.*R restart.*\? help.*Q quit")
    assert server.phase == ("paused", "player")
    console.press("\r")
    assert (server.phase, server.game.pieces) == (("playing", None), 1)
    console.press(f"p{DOWN}")
    console.wait_for("> R restart")
    console.press("\r")
    assert (server.phase, server.game.pieces) == (("playing", None), 0)
    console.press("p?")
    console.wait_for("Help The game is paused.*Esc menu")
    console.press(f"x{UP}")
    console.wait_for("> Q quit")
    console.press("\r")
    assert console.wait_for_exit() is None


def test_a_user_who_holds_with_escape_and_pauses_with_enter_still_has_the_menu(game):
    keys = {"keys.hold": ("escape",), "keys.pause": ("enter",)}
    _, console = game({"settings": keys}, rules="modern")
    assert "menu" not in console.text
    console.press(ESC)
    console.wait_for(r"Hold \(used\)")
    console.press(f"\r{UP}")
    console.wait_for("PAUSED.*Enter resume.*> Q quit")
    console.press("\r")
    assert console.wait_for_exit() is None


def test_on_a_quiz_protocol_engine_the_game_goes_on_and_a_move_closes_the_menu(desk):
    route = desk.script(b"D20$E20$F20$E19$\n")
    console = desk.console(route)
    console.wait_for("Esc menu")
    console.press(ESC)
    console.wait_for(r"MENU.*has no.*goes on!.*> Esc back.*Q quit")
    assert "restart" not in console.text
    console.press(f"{DOWN}{UP}z")
    assert ("MENU" in console.text, route.server.received) == (False, b"LEFT\n")


def test_in_a_match_it_closes_when_a_rival_resumes_and_says_when_no_pause_is_left(game):
    server, console = game(boards=2, countdown=0)
    bob = server.hello("player", name="bob")
    console.wait_for("round 1")
    for key, left in ((ESC, "1 pause"), ("p", "0 pauses")):
        console.press(key)
        console.wait_for(rf"PAUSED.*You have {left}.*> P resume")
        bob.say("RESUME\n")
        console.wait_until(lambda: "PAUSED" not in console.text and "resume" not in console.text)
    console.press(ESC)
    console.wait_for(r"MENU.*You have no pauses.*goes on!.*> Esc back")
    console.press(f"{UP}\r")
    console.wait_for("QUIT.*You will lose")


def test_another_persons_pause_opens_no_menu_for_keys_to_fall_into(game):
    server, console = game()
    chooser = server.hello("chooser").say("PAUSE\n")
    console.wait_for("PAUSED.*The chooser.*P resume.*Esc menu")
    console.press(f"{DOWN}\rpz")
    console.wait_for_top("..$$$.....")
    assert "game=2" not in chooser.text()


@pytest.mark.parametrize("boards", [1, 2])
def test_someone_watching_bots_can_pause_them(desk, boards):
    route = desk.engine(boards=boards, countdown=0)
    bots = [route.server.hello("player", bot="easy") for _ in range(boards)]
    console = desk.console(route, role="spectator")
    console.wait_for("P pause")
    console.press(ESC)
    console.wait_for("PAUSED.*A spectator.*> P resume")
    assert bots[0].last("STATUS")["reason"] == "spectator"
    console.press("p")
    console.wait_until(lambda: "phase=playing" in bots[0].text())


@pytest.mark.parametrize(
    ("role", "features", "sent"),
    [
        ("spectator", "", []),
        ("spectator", "bot-pause", ["PAUSE"]),
        ("player", "", ["PAUSE"]),
        ("player", "flip", ["FLIP n=1", "PAUSE"]),
    ],
)
def test_only_what_the_engine_takes_is_shown_and_sent(desk, role, features, sent):
    welcome = f"WELCOME 1 role={role} features={features}\n".encode()
    route = desk.script(
        MARKER + welcome + b"SEATS player=x player-bot=easy\nSTATUS phase=playing\n"
    )
    console = desk.console(route, role=role)
    assert ("half turn" in console.text) == (features == "flip")
    assert ("pause" in console.text) == bool(sent)
    console.press("lpq")
    assert route.server.commands == [*sent, "BYE"]
