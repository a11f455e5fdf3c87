"""Read a roster: a TOML file that lists teams, and the commands that start their programs.

    [teams.red]
    folder = "red"
    bot = "python3 bot.py {host} {port}"

Teachers write these by hand, so each likely mistake has a message that says how to mend it.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from unicodedata import category, normalize

from tetris_suite.base import toml_file
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import Choice, Kind, Number, Text, did_you_mean, plain_name
from tetris_suite.base.toml_file import ConfigError, literal
from tetris_suite.bots.skills import SKILLS, STYLES
from tetris_suite.cli.dialect_file import BUILT_IN, read_dialect
from tetris_suite.interop.matrix.rubric import FULL_SCORE, FaultKind, Rubric, weight_names
from tetris_suite.launcher.team import Team

_HOW_TO_LIST_A_TEAM = "put each team's keys under a line such as [teams.red]"
_BLANK_LETTERS = re.compile(r"[\u115f\u1160\u2800\u3164\uffa0]")
"""Hangul's fillers and the empty braille cell are drawn as blanks, but are not classed as such."""
_UNSEEN_MARKS = re.compile(r"[\u034f\u17b4\u17b5\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef]")
"""These marks, most of them variation selectors, have no shape of their own."""


class _CommandOrPath(Text):
    """This kind of setting is text that the system could take as a command or a path."""

    def parse(self, value: object) -> str:
        text = super().parse(value).strip()
        if not text or "\0" in text:
            raise ValueError(f"{value!r} is no command or path; fill it in, or remove the line")
        return text


_TEAM_KEYS: dict[str, Kind] = {
    "folder": _CommandOrPath(),
    "engine": _CommandOrPath(),
    "client": _CommandOrPath(),
    "dialect": _CommandOrPath(),
    "bot": _CommandOrPath(),
    "tbp": _CommandOrPath(),
    "skill": Choice(SKILLS),
    "style": Choice(STYLES),
}


def read_roster(path: Path) -> list[Team]:
    """Return a roster's teams, in its order. Raise TetrisError at the first mistake in it."""
    teams, _ = read_teams_and_rubric(path)
    return teams


def read_teams_and_rubric(path: Path) -> tuple[list[Team], Rubric]:
    """Return all that a roster has. Raise TetrisError at the first mistake in it."""
    teams: dict[str, Team] = {}
    rubric = None
    for key, entries in toml_file.parse(path, aliases={}).items():
        if plain_name(key) == "teams":
            _add_teams(path, key, entries, teams)
        elif plain_name(key) != "rubric":
            advice = f"{_HOW_TO_LIST_A_TEAM}, and any weights under [rubric]"
            raise ConfigError(path, f"unknown key {key}; {advice}")
        elif rubric:
            raise ConfigError(path, "the rubric is there twice; join the two")
        else:
            rubric = _read_rubric(path, entries)
    return list(teams.values()), rubric or Rubric()


def _read_rubric(roster: Path, entries: object) -> Rubric:
    if not isinstance(entries, dict):
        raise ConfigError(roster, "rubric is not a table; write [rubric], and fault = 10 under it")
    where = f"{roster}: rubric"
    names = weight_names()
    for key in entries:
        if plain_name(key) not in names:
            advice = did_you_mean(plain_name(key), names) or "."
            keys = f"{', '.join(FaultKind)} and the ids of the checks' cases"
            raise ConfigError(where, f"unknown key {key}{advice} The keys are {keys}")
    kinds = dict.fromkeys(names, Number(0, FULL_SCORE, whole=True))
    return Rubric(toml_file.checked(where, entries, kinds, aliases={}))


def _add_teams(roster: Path, key: str, entries: object, teams: dict[str, Team]) -> None:
    """Add a table's teams to `teams`, which has each under its name as that is seen."""
    if not isinstance(entries, dict):
        raise ConfigError(roster, f"{key} is not a table of teams; {_HOW_TO_LIST_A_TEAM}")
    for name, entry in entries.items():
        seen_as = _as_seen(name)
        if not seen_as:
            problem = f"team {json.dumps(name)} has a blank name"
            raise ConfigError(roster, f"{problem}; give it one, as in [teams.red]")
        if seen_as in teams:
            raise ConfigError(roster, _repeat_of(teams[seen_as].name, name))
        teams[seen_as] = _read_team(roster, name, entry)


def _as_seen(name: str) -> str:
    """Reduce a name to what a reader can see of it. Letter case can be seen."""
    spaced = " ".join(_BLANK_LETTERS.sub(" ", name).split())
    seen = [each for each in _UNSEEN_MARKS.sub("", spaced) if category(each) not in ("Cc", "Cf")]
    return " ".join(normalize("NFC", "".join(seen)).split())


def _repeat_of(first: str, second: str) -> str:
    # TOML itself refuses most repeats, but not [teams.red] with [Teams.red].
    if first == second:
        return f"team {literal(first)} is there twice; remove one"
    return f"teams {json.dumps(first)} and {json.dumps(second)} look the same; rename one"


def _read_team(roster: Path, name: str, entry: object) -> Team:
    if not isinstance(entry, dict):
        raise ConfigError(roster, f"teams.{name} is not a team; {_HOW_TO_LIST_A_TEAM}")
    where = f"{roster}: team {literal(name)}"
    _refuse_dotted_name(where, name, entry)
    values = toml_file.checked(where, entry, _TEAM_KEYS, aliases={})
    _check_bot(where, values)

    folder = _path_from(roster, values.pop("folder", os.curdir))
    if not os.path.isdir(folder):
        raise ConfigError(where, f"there is no folder {folder}; give its path from the roster")
    if "dialect" in values and values["dialect"].lower() not in BUILT_IN:
        values["dialect"] = _path_from(roster, values["dialect"])
        try:
            read_dialect(values["dialect"])
        except TetrisError as error:
            raise ConfigError(where, str(error)) from None
    return Team(name, Path(folder), **values)


def _refuse_dotted_name(where: str, name: str, entry: Mapping[str, object]) -> None:
    """Catch [teams.v1.2], which TOML reads as a team `v1` with a table `2` in it."""
    for key, value in entry.items():
        if isinstance(value, dict) and plain_name(key) not in _TEAM_KEYS:
            quoted = literal(f"{name}.{key}")
            raise ConfigError(where, f"{key} is a table; for a name with a dot, [teams.{quoted}]")


def _check_bot(where: str, values: Mapping[str, Any]) -> None:
    bots = [key for key in ("bot", "tbp", "skill") if key in values]
    if len(bots) > 1:
        raise ConfigError(where, f"it has both {bots[0]} and {bots[1]}; a team enters one bot")
    if "style" in values and "skill" not in values:
        raise ConfigError(where, "style is for one of our bots; add a skill, or remove it")


def _path_from(roster: Path, path: str) -> str:
    """Return the absolute form of a path that is given from the roster's folder."""
    return os.path.realpath(roster.parent / os.path.expanduser(path))
