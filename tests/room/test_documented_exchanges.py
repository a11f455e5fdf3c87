"""Replays the example exchanges of docs/protocol.md."""

import re

import pytest

from tests.support.processes import ROOT
from tests.support.rooms import Stage

EXCHANGES = re.findall(
    r"(?s)```text\n(engine .*?)```", (ROOT / "docs/protocol.md").read_text("utf-8")
)


def test_there_is_one_for_each_layer():
    assert ["HELLO" in exchange for exchange in EXCHANGES] == [False, True]


@pytest.mark.parametrize("exchange", EXCHANGES, ids=lambda text: text.partition("\n")[0])
def test_the_engine_sends_exactly_what_the_page_shows(exchange):
    command, *steps = exchange.splitlines()
    options = re.findall(r"--(\S+) (\S+)", command)
    stage = Stage(**{name: int(value) if value.isdigit() else value for name, value in options})
    visitors, unread = {}, {}
    for step in steps:
        who, way, text = re.fullmatch(r"([\w.]+)([<>]?) (.*)", step).groups()
        if way == "<":
            pattern = re.escape(text.replace("␣", " ")).replace("…", r"\S+")
            assert re.fullmatch(pattern, unread[who].pop(0)), step
            continue
        if text == "is closed":
            assert visitors[who].closed
            continue
        assert not any(unread.values()), f"left out before {step}"
        if way == ">":
            visitors[who].say(f"{text}\n")
        elif text == "connects":
            visitors[who] = stage.connect()
        else:
            assert text == "s pass"
            stage.wait(float(who))
        unread = {name: visitor.heard() for name, visitor in visitors.items()}
    assert not any(unread.values())
