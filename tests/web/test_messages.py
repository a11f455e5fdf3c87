import re

import pytest

from tests.support.processes import ROOT
from tests.support.web import PLAYER
from tests.support.wire import unused_port
from tetris_suite.client.view import Link
from tetris_suite.core.protocol.enums import ErrorCode, Phase, Role
from tetris_suite.screens.actions import KeyAction
from tetris_suite.screens.scene import NoticeKind
from tetris_suite.web.messages import MessageType, RefusalCode


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("x" * 5000, "4096 characters at most"),
        ("[" * 4000, "not a JSON object"),
        ("[]", "not a JSON object"),
        ('{"type": "dial", "host": "192.0.2.1"}', "not lobby, wall, join"),
        ('{"type": "join", "role": "host"}', "not player, chooser or spectator"),
        ('{"type": "join", "role": ["player"]}', "role is not text"),
        ('{"type": "join", "role": "player", "boards": 1e99}', "not a whole number"),
        ('{"type": "join", "role": "player", "boards": true}', "not a whole number"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_message_is_refused_with_its_reason(start_gateway, visit, text, why):
    refusal = visit(start_gateway(unused_port())).send(text).refusal()
    assert refusal.startswith("bad-message")
    assert why in refusal


def test_a_field_cannot_carry_a_second_line_to_the_engine(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine().port)
    assert "'x?BYE' is not" in visit(gateway, **PLAYER, room="r", rules="x\nBYE").refusal()


def names_in_type(name):
    """Return the strings that a union in messages.d.ts allows, with those of the unions in it."""
    declarations = (ROOT / "tetris_suite/web/messages.d.ts").read_text()
    union = re.search(rf"export type {name} =([^;]+);", declarations)[1]
    names = set()
    for member in union.replace("|", " ").split():
        names |= {member.strip('"')} if member.startswith('"') else names_in_type(member)
    return names


def test_the_page_is_checked_against_the_gateways_own_names():
    assert names_in_type("Role") == set(Role)
    assert names_in_type("Phase") == set(Phase)
    assert names_in_type("Link") == set(Link)
    assert names_in_type("NoticeKind") == set(NoticeKind)
    assert names_in_type("Action") == set(KeyAction) - {KeyAction.ROOM}
    assert names_in_type("RefusalCode") < {*RefusalCode, *ErrorCode}
    declarations = "".join(file.read_text() for file in ROOT.glob("tetris_suite/web/*.d.ts"))
    assert set(re.findall(r'type: "([a-z-]+)"', declarations)) == set(MessageType)
