import pytest

from tests.check.checking import assert_caught, check, in_batches, toy_engine
from tests.check.faulty_engines import FAULTS


@pytest.mark.parametrize("batch", in_batches(FAULTS))
def test_each_fault_is_caught_by_its_case(tmp_path, batch):
    assert_caught(tmp_path, "engine", toy_engine, FAULTS, batch.split())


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
