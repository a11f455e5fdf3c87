"""The console, with the test playing an engine that knows only the quiz."""

import contextlib

import pytest

from tests.support.processes import TETRIS
from tests.support.terminal import Terminal
from tests.support.wire import FakeEngine

T_AT_TOP = b"D20$E20$F20$E19$"


@pytest.fixture
def classic(on_terminal):
    with FakeEngine() as engine:
        yield lambda *options: (
            on_terminal("ui", "--ascii", "--port", engine.port, *options),
            engine.accept(),
        )


@pytest.mark.parametrize("eol", [b"\n", b"\r\n", b""])
def test_it_sends_only_the_quizs_words_in_the_engines_line_ending(classic, eol):
    console, wire = classic()
    wire.send(T_AT_TOP + eol)
    console.wait_for_top("...$$$....", "....$.....")
    console.press("z ;pc1rx/'q")
    assert wire.rest() == b"".join(word + eol for word in (b"LEFT", b"RIGHT", b"DOWN", b"ROTATE"))


def test_what_was_never_sent_is_unknown(classic):
    console, wire = classic()
    wire.send(b"score 5 \x1b[2J A01#\n" + T_AT_TOP + b"\n")
    console.wait_for(r"Score \?")
    console.wait_for_text("unknown", "The first to connect", "::::::", "score 5 ?[2J A01#")
    assert not any(hint in console.text for hint in ("hard drop", "pause", "restart", "CCW"))
    assert console.well()[-1] == ".........."


def test_an_authors_own_lines_fill_the_panels(classic):
    console, wire = classic()
    wire.send(T_AT_TOP + b"\nNext block: +\nScore: 12  Level: 1  Rows: 0\n")
    for shown in (r"Score +12", r"Lines +0", r"Level +1", r" \+{8} "):
        console.wait_for(shown)
    wire.send(b"GAME OVER!\n")
    console.wait_for("The engine ended")


def test_a_chooser_is_shown_offers_if_they_are_sent(classic):
    console, wire = classic("--role", "chooser")
    wire.send(T_AT_TOP + b"\n")
    console.wait_for("pick blind")
    wire.send(b"CHOICES + # $\n")
    console.wait_for(r"1 \+{8}")
    console.press("2")
    assert wire.until(b"TWO") == b"TWO\n"
    console.wait_for("2 picked")


def test_a_silent_engine_is_waited_for_and_its_end_is_shown(classic):
    console, wire = classic("--role", "spectator")
    console.wait_for("Waiting for the engine")
    wire.send(T_AT_TOP + b"\nbonus: 12\n")
    wire.close()
    console.wait_for("The engine closed")
    console.press("q")
    assert console.wait_for_exit() == 0
    assert console.is_restored
    assert "The engine said: bonus: 12" in console.scrollback
    assert "score unknown" in console.scrollback


def test_a_room_is_refused_where_there_are_none(classic):
    console, wire = classic("--room", "red")
    wire.send(T_AT_TOP + b"\n")
    assert console.wait_for_exit() == 1
    assert b"Join it without --room" in console.raw


def test_a_connection_that_is_handed_over_is_used(on_terminal):
    with FakeEngine() as engine:
        redirect = f'exec "$@" 7<>/dev/tcp/127.0.0.1/{engine.port}'
        command = [*TETRIS, "ui", "--ascii", "--port", engine.port, "--socket", 7]
        console = Terminal(["bash", "-c", redirect, "bash", *command])
        with contextlib.closing(console):
            wire = engine.accept()
            wire.send(T_AT_TOP + b"\n")
            console.wait_for_top("...$$$....")
            console.press("zq")
            assert wire.rest() == b"LEFT\n"
    wrong = on_terminal("ui", "--socket", 99)
    assert (wrong.wait_for_exit(), b"not an open socket" in wrong.raw) == (2, True)
