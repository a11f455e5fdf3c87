import pytest

from tetris_suite.interop.check.case import BrokenRuleError
from tetris_suite.interop.check.engine.facts import FactJudge, PieceTurn
from tetris_suite.interop.check.engine.findings import Findings


def tally_after(previews, came, findings):
    """A T makes a move with each of these previews on show, and then another piece comes."""
    judge = FactJudge(findings, stack={}, fault=BrokenRuleError)
    turn = PieceTurn("T", "$")
    judge.begin_turn(turn, locked=frozenset())
    for preview in previews:
        turn.note_move({"shape": preview})
    turn.at_end = turn.at_last_move
    judge.begin_turn(PieceTurn(came, "+"), locked=frozenset([(0, 0), (1, 0), (2, 0), (1, 1)]))
    return findings.seen.previews.hits, len(findings.seen.previews.misses)


@pytest.mark.parametrize("previews", ["IIII", "OOOI", "IIIO"])
def test_a_preview_counts_if_it_was_right_at_either_of_the_last_two_moves(previews):
    assert tally_after(previews, "I", Findings()) == (1, 0)


@pytest.mark.parametrize("previews", ["OOOO", "IIOO"])
def test_a_preview_that_was_wrong_at_both_is_a_miss(previews):
    assert tally_after(previews, "I", Findings()) == (0, 1)


@pytest.mark.parametrize(
    ("turns", "faults"),
    [("OO", set()), ("OOO", {"preview"}), ("OIOIO", {"preview"}), ("I" * 12 + "OOO", set())],
)
def test_a_few_wrong_previews_among_many_are_put_down_to_the_machine(turns, faults):
    findings = Findings()
    for preview in turns:
        tally_after(preview * 4, "I", findings)
    assert findings.faults.keys() == faults
