import os

import pytest

from tetris_suite.base.errors import TetrisError
from tetris_suite.terminal.config.settings_file import load, read_values
from tetris_suite.terminal.config.settings_writer import save
from tetris_suite.terminal.config.template import template

CHANGES = {
    "theme": "light",
    "name": 'A "n" \\ n\u00e9',
    "shadow": False,
    "das": 120,
    "keys": "qwertz",
    "keys.left": ("b", "left"),
    "keys.player2.drop": ("m",),
}
FILES = [
    "",
    "# one",
    pytest.param(template(), marks=pytest.mark.slow),
    "# one\nkeys = wasd # two\nTheme = mono # three\ngrid = true\n[shapes.I]\nweight = 2\n",
    '[keys] # one\n# two\nLeft = "a" # three\n\n[shapes.I]\nweight = 2',
    'keys.left = "a" # one\ndas = 1 # two\nkeys.right = "d"\n',
    '[keys]\npreset = "vi" # one\n[shapes.I]\nweight = 2\n[keys.player1]\nleft = "g"\n',
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config" / "config.toml"


def written(file, text, encoding="utf-8"):
    file.parent.mkdir()
    file.write_bytes(text.encode(encoding))
    return file


def comments(text):
    return [line[line.index("#") :] for line in text.splitlines() if "#" in line]


@pytest.mark.parametrize("text", FILES, ids=range(len(FILES)))
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_other_values_and_all_comments_stay(file, text, encoding):
    before = read_values(written(file, text.replace("\n", "\r\n"), encoding))
    for name, value in CHANGES.items():
        save(file, {name: value})
    assert read_values(file) == before | CHANGES
    assert comments(file.read_text()) == comments(text)

    save(file, dict.fromkeys(CHANGES))
    assert read_values(file) == {name: v for name, v in before.items() if name not in CHANGES}
    assert comments(file.read_text()) == comments(text)
    assert os.listdir(file.parent) == [file.name]


def test_only_the_changed_value_is_rewritten(file):
    text = 'grid   = true  # mine\n\ntheme="mono"\n'
    save(written(file, text), {"theme": "light"})
    assert file.read_text() == text.replace("mono", "light")


def test_the_first_change_makes_the_file(file):
    save(file, {"arr": 0})
    assert load(file, {}).preferences.arr == 0


def test_a_link_and_its_permissions_stay(file, tmp_path):
    written(file, "# mine\n").chmod(0o640)
    (link := tmp_path / "link.toml").symlink_to(file)
    save(link, {"grid": False})
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("# mine\ngrid = false\n", 0o640)


@pytest.mark.parametrize(
    ("text", "changes", "cause"),
    [
        ("theme = \n", {"grid": False}, "not valid TOML"),
        ("thme = 'mono'\n", {"grid": False}, "did you mean theme"),
        ("name = 'caf\xe9'\n", {"grid": False}, "Save the file as UTF-8"),
        ("", {"keys.left": ("x",)}, "bound to both"),
        ("keys = {left = 'a'}\n", {"keys.player1.left": ("g",)}, "in an editor"),
    ],
)
def test_a_file_that_would_be_wrong_is_left_alone(file, text, changes, cause):
    before = written(file, text, "latin-1").read_bytes()
    with pytest.raises(TetrisError, match=cause):
        save(file, changes)
    assert file.read_bytes() == before


def test_a_full_disk_loses_nothing(file, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    written(file, "# mine\n")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(TetrisError, match="No space left"):
        save(file, {"grid": False})
    assert (os.listdir(file.parent), file.read_text()) == ([file.name], "# mine\n")
