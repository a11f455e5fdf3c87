import pytest

from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.facts import FactJudge, PieceTurn
from tetris_suite.interop.check.engine.findings import Findings


def faults_after(previews, came):
    """A T makes a move with each of these previews on show, and then another piece comes."""
    findings = Findings()
    judge = FactJudge(findings, stack={}, fault=BrokenRuleError)
    turn = PieceTurn("T", "$")
    judge.begin_turn(turn, locked=frozenset())
    for preview in previews:
        turn.note_move({"shape": preview})
    turn.at_end = turn.at_last_move
    judge.begin_turn(PieceTurn(came, "+"), locked=frozenset([(0, 0), (1, 0), (2, 0), (1, 1)]))
    assert findings.seen.previews == 1
    return set(findings.faults)


@pytest.mark.parametrize("previews", ["IIII", "OOOI", "IIIO"])
def test_a_preview_counts_if_it_was_right_at_either_of_the_last_two_moves(previews):
    assert faults_after(previews, came="I") == set()


@pytest.mark.parametrize("previews", ["OOOO", "IIOO"])
def test_a_preview_that_was_wrong_at_both_is_a_fault(previews):
    assert faults_after(previews, came="I") == {"preview"}
