"""What a client's first words lead to."""

import asyncio

import pytest

from tests.support.rooms import FakeServer
from tetris_suite.server.engine.limits import Limits


@pytest.mark.parametrize(
    "request_line",
    ["GET / HTTP/1.1", "POST /left HTTP/1.1", "CONNECT a:1 HTTP/1.1", "\x16\x03\x01"],
)
def test_a_web_request_takes_no_seat(request_line):
    server = FakeServer()
    browser = server.connect()
    for character in f"{request_line}\r\nHost: one.example\r\n\r\n":
        browser.say(character)
    assert browser.refusal().startswith("ERROR not-http This is a Tetris engine")
    server.wait(1)
    assert server.phase == ("waiting", None)


@pytest.mark.parametrize("field", ["name", "room", "bot"])
def test_names_have_a_limit(field):
    server = FakeServer(limits=Limits(max_name=4))
    refusal = server.hello("player", **{field: "fiver"}).refusal()
    assert refusal == "ERROR bad-hello A name may be 4 characters at most."
    assert server.hello("player", **{field: "four"}).role == "player"


def test_no_name_makes_a_line_too_long_for_a_client():
    server = FakeServer(limits=Limits(max_name=256))
    assert "400 bytes at most" in server.hello("player", name="😀" * 101).refusal()
    for number in range(9):
        role = "player" if number < 8 else "chooser"
        last = server.hello(role, name="😀" * 100, person=number, room="😀" * 100, boards=8)
    assert 13_000 < max(map(len, last.say("ROOMS\n").heard())) < 16 * 1024


def test_a_long_search_for_scores_looks_alive_and_keeps_nobody_out(monkeypatch):
    server, searches = FakeServer(), []
    monkeypatch.setattr("tetris_suite.server.engine.score_requests.answer", long_search)
    server.lobby.loop.create_task = lambda search: searches.append(asyncio.Task(search))

    async def ask():
        asker = server.hello("spectator", listing=1, keepalive=4).forget().say("SCORES\nPING 1\n")
        await asyncio.gather(*searches)
        return asker.heard()

    assert asyncio.run(ask()) == [""] * 12 + ["DONE count=0", "PONG 1"]
    assert server.hello("player").role == "player"


async def long_search(lobby, request, is_admin):
    lobby.loop.run_for(25)
    return [b"DONE count=0\n"]
