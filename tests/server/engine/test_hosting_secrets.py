"""What is made up for a hosting lasts as long as the hosting, and no longer."""

import json
import os
import secrets
import stat

import pytest

from tetris_suite.base.paths import state_folder
from tetris_suite.server.engine import hosting_store
from tetris_suite.server.engine.hosting_file import HostingFile
from tetris_suite.server.engine.hosting_secrets import HostingSecrets, Kept

PORT = 7023


def start():
    return HostingSecrets.for_new_engine(PORT, on_problem=pytest.fail)


def password_of(hosting):
    return hosting.made_up(Kept.PASSWORD, secrets.token_hex)


def stop_for(minutes):
    file = hosting_store.hosting_path(PORT)
    os.utime(file, (file.stat().st_mtime - 60 * minutes,) * 2)


@pytest.mark.parametrize(("minutes", "continues"), [(59, True), (61, False)])
def test_a_password_lasts_as_long_as_the_hosting_that_the_engine_runs(minutes, continues):
    first = start()
    password = password_of(first)
    stop_for(minutes)
    second = start()
    assert (password_of(second) == password) == continues
    assert HostingFile(PORT, records_games=True).hosting.id in second.folder.name
    hosting_store.delete_ended_hostings()
    assert (first.folder.exists(), second.folder.exists()) == (continues, True)


def test_a_hosting_that_a_bare_engine_began_has_none_of_the_last_ones_secrets():
    password = password_of(start())
    stop_for(61)
    begun = HostingFile(PORT, records_games=True).hosting
    hosting_store.write_hosting(PORT, hosting_store.stored_form(begun))
    assert password_of(start()) != password


def test_only_the_owner_can_read_a_secret_whatever_the_umask():
    usual = os.umask(0)
    try:
        hosting = start()
        password_of(hosting)
    finally:
        os.umask(usual)
    paths = hosting.folder, hosting.folder / Kept.PASSWORD
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600]


def test_a_password_that_the_user_has_replaced_does_not_come_back():
    password = password_of(start())
    start().give_way_to(Kept.PASSWORD, password)  # As by a second gateway for the same engine.
    assert password_of(start()) == password
    start().give_way_to(Kept.PASSWORD, "lemon")
    assert list(start().folder.iterdir()) == []


@pytest.mark.parametrize("damage", [b"", b"\n", b"ab", b"\0\0\0\n", b"\xff\n"])
def test_a_damaged_password_is_made_up_again(damage):
    (start().folder / Kept.PASSWORD).write_bytes(damage)
    password = password_of(start())
    assert (len(password), password_of(start())) == (64, password)


@pytest.mark.parametrize("damaged_id", ["../../elsewhere", 7, None])
def test_a_damaged_id_begins_a_new_hosting(damaged_id):
    password = password_of(start())
    file = hosting_store.hosting_path(PORT)
    file.write_text(json.dumps(json.loads(file.read_text()) | {"id": damaged_id}))
    assert password_of(start()) != password
    assert start().folder.parent == file.parent


def test_a_host_that_can_store_nothing_is_told_once_and_still_gets_a_password():
    state_folder().parent.mkdir(parents=True)
    state_folder().write_text("a file")
    problems = []
    assert password_of(HostingSecrets.for_new_engine(PORT, on_problem=problems.append))
    assert [problem[:12] for problem in problems] == ["cannot write"]
