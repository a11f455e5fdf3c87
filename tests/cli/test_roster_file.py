import pytest

from tetris_suite.base.errors import TetrisError
from tetris_suite.cli.roster_file import read_roster, read_teams_and_rubric
from tetris_suite.launcher.team import Team


def read(folder, text, encoding="utf-8"):
    (folder / "roster.toml").write_text(text, encoding)
    return read_roster(folder / "roster.toml")


def test_paths_are_relative_to_the_roster_and_every_key_is_optional(tmp_path):
    (tmp_path / "red").mkdir()
    (tmp_path / "red.toml").write_text('eol = "crlf"')
    text = """
        [teams.red]
        folder = "red"
        engine = "./engine {port}"
        dialect = "red.toml"
        [teams."Blue v1.2"]
        client = "./client {host} {port}"
        dialect = "text"
        [teams.green]
    """
    assert read(tmp_path, text) == [
        Team("red", tmp_path / "red", "./engine {port}", None, str(tmp_path / "red.toml")),
        Team("Blue v1.2", tmp_path, None, "./client {host} {port}", "text"),
        Team("green", tmp_path),
    ]
    assert read(tmp_path, "") == []


def test_names_that_can_be_told_apart_stay_as_they_are(tmp_path):
    names = ["red", "Red", " r ed", "Zoe", "Zo\xeb", "五", "?", "👩\u200d🚀"]
    teams = read(tmp_path, "".join(f'[teams."{name}"]\n' for name in names))
    assert [team.name for team in teams] == names


def test_a_rubric_changes_only_the_weights_that_it_has(tmp_path):
    assert read(tmp_path, '[Rubric]\nFault = 5.0\ntop_row = "2"\n[teams.a]') == [
        Team("a", tmp_path)
    ]
    _, rubric = read_teams_and_rubric(tmp_path / "roster.toml")
    assert rubric.in_force == {"fault": 5, "serious": 25, "fatal": 60, "extra": 5, "top-row": 2}


def test_it_is_read_as_people_save_it(tmp_path):
    (tmp_path / "red").mkdir()
    text = '[Teams.Red]\r\nFolder = red\r\nENGINE\xa0= " ./engine {port} "\r\n'
    assert read(tmp_path, text, "utf-16") == [Team("Red", tmp_path / "red", "./engine {port}")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[team.red]", "unknown key team; put each team's keys under a line such as [teams.red]"),
        ("rubric = 5", "rubric is not a table"),
        ("[rubric]\nfaults = 5", "rubric: unknown key faults; did you mean fault? The keys are"),
        ("[rubric]\nfault = -5", "rubric: fault: -5 is not a whole number from 0 to 100"),
        ("[rubric]\nfault = nan", "is not a whole number"),
        ("[rubric]\nfault = true", "is not a whole number"),
        ("[rubric]\n[Rubric]", "the rubric is there twice"),
        ("[[teams]]", "teams is not a table of teams"),
        ('[teams]\nengine = "x"', "teams.engine is not a team"),
        ('[teams.red]\nengin = "x"', 'team "red": unknown key engin; did you mean engine?'),
        ('[teams.red]\nengine = ["x"]', "engine: ['x'] is not text in quotes"),
        ('[teams.red]\nengine = ""', "engine: '' is no command or path"),
        ('[teams.red]\ndialect = "a\\u0000"', "is no command or path"),
        ('[teams.red]\nfolder = "absent"', 'team "red": there is no folder'),
        ('[teams.red]\ndialect = "absent.toml"', "absent.toml: cannot read it"),
        ("[teams.v1.2]", 'for a name with a dot, [teams."v1.2"]'),
        ("[teams.Red Team]", 'with any blanks or accents in "straight quotes"'),
        ("[teams.équipe]", 'with any blanks or accents in "straight quotes"'),
        ("[teams.red]\n[teams.red]", "is there twice"),
        ("[teams.red]\n[Teams.red]", 'team "red" is there twice'),
        ('[teams.""]', 'team "" has a blank name; give it one'),
        (r'[teams." \t\n\u3000"]', "has a blank name"),
        (r'[teams."\u200b\u0000\ufe0f"]', r'team "\u200b\u0000\ufe0f" has a blank name'),
        (r'[teams."\u3164\u2800"]', "has a blank name"),
        ('[teams.red]\n[teams."red "]', 'teams "red" and "red " look the same; rename one'),
        ('[teams.red]\n[teams."r\u200bed"]', r'"red" and "r\u200bed" look the same'),
        ('[teams."a b"]\n[teams."a\\tb"]', "look the same"),
        ('[teams."Zo\xeb"]\n[teams."Zoe\u0308"]', "look the same"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(TetrisError, match=r"roster\.toml: ") as error:
        read(tmp_path, text)
    assert cause in str(error.value)
