from contextlib import closing

import psutil
import pytest

from tests.support.processes import eventually
from tetris_suite.base.errors import TetrisError
from tetris_suite.launcher import reports
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.jobs import Job, JobOutcome, JobRunner

pytestmark = pytest.mark.slow

WORKS = """echo '{"n": 1}' > result.json"""
FRESH, RESUMED = JobOutcome({"n": 1}), JobOutcome({"n": 1}, is_resumed=True)


def run(out, scripts, inputs=(), time_limit=30, at_once=2, on_end=bool):
    """Each script runs in its job's folder."""
    outcomes = {}
    with closing(JobRunner(out, at_once, time_limit)) as runner:
        folders = [runner.folder(str(number)) for number in range(len(scripts))]
        jobs = [
            Job(folder, ["sh", "-c", script], folder, inputs)
            for folder, script in zip(folders, scripts, strict=True)
        ]
        runner.run(jobs, lambda job, end: on_end(outcomes.setdefault(job.folder, end)))
    return [outcomes[folder] for folder in folders]


def assert_ended(pid_file):
    def has_ended():
        try:
            return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(has_ended, "the process to end")


def test_a_result_is_kept_until_something_that_it_depends_on_changes(tmp_path):
    assert run(tmp_path, [WORKS]) == [FRESH]
    assert run(tmp_path, [WORKS, WORKS]) == [RESUMED, FRESH]
    assert run(tmp_path, [WORKS, f"{WORKS};"]) == [RESUMED, FRESH]
    assert run(tmp_path, [WORKS], inputs=["new"]) == [FRESH]
    assert run(tmp_path, [WORKS], inputs=["new"], time_limit=31) == [FRESH]
    assert run(tmp_path, [WORKS], inputs=["new"], time_limit=31, at_once=5) == [RESUMED]


def test_a_result_is_kept_when_only_the_spelling_of_its_command_changes(tmp_path):
    def outcome(command, identity=None):
        outcomes = []
        with closing(JobRunner(tmp_path, at_once=1, time_limit=30)) as runner:
            folder = runner.folder("job")
            job = Job(folder, command, folder, identity=identity)
            runner.run([job], lambda job, end: outcomes.append(end))
        return outcomes[0]

    first = ["sh", "-c", WORKS]
    assert outcome(first) == FRESH
    assert outcome([*first, reports.OPTION]) == RESUMED
    assert outcome(["false"], identity=first) == RESUMED


@pytest.mark.parametrize("damage", [b"", b'{"key": "1', b"\xff\0\0", b"[]"])
def test_a_half_written_record_is_run_again(tmp_path, damage):
    run(tmp_path, [WORKS])
    next(tmp_path.glob("jobs/*/done.json")).write_bytes(damage)
    assert run(tmp_path, [WORKS]) == [FRESH]


def test_a_crash_is_reported_and_not_kept(tmp_path):
    scripts = ["echo '{' > result.json; echo oops; exit 3", WORKS]
    for expected in FRESH, RESUMED:
        crashed, other = run(tmp_path, scripts)
        [kept] = tmp_path.glob("jobs/*/crash-*")
        assert crashed == JobOutcome({}, f"oops\nAll of its output is in {kept}", error_line="oops")
        assert other == expected


def test_a_job_that_floods_for_ever_is_ended_with_all_that_it_started(tmp_path):
    [outcome] = run(tmp_path, ["sleep 600 & echo $! > ../../pid; yes"], time_limit=1)
    assert outcome.error.startswith("It took over 1 s.")
    assert_ended(tmp_path / "pid")


def test_an_interruption_ends_the_running_jobs_and_keeps_the_finished(tmp_path):
    def interrupt(outcome):
        raise KeyboardInterrupt

    first = f"until [ -s ../../pid ]; do sleep 0.01; done; {WORKS}"
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, [first, "echo $$ > ../../pid; sleep 600"], on_end=interrupt)
    assert_ended(tmp_path / "pid")
    assert run(tmp_path, [first]) == [RESUMED]


def test_any_name_gets_a_plain_folder_of_its_own(tmp_path):
    names = ["red", "Red", "../red", "", "五", "a\0b", "x" * 999]
    with closing(JobRunner(tmp_path, 1, 1)) as runner:
        folders = {runner.folder("engine", name) for name in names}
    assert len({folder.name.lower() for folder in folders}) == len(names)
    for folder in folders:
        folder.mkdir()
    assert {folder.parent for folder in folders} == {tmp_path / "jobs"}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with closing(JobRunner(tmp_path, 1, 1)), pytest.raises(TetrisError, match="another run"):
        JobRunner(tmp_path, 1, 1)


def test_a_result_is_not_kept_if_its_program_was_edited_while_it_ran(tmp_path):
    (tmp_path / "brain.py").touch()

    def outcome():
        outcomes = []
        with closing(JobRunner(tmp_path, at_once=1, time_limit=30)) as runner:
            folder = runner.folder("job")
            script = f"cd ../..; [ -s brain.py ] || echo 1 > brain.py; date >> out; cd -; {WORKS}"
            job = Job(folder, ["sh", "-c", script], folder, programs=[ProgramFiles("a", tmp_path)])
            runner.run([job], lambda job, end: outcomes.append(end))
        return outcomes[0]

    assert [outcome(), outcome(), outcome()] == [FRESH, FRESH, RESUMED]
