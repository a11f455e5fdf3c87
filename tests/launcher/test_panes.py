import os
from contextlib import closing

import psutil
import pytest

from tests.launcher.stand_ins import CLIENT, CONNECT, ENGINE, assert_all_end, needs_tmux, program
from tests.support.processes import eventually
from tetris_suite.base.errors import LaunchError
from tetris_suite.launcher import panes, reports
from tetris_suite.launcher.panes import Panes, panes_that_fit, tmux_failure
from tetris_suite.launcher.supervisor import Supervisor

IN_PANES = ("play", "--panes", "--engine-cmd", ENGINE, "--player-cmd", CLIENT)


def set_columns(monkeypatch, columns):
    monkeypatch.setattr(os, "get_terminal_size", lambda _=1: os.terminal_size((columns, 24)))


@pytest.mark.parametrize(
    ("columns", "count"), [(20, 1), (60, 1), (78, 1), (79, 2), (120, 3), (0, 2)]
)
def test_how_many_panes_fit(monkeypatch, columns, count):
    set_columns(monkeypatch, columns)
    assert panes_that_fit(grid_width=10) == count


@needs_tmux
@pytest.mark.slow
def test_a_report_is_read_from_a_pane(monkeypatch):
    set_columns(monkeypatch, 40)
    message = "Zoë has this seat. " * 20
    command = ["sh", "-c", 'printf "%s\\n" before "$0" >&2; exit 3', reports.error_report(message)]
    with Supervisor() as supervisor, closing(Panes(supervisor, env={})) as tmux:
        tmux.open("player", command)
        ending = eventually(lambda: tmux.exit_of("player"))
    assert (ending.status, ending.written, str(ending.error)) == (3, b"before\n", message)


@needs_tmux
def test_panes_and_their_tmux_end_with_a_killed_launcher(on_terminal):
    game = on_terminal(*IN_PANES, "--chooser-cmd", CLIENT)
    game.wait_for("connected connected")
    name = f"tetris-{game.process.pid}"
    tmuxes = [p for p in psutil.process_iter(["cmdline"]) if name in (p.info["cmdline"] or ())]
    programs = [child for tmux in tmuxes for child in tmux.children(recursive=True)]
    assert len(programs) == 2
    game.process.kill()
    assert_all_end([*tmuxes, *programs])


@pytest.mark.parametrize("options", [[], pytest.param(["--panes"], marks=needs_tmux)])
def test_a_shown_program_can_draw_on_stderr_and_its_crash_is_kept(on_terminal, home, options):
    draw = "print('tty', os.isatty(2), os.get_terminal_size(2).lines, file=sys.stderr)"
    player = program(CONNECT, draw, "input()", "print('log\\n' * 99, file=sys.stderr)", "1 / 0")
    game = on_terminal(
        "play", *options, "--chooser", "none", "--engine-cmd", ENGINE, "--player-cmd", player,
        columns=60,
    )  # fmt: skip
    game.wait_for("tty True 24")
    game.press("\r")
    assert game.wait_for_exit() == 1
    (file,) = home.rglob("crash-*.log")
    assert file.read_text().startswith("tty True 24\nlog\n")
    assert "ZeroDivisionError" in game.scrollback.partition("Its last output:")[2]


@needs_tmux
def test_a_terminal_that_tmux_does_not_know_is_one_line(on_terminal):
    game = on_terminal(*IN_PANES, "--chooser", "none", env={"TERM": "no-such-terminal"}, columns=60)
    assert game.wait_for_exit() == 1
    (line,) = game.scrollback.splitlines()
    cause, _, advice = line.partition(". ")
    assert cause.endswith(("no-such-terminal", "can't find terminfo database"))
    assert advice == "Play without --panes, or set TERM=xterm-256color."


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ("missing or unsuitable terminal: vt9", "set TERM=xterm-256color"),
        ("can't find terminfo database", "set TERM=xterm-256color"),
        ("unknown option -- e", "upgrade tmux"),
    ],
)
def test_the_remedy_fits_what_tmux_said(cause, remedy):
    advice = f"tmux failed: {cause}. Play without --panes, or {remedy}."
    assert str(tmux_failure(1, [cause])) == advice


class PanesThatAnswer(Panes):
    """These panes stand in for any version of tmux, by giving its answer."""

    def __init__(self, answer):
        super().__init__(supervisor=None, env={})
        self._pane_ids["player"] = "%1"
        self._answer = answer

    def _run(self, *commands):
        return self._answer


@pytest.mark.parametrize(("facts", "status"), [("1,0,", 0), ("1,,9", -9), ("1,,term", -15)])
def test_how_a_panes_program_ended(facts, status):
    assert PanesThatAnswer(facts)._status_of("player") == status


def test_a_killed_pane_is_a_failure_on_a_tmux_that_names_no_signal(monkeypatch):
    monkeypatch.setattr(panes, "_TIME_BETWEEN_LOOKS", 0)
    with pytest.raises(LaunchError, match="the player was killed"):
        PanesThatAnswer("1,,").exit_of("player")
