from contextlib import closing
from pathlib import Path
from typing import Any

import click

from tetris_suite.base.errors import TetrisError
from tetris_suite.base.setting_types import Number
from tetris_suite.cli import options
from tetris_suite.cli.output import print_error, say
from tetris_suite.launcher.supervisor import exit_on_signals

_FAILED, _COULD_NOT_RUN = 1, 2
_PATH = click.Path(path_type=Path)


@click.command("matrix")
@click.argument("roster", type=_PATH)
@click.option("--out", type=_PATH, required=True, metavar="DIR", help="Write the report here.")
@click.option("--quick", is_flag=True, help="Check the engines with --quick.")
@options.checked("--jobs", Number(1, 64, whole=True), 8, "How many checks or pairs run at once.")
@options.checked(
    "--time-limit",
    Number(1, 86400),
    300,
    "Fail a check or pair after this long.",
    metavar="SECONDS",
)
@click.option("--only", multiple=True, hidden=True)  # Cases that engines and clients both have.
def matrix(
    roster: Path, out: Path, quick: bool, jobs: int, time_limit: float, only: tuple[str, ...]
) -> None:
    """Test every team's programs, and each client on each engine.

    ROSTER is a TOML file with a table such as [teams.red] for each team. Its keys are folder,
    engine, client and dialect. The same command resumes a run; delete DIR/jobs to start afresh.
    """
    from tetris_suite.cli.roster_file import read_roster
    from tetris_suite.interop.matrix import report
    from tetris_suite.interop.matrix.run import run_matrix, with_ours
    from tetris_suite.launcher.jobs import JobRunner

    exit_on_signals()
    common = [f"--only={ids}" for ids in only]
    check_options = {"engine": common + ["--quick"] * quick, "client": common}
    try:
        teams = read_roster(roster)
        if not any(team.engine or team.client for team in teams):
            say(f"{roster} has no engine and no client, so only our own are checked.")
        with closing(JobRunner(out, jobs, time_limit)) as runner:
            found = run_matrix(with_ours(teams, out.resolve()), runner, check_options, say)
            report.write(found, out)
    except KeyboardInterrupt:
        print_error("interrupted. The same command goes on from here.")
        raise
    except TetrisError as error:
        print_error(str(error), error.output)
        raise click.exceptions.Exit(_COULD_NOT_RUN) from None
    except OSError as error:
        print_error(f"{error}. Check the disk, its permissions and the system's limits.")
        raise click.exceptions.Exit(_COULD_NOT_RUN) from None
    say("", *report.as_table(found).split("\n"), "", found.summary, f"See {out / 'index.html'}")
    if found.has_failure:
        raise click.exceptions.Exit(_FAILED)


@click.command("pair", hidden=True)
@click.option("--engine", type=(str, _PATH), required=True, metavar="CMD FOLDER")
@click.option("--client", type=(str, _PATH), required=True, metavar="CMD FOLDER")
@click.option("--engine-dialect")
@click.option("--client-dialect")
@click.option("--json", "result", type=_PATH, required=True)
def pair(result: Path, **given: Any) -> None:
    """One job of the matrix, in a process of its own so that it can harm no other."""
    import json

    from tetris_suite.base.files import write_text
    from tetris_suite.cli.dialect_file import read_dialect
    from tetris_suite.core.protocol.dialect import Dialect
    from tetris_suite.interop.matrix.pair import judge_pair
    from tetris_suite.interop.matrix.running_pair import Program

    exit_on_signals()
    programs, proxy_options = [], []
    for side in ("engine", "client"):
        (command, folder), dialect = given[side], given[f"{side}_dialect"]
        programs.append(Program(command, folder, read_dialect(dialect) if dialect else Dialect()))
        proxy_options += [f"--{side}-dialect", dialect] if dialect else []
    verdict = judge_pair(programs[0], programs[1], proxy_options)
    write_text(result, json.dumps(verdict._asdict()))


COMMANDS = {"matrix": matrix, "pair": pair}
