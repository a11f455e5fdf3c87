"""Each spec's words are read back by the real command, so no option can be misspelt."""

import pytest

from tetris_suite.cli.main import tetris
from tetris_suite.core.protocol.enums import Role
from tetris_suite.launcher.specs import (
    BotSpec,
    ConsoleSpec,
    EngineSpec,
    GatewaySpec,
    ProxySpec,
    option_words,
)

DIALECT = {"eol": "crlf"}
FULL_SPECS = [
    EngineSpec(
        port=1,
        config="my.toml",
        settings={"kicks": True, "seed": -1, "gravity": 0.5},
        limits={"max-rate": 50},
        dialect=DIALECT,
        players=2,
        record="game.replay",
        no_record=True,
        public_scores=True,
        first_game={"continue": "game.replay"},
        listen_fd=3,
        seats="[]",
        seats_fd=4,
    ),
    ConsoleSpec(
        role="both",
        host="::1",
        port=1,
        room="--red",
        board=2,
        config="my.toml",
        settings={"grid": False, "name": ""},
        dialect=DIALECT,
        new_room={"first-to": 3},
        makes_room=True,
        listening="::",
        web_url="http://example.org/",
        share_file="share.json",
        pane=1,
        open_help=True,
        fills_all_seats=True,
        two_players=True,
    ),
    BotSpec(
        role=Role.CHOOSER,
        host="::1",
        port=1,
        room="red",
        board=2,
        name="Zoë",
        skill="hard",
        pace="max",
        seed=0,
        style="attack",
        tbp="./bot --fast",
        think=0.5,
        dialect=DIALECT,
        stay=True,
        concedes=True,
        is_for_gateway=True,
    ),
    GatewaySpec(
        "0.0.0.0",
        1,
        host="::",
        url="http://example.org/",
        limits={"max-visitors": 5},
        dialect=DIALECT,
        share_file="share.json",
        has_own_engine=True,
        listen_fd=3,
    ),
    ProxySpec("::1", 1, port=2, engine_dialect="text", client_dialect="theirs.toml"),
]


def parsed(spec):
    name, *words = spec.argv()
    return tetris.get_command(None, name).make_context(name, words).params


@pytest.mark.parametrize("spec", FULL_SPECS, ids=lambda spec: type(spec).__name__)
def test_every_field_reaches_the_command(spec):
    assert spec._field_defaults
    for field, default in spec._field_defaults.items():
        assert parsed(spec) != parsed(spec._replace(**{field: default})), field


def test_values_arrive_unchanged():
    engine, console, _, gateway, proxy = map(parsed, FULL_SPECS)
    assert (engine["kicks"], engine["seed"], engine["gravity"]) == (True, -1, 0.5)
    assert (console["room"], console["grid"], console["name"]) == ("--red", False, "")
    assert gateway["to"] == ("127.0.0.1", 1)
    assert proxy["to"].address == "[::1]:1"


def test_the_words_are_as_a_person_types_them():
    assert ConsoleSpec().argv() == ["ui"]
    assert ConsoleSpec(role=Role.PLAYER, room="red").argv() == [
        "ui",
        "--role",
        "player",
        "--room",
        "red",
    ]
    assert option_words({"level": 5.0, "grid": False, "room": None}) == [
        "--level",
        "5",
        "--no-grid",
    ]
