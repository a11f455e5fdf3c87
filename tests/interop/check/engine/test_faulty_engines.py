import re
import sys

import pytest

from tests.interop.check.checking import AT_ONCE, PERIOD, at_once, check, command, toy_engine
from tests.interop.check.engine.faulty_engines import FAULTS
from tests.support.processes import ROOT

# These need ten lines or more, so they wait together.
SLOW = ["NeverSpeedsUp", "LevelComesLate", "ScoreIgnoresLevel", "SixShapes", "CountsClearsAsLines"]
SLOW += ["RightAlsoFalls"]
QUICK = [name for name in FAULTS if name not in SLOW]
# The case that has to find it, and one change to examples/extended_engine.py.
EXTENDED_FAULTS = {
    "ext-piece": ('f"PIECE n={game.number}", ""', 'f"PIECE n={game.locked}", ""'),
    "ext-ccw": ('"CCW": -1', '"CCW": 1'),
    "ext-pick": ("self.picked or self.fallback\n", "self.fallback\n"),
    "ext-status": ("round(game.period * 1000)", "round(game.first_period * 1000)"),
    "ext-clear": ("points={points}", "points={self.score}"),
    "ext-order": ("client.send(*lines)", "client.send(*reversed(lines))"),
    "ext-pause": ('playing = self.phase == "playing"', 'playing = self.phase[0] == "p"'),
    "ext-roles": ('"spectator": []', '"spectator": ["PAUSE"]'),
    "ext-seats": ("client.role == 'spectator'", "client.role != 'player'"),
    "ext-over": ("self.ending or reason, []", 'self.ending or "quit", []'),
    "ext-waiting": ("if not self.game.number:", "if False:"),
    "ext-bot-restart": ('"RESTART" and self.bot_has_lost', '"RESTART" and False'),
    "ext-drop": ("spawn_at = self.clock + self.period", "spawn_at = self.clock"),
    "ext-token": ("del self.connections[client.connection]", "pass"),
    "preview": ("else self.game.fallback)", "else self.game.shape)"),
    "score": ("len(full) ** 2", "len(full)"),
}


def in_batches(names):
    return [" ".join(names[at : at + AT_ONCE]) for at in range(0, len(names), AT_ONCE)]


def assert_caught(folder, engine, case, also_run=None):
    report = check(folder, "engine", "--cmd", engine, "--only", f"{case},{also_run or case}")
    assert (report.status, report.having("fail")) == (1, {case}), f"{engine}: {report.text}"
    return report.cases[case]["detail"]


@pytest.mark.parametrize("batch", in_batches(SLOW) + in_batches(QUICK))
def test_each_fault_is_caught_by_its_case(tmp_path, batch):
    def test(folder, name):
        fault = FAULTS[name]
        assert_caught(folder, toy_engine(name), fault.caught_by, getattr(fault, "also_run", None))

    at_once(tmp_path, test, batch.split())


@pytest.mark.parametrize("batch", in_batches(list(EXTENDED_FAULTS)))
def test_each_fault_of_an_extended_engine_is_caught_by_its_case(tmp_path, batch):
    source = (ROOT / "examples" / "extended_engine.py").read_text()

    def test(folder, case):
        old, new = EXTENDED_FAULTS[case]
        assert source.count(old) == 1, old
        (folder / "engine.py").write_text(source.replace(old, new))
        assert_caught(folder, command(sys.executable, folder / "engine.py", "{port}", PERIOD), case)

    at_once(tmp_path, test, batch.split())


@pytest.mark.parametrize(
    ("change", "case", "said"),
    [
        ("game.attack_of = lambda n, _: n * (n > 1) + n // 4", "versus-garbage", "gave no ATTACK"),
        ("rotation.TURNS.update(FLIP=0)", "ext-flip", "180 degrees"),
    ],
)
def test_a_fault_in_our_own_engine_is_caught(tmp_path, change, case, said):
    code = "from tetris_suite.core.game import game; from tetris_suite.core.rules import rotation"
    code += f"; {change}"
    code += "; from tetris_suite.cli.main import main; main()"
    engine = command(sys.executable, "-c", code, "engine", "--port", "{port}", "--countdown", 0)
    assert said in assert_caught(tmp_path, engine, case)


def test_an_ignored_pick_is_shown_with_its_offer_its_word_and_the_piece(tmp_path):
    detail = assert_caught(tmp_path, toy_engine("IgnoresPicks"), "chooser-picks")
    said = (
        r"The offer was (\S) (\S) (\S), and the chooser sent (\w+), but the .* was (\S), the \w\."
    )
    *offer, word, came = re.match(said, detail).groups()
    assert offer[["ONE", "TWO", "THREE"].index(word)] != came


def test_a_failure_shows_the_rule_the_bytes_and_both_boards(tmp_path):
    report = check(tmp_path, "engine", "--cmd", toy_engine("Mirrored", 1), "--only", "move-left")
    lines = [line.split() for line in report.cases["move-left"]["detail"].splitlines()]
    assert (
        " ".join(lines[1]) == "Rule: The player can move the dropping block one space to the left."
    )
    assert ["player", "sent", r'"LEFT\n"'] in [line[2:] for line in lines]
    assert ["player", "received"] in [line[2:4] for line in lines]
    expected, actual = lines[lines.index(["expected", "actual"]) + 1]
    assert actual[3:-1] == ".." + expected[3:-3]


def test_one_fault_fails_one_case_and_skips_what_rests_on_it(tmp_path):
    only = "move-left,left-wall,floor,row-clear,shapes"
    report = check(tmp_path, "engine", "--cmd", toy_engine("NoLeftWall"), "--only", only)
    assert report.having("fail") == {"left-wall"}, report.text
    assert report.cases["floor"]["detail"] == "It cannot be judged while left-wall fails."
