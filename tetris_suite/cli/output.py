"""What several commands print. Other people's text stays text."""

import os
import socket
import stat
from collections.abc import Iterable, Sequence

import click

from tetris_suite.base.sockets import address_of, format_address
from tetris_suite.base.text import printable

_LONGEST_LINE = 1000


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


def print_error(message: str, last_output: Iterable[str] = ()) -> None:
    for line in (f"tetris: {message}", *(f"  {line}" for line in last_output)):
        if len(line) > _LONGEST_LINE:  # It quotes a long value. The advice is at its end.
            line = f"{line[: _LONGEST_LINE // 2]} ... {line[-_LONGEST_LINE // 2 :]}"
        click.echo(printable(line), err=True)
