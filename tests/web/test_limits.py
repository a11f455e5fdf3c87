import pytest

from tests.support.processes import STILL
from tests.support.web import PLAYER, PUBLIC_URL, cookie
from tetris_suite.web import limits
from tetris_suite.web.config import GatewayLimits

EVE = limits.Visitor("192.0.2.1", "eve")
PUPILS = [limits.Visitor("192.0.2.1", str(number)) for number in range(200)]


@pytest.fixture
def stopped_clock(monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 1000.0)


def test_a_browsers_pages_share_a_rate_which_does_not_slow_its_class(stopped_clock):
    rates = limits.MessageRates(GatewayLimits())
    costs = [rates.charge(EVE, cost=1) for _ in range(1100)]
    assert (costs[0], costs[-1]) == (1, 4)
    assert {rates.charge(pupil, cost=1) for pupil in PUPILS * 30} == {1}


def test_a_class_can_load_the_page_at_once_and_one_greedy_browser_waits_alone(stopped_clock):
    files = limits.file_allowance(GatewayLimits())
    for pupil in PUPILS * 30:
        files.take(pupil)
    assert files.wait_time(EVE) == 0
    files.take(EVE, tokens=1100)
    assert files.wait_time(EVE) > 1
    assert files.wait_time(PUPILS[0]) == 0


def test_an_address_may_have_only_so_many_pages(visit_fake_engine, visit):
    lobby = {"type": "lobby", "look": 1, "headers": {"X-Forwarded-For": "192.0.2.1"}}
    gateway, first, wire = visit_fake_engine(
        lobby, public_url=PUBLIC_URL, max_visitors_per_address=2
    )
    wire.send("A20#\n")
    assert first.has("rooms")
    assert visit(gateway, **lobby).has("rooms")
    assert (
        "limit is 2 pages from your address" in visit(gateway, headers=lobby["headers"]).refusal()
    )
    assert visit(gateway, type="lobby", headers={"X-Forwarded-For": "192.0.2.2"}).has("rooms")


def test_one_browser_cannot_keep_many_rooms_and_browsers_do_not_share_an_address(
    start_engine, start_gateway, visit
):
    engine = start_engine(*STILL, "--max-rooms", 12, "--max-per-address", 2)
    gateway = start_gateway(engine.port, public_url=PUBLIC_URL)
    for number in range(20):
        eve = visit(gateway, headers=cookie("eve"), **PLAYER, room=f"r{number}").press("drop")
        eve.synced()
        eve.close()
        engine.wait_for_log(f"r{number}: guest (player) left")
    for number in range(3):
        headers = cookie(number) | {"X-Forwarded-For": f"192.0.2.{number}"}
        assert visit(gateway, headers=headers, **PLAYER, room=f"own{number}").has("seat")
    engine.wait_for_log("own2: guest (4) joined as player from 192.0.2.2")
