"""Scores, replays and downloads, from an engine through the gateway."""

from urllib.parse import quote

import psutil
import pytest

from tests.server.engine.conftest import engine_thread  # noqa: F401
from tests.support.processes import eventually, tetris_in_process
from tests.support.web import fetch
from tests.support.wire import Wire
from tetris_suite.base.paths import data_folder
from tetris_suite.core.protocol.extended_codec import decode_engine_line
from tetris_suite.web import replay_files

PASSWORD = "pä ss"
WITH_PASSWORD = {"Tetris-Password": quote(PASSWORD)}


@pytest.fixture
def engine(engine_thread):  # noqa: F811
    return engine_thread(settings={"height": 4}, password=PASSWORD)


def sit(engine, name, fields=""):
    return Wire.hello(
        engine.port, f"role=player name={quote(name)} password={quote(PASSWORD)} {fields}"
    )


def top_out(player):
    """Return the name of the game's replay."""
    player.send("DROP\n" * 30)
    return decode_engine_line(player.until(b"SAVED").splitlines()[-1]).replay


def tables_of(visitor):
    visitor.has("note")
    tables = [message["table"] for message in visitor.messages if "table" in message]
    return {table["title"].split(",")[0]: table["rows"] for table in tables}


def players_of_replays():
    return [child for child in psutil.Process().children() if "thinker" in str(child.cmdline())]


def test_the_scores_have_every_table_and_the_matches(engine, start_gateway, visit):
    gateway = start_gateway(engine.port)
    assert "No scores yet" in visit(gateway, type="scores", password=PASSWORD).has("note")
    replays = [top_out(sit(engine, name, f"room={name}")) for name in ("ann", "bob")]
    top_out(sit(engine, "cy", "room=race mode=sprint"))
    dan, _eve = (sit(engine, name, "room=two boards=2 first-to=1") for name in ("dan", "eve"))
    top_out(dan)

    tables = tables_of(visit(gateway, type="scores", password=PASSWORD))
    assert {title: [row["cells"][:3] for row in rows] for title, rows in tables.items()} == {
        "matches": [["1", "eve", "1"], ["2", "dan", "0"]],
        "classic sprint": [["-", "cy", "unfinished"]],
        "classic marathon": [["1", "ann", "6"], ["1", "bob", "6"]],
    }
    assert [row["replay"] for row in tables["classic marathon"]] == replays


@pytest.mark.parametrize("told", [PASSWORD, None], ids=["told", "not told"])
def test_nothing_is_given_without_the_password(engine, start_gateway, visit, told):
    name = top_out(sit(engine, "ann"))
    gateway = start_gateway(engine.port, password=told)
    for opening in ({"type": "scores"}, {"type": "replay", "name": name, "password": "wrong"}):
        assert visit(gateway, **opening).refusal().startswith("bad-password")
    assert fetch(gateway.port, f"/replays/{name}")[0] == 403


def test_a_download_is_the_file_and_verifies(engine, start_gateway, tmp_path):
    name = top_out(sit(engine, 'Zoë"; x=%0A'))
    status, headers, body = fetch(
        start_gateway(engine.port).port, f"/replays/{name}", **WITH_PASSWORD
    )
    assert (status, headers["Content-Disposition"]) == (200, f'attachment; filename="{name}"')
    assert body == (data_folder() / "replays" / name).read_bytes()
    (tmp_path / "mine").write_bytes(body)
    assert tetris_in_process("replay", "--verify", tmp_path / "mine").returncode == 0


def test_a_replay_that_cannot_be_had_says_why(engine, start_gateway, visit, monkeypatch):
    name = top_out(sit(engine, "ann"))
    gateway = start_gateway(engine.port)

    def why_not(name):
        status, _, body = fetch(gateway.port, f"/replays/{quote(name, safe='')}", **WITH_PASSWORD)
        refusal = visit(gateway, type="replay", name=name, password=PASSWORD).refusal()
        assert (status, refusal) == (404, f"no-replay {body.decode()}")
        return refusal

    assert "Check the link" in why_not('../a"\r\nb')
    monkeypatch.setattr(replay_files, "_LARGEST", 10)
    assert "too large" in why_not(name)
    (data_folder() / "replays" / name).unlink()
    assert "no longer kept" in why_not(name)


def test_an_engine_that_stores_nothing_says_so(engine_thread, start_gateway, visit):  # noqa: F811
    gateway = start_gateway(engine_thread(folder=None).port)
    assert "does not list scores" in visit(gateway, type="scores").refusal()
    assert "does not give out replays" in visit(gateway, type="replay", name="a").refusal()


def test_a_quiz_protocol_engine_has_no_scores(visit_fake_engine):
    _, visitor, engine = visit_fake_engine({"type": "scores"})
    engine.send("+a1\n")
    assert "does not list scores" in visitor.refusal()


@pytest.mark.slow
def test_a_replay_plays_in_a_process_that_lasts_while_it_is_open(engine, start_gateway, visit):
    opening = {"type": "replay", "name": top_out(sit(engine, "ann")), "password": PASSWORD}
    gateway = start_gateway(engine.port)
    first = visit(gateway, **opening)
    first.until(lambda frame: frame.get("play") == "Again")
    (process,) = players_of_replays()
    assert process.nice() >= 10

    process.kill()
    assert "has stopped" in first.send(type="control", command="pause").refusal()
    second = visit(gateway, **opening)
    assert second.has("board1")["name"] == "ann"
    assert "no such control" in second.send(type="control", command="eject").refusal()
    eventually(lambda: not psutil.Process().children())
