"""Runs the matrix as jobs: first each program's check, then each pair."""

import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tetris_suite.interop.check.case import FAIL, PASS
from tetris_suite.interop.matrix.results import Checked, Matrix, Pair
from tetris_suite.launcher import commands
from tetris_suite.launcher.jobs import RESULT, Job, JobRunner, Outcome, files_named
from tetris_suite.launcher.team import Team

OUR_NAME = "tetris-suite"
_LEARNT = "dialect.toml"


class _Entry(NamedTuple):
    """A team's engine or its client."""

    side: str
    team: Team
    command: str
    job_folder: Path

    @property
    def best_dialect(self) -> str | None:
        learnt = self.job_folder / _LEARNT
        return str(learnt) if learnt.exists() else self.team.dialect


def with_ours(teams: Sequence[Team], folder: Path) -> list[Team]:
    name = OUR_NAME
    while name in (team.name for team in teams):
        name += " (built in)"
    # The user's own settings could change the rules or the keys.
    common = ("--port", "{port}", "--config", os.devnull)
    engine = commands.own("engine", *common, cwd=folder)
    client = commands.own("ui", "--host", "{host}", *common, cwd=folder)
    return [Team(name, folder, shlex.join(engine), shlex.join(client)), *teams]


def run_matrix(
    teams: Sequence[Team],
    runner: JobRunner,
    check_options: dict[str, list[str]],
    say: Callable[[str], object],
) -> Matrix:
    """`check_options` has those of `check engine` and of `check client`, by that word."""
    engines, clients = (
        [
            _Entry(side, team, command, runner.folder(side, team.name))
            for team in teams
            if (command := getattr(team, side))
        ]
        for side in ("engine", "client")
    )
    entries = {entry.job_folder: entry for entry in engines + clients}
    couples = {
        runner.folder("pair", engine.team.name, client.team.name): (engine, client)
        for engine, client in product(engines, clients)
    }
    checked: dict[Path, Checked] = {}
    pairs: dict[Path, Pair] = {}
    outcomes: list[Outcome] = []

    def progress(verdict: str, what: str, outcome: Outcome) -> None:
        outcomes.append(outcome)
        total = str(len(entries) + len(couples))
        note = " (from an earlier run)" * outcome.is_resumed
        say(f"[{len(outcomes):{len(total)}}/{total}] {verdict:<6} {what}{note}")

    def on_check(job: Job, outcome: Outcome) -> None:
        entry = entries[job.folder]
        found = {key: outcome.result.get(key, ()) for key in ("cases", "rules")}
        error = outcome.error or outcome.result["error"]
        program = checked[job.folder] = Checked(entry.team.name, entry.command, error, **found)
        progress(FAIL if program.has_failed else PASS, f"{entry.side} of {program.name}", outcome)

    def on_pair(job: Job, outcome: Outcome) -> None:
        names = [entry.team.name for entry in couples[job.folder]]
        found = outcome.result or {"verdict": FAIL, "detail": outcome.error}
        pair = pairs[job.folder] = Pair(names[0], names[1], **found)
        progress(pair.verdict, f"client of {pair.client} on engine of {pair.engine}", outcome)

    say(f"Checking {len(entries)} programs, and then {len(couples)} pairs. This takes minutes.")
    runner.run((_check_job(e, check_options[e.side]) for e in entries.values()), on_check)
    runner.run((_pair_job(folder, couple) for folder, couple in couples.items()), on_pair)
    if kept := sum(outcome.is_resumed for outcome in outcomes):
        say(f"Results kept from an earlier run: {kept}. To start afresh, delete {runner.root}")
    return Matrix(
        [checked[entry.job_folder] for entry in engines],
        [checked[entry.job_folder] for entry in clients],
        [pairs[folder] for folder in couples],
    )


def _check_job(entry: _Entry, options: Sequence[str]) -> Job:
    side, team, command, folder = entry
    words = [f"--cmd={command}", f"--json={folder / RESULT}", f"--write-dialect={folder / _LEARNT}"]
    words += [f"--dialect={team.dialect}"] if team.dialect else []
    check = commands.own("check", side, *words, *options, cwd=team.folder)
    return Job(folder, check, team.folder, _inputs(entry, team.dialect))


def _pair_job(folder: Path, couple: Sequence[_Entry]) -> Job:
    words = [f"--json={folder / RESULT}"]
    for entry in couple:
        words += [f"--{entry.side}", entry.command, str(entry.team.folder)]
        words += [f"--{entry.side}-dialect={entry.best_dialect}"] if entry.best_dialect else []
    inputs = [_inputs(entry, entry.best_dialect) for entry in couple]
    return Job(folder, commands.own("check", "pair", *words, cwd=folder), folder, inputs)


def _inputs(entry: _Entry, dialect: str | None) -> list[object]:
    """What shows that a file has changed: the dialect's, and any that the command names."""
    inputs: list[object] = []
    with suppress(OSError):  # A built-in dialect has no file.
        inputs.append(dialect and Path(dialect).read_bytes().hex())
    return [*inputs, *files_named(entry.command, entry.team.folder)]
