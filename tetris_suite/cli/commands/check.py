"""`tetris check` tests another team's engine or client. `check_matrix` adds a whole class's."""

import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from time import monotonic
from typing import NamedTuple

import click

from tetris_suite.base import sockets
from tetris_suite.base.command_hints import join_command, program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.files import write_text
from tetris_suite.base.text import printable, printable_lines
from tetris_suite.cli import options
from tetris_suite.cli.commands.check_matrix import FAILED, could_not_run_on_errors, matrix, pair
from tetris_suite.cli.dialect_file import dialect_text
from tetris_suite.cli.option_groups import dialect_options, gathered, load_dialect
from tetris_suite.cli.output import say_listening
from tetris_suite.interop.check import report, report_text
from tetris_suite.interop.check.case import (
    Case,
    CaseResult,
    CaseVerdict,
    CheckedRule,
    H,
    run_cases,
    select,
)
from tetris_suite.interop.check.engine.cases import CASES as ENGINE_CASES
from tetris_suite.interop.check.engine.dialect_inference import (
    console_dialect,
    learnt_dialect,
    unexplained_lines,
)
from tetris_suite.interop.check.engine.findings import Findings
from tetris_suite.interop.check.engine.harness import EngineHarness
from tetris_suite.interop.check.engine.rules import RULES as ENGINE_RULES
from tetris_suite.interop.check.engine.run import run as run_engine_cases
from tetris_suite.interop.check.engine.target import RunningEngine, SpawnedEngine
from tetris_suite.launcher.specs import SettingValues, option_words
from tetris_suite.launcher.supervisor import exit_on_signals

_ADDRESS = options.AddressType("[HOST:]PORT")
_ERASE_LINE = "\r\x1b[K"
_MOST_LINES_SHOWN = 10
_LONGEST_LINE_SHOWN = 76

command = click.Group(
    "check",
    commands=[matrix, pair],
    epilog="The exit status is 0 with no failure, 1 with one, and 2 if it could not run.",
)


class CheckOptions(NamedTuple):
    """CheckOptions say which cases to run, and where their results go."""

    only: tuple[str, ...]
    lists: bool
    strict: bool
    verbose: bool
    junit: Path | None
    json: Path | None
    write_dialect: Path | None


_check_options = options.combined(
    click.option(
        "--only",
        multiple=True,
        metavar="IDS",
        help="Run only these cases: ids or their beginnings, with commas between.",
    ),
    click.option("--list", "lists", is_flag=True, help="List the cases, and run none."),
    click.option("--strict", is_flag=True, help="Exit with 1 also if a rule was not judged."),
    click.option("--verbose", is_flag=True, help="Show every case, and not only the faults."),
    options.output_option("--junit", "Write the results here as JUnit XML."),
    options.output_option("--json", "Write the results here as JSON."),
    options.output_option("--write-dialect", "Save the program's dialect here, for --dialect."),
    gathered("check", CheckOptions, CheckOptions._fields),
)


@command.command("engine")
@click.argument("address", metavar="[HOST:PORT]", type=_ADDRESS, required=False)
@options.program_option("--cmd", "Start the engine with this command.", metavar="'CMD {port}'")
@click.option("--quick", is_flag=True, help="Stop within 45 s, and leave the rest unjudged.")
@_check_options
@dialect_options
@could_not_run_on_errors()
def engine(
    address: tuple[str, int] | None,
    cmd: str | None,
    quick: bool,
    check: CheckOptions,
    dialect: SettingValues,
) -> None:
    """Test an engine, by playing on it over TCP."""
    exit_on_signals()
    cases = select(ENGINE_CASES, check.only)
    if check.lists:
        _print_cases(cases)
        return
    if (address is None) == (cmd is None):
        raise click.UsageError("Give either HOST:PORT or --cmd 'CMD {port}'.")

    target = RunningEngine(*address) if address else SpawnedEngine(cmd or "")
    harness = EngineHarness(target, load_dialect(dialect), Findings(), is_quick=quick)
    with closing(harness):
        results = run_engine_cases(cases, harness, partial(_show_progress, len(cases)))
        where = ["--cmd", cmd] if cmd else [str(target)]
        reporter = _Reporter(check, where, dialect, rules=ENGINE_RULES)
        whole = reporter.follow(
            cases,
            results,
            learnt_flags=partial(_console_flags, harness),
            learnt_dialect_text=partial(_engine_dialect_text, harness),
        )
    if address:
        how = join_command(*address, whole.flags)
        if harness.findings.needs_both_seats:
            how += ", and then the same with --role chooser"
    else:
        how = _play_command("--engine-cmd", whole)
    _conclude(whole, check, how_to_play=how)


@command.command("client")
@options.program_option(
    "--cmd", "Start the client, and press its keys.", metavar="'CMD {host} {port}'"
)
@click.option("--listen", type=_ADDRESS, help="Wait here for a client that a person types into.")
@_check_options
@dialect_options
@could_not_run_on_errors()
def client(
    cmd: str | None, listen: tuple[str, int] | None, check: CheckOptions, dialect: SettingValues
) -> None:
    """Test a client, by acting as its engine."""
    # These bring in the terminal emulator.
    from tetris_suite.interop.check.client.cases import CASES as CLIENT_CASES
    from tetris_suite.interop.check.client.harness import ClientHarness
    from tetris_suite.interop.check.client.rules import RULES as CLIENT_RULES
    from tetris_suite.interop.check.client.target import ManualClient, SpawnedClient

    exit_on_signals()
    cases = select(CLIENT_CASES, check.only)
    if check.lists:
        _print_cases(cases)
        return
    if (listen is None) == (cmd is None):
        raise click.UsageError("Give either --cmd 'CMD {host} {port}' or --listen PORT.")
    given_dialect = load_dialect(dialect)

    with ExitStack() as stack:
        target: SpawnedClient | ManualClient
        if listen:
            listener = stack.enter_context(sockets.listen(*listen))
            say_listening(listener)
            where = ["--listen", sockets.format_address(*listen)]
            target = ManualClient(listener, click.echo)
        else:
            where = ["--cmd", cmd or ""]
            target = SpawnedClient(cmd or "")
        harness = stack.enter_context(closing(ClientHarness(target, given_dialect)))
        results = run_cases(cases, harness)
        if cmd and not check.verbose:
            results = _with_progress(results, len(cases))
        whole = _Reporter(check, where, dialect, rules=CLIENT_RULES).follow(
            cases,
            results,
            learnt_flags=harness.flags,
            learnt_dialect_text=lambda: dialect_text(harness.learnt_dialect()),
        )
    if listen:
        how = f"{program()} {shlex.join(['engine', *whole.flags])}"
    else:
        how = _play_command("--player-cmd", whole)
    _conclude(whole, check, how_to_play=how)


def _print_cases(cases: Sequence[Case[H]]) -> None:
    for case in cases:
        click.echo(f"{case.id:<18} {case.title}")


def _show_progress(total: int, done: int | None) -> None:
    """Show a count on a terminal, as the results come only at the end. None erases it."""
    if not sys.stdout.isatty():
        return
    count = "" if done is None else f"Playing: {done} of {total} cases done."
    click.echo(_ERASE_LINE + count, nl=False)


def _with_progress(results: Iterable[CaseResult], total: int) -> Iterator[CaseResult]:
    try:
        for done, result in enumerate(results, start=1):
            _show_progress(total, done)
            yield result
    finally:
        _show_progress(total, done=None)


def _play_command(option: str, whole: report.CheckReport) -> str:
    return f"{program()} {shlex.join(['play', option, whole.command, *whole.flags])}"


def _conclude(whole: report.CheckReport, check: CheckOptions, how_to_play: str) -> None:
    """Print the verdict, and exit with FAILED if the program did not pass."""
    click.echo(printable_lines(report_text.summary(whole)))
    if whole.having(CaseVerdict.FAIL) or (check.strict and whole.not_judged):
        raise click.exceptions.Exit(FAILED)
    if not check.only:
        click.echo(printable(f"To play: {how_to_play}"))


def _console_flags(harness: EngineHarness) -> list[str]:
    """Return the options that our console needs on this engine, besides those that were given."""
    given = harness.dialect
    needed = console_dialect(harness.findings, given)
    flags = []
    if needed.eol != given.eol:
        flags += ["--eol", str(needed.eol)]
    if needed.bottom_row != given.bottom_row:
        flags += ["--bottom-row", str(needed.bottom_row)]
    if harness.findings.needs_both_seats and harness.target.is_spawned:
        flags += ["--chooser", "keyboard"]
    return flags


def _engine_dialect_text(harness: EngineHarness) -> str:
    """Return the dialect file for this engine, and print the lines that it leaves to the user."""
    learnt = learnt_dialect(harness.findings, harness.dialect)
    unexplained = unexplained_lines(harness.findings, learnt)
    if unexplained:
        click.echo("These lines were not understood. The dialect file has them as comments:")
    for line in unexplained[:_MOST_LINES_SHOWN]:
        click.echo(f"  {printable(line[:_LONGEST_LINE_SHOWN])}")
    return dialect_text(learnt, unexplained)


class _Reporter:
    """A reporter gathers one check's results, and writes its files.

    `where` has the command's words for the program, the last of which names it.
    """

    def __init__(
        self,
        check: CheckOptions,
        where: Sequence[str],
        dialect: SettingValues,
        rules: Sequence[CheckedRule],
    ) -> None:
        self._check = check
        self._where = where
        self._given_flags = option_words(dialect)
        self._rules = rules
        self._results: list[CaseResult] = []
        self._started_at = monotonic()

    def follow(
        self,
        cases: Sequence[Case[H]],
        results: Iterable[CaseResult],
        learnt_flags: Callable[[], list[str]],
        learnt_dialect_text: Callable[[], str],
    ) -> report.CheckReport:
        """Return the report on these cases, once all of their results have come."""
        try:
            for line in report_text.case_lines(self._keeping(results), len(cases)):
                if self._check.verbose:
                    click.echo(printable_lines(line))
        except TetrisError as error:
            self._save_unfinished(cases, error)
            raise
        whole = self._save(learnt_flags())
        if self._check.write_dialect:
            write_text(self._check.write_dialect, learnt_dialect_text())
        return whole

    def _keeping(self, results: Iterable[CaseResult]) -> Iterator[CaseResult]:
        for result in results:
            self._results.append(result)
            yield result

    def _save_unfinished(self, cases: Sequence[Case[H]], error: TetrisError) -> None:
        """Write the files even though the check cannot go on, with the cases left as skipped."""
        for case in cases[len(self._results) :]:
            skipped = CaseResult(
                case.id, case.title, CaseVerdict.SKIP, "The check could not run.", seconds=0
            )
            self._results.append(skipped)
        lines = [printable(line) for line in (str(error), *error.output)]
        self._save(learnt_flags=[], error="\n".join(lines))

    def _save(self, learnt_flags: Sequence[str], error: str | None = None) -> report.CheckReport:
        context = click.get_current_context()
        whole = report.CheckReport(
            command=self._where[-1],
            results=self._results,
            all_rules=self._rules,
            seconds=monotonic() - self._started_at,
            error=error,
            arguments=["check", context.info_name or "", *self._where, *self._given_flags],
            flags=[*self._given_flags, *learnt_flags],
        )
        if self._check.json:
            write_text(self._check.json, report.as_json(whole))
        if self._check.junit:
            write_text(self._check.junit, report.as_junit(whole, context.command_path))
        return whole
