"""`tetris web`, `tetris host`, `tetris play --web`, and the installed package."""

import os
import re
import signal
import subprocess
import sys
import zipfile
from types import SimpleNamespace

import psutil
import pytest
from hatchling.builders.wheel import WheelBuilder

from benchmarks import page_size
from tests.support.processes import ROOT, STILL, Server, error_line, eventually, tetris_in_process
from tests.support.terminal import is_running
from tests.support.web import PATIENT, PLAYER, fetch
from tests.support.wire import FakeEngine, Wire, unused_port
from tetris_suite.screens.links import qr_code, qr_lines

PAGE = ROOT / "tetris_suite/web/page"
LOCAL = ("--host", "127.0.0.1", "--web-port", 0)


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_host_runs_both_and_no_child_outlives_it(tmp_path, visit, ending, status):
    env = os.environ | {"TETRIS_PASSWORD": "lemon"}
    host = Server(tmp_path / "log", "host", *LOCAL, *PATIENT, "--width", 6, env=env)
    try:
        output = ""
        while "--kick" not in output:
            output += host.process.stdout.readline()
        url, port, ticket = re.search(r"(http://127.0.0.1:(\d+)/)wall#admin=(\w+)", output).groups()
        admin = re.search(r"TETRIS_ADMIN_PASSWORD=(\w+)", output)[1]
        assert ("\n".join(qr_lines(url)) in output, "lemon" in output) == (True, False)
        assert f"join 127.0.0.1:{host.port}\n" in output
        assert b"width=6" in Wire.hello(host.port, "role=player name=ann password=lemon").state
        host.wait_for_log("ann joined")
        wall = visit(SimpleNamespace(port=port), type="wall", ticket=ticket)
        code = wall.send(type="invite").has("invitation")["code"]
        assert tuple(code) == qr_code(f"{url}#password=lemon")
        host.wait_for_log(f"A new one: {url}wall#admin=")
        children = psutil.Process(host.process.pid).children(recursive=True)
        assert not any(
            secret in " ".join(c.cmdline()) for c in children for secret in (admin, ticket, "lemon")
        )
        host.process.send_signal(ending)
        assert host.process.wait() == status
        eventually(lambda: not any(map(is_running, children)), "the children to end")
    finally:
        host.stop()


def test_play_shows_the_code_while_it_waits_and_in_its_help(on_terminal, visit):
    local = "--listen", "127.0.0.1:0", "--web-port", 0
    console = on_terminal(
        "play", "--web", "--chooser", "remote", "--password", "a b", *local, *STILL
    )
    url, port = console.wait_for(r"(http://127.0.0.1:(\d+)/)").groups()
    code = qr_lines(f"{url}#password=a%20b")
    console.wait_for_text("Waiting for a chooser", *code)
    gateway = SimpleNamespace(port=port)
    visit(gateway, type="join", role="chooser", name="bob", password="a b").has("offer")
    console.wait_for("Chooser bob")
    console.press("?")
    console.wait_for_text("Help", url, *code)
    children = console.descendants()
    console.press("\x03")
    assert (console.wait_for_exit(), any(map(is_running, children))) == (0, False)


def test_the_projectors_link_has_the_password_on_a_terminal(on_terminal):
    host = on_terminal("host", *LOCAL, "--port", 0, "--password", "lemon")
    assert host.wait_for(r"For a projector: \S+/wall#password=lemon")


def test_play_takes_a_public_address(on_terminal):
    port, url = unused_port(), "https://games.example.org/t/"
    local = "--listen", "127.0.0.1:0", "--web-port", port
    on_terminal("play", "--web", "--chooser", "remote", "--url", url, *local).wait_for_text(url)
    assert fetch(port, Host="games.example.org")[0] == 200


def test_a_code_in_a_terminal_has_the_same_modules():
    halves = {"█": "00", "▀": "01", "▄": "10", " ": "11"}
    lines = qr_lines("http://192.0.2.7:7080/")
    rows = ["".join(halves[block][half] for block in line) for line in lines for half in (0, 1)]
    assert tuple(rows[:-1]) == qr_code("http://192.0.2.7:7080/")
    assert [row[:10] for row in rows[1:4]] == ["0000000000", "0011111110", "0010000010"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["web", "--url", "example.org"], "not an address such as https://"),
        (["web", "--to", "127.0.0.1:{0}", "--port", "{0}"], "is the gateway itself"),
        (["host", "--players", "2", "--boards", "2"], "--players 2 waits"),
    ],
)
def test_a_wrong_command_gets_one_line(arguments, cause):
    port = unused_port()
    arguments = [word.format(port) for word in arguments]
    assert cause in error_line(tetris_in_process(*arguments))


@pytest.mark.slow
def test_no_other_command_loads_the_web_libraries():
    names = "play", "ui", "engine", "host"
    imports = "; ".join(f"import tetris_suite.cli.commands.{name}" for name in names)
    code = f"{imports}; import sys; print({{'aiohttp', 'segno'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.fixture
def installed_wheel(tmp_path):
    folder = tmp_path / "installed"
    with zipfile.ZipFile(next(WheelBuilder(str(ROOT)).build(directory=str(tmp_path)))) as wheel:
        wheel.extractall(folder)
    return folder


@pytest.mark.slow
def test_the_wheel_serves_the_page_with_the_options_that_it_is_given(
    installed_wheel, tmp_path, visit
):
    # Only the wheel's copy has this file, so serving it shows which copy is running.
    (installed_wheel / "tetris_suite/web/page/only-here.css").touch()
    options = "--password", "lemon", "--bottom-row", 2, "--max-visitors-per-address", 1
    with FakeEngine() as engine:
        to = f"127.0.0.1:{engine.port}"
        gateway = Server(tmp_path / "log", "web", "--to", to, *options, cwd=installed_wheel)
        try:
            assert fetch(gateway.port, "/page/only-here.css")[0] == 200
            paths = {"index.html": "/", "wall.html": "/wall", "scores.html": "/scores"}
            for file in PAGE.iterdir():
                _, _, body = fetch(gateway.port, paths.get(file.name, f"/page/{file.name}"))
                assert body == file.read_bytes()

            assert visit(gateway, **PLAYER, password="lime").refusal().startswith("bad-password")
            ann = visit(gateway, **PLAYER, password="lemon")
            wire = engine.accept()
            wire.send("D21$E21$F21$E20$\n")
            assert min(ann.has("piece")["cells"]) == [3, 19]
            assert "limit is 1 pages" in visit(gateway).refusal()
        finally:
            gateway.stop()
    assert (gateway.process.returncode, gateway.log) == (0, "")


def test_each_page_is_under_150_kb_and_every_file_is_in_one():
    pages = page_size.files_of_pages().values()
    assert max(sum(sizes.values()) for sizes in pages) < 150_000
    assert set().union(*pages) == set(page_size.all_files())
