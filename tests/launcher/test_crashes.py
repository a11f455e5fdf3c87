import errno
import os
import stat
from pathlib import Path

import pytest

from tetris_suite.launcher import crashes
from tetris_suite.launcher.output import KeptOutput

TRACEBACK = b"Traceback (most recent call last):\n  File \"bot.py\", line 1\nKeyError: 'J'\n"


def file_of(crash):
    return Path(crash.lines[-1].removeprefix("All of its output is in "))


def test_all_of_the_output_is_in_a_file_that_only_the_user_can_read(home):
    output = b"log\n" * 100 + TRACEBACK
    file = file_of(crashes.record("TBP bot", output))
    assert file.is_relative_to(home)
    assert file.read_bytes() == output
    assert stat.S_IMODE(file.stat().st_mode) == 0o600


def test_a_job_has_its_crashes_in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.setenv(crashes.FOLDER_VARIABLE, str(tmp_path))
    assert file_of(crashes.record("../engine", TRACEBACK)).parent == tmp_path


def test_a_silent_program_leaves_no_file(home):
    assert crashes.record("engine", b"\n").lines == []
    assert list(home.iterdir()) == []


def test_no_escape_code_reaches_the_screen_or_the_file():
    crash = crashes.record(
        "engine", b"\x1b[31mred\x1b[0m\x07\xc2\x9b\xff\x1b]0;title\n" + TRACEBACK
    )
    assert crash.excerpt == ["red??\ufffd", *TRACEBACK.decode().splitlines()]
    assert file_of(crash).read_bytes() == b"red????]0;title\n" + TRACEBACK


def test_of_a_flood_the_start_and_the_end_are_kept():
    kept = KeptOutput()
    kept.add(b"first\n")
    for _ in range(100):
        kept.add(b"x" * 99_999 + b"\n")
    kept.add(TRACEBACK)
    whole = kept.whole()
    assert whole.startswith(b"first\n")
    assert whole.endswith(TRACEBACK)
    left_out = 6 + 10_000_000 + len(TRACEBACK) - 4 * 2**20
    assert len(whole.replace(f"\n[{left_out:,} bytes are left out here]\n".encode(), b"")) == 2**22


@pytest.mark.parametrize(("count", "size", "kept"), [(120, 1, 99), (20, 4 * 2**20, 12)])
def test_the_oldest_files_are_deleted(tmp_path, count, size, kept):
    old = [tmp_path / f"crash-{number}.log" for number in range(count)]
    for number, path in enumerate(old):
        path.touch()
        os.truncate(path, size)
        os.utime(path, (number, number))
    (tmp_path / "notes.log").touch()
    newest = file_of(crashes.record("engine", TRACEBACK, tmp_path))
    assert set(tmp_path.iterdir()) == {*old[-kept:], newest, tmp_path / "notes.log"}


def test_a_folder_that_cannot_be_made_is_only_noted(tmp_path):
    (tmp_path / "file").touch()
    crash = crashes.record("engine", TRACEBACK, tmp_path / "file" / "crashes")
    assert crash.lines[-2:] == [
        "KeyError: 'J'",
        "Its output could not be kept in a file: Not a directory.",
    ]


def test_a_full_disk_is_only_noted_and_leaves_no_part_of_a_file(tmp_path, monkeypatch):
    def fail(output):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(crashes, "_safe_to_print", fail)
    assert "No space left" in crashes.record("engine", TRACEBACK, tmp_path).file_note
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("module", "is_named"), [("tetris_suite", True), ("tetris_suite.x", False), ("numpy", False)]
)
def test_a_python_without_the_suite_is_told_of_ours(module, is_named):
    crash = crashes.record("player", f"ModuleNotFoundError: No module named '{module}'".encode())
    assert ("{python}" in crash.advice) == is_named
