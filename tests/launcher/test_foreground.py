import shlex
from contextlib import closing

import pytest

from tests.launcher.stand_ins import CLIENT, ENGINE, assert_all_end
from tests.support.processes import TETRIS
from tests.support.terminal import Terminal

pytestmark = pytest.mark.slow

PLAY = shlex.join([*TETRIS, "play", "--engine-cmd", ENGINE, "--player-cmd", CLIENT])


@pytest.fixture
def shell():
    bash = ["bash", "--norc", "--noediting", "-i"]
    with closing(Terminal(bash, env={"PLAY": PLAY})) as terminal:
        terminal.press("set -b\n")
        yield terminal


@pytest.mark.parametrize("stopped_by", ["Ctrl-Z", "&"])
def test_a_stopped_game_is_killed_and_the_shell_keeps_its_terminal(shell, stopped_by):
    if stopped_by == "&":
        shell.press('eval "exec $PLAY" &\n')
    else:
        shell.press('(eval "exec $PLAY")\n')
        shell.wait_for("connected")
        shell.press("\x1a")
    shell.wait_for("Stopped")
    children = shell.descendants()
    shell.press("kill %1\n")
    assert_all_end(children)
    assert shell.foreground == shell.process.pid
    shell.press("exit 7\n")
    assert shell.wait_for_exit() == 7


def test_a_game_that_can_never_have_the_terminal_says_so(shell):
    shell.press('(eval "exec $PLAY" </dev/tty &)\n')
    assert shell.wait_for("another program has the terminal")
    shell.press("exit\n")
