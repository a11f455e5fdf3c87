"""`tetris example` lists the example programs, or writes one into the current folder."""

from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import click

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.cli.output import say


class _Example(NamedTuple):
    summary: str
    uses: dict[str, str]
    """For each thing that one can do with it, this has the arguments of `tetris`."""


def _engine(summary: str, file_name: str) -> _Example:
    uses = {
        "play on it": f"play --engine-cmd '{{python}} {file_name} {{port}}'",
        "check it": f"check engine --cmd '{{python}} {file_name} {{port}} 0.1'",
    }
    return _Example(summary, uses)


_EXAMPLES = {
    "engine": _engine("An engine for the quiz protocol, on the standard library.", "engine.py"),
    "client": _Example(
        "A terminal client, on the standard library.",
        {
            "play with it": "play --player-cmd '{python} client.py {host} {port}'",
            "check it": "check client --cmd '{python} client.py {host} {port}'",
        },
    ),
    "bot": _Example(
        "A bot that plays, on the suite's client library.",
        {"measure it": "match --player-cmd '{python} bot.py {host} {port}' --max-pieces 200"},
    ),
    "extended_engine": _engine("An engine for the extended protocol too.", "extended_engine.py"),
}


@click.command("example")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List the examples, or write the one that is named."""
    if name is None:
        _list_examples()
        return
    key = name.lower().removesuffix(".py").replace("-", "_")
    if key not in _EXAMPLES:
        raise click.UsageError(f"No example is named {name!r}. Give one of {', '.join(_EXAMPLES)}.")
    path = Path(f"{key}.py")
    _write_new(path, files("tetris_suite").joinpath("examples", path.name).read_bytes())
    say(f"Wrote {path}.")
    for purpose, arguments in _EXAMPLES[key].uses.items():
        say(f"To {purpose}: {program()} {arguments}")


def _list_examples() -> None:
    width = max(len(name) for name in _EXAMPLES)
    for name, example in _EXAMPLES.items():
        say(f"{name:{width}}  {example.summary}")
    say("", f"To write one into this folder: {program()} example NAME")


def _write_new(path: Path, content: bytes) -> None:
    """Write all of a file or none of it, unless something has its name, even a link to nothing."""
    try:
        file = path.open("xb")
    except FileExistsError:
        raise TetrisError(
            f"{path} is here already, and is left as it is. Rename it, or use another folder."
        ) from None
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()
        raise
