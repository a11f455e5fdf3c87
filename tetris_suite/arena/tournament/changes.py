"""Tells what has changed since the run that a folder holds."""

import json
from collections.abc import Mapping
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.launcher.jobs import read_json

_SETUP = "tournament.json"


def note_setup(
    jobs: Path, options: Mapping[str, object], teams: Mapping[str, object], games: int
) -> list[str]:
    """Returns what to tell the user. Other options would void every result, and are refused."""
    now = json.loads(json.dumps({"options": options, "teams": teams, "games": games}))
    notes = []
    match read_json(jobs / _SETUP):
        case {"options": dict(old), "teams": dict(old_teams), "games": old_games}:
            if names := _differing(old, now["options"]):
                raise TetrisError(
                    f"the options have changed since the games in {jobs.parent} were played: "
                    f"{', '.join(f'--{name}' for name in names)}. Give the same ones to go on, "
                    f"or another --out; or delete {jobs} to start afresh."
                )
            for name in _differing(old_teams, now["teams"]):
                what = "has gone" if name not in teams else "is new"
                what = "plays its games again" if name in teams and name in old_teams else what
                notes.append(f"The roster or a program has changed: {name} {what}.")
            notes += [f"--games has changed from {old_games} to {games}."] * (old_games != games)
    write_text(jobs / _SETUP, json.dumps(now))
    return notes


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]
