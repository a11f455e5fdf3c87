import pytest

from tetris_suite.interop.matrix.handouts import file_names, write_handouts


@pytest.mark.parametrize(
    ("team", "name"),
    [
        ("Blue v1.2", "Blue v1.2.md"),
        ("../x", "x.md"),
        ("a/b\\c:\n\0d", "a-b-c-d.md"),
        ("..", "team.md"),
        ("-rf", "rf.md"),
        ("CON", "team-CON.md"),
        ("com1.x", "team-com1.x.md"),
        ("五目 हिन्दी", "五目 हिन्दी.md"),
        ("a\u202egnp", "a-gnp.md"),
        ("🚀" * 999, "🚀" * 48 + ".md"),
    ],
    ids=range(10),
)
def test_a_name_is_safe_and_can_be_recognised(team, name):
    assert file_names([team]) == {team: name}


def test_names_that_would_clash_are_kept_apart_in_any_order():
    teams = ["red", "Red", "../red", "?", "*", "x" * 99, "x" * 100]
    teams.append(file_names(teams)["red"].removesuffix(".md"))
    names = file_names(teams)
    assert len({name.lower() for name in names.values()}) == len(teams)
    assert names == file_names(teams[::-1])


def first_lines(folder):
    return {path.name: path.read_text().partition("\n")[0] for path in folder.iterdir()}


def test_no_stale_file_stays_and_nothing_of_the_users_is_lost(tmp_path):
    folder = tmp_path / "feedback"
    names = ["plain.md", "marked.md", "same.md", "left.md"]
    assert write_handouts(tmp_path, dict.fromkeys(names, "old\n")) == []
    for name in "marked.md", "same.md":
        (folder / name).write_text("Well done\n" + (folder / name).read_text())
    for name in "notes.md", "new.md":
        (folder / name).write_text("mine")

    texts = dict.fromkeys(["plain.md", "marked.md", "new.md"], "new\n") | {"same.md": "old\n"}
    moved = write_handouts(tmp_path, texts)

    assert first_lines(folder) == {
        "plain.md": "new",
        "marked.md": "new",
        "new.md": "new",
        "same.md": "Well done",
        "notes.md": "mine",
    }
    aside = {"left-1.md": "old", "marked-1.md": "Well done", "new-1.md": "mine"}
    assert first_lines(tmp_path / "set-aside") == aside
    assert [path.name for path in moved] == list(aside)


def test_a_file_that_was_set_aside_is_not_overwritten(tmp_path):
    for text in "one", "two":
        write_handouts(tmp_path, {"red.md": text})
        write_handouts(tmp_path, {})
    assert first_lines(tmp_path / "set-aside") == {"red-1.md": "one", "red-2.md": "two"}
