"""Adds the options to check to the client library's errors, which name none."""

from collections.abc import Iterator
from contextlib import contextmanager

from tetris_suite.base.command_hints import program
from tetris_suite.base.errors import TetrisError
from tetris_suite.base.sockets import ADMIN_PASSWORD_VARIABLE, is_loopback
from tetris_suite.client import ClientError

_ADVICE = {
    "seat-taken": "Choose another --role, or another --room.",
    "bad-password": "Give the right one with --password or TETRIS_PASSWORD.",
    "bad-admin": f"Set {ADMIN_PASSWORD_VARIABLE} to the same value here and for the engine.",
    "bad-hello": "Check --name, --room and --board.",
    "no-versus": "Join it without --board, --boards and --duel.",
    "no-rooms": "Join it without --room.",
    "too-long": "Shorten --name, --room or the password.",
    "no-game": "Check --host and --port. A greeting goes in a --dialect file.",
    "unreachable": "Check --host and --port, and that the engine has --host 0.0.0.0.",
}


@contextmanager
def advice_on_errors(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        advice = _ADVICE.get(error.code, "")
        if error.code == "unreachable" and is_loopback(host):
            advice = f"Check --host and --port, or start one: {program()} engine --port {port}"
        raise TetrisError(f"{error} {advice}".strip()) from None
