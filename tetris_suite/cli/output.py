"""What several commands print. Other people's text stays text."""

import os
import socket
import stat
from collections.abc import Iterable, Sequence

import click

from tetris_suite.base.sockets import address_of, format_address
from tetris_suite.base.text import printable
from tetris_suite.launcher import reports

_LONGEST_LINE = 1000

_reports_to_parent = False


def report_to_parent() -> None:
    """Follow each error and warning from now on with a report for the process that started us."""
    global _reports_to_parent
    _reports_to_parent = True


def is_reporting_to_parent() -> bool:
    """Say whether the process that started us has asked for reports."""
    return _reports_to_parent


def say(*lines: str, white_on_black: bool = False) -> None:
    """For lines that are not worth failing over, if the terminal or the pipe has gone."""
    try:
        for line in lines:
            text = printable(line)
            click.echo(click.style(text, "bright_white", "black") if white_on_black else text)
    except OSError:
        abandon_stdout()


def print_csv(rows: Iterable[Sequence[object]]) -> None:
    """Print CSV for a spreadsheet if it starts a file, and as plain UTF-8 for a pipe or `>>`."""
    from tetris_suite.base.csv_text import FILE_ENCODING, csv_text

    target = os.fstat(1)
    starts_file = stat.S_ISREG(target.st_mode) and not target.st_size
    click.echo(csv_text(rows).encode(FILE_ENCODING if starts_file else "utf-8"), nl=False)


def abandon_stdout() -> None:
    """After a failed write, which Python would otherwise try again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def say_listening(listener: socket.socket) -> None:
    say(f"listening on {format_address(*address_of(listener))}")


def print_error(message: str, last_output: Sequence[str] = ()) -> None:
    """Print the error that ends this command, and below it a failed program's last output."""
    click.echo(_one_line(f"tetris: {message}"), err=True)
    for line in last_output:
        click.echo(_one_line(f"  {line}"), err=True)
    if _reports_to_parent:
        shown_output = [_one_line(line) for line in last_output]
        click.echo(reports.error_report(_one_line(message), shown_output), err=True)


def print_warning(message: str) -> None:
    """Print a problem that does not end this command."""
    click.echo(_one_line(f"tetris: warning: {message}"), err=True)
    if _reports_to_parent:
        click.echo(reports.warning_report(_one_line(message)), err=True)


def _one_line(text: str) -> str:
    """Make text safe to print. A long message loses its middle, as the advice is at its end."""
    if len(text) > _LONGEST_LINE:
        half = _LONGEST_LINE // 2
        text = f"{text[:half]} ... {text[-half:]}"
    return printable(text)
