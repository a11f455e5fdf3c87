import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from time import monotonic
from typing import Any

import click

from tetris_suite.base import sockets
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.base.text import printable
from tetris_suite.cli import options
from tetris_suite.cli.commands import check_matrix
from tetris_suite.cli.dialect_file import dialect_text
from tetris_suite.cli.output import print_error, say_listening
from tetris_suite.interop.check import report
from tetris_suite.interop.check.case import FAIL, SKIP, Case, CaseResult, H, Rule, run_cases, select
from tetris_suite.interop.check.engine.cases import CASES as ENGINE_CASES
from tetris_suite.interop.check.engine.dialect_inference import learnt_dialect, unexplained_lines
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES
from tetris_suite.interop.check.engine.run import run as run_engine_cases
from tetris_suite.interop.check.engine.target import RunningEngine, SpawnedEngine
from tetris_suite.launcher.supervisor import exit_on_signals

_FAILED, _COULD_NOT_RUN = 1, 2
_ADDRESS = options.Address("[HOST:]PORT")


command = click.Group(
    "check", epilog="The exit status is 0 with no failure, 1 with one, and 2 if it could not run."
)
command.commands.update(check_matrix.COMMANDS)


def _common_options(function: options.F) -> options.F:
    decorators: list[Callable[[options.F], options.F]] = [
        click.option(
            "--only",
            multiple=True,
            metavar="IDS",
            help="Run only these cases: ids or their beginnings, with commas between.",
        ),
        click.option("--list", is_flag=True, help="List the cases, and run none."),
        click.option("--strict", is_flag=True, help="Exit with 1 also if a rule was not judged."),
        options.output_option("--junit", "Write the results here as JUnit XML."),
        options.output_option("--json", "Write the results here as JSON."),
        options.output_option("--write-dialect", "Save the program's dialect here, for --dialect."),
        options.shared(options.DIALECT),
    ]
    for decorate in reversed(decorators):
        function = decorate(function)
    return function


@command.command("engine")
@click.argument("address", metavar="[HOST:PORT]", type=_ADDRESS, required=False)
@options.program_option("--cmd", "Start the engine with this command.", "'CMD {port}'")
@click.option("--quick", is_flag=True, help="Stop within 45 s, and leave the rest unjudged.")
@_common_options
def engine(address: tuple[str, int] | None, cmd: str | None, quick: bool, **common: Any) -> None:
    """Test an engine, by playing on it over TCP."""

    with _running(ENGINE_CASES, common) as cases:
        if (address is None) == (cmd is None):
            raise click.UsageError("Give either HOST:PORT or --cmd 'CMD {port}'.")
        dialect = options.load_dialect()
        target = RunningEngine(*address) if address else SpawnedEngine(cmd or "")
        with closing(EngineHarness(target, dialect, Findings(), quick)) as harness:
            _report(
                cases,
                run_engine_cases(cases, harness, partial(_show_progress, len(cases))),
                ENGINE_RULES,
                cmd or str(target),
                partial(_engine_dialect_text, harness),
                common,
            )


def _show_progress(total: int, done: int | None) -> None:
    """The results come at the end. On a terminal, a count shows until None takes it away."""
    if sys.stdout.isatty():
        count = "" if done is None else f"Playing: {done} of {total} cases done."
        click.echo(f"\r\x1b[K{count}", nl=False)


def _engine_dialect_text(harness: EngineHarness) -> str:
    learnt = learnt_dialect(harness.findings, harness.dialect)
    if unexplained := unexplained_lines(harness.findings, learnt):
        click.echo("These lines were not understood. The dialect file has them as comments:")
        click.echo("\n".join(f"  {printable(line[:76])}" for line in unexplained[:10]))
    return dialect_text(learnt, unexplained)


@command.command("client")
@options.program_option("--cmd", "Start the client, and press its keys.", "'CMD {host} {port}'")
@click.option("--listen", type=_ADDRESS, help="Wait here for a client that a person types into.")
@_common_options
def client(cmd: str | None, listen: tuple[str, int] | None, **common: Any) -> None:
    """Test a client, by acting as its engine."""
    # These bring in the terminal emulator.
    from tetris_suite.interop.check.client.cases import CASES as CLIENT_CASES
    from tetris_suite.interop.check.client.harness import ClientHarness
    from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
    from tetris_suite.interop.check.client.target import ManualClient, SpawnedClient

    with _running(CLIENT_CASES, common) as cases, ExitStack() as stack:
        if (listen is None) == (cmd is None):
            raise click.UsageError("Give either --cmd 'CMD {host} {port}' or --listen PORT.")
        dialect = options.load_dialect()
        target: SpawnedClient | ManualClient
        if not listen:
            target = SpawnedClient(cmd or "")
        else:
            listener = stack.enter_context(sockets.listen(*listen))
            say_listening(listener)
            target = ManualClient(listener, click.echo)
        with closing(ClientHarness(target, dialect)) as harness:
            _report(
                cases,
                run_cases(cases, harness),
                CLIENT_RULES,
                sockets.format_address(*listen) if listen else cmd or "",
                lambda: dialect_text(harness.learnt_dialect()),
                common,
            )


@contextmanager
def _running(all_cases: Sequence[Case[H]], common: dict[str, Any]) -> Iterator[list[Case[H]]]:
    """Gives the cases to run. Status 1 is for a failed case alone, so every error here gives 2."""
    exit_on_signals()
    try:
        cases = select(all_cases, common["only"])
        if common["list"]:
            click.echo("\n".join(f"{case.id:<17} {case.title}" for case in cases))
            raise click.exceptions.Exit
        yield cases
    except TetrisError as error:
        print_error(str(error), error.output)
        raise click.exceptions.Exit(_COULD_NOT_RUN) from None


def _report(
    cases: Sequence[Case[H]],
    coming: Iterable[CaseResult],
    rules: Sequence[Rule],
    program: str,
    learnt: Callable[[], str],
    common: dict[str, Any],
) -> None:
    """Print the results as they come. The files are written even if the check cannot go on."""
    start = monotonic()
    results: list[CaseResult] = []

    def kept() -> Iterator[CaseResult]:
        for result in coming:
            results.append(result)
            yield result

    def save(error: str | None = None) -> report.Report:
        whole = report.Report(program, results, rules, monotonic() - start, error)
        if common["json"]:
            write_text(common["json"], report.as_json(whole))
        if common["junit"]:
            name = click.get_current_context().command_path
            write_text(common["junit"], report.as_junit(whole, name))
        return whole

    try:
        for line in report.case_lines(kept(), len(cases)):
            click.echo(line)
    except TetrisError as error:
        why = "The check could not run."
        results += [CaseResult(case.id, case.title, SKIP, why, 0) for case in cases[len(results) :]]
        save("\n".join(map(printable, [str(error), *error.output])))
        raise
    whole = save()
    click.echo(report.summary(whole))
    if common["write_dialect"]:
        write_text(common["write_dialect"], learnt())
    if whole.having(FAIL) or (common["strict"] and whole.not_judged):
        raise click.exceptions.Exit(_FAILED)
