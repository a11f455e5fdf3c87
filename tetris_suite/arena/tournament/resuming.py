"""Tell the user what has changed since the run that a tournament's folder holds.

The job runner decides by itself which games to play again, but it cannot say why. So each run also
stores its *setup*: its options, what identifies each team's program, and its number of games. The
next run compares that with its own.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.jobs import JobRunner, read_json
from tetris_suite.launcher.team import Team, stored_dialect

_SETUP = "tournament.json"


def note_setup(
    runner: JobRunner, options: Mapping[str, object], teams: Sequence[Team], games: int
) -> list[str]:
    """Store this run's setup in the runner's folder, and return a line for each change in it.

    Raise TetrisError if the options have changed, because that would void every result.
    """
    jobs = runner.root
    programs = {team.name: _program_of(team, runner) for team in teams}
    text = json.dumps({"options": options, "teams": programs, "games": games})
    # Both setups are compared as JSON gives them back, in which a tuple is a list.
    new = json.loads(text)
    notes = []
    match read_json(jobs / _SETUP):
        case {"options": dict(old_options), "teams": dict(old_teams), "games": old_games}:
            _refuse_other_options(jobs, old_options, new["options"])
            notes += _notes_on_teams(old_teams, new["teams"])
            if old_games != games:
                notes.append(f"--games has changed from {old_games} to {games}.")
    write_text(jobs / _SETUP, text)
    return notes


def _program_of(team: Team, runner: JobRunner) -> list[object]:
    editions = runner.watch.editions(ProgramFiles(team.bot or team.tbp or "", team.folder))
    program: list[object] = [team.bot, team.tbp, team.skill, team.style, str(team.folder), editions]
    if team.bot and team.dialect:
        return [*program, stored_dialect(team.dialect)]
    return program


def _refuse_other_options(jobs: Path, old: Mapping[str, object], new: Mapping[str, object]) -> None:
    changed = ", ".join(f"--{name}" for name in _differing(old, new))
    if changed:
        raise TetrisError(
            f"the options have changed since the games in {jobs.parent} were played: {changed}. "
            f"Give the same ones to go on, or another --out; or delete {jobs} to start afresh."
        )


def _notes_on_teams(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    notes = []
    for name in _differing(old, new):
        if name not in new:
            change = "has gone"
        elif name not in old:
            change = "is new"
        else:
            change = "plays its games again"
        notes.append(f"The roster or a program has changed: {name} {change}.")
    return notes


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [name for name in {**old, **new} if old.get(name) != new.get(name)]
