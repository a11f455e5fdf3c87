"""Shared games from end to end, through stand-ins for the tunnel services."""

import contextlib
import re
import signal
from base64 import b64encode
from pathlib import Path

import psutil
import pytest

from tests.support import examples
from tests.support.examples import see
from tests.support.processes import STILL, Server, error_line, eventually, tetris, tetris_in_process
from tests.support.terminal import is_running
from tests.support.web import PLAYER, Visitor
from tests.support.wire import Wire
from tetris_suite.client import RefusedError, connect

MATCH = ("--ascii", "--pieces", "O", "--countdown", 0, "--speedup", 1, *STILL)
LINK = r"https://\S+#password=\w{16}"


@pytest.fixture
def start(tmp_path):
    """Start a server, and end it after the test."""
    with contextlib.ExitStack() as stack:

        def start_server(*arguments, **keywords):
            server = Server(tmp_path / f"{arguments[0]}.log", *arguments, **keywords)
            stack.callback(server.stop)
            return server

        yield start_server


def read_until(server, pattern):
    """Return the first match in the lines that a server has yet to print."""
    for line in server.process.stdout:
        if match := re.search(pattern, line):
            return match[0]
    raise AssertionError(f"it ended without {pattern!r}: {server.log}")


def link_on(console, name):
    """Wait until the last rows of a console's screen are a whole link with this name."""
    pattern = rf"https://{name}/\S*#password=\w{{16}}"
    return console.wait_until(lambda: re.search(pattern, "".join(console.lines[-2:])))[0]


def family_of(process):
    return [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]


def listening_addresses(processes):
    sockets = [each for process in processes for each in process.net_connections()]
    return {each.laddr.ip for each in sockets if each.status == "LISTEN"}


def test_one_command_one_link_and_a_match_that_outlasts_its_tunnel(internet, on_terminal, tmp_path):
    internet.install("cloudflared")
    host = on_terminal("play", "--share", "--web-port", 0, *MATCH)
    link = link_on(host, r"\S+-1.trycloudflare.com")
    assert "Cloudflare carries this game's traffic, and can read it." in host.words
    assert b"\x1b]52;c;" + b64encode(link.encode()) in host.raw

    def friend_at(link):
        home = {"HOME": str(tmp_path / "bob")}
        return on_terminal("join", link, "--name", "bob", "--ascii", env=home)

    friend = friend_at(link)
    friend.wait_for("Versus, round 1")
    friend.press("z ")
    friend.wait_for("Score 2 ")
    processes = family_of(host.process)
    assert listening_addresses(processes) == {"127.0.0.1"}
    password = link.rpartition("=")[2]
    assert password not in str([each.cmdline() for each in processes] + internet.request_lines)

    internet.signal(signal.SIGSTOP)
    friend.wait_for("NO ANSWER")
    internet.signal(signal.SIGCONT)
    friend.wait_until(lambda: "NO ANSWER" not in friend.words)

    internet.signal(signal.SIGKILL)
    host.wait_for("The link has changed")
    friend.wait_for("CONNECTION LOST .* new")
    friend.press("q")
    assert friend.wait_for_exit() == 0
    host.press("?")
    friend = friend_at(link_on(host, r"\S+-2.trycloudflare.com"))
    friend.wait_for("bob .* Score 2 ")

    processes = family_of(host.process)
    host.process.kill()
    host.wait_until(lambda: not any(map(is_running, processes)), "all to end")


def test_a_hosts_link_works_for_each_command(internet, start, monkeypatch):
    internet.install("ssh")
    limit = ("--max-visitors-per-address", 1)
    host = start("host", "--share", "--web-port", 0, *limit, "--pieces", "I", "--width", 4)
    link = read_until(host, LINK)
    assert read_until(host, "localhost.run carries")
    assert host.first_line.startswith("listening on 127.0.0.1:")

    red = link.replace("/#", "/?room=red#")
    with connect(red, name="ann") as game:
        game.send("DROP")
        assert game.sync().status.rows == 1
        assert "limit is 1 pages from your address" in error_line(tetris("rooms", "--host", link))
        monkeypatch.setenv("HTTPS_PROXY", internet.proxy_for("203.0.113.6"))
        assert re.search(r"red +ann", tetris("rooms", "--host", link).stdout)
    host.wait_for_log("203.0.113.5")

    internet.cue("name")
    assert read_until(host, "The link has changed")
    new_link = read_until(host, LINK)
    assert "is dead" in error_line(tetris("scores", "--host", link))
    eventually(lambda: "ann" in tetris("scores", "--host", new_link).stdout)
    wrong = error_line(tetris("bot", "--host", new_link[:-1]))
    assert re.search("password is wrong.* Paste the whole link", wrong)
    assert link.rpartition("=")[2][:-1] not in wrong + host.log


def test_two_other_teams_programs_play_each_other(internet, start):
    internet.install("own-tunnel")
    with examples.engine("engine.py", "3600") as (port, _):
        web = start("web", "--to", f"127.0.0.1:{port}", "--share-cmd", "own-tunnel {port}")
        link = read_until(web, LINK)
        with pytest.raises(RefusedError, match="needs a password"):
            connect(link.partition("#")[0])

        player = Wire.to(start("proxy", "--to", link).port)
        player.until(b"20")
        player.send("DOWN\n")
        assert b"20 " in player.until(b"20")

        processes = family_of(web.process)
        web.process.kill()
        eventually(lambda: not any(map(is_running, processes)))
        assert player.rest() == b""


def test_quiz_protocol_clients_play_a_match_by_its_link(internet, start):
    internet.install("cloudflared")
    host = start("host", "--share", "--web-port", 0, *MATCH[1:])
    link = read_until(host, LINK).replace("/#", "/?room=red&boards=2&first-to=1#")
    proxy = start("proxy", "--to", link, "--client-dialect", "text")
    first, second, third = (Wire.to(proxy.port) for _ in range(3))
    first.send("LEFT\n")
    roles = [client.until(b" ").split()[-1].lower() for client in (first, second, third)]
    assert roles == [b"player", b"player", b"chooser"]

    with connect(link, role="spectator", board=2) as watcher:
        second.until(b"E20#")
        second.send("RIGHT\n")
        see(watcher, lambda view: (6, 19) in view.cells)


def test_a_quiz_protocol_client_is_closed_at_game_over(start_engine, start):
    engine = start_engine("--password", "lemon", "--gravity", 0.01, "--height", 4)
    proxy = start("proxy", "--to", f"127.0.0.1:{engine.port}", "--password", "lemon")
    for _ in range(2):  # The second gets a new game.
        assert re.fullmatch(rb"(([A-J]0[1-4].)+\n){2,}", Wire.to(proxy.port).rest())


def test_the_proxy_recognises_a_web_port(start_engine, start_gateway, start):
    gateway = start_gateway(start_engine("--pieces", "O", *STILL).port)
    proxy = start("proxy", "--to", f"127.0.0.1:{gateway.port}")
    assert Wire.to(proxy.port).until(b"E20#") == b"E20#F20#E19#F19#\n"


def test_join_asks_for_a_links_password_and_offers_the_lobby_if_its_seat_is_taken(
    start_engine, start_gateway, on_terminal
):
    engine = start_engine("--password", "lemon", *STILL)
    gateway = start_gateway(engine.port, password="lemon")
    wrong = on_terminal("join", f"{gateway.link}#password=lime")
    assert (wrong.wait_for_exit(), "password is wrong" in wrong.words) == (1, True)

    with connect(port=engine.port, password="lemon", name="cy"):
        console = on_terminal("join", f"{gateway.link}?role=player")
        console.wait_for("password:")
        console.press("lemon\r")
        console.wait_for("Rooms at http.* main choose cy")
        console.press("c")
        console.wait_for("Chooser")
        assert "lemon" not in str([each.cmdline() for each in console.descendants()])
        assert b"lemon" not in console.raw


def test_no_signal_can_go_to_the_tunnels_thread_or_be_blocked_for_its_program(internet, start):
    """One that did left a host that had been suspended unable to quit, or to restart its tunnel."""

    def blocks_signals(task):
        return not re.search(r"SigBlk:\s+0+\n", Path(f"/proc/{task}/status").read_text())

    if not Path("/proc/self/task").exists():
        pytest.skip("needs Linux")
    internet.install("ssh")
    host = start("host", "--share", "--web-port", 0)
    read_until(host, "To moderate")
    others = [each.id for each in psutil.Process(host.process.pid).threads()][1:]
    assert others
    assert all(map(blocks_signals, others))
    assert not blocks_signals(internet.tunnels[0].pid)


def test_the_users_own_password_is_neither_logged_nor_stored(internet, start, monkeypatch, home):
    monkeypatch.setenv("TETRIS_PASSWORD", "lemon")
    monkeypatch.setenv("TETRIS_ADMIN_PASSWORD", "lemon too")
    internet.install("ssh")
    host = start("host", "--share", "--web-port", 0)
    link = read_until(host, r"https://\S+")
    assert (link[-1], read_until(host, "For a projector.*")[-5:]) == ("/", "/wall")
    connect(link).close()
    assert not any(b"lemon" in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("command", ["host", "web"])
def test_a_failure_is_explained_and_exits_with_1(internet, command):
    internet.install("cloudflared")
    internet.first_cues = ["start", "offline"]
    result = tetris(command, "--share", "--port", 0)
    assert result.returncode == 1
    assert re.search("cannot share the game.*no such host.*Check your network", error_line(result))


def test_the_menu_goes_back_when_it_cannot_share(internet, on_terminal):
    menu = on_terminal()
    menu.wait_for("Versus")
    menu.press("\x1b[B\r\x1b[B\x1b[D")
    menu.wait_for("friends far away .* play --versus remote --share")
    menu.press("\r")
    menu.wait_for("Against .* needs cloudflared or ssh")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("host", "--share", "--url", "https://example.org/"), "add --share-cmd"),
        (("rooms", "--host", "https://example.org/#password=secret", "--port", 1), "drop --port"),
        (("web", "--to", "https://example.org/#password=secret"), "not a link"),
        (("join", "https://example.org:x/#password=secret"), "wrong host or port"),
    ],
)
def test_wrong_usage(arguments, cause):
    line = error_line(tetris_in_process(*arguments))
    assert cause in line
    assert "secret" not in line


def test_a_host_is_told_if_its_engine_has_another_password(start_engine, start):
    engine = start_engine("--password", "lemon")
    web = start("web", "--to", f"127.0.0.1:{engine.port}", "--password", "lime")
    with pytest.raises(RefusedError):
        connect(f"http://127.0.0.1:{web.port}/#password=lime")
    web.wait_for_log("the engine refuses the gateway's password")


def test_a_host_that_was_killed_comes_back_for_its_pages_and_its_admin(internet, start):
    def restart(port):
        host = start("host", "--share", "--web-port", 0, "--countdown", 0, *STILL, port=port)
        wall = read_until(host, r"http://\S+/wall#password=\w+")
        ticket = read_until(host, r"(?<=#admin=)\w+")
        return host, (wall, read_until(host, r"ADMIN_PASSWORD=\w+")), ticket

    def visit(**opening):
        visitor = stack.enter_context(contextlib.closing(Visitor(page_port, **opening)))
        return visitor.open()

    internet.install("ssh")
    host, printed, ticket = restart(0)
    page_port, password = re.search(r":(\d+)/wall#password=(\w+)", printed[0]).groups()
    seat = {**PLAYER, "room": "red", "password": password}
    with contextlib.ExitStack() as stack:
        admins_visit = visit(type="wall", ticket=ticket).has("visit")
        before = visit(**seat, mode="sprint").press("drop").synced()
        host.process.kill()  # Its children still hold the ports for a moment.

        assert restart(host.port)[1] == printed
        assert visit(type="wall", ticket=ticket).refusal().startswith("bad-admin")
        assert visit(type="wall", visit=admins_visit).has("visit") == admins_visit
        after = visit(**seat, token=before["seat"]["token"]).until(lambda frame: frame)
    assert (after["state"]["phase"], after["game"]) == ("paused", before["game"])
    assert after["board1"]["rows"] == before["board1"]["rows"]
