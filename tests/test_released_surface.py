"""What a release promised: options, JSON keys, case ids and the public Python names.

Each file in fixtures/releases holds one release's facts, one to a line. A fact may be added, but
none may go or change. `python -m tests.test_released_surface` prints the facts of this checkout.
"""

import dataclasses
import inspect
import json
import os
import shutil
import tempfile
from pathlib import Path

import click
import pytest

import tetris_suite.client
from tests.support.processes import ROOT, STILL, Server, tetris, tetris_in_process
from tetris_suite.base.paths import data_folder
from tetris_suite.cli.main import tetris as root_command

RELEASES = ["1.0.0"]


def option_facts(command=root_command, path="tetris"):
    context = click.Context(command)
    yield f"{path} requires {[param.name for param in command.params if param.required]}"
    for param in command.params:
        if getattr(param, "hidden", False):
            continue
        info, kind = param.to_info_dict(), getattr(param.type, "_kind", param.type)
        facts = ["is a switch" if info.get("is_flag") else "takes a value"]
        facts += ["may be repeated"] * param.multiple
        facts += [f"reads {param.envvar}"] * bool(param.envvar)
        facts += [f"defaults to {info['default']}"] * bool(info["default"])
        facts += [f"takes {name}" for name in getattr(kind, "names", getattr(kind, "choices", ()))]
        facts += [f"takes {kind.low} to {kind.high}"] if hasattr(kind, "low") else []
        for name in param.opts + param.secondary_opts:
            yield from (f"{path} {name} {fact}" for fact in facts)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from option_facts(command.get_command(context, name), f"{path} {name}")


def signature_facts(name, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"{name} requires {[p.name for p in parameters if p.default is p.empty]}"
    for place, p in enumerate(parameters):
        where = "by name" if p.kind is p.KEYWORD_ONLY else f"at {place} as {p.kind.description}"
        # A member of an enum of strings counts as its string.
        value = str(p.default) if isinstance(p.default, str) else p.default
        default = "" if value is p.empty else f", default {value!r}"
        yield f"{name} takes {p.name} {where}{default}"


def python_facts():
    client = tetris_suite.client
    for name in client.__all__:
        thing = getattr(client, name)
        if inspect.isfunction(thing):
            yield from signature_facts(name, thing)
            continue
        bases = [b.__name__ for b in thing.__mro__ if b.__name__ in (*client.__all__, "Exception")]
        yield from (f"{name} is a {base}" for base in bases)
        if inspect.isfunction(thing.__init__):
            yield from signature_facts(name, thing)
        if dataclasses.is_dataclass(thing):
            yield f"{name} has frozen={thing.__dataclass_params__.frozen}"
        for member, value in vars(thing).items():
            if member.startswith("_") and member not in ("__iter__", "__enter__", "__exit__"):
                continue
            if inspect.isfunction(value):
                yield from signature_facts(f"{name}.{member}", value)
            else:
                yield f"{name}.{member} is an attribute"


def key_facts(path, value):
    if isinstance(value, list):
        for first in value[:1]:
            yield from key_facts(f"{path}[]", first)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from key_facts(f"{path}.{key}", inner)
    else:
        yield f"{path} is {type(value).__name__}"


def output_facts(folder):
    data_folder().mkdir(parents=True)
    shutil.copy(ROOT / "tests/fixtures/format-1/scores.sqlite3", data_folder())
    yield from key_facts("scores --json ", json.loads(tetris_in_process("scores", "--json").stdout))

    engine = Server(folder / "engine.log", "engine", "--no-record", *STILL)
    try:
        rooms = tetris_in_process("rooms", "--port", engine.port, "--json").stdout
        tetris("check", "engine", engine.port, "--only=ext-welcome", "--json", folder / "check")
    finally:
        engine.stop()
    yield from key_facts("rooms --json ", json.loads(rooms))
    tetris("match", "--games=1", "--max-pieces=1", "--json", folder / "match")
    for name in ("check", "match"):
        yield from key_facts(f"{name} --json ", json.loads((folder / name).read_text()))

    for side in ("engine", "client"):
        for line in tetris("check", side, "--list").stdout.splitlines():
            yield f"check {side} has the case {line.split()[0]}"
    for line in tetris_in_process("config").stdout.splitlines()[3:]:
        name, *value, _ = line.split()
        yield f"config {name} defaults to {'nothing' if value[0][0] == '(' else ' '.join(value)}"


def all_facts(folder):
    return [*option_facts(), *python_facts(), *output_facts(folder)]


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_nothing_that_was_released_has_gone_or_changed(release, tmp_path):
    present = set(all_facts(tmp_path))
    released = (ROOT / f"tests/fixtures/releases/{release}.txt").read_text("utf-8").splitlines()
    assert [fact for fact in released if fact not in present] == []


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, XDG_DATA_HOME=home, XDG_CONFIG_HOME=home)
        print(*all_facts(Path(home)), sep="\n")
