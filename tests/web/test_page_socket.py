import contextlib

import pytest

from tests.support.processes import STILL
from tests.support.web import PLAYER
from tests.support.wire import MARKER, Wire, unused_port

SPECTATOR = {"type": "join", "role": "spectator"}
WATCHING = MARKER + b"WELCOME 1 role=spectator\nSTATUS phase=playing\n"


def test_a_page_that_floods_is_refused(visit_fake_engine):
    _, flooder, wire = visit_fake_engine(SPECTATOR)
    wire.send(WATCHING)
    flooder.has("seat")
    with contextlib.suppress(ConnectionError):
        for _ in range(30):
            flooder.send(type="invite")
    assert flooder.refusal().startswith("too-fast")


@pytest.mark.slow
def test_a_page_that_does_not_read_is_dropped(visit_fake_engine):
    _, _, wire = visit_fake_engine(SPECTATOR)
    wire.send(WATCHING)

    def flood():
        for number in range(20_000):
            wire.send(b"ERROR note %d %s\n" % (number, b"x" * 16_000))

    with pytest.raises(ConnectionError):
        flood()


def test_a_player_who_falls_silent_is_dropped_and_their_game_paused(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL)
    gateway = start_gateway(engine.port, pause_after=1)
    visit(gateway, **PLAYER).press("drop").synced()
    gateway.skip(1)  # It sends a ping.
    gateway.skip(1)  # The ping has gone unanswered for a second.
    watcher = Wire.hello(engine.port, "role=spectator")
    assert b"reason=no-player" in watcher.state or watcher.until(b"reason=no-player")


def test_a_page_that_never_says_what_it_wants_is_dropped(start_gateway, visit):
    gateway = start_gateway(unused_port())
    idler = visit(gateway)
    for _ in range(10):
        gateway.skip(1)
    assert idler.refusal() == ""
