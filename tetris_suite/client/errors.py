"""What can go wrong for a client. Each message is one line: the cause, then what to do."""

from tetris_suite.base.errors import TetrisError

_ADVICE = {
    "seat-taken": "Choose another --role, or another --room.",
    "bad-password": "Give the right one with --password or TETRIS_PASSWORD.",
    "bad-hello": "Check --name and --room.",
    "no-rooms": "Join it without --room.",
    "too-long": "Shorten --name, --room or the password.",
}


class ClientError(TetrisError):
    """The root of the client library's errors."""


class UnreachableError(ClientError):
    """No connection could be made."""


class RefusedError(ClientError):
    """The engine said no. `code` is that of its ERROR line, such as `seat-taken`."""

    def __init__(self, code: str, text: str) -> None:
        super().__init__(f"the engine refused: {text or code} {_ADVICE.get(code, '')}".strip())
        self.code = code


class ConnectionLostError(ClientError):
    """The connection broke and could not be made again, or the engine spoke nonsense."""
