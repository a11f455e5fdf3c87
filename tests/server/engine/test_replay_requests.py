"""SAVED, which names a replay, and REPLAY, which gives it to those who may see its game."""

import pytest

from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.core.protocol import messages as m
from tetris_suite.core.protocol.extended_codec import decode_engine_line


@pytest.fixture
def start(engine_thread):
    return lambda **changes: engine_thread(settings={"height": 4}, **changes)


def saved(player, keys="DROP\nDROP\n"):
    player.send(keys)
    return decode_engine_line(player.until(b"SAVED").splitlines()[-1]).replay


def ask(engine, lines, fields=""):
    wire = Wire.to(engine.port)
    wire.sync(f"HELLO 1 role=spectator listing=1 {fields}")
    return [decode_engine_line(line) for line in wire.sync(lines).splitlines() if line]


def fetch(engine, name, fields=""):
    """The file, or the code of the refusal."""
    *parts, last = ask(engine, f"REPLAY name={name}", fields)
    if isinstance(last, m.Error):
        return last.code
    assert last == m.Done(len(parts))
    return "".join(part.text for part in parts)


def test_a_game_that_has_ended_is_named_and_can_be_fetched_whole(start):
    engine = start()
    player = Wire.hello(engine.port, "role=player name=Zo%C3%AB%20%25")
    name = saved(player, "ROTATE\n" * 300 + "DROP\nDROP\n")
    assert fetch(engine, name) == (data_folder() / "replays" / name).read_text()
    assert name.encode() in Wire.hello(engine.port, "role=spectator").sync()
    player.sync("RESTART")
    assert b"SAVED" not in Wire.hello(engine.port, "role=spectator").sync()


def test_a_round_is_named_to_everyone_in_the_room(start):
    engine = start()
    ann, bob = (Wire.hello(engine.port, "role=player room=r boards=2 first-to=1") for _ in "ab")
    name = saved(ann)
    assert saved(bob, keys="") == name
    assert "RESULT players=1,2 winner=2" in fetch(engine, name)


def test_only_the_admin_gets_an_earlier_hostings(start):
    name = saved(Wire.hello(start().port))
    assert fetch(start(), name) == "no-replay"
    assert fetch(start(), name, "admin=key").startswith("tetris-replay")
    assert fetch(start(has_public_scores=True), name).startswith("tetris-replay")


@pytest.mark.parametrize("role", ["player", "chooser", "rival"])
def test_no_replay_names_someone_who_was_removed(start, role):
    engine = start()
    room = "room=r boards=2 first-to=1" if role == "rival" else ""
    seat = "chooser" if role == "chooser" else "player"
    troll = Wire.hello(engine.port, f"role={seat} name=troll {room}")
    player = troll if role == "player" else Wire.hello(engine.port, f"role=player {room}")
    if role == "chooser":
        player.sync("ROTATE")
        troll.send("BYE\n")
        troll.rest()
    name = saved(player)
    assert "troll" in fetch(engine, name)
    ask(engine, "KICK name=troll", "admin=key")
    assert fetch(engine, name) == "no-replay"


@pytest.mark.parametrize("name", ["", "..%2Fscores.sqlite3", "20260101-000000-0123abcd.replay"])
def test_no_other_file_can_be_had(start, name):
    engine = start()
    saved(Wire.hello(engine.port))
    (data_folder() / "replays" / "20260101-000000-0123abcd.replay").write_text("mine")
    assert fetch(engine, name, "admin=key") == "no-replay"


def test_everyone_is_told_that_the_engine_stops(start):
    engine = start()
    clients = [Wire.hello(engine.port, f"role={role}") for role in ("player", "spectator")]
    engine.stop()
    for client in clients:
        assert client.rest().endswith(b"ERROR stopped The host has stopped the engine.\n")


def test_a_new_room_can_play_on_from_a_replay_that_its_player_may_see(start):
    engine = start()
    name = saved(Wire.hello(engine.port, "role=player name=ann"))
    hello = f"role=player room=mine new=1 replay={name} at=999999999"
    player = Wire.hello(engine.port, hello)
    assert b"room=mine" in player.state
    assert b"mode=practice" in player.state
    assert b"phase=playing score=2 rows=0 level=1 pieces=1" in player.state
    assert b"pieces=2" in player.sync("LEFT\nLEFT\nDROP")

    for port, fields, code in [
        (engine.port, "room=mine new=1", b"room-exists"),
        (engine.port, "room=other replay-board=2", b"no game on board 2"),
        (start().port, "room=other", b"no-replay"),
    ]:
        refused = Wire.to(port)
        refused.send(f"HELLO 1 role=player replay={name} {fields}\n")
        assert code in refused.rest()
