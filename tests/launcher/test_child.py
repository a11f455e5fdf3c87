import pytest

from tests.support.processes import PATIENCE
from tetris_suite.launcher import reports
from tetris_suite.launcher.child import failure
from tetris_suite.launcher.supervisor import Supervisor


def ended(script, *words):
    with Supervisor() as supervisor:
        child = supervisor.start("part", ["sh", "-c", script, "sh", *words], env={})
        assert child.wait(PATIENCE)
    return child


@pytest.mark.slow
def test_reports_are_taken_out_of_the_output_and_outlast_a_long_log():
    warning = reports.warning_report("the disk is full")
    error = reports.error_report("Zoë left", ["why"])
    script = 'printf "%s\\n" "$2"; yes log | head -n 5000; printf "%s\\n" "$3"'
    child = ended(script, reports.OPTION, warning, error)
    assert child.reports.warnings == ["the disk is full"]
    assert (str(child.reports.error), child.reports.error.output) == ("Zoë left", ["why"])
    assert set(child.output()) == {"log"}


@pytest.mark.slow
def test_a_program_that_was_not_asked_cannot_report():
    line = reports.error_report("forged")
    child = ended('echo "$1"', line)
    assert child.reports.error is None
    assert child.output() == [line]


def test_half_a_report_is_only_output():
    half = reports.error_report("killed while writing")[:-5].encode()
    heard = reports.Reports()
    assert heard.take_from(half) == half
    assert heard.error is None


@pytest.mark.parametrize(
    ("status", "output", "words"),
    [
        (3, ["why"], "exited with status 3. Its last output:"),
        (3, [], "exited with status 3. It wrote nothing"),
        (3, None, "exited with status 3. Anything that it wrote is above."),
        (-9, [], "was killed by signal 9"),
        (128 + 15, [], "was killed by signal 15"),
    ],
)
def test_how_a_failure_is_told(status, output, words):
    assert str(failure("part", status, output)).startswith(f"the part {words}")
