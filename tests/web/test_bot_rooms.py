import contextlib
import os
import re
from types import SimpleNamespace

import psutil
import pytest

from tests.support.processes import STILL, Server, eventually, tetris_in_process
from tests.support.terminal import is_running
from tests.support.web import PATIENT, PLAYER, cookie
from tests.support.wire import Wire, unused_port

pytestmark = pytest.mark.slow

QUICK = ("--countdown", 0, *STILL)


def bots(parent=None):
    """Return the bots' processes that descend from this process, or from the test's own."""
    found = []
    for process in psutil.Process(parent).children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "--for-gateway" in process.cmdline():
                found.append(process)
    return found


def has_names(*names):
    def holds(frame):
        boards = [frame.get(f"board{number}", {}) for number in range(1, len(names) + 1)]
        return sorted(board.get("name", "") for board in boards) == sorted(names)

    return holds


def is_playing(frame):
    return frame.get("state", {}).get("phase") == "playing"


def offered(frame):
    return [skill["value"] for skill in (frame.get("bots") or {}).get("skills", ())]


def test_a_bot_duels_behind_a_password_and_takes_up_its_match_after_a_kill(tmp_path, visit):
    def start_host(port):
        env = os.environ | {"TETRIS_PASSWORD": "lemon"}
        options = "--host", "127.0.0.1", "--web-port", 0, *PATIENT, *QUICK
        host = Server(tmp_path / "log", "host", *options, port=port, env=env)
        stack.callback(host.stop)
        line = next(line for line in host.process.stdout if "projector" in line)
        return host, SimpleNamespace(port=re.search(r":(\d+)/", line)[1])

    seat = {**PLAYER, "headers": cookie("ann"), "name": "ann", "room": "red", "password": "lemon"}
    with contextlib.ExitStack() as stack:
        host, gateway = start_host(port=0)
        ann = visit(gateway, **seat, duel="live", bots="easy")
        ann.until(lambda frame: "lineup" in frame.get("seat", ()))
        ann.until(is_playing)
        proof = {}
        for message in ann.messages:
            proof |= message.get("seat", {})
        assert proof["lineup"] == ["easy-bot"]
        host.wait_for_log("easy-bot joined as chooser at board 1")

        [bot] = bots(host.process.pid)
        assert bot.nice() >= 10
        assert "lemon" not in " ".join(bot.cmdline())
        secrets = {name for name in bot.environ() if re.match("TETRIS_(PASS|ADMIN)", name)}
        assert secrets == {"TETRIS_PASSWORD"}

        bot.parent().kill()
        eventually(lambda: not is_running(bot), "the bot to end")
        host.process.wait()
        host, gateway = start_host(host.port)
        ann = visit(gateway, **seat, token=proof["token"], lineup=proof["lineup"])
        assert ann.has("state")["phase"] == "paused"  # The match admits no newcomer.
        host.wait_for_log("easy-bot joined as chooser at board 1")


def test_bots_fill_seats_within_the_limit_and_end_when_their_people_have_gone(
    start_engine, start_gateway, visit
):
    engine = start_engine(*QUICK)
    gateway = start_gateway(engine.port, max_bots=4)
    seat = {**PLAYER, "headers": cookie("ann"), "name": "ann", "room": "red", "bots": "easy"}
    ann = visit(gateway, **seat, boards=4)
    ann.until(has_names("ann", "easy-bot", "easy-bot 2", "board 4"))
    assert ann.frame["bots"]["status"] == "The host's limit is 2 bots for one visitor."

    first_two = bots()
    ann.close()
    bob = visit(gateway, **PLAYER, headers=cookie("bob"), name="bob", room="red")
    assert offered(bob.until(offered)) == ["easy", "normal", "hard"]
    assert bots() == first_two

    watcher = visit(gateway, type="join", role="spectator", room="red", bots="easy")
    assert watcher.has("note") == "Only a player can add a bot."
    assert "Only a player" in watcher.send(type="add-bot", skill="easy").refusal()

    bob.send(type="remove-bots")
    eventually(lambda: not bots(), "the bots to end")
    bob.send(type="add-bot", skill="hard")
    bob.until(lambda frame: any(frame[f"board{n}"]["name"] == "hard-bot" for n in range(1, 5)))

    # Someone at a console keeps the bot, though no page is left.
    with contextlib.closing(Wire.hello(engine.port, "role=player name=cy room=red")) as cy:
        bob.press("quit").refusal()
        gateway.skip(6)
        assert b"hard-bot" in cy.sync("ROOMS").splitlines()[-1]
    eventually(lambda: gateway.skip(6) or not bots(), "the bot to end")


def test_a_chooser_is_seated_once_and_stays_away_once_removed(start_engine, start_gateway, visit):
    gateway = start_gateway(start_engine(*QUICK).port)
    seat = {**PLAYER, "name": "ann", "room": "red", "bots": "hard"}
    first = visit(gateway, **seat)
    token = first.until(lambda frame: "token" in frame.get("seat", ()))["seat"]["token"]

    reloaded = visit(gateway, **seat, token=token)
    reloaded.until(lambda frame: frame.get("seats", {}).get("chooser") == "hard-bot")
    assert len(bots()) == 1
    reloaded.press("remove-chooser", "open-chooser")
    reloaded.until(lambda frame: frame["seat"].get("lineup") == [])

    assert offered(visit(gateway, **seat, token=token, lineup=[]).until(offered))
    assert bots() == []


def test_a_bot_takes_another_name_once_the_admin_has_removed_one(
    start_engine, start_gateway, visit, monkeypatch
):
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "key")
    engine = start_engine(*QUICK)
    with contextlib.closing(Wire.hello(engine.port, "role=player name=easy-bot bot=easy")):
        kick = tetris_in_process("rooms", "--port", engine.port, "--kick", "easy-bot")
        assert kick.returncode == 0
    ann = visit(start_gateway(engine.port), **PLAYER, name="ann", room="red", bots="easy")
    assert ann.until(lambda frame: frame.get("seats", {}).get("chooser"))
    assert ann.frame["seats"]["chooser"] == "easy-bot 2"


@pytest.mark.parametrize("wish", [{"bots": "evil"}, {"lineup": ["--tbp=x"]}, {"lineup": "easy"}])
def test_a_page_can_ask_for_no_other_bot(start_gateway, visit, wish):
    assert visit(start_gateway(unused_port()), **PLAYER, **wish).refusal().startswith("bad-message")
