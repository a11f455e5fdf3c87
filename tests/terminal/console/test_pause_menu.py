"""The pause menu, on a pty."""

import pytest

from tests.support.processes import STILL
from tests.support.terminal import DOWN, UP
from tests.support.wire import MARKER, FakeEngine, Wire

ESC = "\x1b"


def test_escape_pauses_and_the_arrows_and_enter_resume_restart_and_quit(game):
    engine, console = game(columns=39, rows=23)
    watcher = Wire.hello(engine.port, "role=spectator")
    console.press(f" {ESC}")
    console.wait_for(r"PAUSED.*> P resume.*R restart.*\? help.*Q quit")
    watcher.until(b"phase=paused")
    console.press("\r")
    assert b"pieces=1" in watcher.until(b"phase=playing") + watcher.sync()
    console.press(f"p{DOWN}")
    console.wait_for("> R restart")
    console.press("\r")
    assert b"phase=playing score=0" in watcher.until(b"game=2")
    console.wait_for("Score 0")
    console.press("p?")
    console.wait_for("Help The game is paused.*Esc menu")
    console.press(f"x{UP}")
    console.wait_for("> Q quit")
    console.press("\r")
    assert (console.wait_for_exit(), console.is_restored) == (0, True)


def test_a_user_who_holds_with_escape_and_pauses_with_enter_still_has_the_menu(game, tmp_path):
    config = tmp_path / "config.toml"
    config.write_text('[keys]\nhold = "escape"\npause = "enter"\n')
    _, console = game("--rules", "modern", options=("--ascii", "--config", config))
    assert "menu" not in console.text
    console.press(ESC)
    console.wait_for(r"Hold \(used\)")
    console.press(f"\r{UP}")
    console.wait_for("PAUSED.*Enter resume.*> Q quit")
    console.press("\r")
    assert console.wait_for_exit() == 0


def test_on_a_quiz_protocol_engine_the_game_goes_on_and_a_move_closes_the_menu(on_terminal):
    with FakeEngine() as engine:
        console = on_terminal("ui", "--ascii", "--port", engine.port)
        wire = engine.accept()
    wire.send(b"D20$E20$F20$E19$\n")
    console.wait_for("Esc menu")
    console.press(ESC)
    console.wait_for(r"MENU.*has no.*goes on!.*> Esc back.*Q quit")
    assert "restart" not in console.text
    console.press(f"{DOWN}{UP}z")
    console.wait_until(lambda: "MENU" not in console.text)
    console.press("q")
    assert wire.rest() == b"LEFT\n"


def test_in_a_match_it_closes_when_a_rival_resumes_and_says_when_no_pause_is_left(game):
    engine, console = game("--boards", 2, "--countdown", 0)
    bob = Wire.hello(engine.port, "role=player name=bob")
    console.wait_for("round 1")
    # The same key three times at a test's speed would count as held down.
    for key, left in ((ESC, "1 pause"), ("p", "0 pauses")):
        console.press(key)
        console.wait_for(rf"PAUSED.*You have {left}.*> P resume")
        bob.send("RESUME\n")
        console.wait_until(lambda: "PAUSED" not in console.text and "resume" not in console.text)
    console.press(ESC)
    console.wait_for(r"MENU.*You have no pauses.*goes on!.*> Esc back")
    console.press(f"{UP}\r")
    console.wait_for("QUIT.*You will lose")


def test_another_persons_pause_opens_no_menu_for_keys_to_fall_into(game):
    engine, console = game()
    chooser = Wire.hello(engine.port, "role=chooser")
    chooser.send("PAUSE\n")
    console.wait_for("PAUSED.*The chooser.*P resume.*Esc menu")
    console.press(f"{DOWN}\rpz")
    console.wait_for_top("..$$$.....")
    assert b"game=2" not in chooser.sync()


@pytest.mark.parametrize("boards", [1, 2])
def test_someone_watching_bots_can_pause_them(start_engine, on_terminal, boards):
    port = start_engine(*STILL, "--boards", boards, "--countdown", 0).port
    bots = [Wire.hello(port, "role=player bot=easy") for _ in range(boards)]
    console = on_terminal("ui", "--port", port, "--role", "spectator", "--ascii")
    console.wait_for("P pause")
    console.press(ESC)
    bots[0].until(b"phase=paused reason=spectator")
    console.wait_for("PAUSED.*A spectator.*> P resume")
    console.press("p")
    assert bots[0].until(b"phase=playing")


@pytest.mark.parametrize(
    ("role", "features", "sent"),
    [
        ("spectator", "", []),
        ("spectator", "bot-pause", [b"PAUSE"]),
        ("player", "", [b"PAUSE"]),
        ("player", "flip", [b"FLIP n=1", b"PAUSE"]),
    ],
)
def test_only_what_the_engine_takes_is_shown_and_sent(on_terminal, role, features, sent):
    with FakeEngine() as engine:
        console = on_terminal("ui", "--port", engine.port, "--role", role)
        wire = engine.accept()
    wire.send(MARKER + f"WELCOME 1 role={role} features={features}\n".encode())
    wire.send("SEATS player=x player-bot=easy\nSTATUS phase=playing score=0\n")
    console.wait_for("Score 0.*Q quit")
    assert ("half turn" in console.text, "pause" in console.text) == (
        features == "flip",
        bool(sent),
    )
    console.press("lpq")
    lines = wire.until(b"BYE").splitlines()[1:-1]
    assert [line for line in lines if b"PING" not in line] == sent
