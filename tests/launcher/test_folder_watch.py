import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from tetris_suite.launcher import folder_scan, folder_watch
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.folder_watch import FolderWatch

TIMES = count(1)


@pytest.fixture(autouse=True)
def a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("red/bot.py", "red/lib/deep/brain.py", "red/weights.json", "blue/bot.py")
    write("roster.toml", "report/jobs/lock")


def write(*names, text=None):
    """Each write has a time of its own, however coarse the disk's clock is."""
    for name in names:
        time = next(TIMES)
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text or str(time))
        os.utime(name, (time, time))


class Run:
    def __init__(self, command="python3 bot.py", folder="red", out="report"):
        self.said = []
        self.program = ProgramFiles(command, Path(folder))
        self.watch = FolderWatch(Path(out, "jobs/folders"), [Path("roster.toml")], self.said.append)
        self.first = self.watch.editions(self.program)

    def job(self, *names, text=None):
        self.watch.begin([self.program])
        write(*names, text=text)
        self.watch.end([self.program])
        return self


@pytest.mark.parametrize(
    "change",
    [
        lambda: write("red/lib/deep/brain.py"),
        lambda: write("red/weights.json"),
        lambda: write("red/new"),
        lambda: write("red/build/bot"),
        lambda: os.remove("red/weights.json"),
        lambda: os.rename("red/lib/deep", "red/lib/deeper"),
        lambda: shutil.rmtree("report/jobs/folders"),
        lambda: next(Path("report/jobs/folders").iterdir()).write_text('{"files": '),
    ],
)
def test_any_change_between_runs_is_noticed_once(change):
    before = Run().job().first
    change()
    after = Run().first
    assert after != before
    assert Run().first == after


def test_the_changed_file_is_named(tmp_path):
    Run()
    write("red/lib/deep/brain.py")
    [line] = Run().said
    assert line.startswith(f"{tmp_path}/red/lib/deep/brain.py has changed since the last run")


def test_what_running_writes_is_no_change():
    write("red/log.txt", "red/dist/bot.js")
    run = Run().job("red/log.txt", "red/dist/bot.js", "red/Bot.class", "red/trace-1.txt")
    write("red/lib/__pycache__/brain.pyc", "red/bot.log", "red/.git/index", "blue/bot.py")
    again = Run().job("red/trace-1.txt", "red/trace-2.txt")
    assert run.first == again.first == Run().first
    assert run.said == again.said == []


def test_a_file_that_the_program_writes_can_still_be_edited():
    first = Run().job("red/weights.json").job("red/weights.json").first
    assert Run().first == first
    write("red/weights.json")
    assert Run().first != first


def test_a_file_that_changed_in_only_one_job_is_in_doubt_until_it_does_so_again():
    first = Run().job("red/weights.json").job().first
    second = Run().job("red/weights.json").first
    assert first != second == Run().first


@pytest.mark.parametrize("name", ["lib/deep/brain.py", "new.py", "log.py", "start"])
def test_source_code_that_is_edited_while_it_runs_is_noticed(name):
    run = Run().job(f"red/{name}", text="#!/one")
    between = run.watch.editions(run.program)
    run.job(f"red/{name}", text="#!/two")
    assert len({*run.first, *between, *Run().first}) == 3
    [line] = run.said
    assert "has changed during this run" in line
    assert run.watch.edited == [Path("red").resolve()]


def test_source_code_that_a_compiler_writes_again_is_no_change():
    Run().job("red/bot.js", text="the same")
    assert Run().job("red/bot.js", text="the same").first == Run().first


def test_a_file_that_is_added_between_two_jobs_is_noticed():
    run = Run().job()
    write("red/settings.json")
    assert run.job().first != Run().first


def test_an_edit_after_a_run_was_killed_is_noticed():
    run = Run()
    run.watch.begin([run.program])
    write("red/settings.json")
    assert Run().first != run.first


@pytest.mark.parametrize("out", ["report", "."])
def test_the_roster_and_reports_are_no_part_of_a_folder(out):
    write(f"{out}/jobs/lock")
    first = Run(folder=".", out=out).first
    write("roster.toml", f"{out}/teams.csv", f"{out}/feedback/red.md", "final/jobs/lock", "final/a")
    assert Run(folder=".", out=out).first == first
    write("red/bot.py")
    assert Run(folder=".", out=out).first != first


def test_one_folder_may_hold_another_in_which_a_job_writes():
    outer = Run(folder=".")
    inner = ProgramFiles("./bot", Path("red"))
    outer.watch.begin([inner])
    write("red/scores.txt")
    outer.watch.end([inner])
    assert outer.job().first == Run(folder=".").first


def test_links_are_followed_but_not_in_circles():
    for name, target in {"common": "../blue", "loop": ".", "broken": "absent"}.items():
        Path("red", name).symlink_to(target)
    os.mkfifo("red/pipe")
    first = Run().first
    assert Run().first == first
    write("blue/bot.py")
    assert Run().first != first


def test_a_script_outside_the_folder_brings_the_modules_beside_it():
    first = Run("python3 ../blue/bot.py").first
    write("blue/brain.py")
    assert Run("python3 ../blue/bot.py").first != first


def test_a_folder_that_is_too_large_to_watch_always_runs_again(monkeypatch):
    monkeypatch.setattr(folder_scan, "MOST_ENTRIES", 3)
    run = Run().job()
    assert run.first != Run().first
    [line] = run.said
    assert "too many to watch" in line


def test_a_large_folder_is_listed_at_the_end_of_the_run(monkeypatch):
    monkeypatch.setattr(folder_watch, "_FILES_OF_A_LARGE_FOLDER", 1)
    monkeypatch.setattr(folder_watch, "_REST_PER_SECOND_OF_LISTING", 1e9)
    run = Run().job("red/trace.txt").job("red/bot.py")
    assert run.said == []
    run.watch.catch_up()
    [line] = run.said
    assert "bot.py has changed" in line


@pytest.mark.parametrize(("first_result", "is_kept"), [(0, True), (-1, False)])
def test_results_of_release_1_stand_unless_a_module_is_newer(first_result, is_kept):
    newest = max(path.stat().st_ctime_ns for path in Path("red").rglob("*.py"))
    old_results = [newest + first_result, Path("red/weights.json").stat().st_ctime_ns]
    program = ProgramFiles("python3 bot.py", Path("red"))
    watch = FolderWatch(Path("report/jobs/folders"), [], print, old_results)
    facts = Path("red/bot.py").stat()
    as_stored = [[facts.st_size, facts.st_mtime_ns, facts.st_mode]]
    assert (watch.editions(program) == as_stored) == is_kept
    assert Run().first == watch.editions(program)
    write("red/lib/deep/brain.py")
    assert Run().first != watch.editions(program)
