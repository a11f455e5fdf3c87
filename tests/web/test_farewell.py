import threading

from tests.support.web import PLAYER, LocalGateway
from tests.support.wire import MARKER, FakeEngine
from tetris_suite.web import farewell

GAME = MARKER + b"WELCOME 1 role=player token=t\nSTATUS phase=playing score=7\n"


def test_a_gateway_that_stops_first_still_passes_on_its_engines_last_words(visit, monkeypatch):
    is_waiting = threading.Event()
    wait_until = farewell._wait_until

    async def wait_patiently(condition, seconds):
        is_waiting.set()
        await wait_until(condition, 20)

    monkeypatch.setattr(farewell, "_wait_until", wait_patiently)
    with FakeEngine() as engine:
        gateway = LocalGateway(engine.port, has_own_engine=True)
        ann = visit(gateway, **PLAYER)
        wire = engine.accept()
        wire.send(GAME)
        ann.has("state")
        stopping = threading.Thread(target=gateway.stop)
        stopping.start()
        is_waiting.wait()
        wire.send(b"ERROR stopped The host has stopped the engine.\n")
        wire.close()
        assert ann.refusal().startswith("stopped")
        stopping.join()
    notice = ann.frame["notice"]
    assert notice["lines"] == ["The host ended the game."]
    assert ["Score", "7"] in notice["figures"][0]
    assert ann.frame["actions"] == ["help", "quit"]
