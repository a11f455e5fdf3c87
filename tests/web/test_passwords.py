from unittest import mock

import pytest

from tests.support.processes import STILL
from tests.support.web import PLAYER, cookie
from tests.support.wire import MARKER, FakeEngine
from tetris_suite.client import RefusedError
from tetris_suite.core.protocol.enums import ErrorCode
from tetris_suite.web.limits import Visitor
from tetris_suite.web.messages import PageRefusalError
from tetris_suite.web.passwords import PasswordGuard


@pytest.mark.parametrize("is_told", [True, False])
def test_wrong_guesses_slow_only_the_guesser(start_engine, start_gateway, visit, is_told):
    engine = start_engine(*STILL, "--password", "lemon")
    gateway = start_gateway(engine.port, password="lemon" if is_told else None)

    def join(who, password):
        return visit(gateway, headers=cookie(who), **PLAYER, room=who, password=password)

    join("ann", "lemon").has("seat")
    codes = [join("eve", f"guess{number}").refusal().split()[0] for number in range(8)]
    assert (codes[:5], "too-many-guesses" in codes) == (["bad-password"] * 5, True)
    assert "needs a password" in visit(gateway, type="wall").refusal()
    assert join("bob", "lemon").has("seat")
    engine.wait_for_log("bob: guest (2) joined")
    assert engine.log.count("password is wrong") == (0 if is_told else 5)


def guess(guard, browser, password):
    """Return the refusal's text, or None if the browser is let in."""
    try:
        with guard.trying(Visitor("192.0.2.1", browser), password):
            return None
    except (RefusedError, PageRefusalError) as refusal:
        return refusal.text


def test_forged_browsers_meet_their_addresss_limit_which_spares_those_who_have_joined():
    guard = PasswordGuard("lemon", name="password", code=ErrorCode.BAD_PASSWORD)
    with mock.patch("time.monotonic", return_value=1000.0):
        assert guess(guard, "ann", "lemon") is None
        refusals = [guess(guard, f"forged{number}", "lime") for number in range(61)]
        assert refusals[:60] == ["The password is wrong."] * 60
        assert "from your address" in refusals[60]
        assert "from your address" in guess(guard, "bob", "lemon")
        assert guess(guard, "ann", "lemon") is None


def test_an_engine_without_a_password_is_not_given_one_by_a_visitor(
    start_engine, start_gateway, visit
):
    gateway = start_gateway(start_engine().port)
    for password in ("stale", None, "other"):
        assert visit(gateway, type="lobby", password=password).has("rooms")


def test_a_gateway_that_was_not_told_the_password_passes_on_every_guess(start_gateway, visit):
    def accept_listing():
        wire = engine.accept()
        wire.send(MARKER)
        assert b"password=lemon" in wire.until(b"HELLO")
        return wire

    with FakeEngine() as engine:
        gateway = start_gateway(engine.port)
        first = visit(gateway, type="wall", password="lemon")
        trial_and_shared = []
        for _ in range(2):
            trial_and_shared.append(accept_listing())
            trial_and_shared[-1].send("WELCOME 1 role=spectator\nSTATUS phase=waiting\n")
        first.has("rooms")

        second = visit(gateway, type="wall", password="lemon")
        trial = accept_listing()
        trial.send("ERROR bad-password It has been changed.\n")
        assert second.refusal().startswith("bad-password It has been changed.")


def test_a_list_that_one_visitor_opened_is_not_shown_without_the_password(
    start_engine, start_gateway, visit
):
    gateway = start_gateway(start_engine("--password", "lemon").port)
    assert visit(gateway, type="lobby", password="lemon").has("rooms")
    for password in (None, "lime"):
        assert visit(gateway, type="lobby", password=password).refusal().startswith("bad-password")
