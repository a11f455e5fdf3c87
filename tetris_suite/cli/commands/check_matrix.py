"""`tetris check matrix` tests a whole class's programs, with `tetris check pair` as its job."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.cli.dialect_file import read_dialect
from tetris_suite.cli.output import print_error, print_warning, say
from tetris_suite.launcher.supervisor import exit_on_signals

FAILED = 1
"""Every `tetris check` keeps this exit status for a program that fails a case."""
_COULD_NOT_RUN = 2
_PATH = click.Path(path_type=Path)


@contextmanager
def could_not_run_on_errors() -> Iterator[None]:
    """Give an error its own exit status, so that it is not taken for a program's failure."""
    try:
        yield
    except TetrisError as error:
        print_error(str(error), error.output)
        raise click.exceptions.Exit(_COULD_NOT_RUN) from None


@click.command("matrix")
@click.argument("roster", type=_PATH)
@click.option("--out", type=_PATH, required=True, metavar="DIR", help="Write the report here.")
@click.option("--quick", is_flag=True, help="Check the engines with --quick, for no full grade.")
@options.checked(
    "--jobs", Number(1, 64, whole=True), default=8, about="How many checks or pairs run at once."
)
@options.checked(
    "--time-limit",
    Number(1, 86400),
    default=300,
    about="Fail a check or pair after this long.",
    metavar="SECONDS",
)
@click.option("--only", multiple=True, hidden=True)  # Cases that engines and clients both have.
@could_not_run_on_errors()
def matrix(
    roster: Path, out: Path, quick: bool, jobs: int, time_limit: float, only: tuple[str, ...]
) -> None:
    """Grade every team's programs, and play each client on each engine.

    ROSTER is a TOML file with a table such as [teams.red] for each team. Its keys are folder,
    engine, client and dialect. A table [rubric] can change what a fault costs. The same command
    resumes a run, and checks again whatever has changed.
    """
    from tetris_suite.cli.fitted_table import fitted_table, line_width
    from tetris_suite.cli.roster_file import read_teams_and_rubric
    from tetris_suite.interop.matrix import report
    from tetris_suite.interop.matrix.grades import Grader
    from tetris_suite.interop.matrix.run import our_team, run_matrix
    from tetris_suite.launcher.jobs import JobRunner

    exit_on_signals()
    try:
        teams, rubric = read_teams_and_rubric(roster)
        if not any(team.engine or team.client for team in teams):
            say(f"{roster} has no engine and no client, so only our own are checked.")
        runner = JobRunner(out, at_once=jobs, time_limit=time_limit, say=say, ignored=[roster])
        with closing(runner):
            ours = our_team(teams, out.resolve())
            found = run_matrix(ours, teams, runner, say, quick=quick, only=only)
            grader = Grader(found, ours.name, rubric, quick=quick, only=bool(only))
            grades = [grader.grade(team.name) for team in teams]
            moved = report.write(found, grades, rubric, out)
    except KeyboardInterrupt:
        print_error("interrupted. The same command goes on from here.")
        raise
    except OSError as error:
        raise TetrisError(
            f"{error}. Check the disk, its permissions and the system's limits."
        ) from None

    grid = report.pairs_table(found).split("\n")
    if max(len(line) for line in grid) <= line_width():
        say("", *grid)
    say("", found.summary)
    if grades:
        table = fitted_table(
            report.TEAM_HEADINGS, report.team_rows(grades), shortened=["Team"], optional="Faults"
        )
        say("", *table.split("\n"), "")
    say(*(f"A file that was edited, or is no team's now, was moved to {path}" for path in moved))
    say(f"See {out / 'index.html'}, {out / 'teams.csv'} and {out / 'feedback'}")
    for folder in runner.watch.edited:
        print_warning(f"{folder} changed during this run. Run it again before you grade.")
    if found.has_failure:
        raise click.exceptions.Exit(FAILED)


@click.command("pair", hidden=True)
@click.option("--engine", type=(str, _PATH), required=True, metavar="CMD FOLDER")
@click.option("--client", type=(str, _PATH), required=True, metavar="CMD FOLDER")
@click.option("--engine-dialect")
@click.option("--client-dialect")
@click.option("--json", "result", type=_PATH, required=True)
def pair(
    engine: tuple[str, Path],
    client: tuple[str, Path],
    engine_dialect: str | None,
    client_dialect: str | None,
    result: Path,
) -> None:
    """Judge one pair of the matrix, in a process of its own so that it can harm no other."""
    from tetris_suite.interop.matrix.pair import judge_pair
    from tetris_suite.interop.matrix.running_pair import Program

    exit_on_signals()
    verdict = judge_pair(
        engine=Program(*engine, read_dialect(engine_dialect), dialect_name=engine_dialect),
        client=Program(*client, read_dialect(client_dialect), dialect_name=client_dialect),
    )
    write_text(result, json.dumps(verdict._asdict()))
