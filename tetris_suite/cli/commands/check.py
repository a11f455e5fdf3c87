from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.cli import options
from tetris_suite.cli.output import print_error, say_listening

if TYPE_CHECKING:
    from tetris_suite.check.case import Case, H
    from tetris_suite.protocol.dialect import Dialect

_FAILED, _COULD_NOT_RUN = 1, 2
_ADDRESS = options.Address("[HOST:]PORT")
_Host = tuple[str, int]
_Files = dict[str, Path | None]


@click.group("check")
def command() -> None:
    """Test any team's engine or client against the quiz.

    The exit status is 0 with no failure, 1 with one, and 2 if the check could not run.
    """


def _common_options(function: options.F) -> options.F:
    decorators: list[Callable[[options.F], options.F]] = [
        click.option(
            "--only",
            multiple=True,
            metavar="IDS",
            help="Run only these cases: ids or their beginnings, with commas between.",
        ),
        click.option("--list", "list_only", is_flag=True, help="List the cases, and run none."),
        options.output_option("--junit", "Write the results here as JUnit XML."),
        options.output_option("--json", "Write the results here as JSON."),
        options.output_option("--write-dialect", "Save what was learnt here, for --dialect."),
        options.shared(options.DIALECT),
    ]
    for decorate in reversed(decorators):
        function = decorate(function)
    return function


@command.command("engine")
@click.argument("address", metavar="[HOST:PORT]", type=_ADDRESS, required=False)
@click.option("--cmd", metavar="'CMD {port}'", help="Start the engine so, afresh when need be.")
@_common_options
def engine(
    address: _Host | None,
    cmd: str | None,
    only: Sequence[str],
    list_only: bool,
    **files: Path | None,
) -> None:
    """Play on an engine, over its socket alone."""
    from tetris_suite.check.case import select
    from tetris_suite.check.engine.cases import CASES
    from tetris_suite.check.engine.dialect_inference import learnt_dialect
    from tetris_suite.check.engine.harness import EngineHarness
    from tetris_suite.check.engine.target import RunningEngine, SpawnedEngine

    with _running():
        cases = select(CASES, only)
        if list_only:
            _list(cases)
            return
        if (address is None) == (cmd is None):
            raise click.UsageError("Give either HOST:PORT or --cmd 'CMD {port}'.")
        dialect = options.load_dialect()
        target = RunningEngine(*address) if address else SpawnedEngine(cmd or "")
        with closing(EngineHarness(target, dialect)) as harness:
            _check(cases, harness, lambda: learnt_dialect(harness.findings, dialect), files)


@command.command("client")
@click.option("--cmd", metavar="'CMD {host} {port}'", help="Start the client so, and type for it.")
@click.option("--listen", type=_ADDRESS, help="Wait here for a client that a person types into.")
@_common_options
def client(
    cmd: str | None,
    listen: _Host | None,
    only: Sequence[str],
    list_only: bool,
    **files: Path | None,
) -> None:
    """Play the engine for a client."""
    from tetris_suite.check.case import select
    from tetris_suite.check.client.cases import CASES
    from tetris_suite.check.client.harness import ClientHarness
    from tetris_suite.check.client.target import ManualClient, SpawnedClient

    with _running():
        cases = select(CASES, only)
        if list_only:
            _list(cases)
            return
        if (listen is None) == (cmd is None):
            raise click.UsageError("Give either --cmd 'CMD {host} {port}' or --listen PORT.")
        dialect = options.load_dialect()
        target: SpawnedClient | ManualClient
        if not listen:
            target = SpawnedClient(cmd or "")
        else:
            listener = sockets.listen(*listen)
            say_listening(listener)
            target = ManualClient(listener, click.echo)
        with closing(ClientHarness(target, dialect)) as harness:
            _check(cases, harness, harness.learnt_dialect, files)


@contextmanager
def _running() -> Iterator[None]:
    """Status 1 is for a failed case alone, so here every error gives 2."""
    from tetris_suite.launcher.supervisor import exit_on_signals

    exit_on_signals()
    try:
        yield
    except TetrisError as error:
        print_error(str(error), error.output)
        raise click.exceptions.Exit(_COULD_NOT_RUN) from None


def _list(cases: Sequence["Case[H]"]) -> None:
    for case in cases:
        click.echo(f"{case.id:<17} {case.title}")


def _check(
    cases: Sequence["Case[H]"], harness: "H", learnt: Callable[[], "Dialect"], files: _Files
) -> None:
    from tetris_suite.check import report
    from tetris_suite.check.case import FAIL, run_cases
    from tetris_suite.config.dialect_file import dialect_text

    results = []
    for result in run_cases(cases, harness):
        results.append(result)
        click.echo(report.as_text(result, len(results), len(cases)))
    click.echo(report.summary(results))
    for path, text in (
        (files["json"], report.as_json(results)),
        (files["junit"], report.as_junit(results, click.get_current_context().command_path)),
        (files["write_dialect"], dialect_text(learnt())),
    ):
        if path:
            write_text(path, text)
    if any(result.verdict == FAIL for result in results):
        raise click.exceptions.Exit(_FAILED)
