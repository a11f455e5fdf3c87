"""Roster files: the teams, and the commands that start their programs."""

import os
from pathlib import Path

from tetris_suite.base import toml_file
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import Choice, Kind, Text, plain_name
from tetris_suite.base.toml_file import ConfigError, literal
from tetris_suite.bots.skills import SKILLS, STYLES
from tetris_suite.cli.dialect_file import BUILT_IN, read_dialect
from tetris_suite.launcher.team import Team

_FORM = "put each team's keys under a line such as [teams.red]"


class _Words(Text):
    """A command or a path."""

    def parse(self, value: object) -> str:
        text = super().parse(value).strip()
        if not text or "\0" in text:
            raise ValueError(f"{value!r} is no command or path; fill it in, or remove the line")
        return text


_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("folder", "engine", "client", "dialect", "bot", "tbp"), _Words()),
    "skill": Choice(SKILLS),
    "style": Choice(STYLES),
}


def read_roster(path: Path) -> list[Team]:
    teams: dict[str, Team] = {}
    for key, entries in toml_file.parse(path, aliases={}).items():
        if plain_name(key) != "teams":
            raise ConfigError(path, f"unknown key {key}; {_FORM}")
        if not isinstance(entries, dict):
            raise ConfigError(path, f"{key} is not a table of teams; {_FORM}")
        for name, entry in entries.items():
            if name in teams:
                raise ConfigError(path, f"team {literal(name)} is there twice; remove one")
            teams[name] = _team(path, name, entry)
    return list(teams.values())


def _team(path: Path, name: str, entry: object) -> Team:
    if not isinstance(entry, dict):
        raise ConfigError(path, f"teams.{name} is not a team; {_FORM}")
    where = f"{path}: team {literal(name)}"
    for key, value in entry.items():
        if isinstance(value, dict) and plain_name(key) not in _KINDS:
            quoted = literal(f"{name}.{key}")
            raise ConfigError(where, f"{key} is a table; for a name with a dot, [teams.{quoted}]")
    values = toml_file.checked(where, entry, _KINDS, aliases={})
    if len(players := [key for key in ("bot", "tbp", "skill") if key in values]) > 1:
        raise ConfigError(where, f"it has both {' and '.join(players[:2])}; a team enters one bot")
    if "style" in values and "skill" not in values:
        raise ConfigError(where, "style is for one of our bots; add a skill, or remove it")
    folder = _beside(path, values.pop("folder", os.curdir))
    if not os.path.isdir(folder):
        raise ConfigError(where, f"there is no folder {folder}; give its path from the roster")
    if "dialect" in values and values["dialect"].lower() not in BUILT_IN:
        values["dialect"] = _beside(path, values["dialect"])
        try:
            read_dialect(values["dialect"])
        except TetrisError as error:
            raise ConfigError(where, str(error)) from None
    return Team(name, Path(folder), **values)


def _beside(roster: Path, path: str) -> str:
    return os.path.realpath(roster.parent / os.path.expanduser(path))
