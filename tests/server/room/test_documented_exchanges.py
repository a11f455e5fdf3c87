"""Replays the example exchanges of docs/protocol.md."""

import re

import pytest

from tests.support.processes import ROOT
from tests.support.rooms import FakeServer

EXCHANGES = re.findall(
    r"(?s)```text\n(engine .*?)```", (ROOT / "docs/protocol.md").read_text("utf-8")
)


def test_there_is_one_for_each_protocol_and_one_for_versus():
    kinds = [("HELLO" in exchange, "RIVAL" in exchange) for exchange in EXCHANGES]
    assert kinds == [(False, False), (True, False), (True, True)]


@pytest.mark.parametrize("exchange", EXCHANGES, ids=lambda text: text.partition("\n")[0])
def test_the_engine_sends_exactly_what_the_page_shows(exchange):
    command, *steps = exchange.splitlines()
    options = re.findall(r"--(\S+) (\S+)", command)
    server = FakeServer(
        **{name: int(value) if value.isdigit() else value for name, value in options}
    )
    clients, unread = {}, {}
    for step in steps:
        who, way, text = re.fullmatch(r"([\w.]+)([<>]?) (.*)", step).groups()
        if way == "<":
            pattern = re.escape(text.replace("␣", " ")).replace("…", r"\S+")
            assert re.fullmatch(pattern, unread[who].pop(0)), step
            continue
        if text == "is closed":
            assert clients[who].closed
            continue
        assert not any(unread.values()), f"left out before {step}"
        if way == ">":
            clients[who].say(f"{text}\n")
        elif text == "connects":
            clients[who] = server.connect()
        else:
            assert text == "s pass"
            server.wait(float(who))
        unread = {name: client.heard() for name, client in clients.items()}
    assert not any(unread.values())
