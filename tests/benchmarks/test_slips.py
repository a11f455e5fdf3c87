from benchmarks.checker.slips import BEGINNERS, slips_in
from tetris_suite.interop.check.engine.cases import CASES


def test_every_slip_still_applies_and_names_cases_that_exist():
    slips = slips_in(BEGINNERS / "slips.toml")
    assert len({slip.name for slip in slips}) == len(slips)
    for slip in slips:
        assert slip.source != (BEGINNERS / slip.engine).read_text()
        assert set(slip.cases) <= {case.id for case in CASES}
