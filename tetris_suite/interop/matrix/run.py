"""Running the matrix as jobs: first each program's check, and then each pair.

The checks come first because each one writes down the dialect that it has learnt, which a pair that
needs the proxy then uses. A job is run again only if its command or its inputs have changed, so to
respell a command here is to discard the results in users' report folders.
"""

import hashlib
import os
import shlex
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

from tetris_suite.interop.check.case import CaseVerdict
from tetris_suite.interop.matrix.results import CheckedProgram, Matrix, Pair, PairVerdict, Side
from tetris_suite.launcher import commands
from tetris_suite.launcher.folder_scan import ProgramFiles
from tetris_suite.launcher.jobs import RESULT, Job, JobOutcome, JobRunner
from tetris_suite.launcher.specs import ConsoleSpec, EngineSpec
from tetris_suite.launcher.team import Team, stored_dialect

OUR_NAME = "tetris-suite"
_LEARNT = "dialect.toml"


class _TeamProgram(NamedTuple):
    """This is a team's engine or its client, with the folder of the job that checks it."""

    side: Side
    team: Team
    command: str
    job_folder: Path
    files: ProgramFiles

    @property
    def best_dialect(self) -> str | None:
        """The dialect that its check has learnt, or else the one that the roster gives."""
        learnt = self.job_folder / _LEARNT
        return str(learnt) if learnt.exists() else self.team.dialect


class _MatrixProgress:
    """This prints a numbered line as each job ends."""

    def __init__(self, total: int, say: Callable[[str], object]) -> None:
        self.resumed = 0
        self._total = str(total)
        self._ended = 0
        self._say = say

    def note(self, verdict: str, what: str, outcome: JobOutcome) -> None:
        self._ended += 1
        line = f"[{self._ended:{len(self._total)}}/{self._total}] {verdict:<6} {what}"
        if outcome.is_resumed:
            self.resumed += 1
            line += " (from an earlier run)"
        self._say(line)


def our_team(teams: Sequence[Team], folder: Path) -> Team:
    """Enter our own engine and console, under a name that none of these teams has."""
    taken = {team.name for team in teams}
    name = OUR_NAME
    while name in taken:
        name += " (built in)"
    # The user's own settings could change the rules or the keys.
    engine = EngineSpec(port="{port}", config=os.devnull)
    console = ConsoleSpec(host="{host}", port="{port}", config=os.devnull)
    return Team(
        name=name,
        folder=folder,
        engine=shlex.join(commands.own(*engine.argv(), cwd=folder)),
        client=shlex.join(commands.own(*console.argv(), cwd=folder)),
    )


def run_matrix(
    ours: Team,
    teams: Sequence[Team],
    runner: JobRunner,
    say: Callable[[str], object],
    quick: bool,
    only: Sequence[str],
) -> Matrix:
    """Check every program and every pair. `quick` and `only` are options of `tetris check`."""
    engines = _programs(ours, teams, Side.ENGINE, runner)
    clients = _programs(ours, teams, Side.CLIENT, runner)
    programs = {program.job_folder: program for program in engines + clients}
    couples = {
        runner.folder("pair", engine.team.name, client.team.name): (engine, client)
        for engine, client in product(engines, clients)
    }
    progress = _MatrixProgress(len(programs) + len(couples), say)
    checked: dict[Path, CheckedProgram] = {}
    pairs: dict[Path, Pair] = {}

    def on_check(job: Job, outcome: JobOutcome) -> None:
        program = programs[job.folder]
        checked[job.folder] = _checked(program, outcome)
        if checked[job.folder].error:
            # The cause may be outside the team's folder, such as a library that is not installed.
            runner.forget(job)
        verdict = CaseVerdict.FAIL if checked[job.folder].has_failed else CaseVerdict.PASS
        progress.note(verdict, f"{program.side} of {program.team.name}", outcome)

    def on_pair(job: Job, outcome: JobOutcome) -> None:
        engine, client = couples[job.folder]
        found = outcome.result or {"verdict": PairVerdict.FAIL, "detail": outcome.error}
        pair = Pair(engine=engine.team.name, client=client.team.name, **found)
        pairs[job.folder] = pair
        progress.note(pair.verdict, f"client of {pair.client} on engine of {pair.engine}", outcome)

    for program in programs.values():
        runner.watch.editions(program.files)
    say(f"Checking {len(programs)} programs, and then {len(couples)} pairs. This takes minutes.")
    runner.run([_check_job(program, quick, only) for program in programs.values()], on_check)
    runner.run([_pair_job(folder, couple) for folder, couple in couples.items()], on_pair)
    if progress.resumed:
        advice = f"To start afresh, delete {runner.root}"
        say(f"Results kept from an earlier run: {progress.resumed}. {advice}")
    return Matrix(
        engines=[checked[program.job_folder] for program in engines],
        clients=[checked[program.job_folder] for program in clients],
        pairs=[pairs[folder] for folder in couples],
    )


def _programs(
    ours: Team, teams: Sequence[Team], side: Side, runner: JobRunner
) -> list[_TeamProgram]:
    programs = []
    for team in (ours, *teams):
        command = team.engine if side is Side.ENGINE else team.client
        if command:
            # Ours run in the report's folder, which has none of their files.
            files = ProgramFiles("" if team is ours else command, team.folder)
            folder = runner.folder(side, team.name)
            programs.append(_TeamProgram(side, team, command, folder, files))
    return programs


def _checked(program: _TeamProgram, outcome: JobOutcome) -> CheckedProgram:
    return CheckedProgram(
        name=program.team.name,
        command=program.command,
        error=outcome.error or outcome.result["error"],
        cases=outcome.result.get("cases", ()),
        rules=outcome.result.get("rules", ()),
        flags=outcome.result.get("flags", ()),
    )


def _check_job(program: _TeamProgram, quick: bool, only: Sequence[str]) -> Job:
    team = program.team
    words = [
        f"--cmd={program.command}",
        f"--json={program.job_folder / RESULT}",
        f"--write-dialect={program.job_folder / _LEARNT}",
    ]
    if team.dialect:
        words.append(f"--dialect={team.dialect}")
    words += [f"--only={ids}" for ids in only]
    if quick and program.side is Side.ENGINE:
        words.append("--quick")
    return Job(
        folder=program.job_folder,
        command=commands.own("check", program.side, *words, cwd=team.folder),
        cwd=team.folder,
        inputs=[_checker_edition(), stored_dialect(team.dialect)],
        programs=[program.files],
    )


def _pair_job(folder: Path, couple: Sequence[_TeamProgram]) -> Job:
    words = [f"--json={folder / RESULT}"]
    for program in couple:
        words += [f"--{program.side}", program.command, str(program.team.folder)]
        if program.best_dialect:
            words.append(f"--{program.side}-dialect={program.best_dialect}")
    return Job(
        folder=folder,
        command=commands.own("check", "pair", *words, cwd=folder),
        cwd=folder,
        inputs=[_checker_edition(), *(stored_dialect(program.best_dialect) for program in couple)],
        programs=[program.files for program in couple],
    )


@cache
def _checker_edition() -> str:
    """Hash the code that judges, so that no verdict outlives it, even within one release."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
